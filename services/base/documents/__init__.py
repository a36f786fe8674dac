"""Reads and writes documents. `formats.py` picks the parser, which runs in `worker.py`."""
