"""The model's side: one loop, the two agents that use it, and the batches between them."""
