"""openapi.yaml and the server agree."""

import subprocess
from pathlib import Path

import pytest
import yaml

from support import ROOT

SPEC = yaml.safe_load((ROOT / "openapi.yaml").read_text())


@pytest.mark.parametrize("examples", [10, pytest.param(200, marks=pytest.mark.full)])
def test_schemathesis_finds_no_disagreement(start, tmp_path, examples):
    provide = [ROOT / "tests" / "environments" / "provide", "schemathesis"]
    environment = Path(subprocess.check_output(provide, text=True).strip())
    (tmp_path / "tokens").write_text("secret\n")
    server = start("--tokens", tmp_path / "tokens")
    command = [
        *(environment / "bin" / "schemathesis", "--no-color"),
        *("--config-file", Path(__file__).with_name("schemathesis.toml")),
        *("run", ROOT / "openapi.yaml", "--url", server.url),
        *("--header", "Authorization: Bearer secret", "--checks", "all"),
        *("--max-examples", str(examples), "--seed", "14", "--suppress-health-check", "all"),
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-20_000:] + result.stderr


@pytest.mark.parametrize(
    ("route", "schema"), [("/rewrite", "RewriteReply"), ("/udf/compile", "UdfReply")]
)
def test_the_examples_work_and_give_only_documented_fields(graftd, route, schema):
    example = SPEC["paths"][route]["post"]["requestBody"]["content"]["application/json"]["example"]
    reply = graftd.post(route, example["source"], **example.get("options", {}))
    assert reply.status == 200, reply.body
    assert set(reply.json()) <= set(SPEC["components"]["schemas"][schema]["properties"])


def test_the_version_is_the_servers(graftd):
    assert SPEC["info"]["version"] == graftd.get("/version").json()["version"]
