"""The conversation that the person sees, and the agents that work for it."""
