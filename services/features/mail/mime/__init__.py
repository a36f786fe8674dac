"""MIME in and out, the same for every provider."""
