"""Sample requests, and what their replies must be."""

import os

SANITIZED = bool(os.environ.get("GRAFT_SANITIZED"))
HIT, MISS = "graft; hit", "graft; fwd=miss"
NO_CACHE = {"Cache-Control": "no-cache"}
RULES = [{"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}]

UDF = """\
@pregel(vd_type="int64", md_type="int64")
class Seven:
    @staticmethod
    def Init(v, context):
        v.set_value(7)

    @staticmethod
    def Compute(messages, v, context):
        v.vote_to_halt()
"""


def model(number=0, padding=0):
    """A source that differs with `number`. Padding makes it large, and no harder to compile."""
    return (
        "from torch import nn\n\n\n"
        f"class Net{number}(nn.Module):\n"
        "    def __init__(self):\n"
        "        super().__init__()\n"
        "        self.act = nn.ReLU()\n\n"
        "    def forward(self, x):\n"
        "        return self.act(x)\n" + f"#{'.' * 98}\n" * (padding // 100)
    )


def slow_files():
    """Within every limit on size, but many seconds of parsing."""
    return {f"slow{number}.py": "a;" * 100_000 for number in range(100)}


def send(server, number=0, padding=0, headers=None):
    return server.post("/rewrite", model(number, padding), rules=RULES, headers=headers)


def assert_rewritten(reply, number=0, padding=0):
    assert reply.status == 200, reply.body
    assert reply.json()["code"] == model(number, padding).replace("ReLU", "GELU")


def cache_status(server, number=0, padding=0):
    reply = send(server, number, padding)
    assert_rewritten(reply, number, padding)
    return reply.headers["Cache-Status"]


def assert_problem(reply, status, code, *words):
    assert reply.status == status, reply.body[:2000]
    assert reply.headers["Content-Type"] == "application/problem+json"
    problem = reply.json()
    assert (problem["status"], problem["code"]) == (status, code), problem
    for word in words:
        assert word in problem["detail"]
    assert ("Retry-After" in reply.headers) == (status in (429, 503))
    return problem
