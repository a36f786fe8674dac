"""The people who use this Gofer, their sign-ins, and the scopes that they share."""
