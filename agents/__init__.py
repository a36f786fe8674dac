"""The model's side: one loop, the two agents, and the batch manager between them."""
