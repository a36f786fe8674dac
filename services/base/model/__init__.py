"""The client for the Chat Completions API of OpenRouter or any compatible server."""
