"""The trial run: building a model before and after a rewrite, and comparing the two.

`running` starts two processes in the model's own environment. `before` runs in the first, and
`after` in the second. Those two, and what they import, use only the standard library and the
framework.
"""
