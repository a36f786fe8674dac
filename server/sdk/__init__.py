"""Gofer inside another program. Programs import all of it from `gofer`."""
