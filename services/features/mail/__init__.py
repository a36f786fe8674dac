"""Mail: the tools, the cards of drafts, sending, and the providers behind one protocol."""
