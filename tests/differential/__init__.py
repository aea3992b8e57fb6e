"""Seeded programs, run as built bundles and in CPython, whose results must agree."""
