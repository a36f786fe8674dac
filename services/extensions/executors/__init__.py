"""Executors run sandboxes on other machines.

`host` runs on an executor. The other modules run on a node, the Gofer server that sends it jobs.
"""
