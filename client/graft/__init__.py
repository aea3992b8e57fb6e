"""The client of Graft, compilation as a service."""

__version__ = "0.1.0"
