"""What the assistant does for a person, a package each."""
