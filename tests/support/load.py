"""Load from wrk, on loopback, and the model source that the service's benchmarks send."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from support.server import job_body

RULES = [{"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}]

BLOCK = '''

class Block{name}(nn.Module):
    """Two convolutions and a shortcut."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride=stride, padding=1, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.relu = nn.ReLU(inplace=True)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, padding=1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        self.shortcut = nn.Conv2d(inputs, outputs, 1, stride) if stride > 1 else None

    def forward(self, x):
        out = self.relu(self.bn1(self.conv1(x)))
        out = self.bn2(self.conv2(out))
        if self.shortcut is not None:
            x = self.shortcut(x)
        return self.relu(out + x)
'''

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


def rewrite_body(size, number=0):
    """A request to turn ReLU into GELU in about `size` bytes of source, unique to `number`."""
    blocks = (BLOCK.format(name=f"{number}_{index}") for index in range(size // len(BLOCK)))
    return job_body("from torch import nn\n" + "".join(blocks), {"rules": RULES})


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
