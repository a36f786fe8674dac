"""What the assistant can do, a package each."""
