"""What every other layer stands on: storage, logs, text, the network, the model and people."""
