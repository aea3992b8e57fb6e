"""The live edit: rules applied to a built network, which is what a rewrite promises to equal.

It takes nothing from the server, so it can judge the server's result. It runs in the model's own
environment, and so imports only the standard library and the framework.
"""
