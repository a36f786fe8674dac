"""Chat Completions against OpenRouter or any compatible server."""
