"""Scripts and runs: starting, resuming, limiting and showing them, whoever asks."""
