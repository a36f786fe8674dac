"""Remote scopes: one Gofer offers its shared sources, and another mounts them."""
