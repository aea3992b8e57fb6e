"""The page at /, in headless Chromium."""

import json

import pytest

from support import ROOT
from support.server import Server

PROGRAM = (ROOT / "examples/udf/sssp_pregel.py").read_text()
MODEL = """from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.act = nn.ReLU()  # COMMENT

    def forward(self, x):
        return x + self.act(x)
"""
MARKUP = "</textarea></pre><script>alert(1)</script><img src=x onerror=alert(2)>&lt;"
SHELL = "'; touch owned; $(touch owned) `touch owned` ;type=a @b \\"


def swap(layer):
    return json.dumps({"match": {"type": "nn.ReLU"}, "replace": {"layer": layer}})


def test_a_pasted_model_gives_a_diff_a_graph_and_a_curl_line(visit, tmp_path):
    tool = visit("rewrite")
    tool.paste(source=MODEL, rules=swap("nn.GELU()"))
    assert tool.texts(".diff .removed") == ["        self.act = nn.ReLU()  # COMMENT"]
    assert tool.texts(".diff .added") == ["        self.act = nn.GELU()  # COMMENT"]
    assert tool.find(".diff .added").get_attribute("data-number") == "7"
    assert tool.texts(".graph li b") == ["input_x", "act", "add", "return"]
    assert tool.find(".graph .edge").count() == 4
    assert "+        self.act = nn.GELU()" in tool.run_curl(tmp_path, "model.py")


def test_typing_runs_it_and_a_number_goes_as_typed(visit):
    tool = visit("rewrite")
    rule = '{"match": {"type": "nn.Dropout2d"}, "set_args": {"p": 1.0}}'
    tool.find(".rules textarea").fill(rule)
    assert "nn.Dropout2d(1.0)" in tool.settled().text(".diff .added")


def test_a_pack_is_picked(visit, graftd):
    tool = visit("rewrite")
    packs = {pack["name"]: pack["summary"] for pack in graftd.get("/packs").json()["packs"]}
    tool.find(".pack").get_by_text("fuse-conv-bn", exact=True).click()
    assert tool.settled().texts(".pack") == list(packs)
    assert tool.text(".pack-summary") == packs["fuse-conv-bn"]
    assert "BatchNorm2d" in "".join(tool.texts(".diff .removed"))


def test_a_warning_stands_at_its_line(visit, tmp_path):
    tool = visit("rewrite")
    tool.choose("A site that must be left")
    assert "getattr(nn" in tool.text(".source .marked.warning")
    tool.find(".diagnostics .link").click()
    selected = "area => area.value.slice(area.selectionStart, area.selectionEnd)"
    assert tool.find(".source textarea").evaluate(selected) == tool.text(".diagnostics mark")
    assert "nn.GELU()" in tool.run_curl(tmp_path, "model.py")


@pytest.mark.parametrize("half", ["rewrite", "compile"])
def test_every_example_does_what_it_says(visit, half):
    tool = visit(half)
    tones = {"Ban a layer": "error", "A site that must be left": "warning"}
    for example in tool.texts(".examples option")[:-1]:
        tool.choose(example)
        tone = tool.find(".status").get_attribute("class")
        assert tone == f"status {tones.get(example, 'done')}", example


def test_what_was_pasted_outlasts_a_look_at_an_example(visit):
    tool = visit("rewrite")
    tool.paste(source=MODEL)
    tool.choose("Strip dropout")
    tool.paste(rules=swap("nn.SiLU()"))
    tool.choose("Your own")
    assert tool.find(".source textarea").input_value() == MODEL


def test_a_fault_is_explained_and_leaves_no_earlier_result(visit):
    tool = visit("rewrite")
    for texts, cause in [
        ({"rules": "[{"}, "The rules are not JSON"),
        ({"rules": '{"match": {"typo": "nn.ReLU"}, "erase": true}'}, "typo"),
        ({"rules": swap("nn.GELU()"), "source": "x = 1\n'😀' +* 2\n"}, "syntax-error"),
    ]:
        tool.paste(**texts)
        assert cause in tool.find(".results").inner_text()
        assert not tool.find(".diff").is_visible()
    assert tool.text(".diagnostics mark") == "*"


def test_hostile_text_in_a_model_stays_text(visit, tmp_path):
    tool = visit("rewrite")
    layer = f"nn.GELU({MARKUP + SHELL!r})"
    left = f"        self.other = getattr(nn, input({MARKUP!r}))()\n\n    def forward"
    source = MODEL.replace("COMMENT", MARKUP).replace("x + ", f"x.to({MARKUP!r}) + ")
    source = source.replace("\n    def forward", left)
    tool.paste(source=source, rules=swap(layer.replace("$", "$$")))
    for place in (".source .lines", ".diff .added", ".graph ol", ".diagnostics pre", ".curl"):
        assert MARKUP in tool.text(place)
    assert tool.page.locator("main img, main script").count() == 0
    assert "+" + tool.text(".diff .added") in tool.run_curl(tmp_path, "model.py").splitlines()
    assert not (tmp_path / "owned").exists()

    tool.paste(rules=json.dumps({"match": {"type": "nn.ReLU"}, "forbid": MARKUP}))
    assert MARKUP in "".join(tool.texts(".diagnostics .error p"))
    tool.paste(rules=json.dumps({MARKUP: 1}))
    assert "<script>" in tool.text(".results")
    assert tool.page.locator("main img, main script").count() == 0


def test_a_program_gives_its_cython_and_its_bundle(visit, graftd, tmp_path):
    tool = visit("compile")
    source = PROGRAM.replace('"src"', repr(MARKUP))
    tool.paste(source=source)
    reply = graftd.compile_udf(source, filename="program.py")
    assert tool.texts(".cython .line") == reply["code"].rstrip().split("\n")
    assert "<script>" in reply["code"]
    assert tool.page.locator("main img, main script").count() == 0
    download = tool.download()
    tool.run_curl(tmp_path, "program.py")
    bundle = (tmp_path / download.suggested_filename).read_bytes()
    assert download.path().read_bytes() == bundle == graftd.artifact(reply, ".gar")


def test_an_error_in_a_program_stands_at_its_line(visit):
    tool = visit("compile")
    tool.paste(source=PROGRAM.replace("v.vote_to_halt()", f"v.vote_to_hlat({MARKUP!r})"))
    assert "vote_to_hlat" in tool.text(".source .marked.error")
    assert MARKUP in tool.text(".diagnostics pre")
    assert not tool.find(".download").is_visible()


def test_a_server_with_tokens_asks_for_one(visit, tmp_path):
    (tmp_path / "tokens").write_text("secret\n")
    with Server("--workers", "1", "--tokens", tmp_path / "tokens") as server:
        tool = visit("compile", server)
        assert "token" in tool.text(".status")
        tool.page.fill("#token", "secret")
        tool.page.press("#token", "Enter")
        tool.settled().run_curl(tmp_path, "program.py")
        assert "secret" not in tool.text(".curl")
        assert tool.download().path().read_bytes() == (tmp_path / "ShortestPaths.gar").read_bytes()


@pytest.mark.parametrize("half", ["rewrite", "compile"])
def test_it_fits_a_phone(visit, half):
    page = visit(half).page
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_only_a_browser_gets_the_page(graftd):
    assert graftd.get("/", {"Accept": "*/*"}).body.startswith(b"Graft ")
    page = graftd.get("/", {"Accept": "text/html,*/*;q=0.8"})
    assert page.body.startswith(b"<!doctype html>")
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert graftd.get("/page/../openapi.yaml").status == 404
