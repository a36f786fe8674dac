"""Sources turn a described API into tools. Each kind of source implements `Kind`, in `kind.py`."""
