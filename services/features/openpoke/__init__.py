"""Taking over an OpenPoke data folder."""
