"""What Gofer remembers: standing facts, summaries of the logs, and search over the logs."""
