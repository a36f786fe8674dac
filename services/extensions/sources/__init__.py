"""Any described API as tools. Each kind of description lives behind the protocol in `kind.py`."""
