"""The kernel: the sandbox, the toolbox, scripts and the chat."""
