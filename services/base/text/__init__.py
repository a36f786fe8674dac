"""Decodes, cleans and formats text, HTML and JSON that come from outside."""
