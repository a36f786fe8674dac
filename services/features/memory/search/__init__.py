"""Search over the conversation and every agent's log."""
