"""Edits of a live network. Each is a context that gives the number of layers that it edited."""

import contextlib


@contextlib.contextmanager
def swapped(peer, network, matches, replacement):
    found = [place for place in peer.layers(network) if matches(place[2])]
    for holder, name, layer in found:
        peer.put(holder, name, replacement(layer))
    yield len(found)
    for place in found:
        peer.put(*place)


@contextlib.contextmanager
def _hooked(peer, network, matches, register):
    once_each = {id(layer): layer for *_, layer in peer.layers(network) if matches(layer)}
    handles = [register(layer) for layer in once_each.values()]
    yield len(handles)
    for handle in handles:
        handle.remove()


def followed(peer, network, matches, function):
    def hook(_, __, output):
        return function(output)

    return _hooked(peer, network, matches, lambda layer: layer.register_forward_hook(hook))


def preceded(peer, network, matches, function):
    def hook(_, inputs):
        return (function(inputs[0]), *inputs[1:])

    return _hooked(peer, network, matches, lambda layer: layer.register_forward_pre_hook(hook))
