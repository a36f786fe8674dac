"""What a plugin is, how one is found and checked, and the ones that are built in."""
