"""A cold /udf/compile over HTTP against GraphScope's translation of the same class in process.

Ours is the time from sending a request that bypasses the cache to having its whole reply, on an
open connection. GraphScope's is one call of its decorator, with everything already imported.
"""

import ast
import re
import socket
import statistics
from pathlib import Path

from support.bench import report, side_by_side, timed
from support.server import Server, job_body

FIXTURES = Path(__file__).parent / "fixtures"
PROGRAMS = {"Pregel": FIXTURES / "engine_sssp.py", "PIE": FIXTURES / "compile_sssp_pie.py"}
ROUNDS, CALLS_IN_A_ROUND = 15, 20


def cold_compile(connection, path):
    body = job_body(path.read_text(), {})
    request = (
        "POST /udf/compile HTTP/1.1\r\nHost: bench\r\nCache-Control: no-cache\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    ).encode() + body

    def exchange():
        connection.sendall(request)
        reply = connection.recv(1 << 16)
        head, _, rest = reply.partition(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 200") and b"graft; fwd=" in head, reply
        missing = int(re.search(rb"Content-Length: (\d+)", head)[1]) - len(rest)
        while missing:
            missing -= len(connection.recv(missing))

    return lambda: timed(exchange)


def own_translation(path):
    """GraphScope reads a class's text from its file, so each call needs a fresh class from it."""
    module = ast.parse(path.read_text())
    definition = module.body.pop()
    decorator = ast.Expression(definition.decorator_list.pop())
    names = {"__name__": path.stem}
    exec(compile(module, path, "exec"), names)
    decorate = eval(compile(decorator, path, "eval"), names)
    define = compile(ast.Module([definition], []), path, "exec")

    def seconds():
        exec(define, names)
        return timed(lambda: decorate(names[definition.name]))

    return seconds


def warm(measure):
    return lambda: statistics.median(measure() for _ in range(CALLS_IN_A_ROUND))


def main():
    with (
        Server("--workers", "2") as server,
        socket.create_connection(("127.0.0.1", server.port)) as connection,
    ):
        for model, path in PROGRAMS.items():
            ours, own = cold_compile(connection, path), own_translation(path)
            times = side_by_side(ROUNDS, ours=warm(ours), own=warm(own))
            report(
                f"cold compile of shortest paths, {model}: times as fast",
                times["own"] / times["ours"],
                detail=f"{times['ours'] * 1e3:.2f} ms against {times['own'] * 1e3:.2f} ms",
            )


if __name__ == "__main__":
    main()
