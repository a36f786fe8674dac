"""The lowest layer: storage, logs, text, the network, the model and people."""
