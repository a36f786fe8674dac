"""The one package that other programs import."""

__version__ = "0.1.0"
