"""Cold 20 KB rewrites a second, with two workers against one. wrk keeps 8 requests in flight."""

from support.bench import report, side_by_side
from support.load import raw_post, run_wrk
from support.server import Server
from support.sized_jobs import rewrite_body

SECONDS, ROUNDS, CONNECTIONS = 3, 5, 8


def cold_rewrites(server):
    bodies = [rewrite_body(20_000, number) for number in range(50)]
    assert server.request("POST", "/rewrite", bodies[0]).json()["changed"]
    requests = [raw_post(body, "Cache-Control: no-cache") for body in bodies]
    return lambda: 1 / run_wrk(server.port, requests, SECONDS, CONNECTIONS).per_second


def main():
    with Server("--workers", "1") as one, Server("--workers", "2") as two:
        seconds = side_by_side(ROUNDS, one=cold_rewrites(one), two=cold_rewrites(two))
    report(
        "cold throughput, two workers / one",
        seconds["one"] / seconds["two"],
        at_least=1.5,
        detail=f"{1 / seconds['two']:.0f} against {1 / seconds['one']:.0f} a second",
    )


if __name__ == "__main__":
    main()
