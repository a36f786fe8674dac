"""Finds some words in everything that Gofer holds, and erases them."""
