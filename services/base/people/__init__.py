"""Who uses this Gofer, how they prove it, and what they share."""
