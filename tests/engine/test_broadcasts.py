"""One message along all of a vertex's edges, which the runtime batches or gathers if it can."""

from collections import defaultdict

import numpy as np
import pandas as pd
import pytest

from support import udf_examples
from support.udf_hosts import EmbeddedHost

VERTICES, EDGES, MODULUS = 5000, 30_000, 1009
# In each superstep, so many of every so many consecutive vertices send.
SENDERS = [(1, 1), (1, 1), (90, 100), (1, 2), (1, 500), (1, 1), (20, 21), (0, 1)]
# After so many busy ones, threads gather.
SENDERS += [(1, 1)] * 6 + [(90, 100), (0, 1), (1, 1), (1, 500), (1, 1)]

SOURCE = """
SENDERS = {senders}

@pregel(vd_type="{type}", md_type="{type}")
class Relay:
    @staticmethod
    def Init(v, context):
        v.set_value(int(v.id()))

    @staticmethod
    def Compute(messages, v, context):
        heard = {fold}(messages) if messages else 7
        v.set_value((v.value() + heard) % {modulus})
        if context.superstep() == len(SENDERS):
            v.vote_to_halt()
            return
        some, of = SENDERS[context.superstep()]
        number = int(v.id())
        if number % of < some:
            for e in v.outgoing_edges(0):
                v.send(e.vertex(), v.value())
            if number % 50 == 0:
                v.send(v, 3)
                for e in v.incoming_edges(0):
                    v.send(e.vertex(), v.value() + 1)
            if number % 70 == 0:
                for e in v.outgoing_edges(0):
                    v.send(e.vertex(), v.value() + 2)
"""


def skewed_edges():
    """Some lists are empty, and some are longer than a batch."""
    ends = (VERTICES * np.random.default_rng(1).random((2, EDGES)) ** 5).astype(int)
    sources, targets = (ends + VERTICES // 2) % VERTICES
    return pd.DataFrame({"source": sources, "target": targets})


def relay_in_python(edges, fold):
    values, inboxes = list(range(VERTICES)), {}
    for some, of in [*SENDERS, (0, 1)]:
        values = [(values[v] + fold(inboxes.get(v, [7]))) % MODULUS for v in range(VERTICES)]
        inboxes = defaultdict(list)
        for source, target in edges.to_numpy().tolist():
            if source % of < some:
                inboxes[target].append(values[source])
            if source % of < some and source % 70 == 0:
                inboxes[target].append(values[source] + 2)
            if target % of < some and target % 50 == 0:
                inboxes[source].append(values[target] + 1)
        for v in range(0, VERTICES, 50):
            if v % of < some:
                inboxes[v].append(3)
    return dict(enumerate(values))


@pytest.mark.parametrize(("fold", "type_name"), [(sum, "double"), (min, "int64"), (max, "double")])
def test_every_pattern_of_senders_is_heard(graftd, fold, type_name):
    source = SOURCE.format(senders=SENDERS, type=type_name, fold=fold.__name__, modulus=MODULUS)
    reply = graftd.compile_udf(source)
    assert reply["code"].count("send_to_all") == 3
    assert "graft.Mailbox" not in reply["code"]
    edges, bundle = skewed_edges(), graftd.artifact(reply, ".gar")
    expected = relay_in_python(edges, fold)
    for host in EmbeddedHost(fragments=1), EmbeddedHost(fragments=3):
        graph = host.graph(edges, pd.DataFrame({"id": range(VERTICES)}))
        for threads in 1, 2, 3:
            assert host.run(bundle, graph, threads=threads) == expected


@pytest.mark.parametrize(("rounds", "threads", "gathers"), [(9, 2, 1), (2, 2, 0), (9, 1, 0)])
def test_only_a_long_run_on_threads_asks_for_incoming_edges(graftd, rounds, threads, gathers):
    host = EmbeddedHost(fragments=1)
    graph = host.graph(skewed_edges())
    host.run(udf_examples.example_bundle(graftd, "pagerank"), graph, rounds=rounds, threads=threads)
    assert len(graph.fragments(1)[0]._adjacencies) == 1 + gathers
