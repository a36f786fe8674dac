"""The ways to give Gofer more tools, and to lend its tools to others."""
