"""What is remembered: the append-only logs, the conversation and the roster of agents."""
