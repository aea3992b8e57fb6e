"""A project on disk: its settings, its source files, and rewriting them."""
