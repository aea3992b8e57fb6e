"""A setting as it was typed on a command line."""


class Written(str):
    """A parameter reads it as JSON, unless its type is text."""

    __slots__ = ()
