"""The judge of rules on a layer class: the same edit, made on the live network.

`peer` stands for `torch_peer` or `mindspore_peer`, which offer the same functions.
"""
