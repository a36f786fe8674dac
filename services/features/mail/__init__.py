"""Mail: the tools, the draft cards, and the providers behind one protocol."""
