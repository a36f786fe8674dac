"""What the assistant does for a person, with a package or a module for each feature."""
