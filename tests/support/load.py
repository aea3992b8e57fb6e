"""Load from wrk, on loopback."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

# Each thread of wrk sends the requests of a file, which NULs separate, in turn.
SCRIPT = """
local requests, next = {}, 0
function init(arguments)
  for request in io.open(arguments[1], "rb"):read("*a"):gmatch("%Z+") do
    requests[#requests + 1] = request
  end
end
function request()
  next = next % #requests + 1
  return requests[next]
end
"""


def raw_post(body, *headers):
    lines = ["POST /rewrite HTTP/1.1", "Host: bench", f"Content-Length: {len(body)}", *headers]
    return "\r\n".join([*lines, "", ""]).encode() + body


@dataclass
class Load:
    requests: int
    per_second: float
    median_seconds: float


def run_wrk(port, requests, seconds, connections):
    """Sends the raw `requests` round and round. Every one must succeed."""
    with tempfile.TemporaryDirectory() as folder:
        script, data = Path(folder, "script.lua"), Path(folder, "requests")
        script.write_text(SCRIPT)
        data.write_bytes(b"\0".join(requests))
        command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "30s"]
        command += ["--latency", "-s", script, f"http://127.0.0.1:{port}", "--", data]
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert "Non-2xx" not in output and "Socket errors" not in output, output
    median, unit = re.search(r"50%\s+([\d.]+)(\w+)", output).groups()
    return Load(
        int(re.search(r"(\d+) requests in", output)[1]),
        float(re.search(r"Requests/sec:\s+(\S+)", output)[1]),
        float(median) * {"us": 1e-6, "ms": 1e-3, "s": 1}[unit],
    )
