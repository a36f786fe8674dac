"""Imports the data folder of OpenPoke."""
