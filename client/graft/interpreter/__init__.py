"""`engine="python"`: runs a program's own source under CPython, with the runtime's meaning.

It needs no server and no compiler, so debuggers, coverage and profilers see the user's lines.
"""
