"""Background work that is not an agent's turn or run."""
