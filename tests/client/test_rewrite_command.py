"""`graft rewrite`."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from samples import MODEL, SWAP, SWAPPED

from support import ROOT

SWAP_TOML = '[[rules]]\nmatch.type = "nn.ReLU"\nreplace.layer = "nn.GELU()"\n'
FORBID = json.dumps([{"match": {"type": "nn.ReLU"}, "forbid": "100% unsupported,\nreally"}])


def changed_files(rewrite, *words):
    report = json.loads(rewrite("--format", "json", *words).stdout)
    return [each["file"] for each in report["files"]]


def test_check_fails_until_write_has_mended_it(project, rewrite):
    project({"net.py": MODEL, "other.py": "x = 1\n"})
    failed = rewrite("--check", status=1)
    assert failed.stderr == "would rewrite net.py\n1 file would change, 1 file unchanged\n"
    assert "+        self.act = nn.GELU()" in rewrite().stdout
    assert Path("net.py").read_text() == MODEL
    rewrite("--write")
    assert Path("net.py").read_text() == SWAPPED
    assert rewrite("--check").stderr == "2 files unchanged\n"


SAVED_FORMS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 3).encode(),
    "latin-1": lambda text: f"# coding: latin-1\n{text}".encode("latin-1"),
    "cp932, in a second form": lambda text: (
        b"# coding: cp932\n# \x87\x90\n" + text.encode("cp932", "ignore")
    ),
    "tabs, no last newline": lambda text: text.replace("    ", "\t").rstrip().encode(),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_write_and_diff_keep_the_bytes_and_the_mode(project, rewrite, form):
    save, path = SAVED_FORMS[form], Path("src/my pkg/net.py")
    project({path: save(MODEL)})
    shutil.rmtree(".git")
    diff = rewrite("--diff", "src").stdout_bytes
    for tool in (["git", "apply"], ["patch", "-p1", "--binary"]):
        subprocess.run(tool, input=diff, check=True, capture_output=True)
        assert path.read_bytes() == save(SWAPPED)
        path.write_bytes(save(MODEL))
    path.chmod(0o750)
    rewrite("--write", "src")
    assert path.read_bytes() == save(SWAPPED)
    assert path.stat().st_mode & 0o777 == 0o750
    assert os.listdir(path.parent) == ["net.py"]


def test_write_goes_through_a_link(project, rewrite):
    project({"real/net.py": MODEL})
    Path("link.py").symlink_to("real/net.py")
    rewrite("--write", "link.py", "real")
    assert Path("link.py").is_symlink()
    assert Path("real/net.py").read_text() == SWAPPED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"x = 1\ny = 2\nz = '\xe9'\n", "z.py:3: warning[invalid-utf8]: the text is not UTF-8"),
        ("x = 1\n".encode("utf-16"), "z.py:1: warning[invalid-utf8]"),
        ("# coding: klingon\n", "z.py:1: warning[invalid-utf8]: unknown encoding"),
    ],
)
def test_a_bad_file_costs_that_file_alone(project, rewrite, content, message):
    project({"net.py": MODEL, "z.py": content})
    assert "nothing written" in rewrite("--write", "--strict", status=1).stderr
    assert Path("net.py").read_text() == MODEL
    report = json.loads(rewrite("--format", "json", status=1).stdout)
    assert (report["complete"], report["changed"]) == (False, True)
    said = rewrite("--write", status=1).stderr
    assert message in said
    assert said.endswith("the run is incomplete\n")
    assert Path("net.py").read_text() == SWAPPED
    assert message in rewrite("--check", "z.py", status=1).stderr


def test_the_diff_of_each_file_is_its_own(project, rewrite):
    """A removed line of the first file starts as the header of a file does."""
    first = "from torch import nn\nx = [1,\n-- len([nn.ReLU()])]\n"
    files = {"a.py": first, 'b"%22\\é.py': MODEL, "c.py": "\ufefffrom torch import nn; nn.ReLU()"}
    project(files)
    report = json.loads(rewrite("--format", "json").stdout)
    assert [each["file"] for each in report["files"]] == list(files)
    subprocess.run(["git", "apply"], input=rewrite().stdout_bytes, check=True)
    for name, text in files.items():
        assert Path(name).read_text() == text.replace("ReLU", "GELU")


STOPPED_WRITE = """
import os, signal, sys
from graft.cli import main

real = getattr(os, sys.argv[1])

def signalling(*arguments):
    os.kill(os.getpid(), getattr(signal, sys.argv[2]))
    return real(*arguments)

signal.signal(signal.SIGINT, signal.default_int_handler)
setattr(os, sys.argv[1], signalling)
main(["rewrite", "--write", "--rules", "rules.json"])
"""


@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 130), ("SIGTERM", -15)])
@pytest.mark.parametrize(("during", "result"), [("fsync", MODEL), ("replace", SWAPPED)])
def test_a_signal_leaves_all_written_or_none(project, rewrite, stop, status, during, result):
    project(dict.fromkeys(["a.py", "b.py", "c.py"], MODEL))
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "client")}
    done = subprocess.run([sys.executable, "-c", STOPPED_WRITE, during, stop], env=environment)
    assert done.returncode == status
    assert sorted(os.listdir()) == [".git", "a.py", "b.py", "c.py", "rules.json"]
    assert {path.read_text() for path in Path().glob("*.py")} == {result}


def test_nothing_is_written_if_an_encoding_cannot_hold_the_edit(project, rewrite):
    rules = [{"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.Identity('ω')"}}]
    project({"a.py": MODEL, "b.py": SAVED_FORMS["latin-1"](MODEL), "rules.json": json.dumps(rules)})
    assert "b.py: its encoding, iso-8859-1, cannot hold" in rewrite("--write", status=2).stderr
    assert Path("a.py").read_text() == MODEL


def test_a_failed_rename_restores_the_files_before_it(project, rewrite, monkeypatch):
    project({"a.py": MODEL, "b.py": MODEL})
    replace = os.replace

    def refuse_b(source, target):
        if target.name == "b.py":
            raise PermissionError(13, "Permission denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", refuse_b)
    assert "cannot write b.py: Permission denied" in rewrite("--write", status=2).stderr
    assert Path("a.py").read_text() == MODEL
    assert sorted(os.listdir()) == [".git", "a.py", "b.py", "rules.json"]


def test_an_edit_made_meanwhile_is_not_lost(project, rewrite, monkeypatch):
    project({"net.py": MODEL})
    monkeypatch.setattr(os, "fsync", lambda descriptor: Path("net.py").write_text("saved = 1\n"))
    assert "net.py was edited during the rewrite" in rewrite("--write", status=2).stderr
    assert Path("net.py").read_text() == "saved = 1\n"


@pytest.fixture(params=["in a checkout", "without Git"])
def anywhere(request, project):
    if request.param == "without Git":
        shutil.rmtree(".git")


@pytest.mark.parametrize("ignored", ["*\n!*/\n!*.py\n", "[z-a].py\n", "!\n\\\n"])
def test_odd_lines_of_gitignore_hide_nothing(project, rewrite, anywhere, ignored):
    project({"a.py": MODEL, "sub/deep/b.py": MODEL, ".gitignore": ignored})
    assert changed_files(rewrite) == ["a.py", "sub/deep/b.py"]


def test_git_says_which_files_there_are(project, rewrite):
    names = "build/tracked.py", "gone.py", "inner/a.py", "new.py", "sub/b.py"
    project(dict.fromkeys([*names, "build/loose.py", "inner/own.py", "mine.py"], MODEL))
    project({".gitignore": "build/\n", "inner/.gitignore": "own.py\n", "ignores": "mine.py\n"})
    commit = "git -c user.name=a -c user.email=a@b commit -m Add"
    for command in (
        f"git init inner && git init sub && cd sub && git add . && {commit}",
        "git add -f build/tracked.py gone.py sub && rm gone.py",
        "git config core.excludesFile $PWD/ignores",
    ):
        subprocess.run(command, shell=True, check=True, capture_output=True)
    assert changed_files(rewrite) == [name for name in names if name != "gone.py"]
    assert changed_files(rewrite, "build") == ["build/tracked.py"]


def test_a_checkout_with_no_git_to_ask_warns(project, rewrite, monkeypatch):
    project({"a.py": MODEL, "b.py": MODEL, ".git/info/exclude": "b.py\n"})
    monkeypatch.setenv("PATH", "")
    assert changed_files(rewrite) == ["a.py"]
    assert "warning[git-unavailable]" in rewrite().stderr


def test_ignored_files_are_skipped_unless_named(project, rewrite, anywhere):
    names = "a.py", "build/b.py", "sub/gen_c.py", "sub/gen_keep.py", "env/d.py", "old/e.py"
    project(dict.fromkeys(names, MODEL))
    project({".gitignore": "build/\r\ngen_*.py\r\n", "sub/.gitignore": "!gen_keep.py\n"})
    project({"env/pyvenv.cfg": "", "pyproject.toml": '[tool.graft]\nexclude = ["old/"]\n'})
    assert changed_files(rewrite) == ["a.py", "sub/gen_keep.py"]
    assert changed_files(rewrite, "sub") == ["sub/gen_keep.py"]
    assert changed_files(rewrite, "build/b.py", "old/e.py") == ["build/b.py"]
    assert changed_files(rewrite, "--exclude", "sub") == ["a.py"]


def test_a_path_is_excluded_however_it_is_typed(project, rewrite, monkeypatch):
    folder = project(dict.fromkeys(("a.py", "old/b.py", "sub/old/c.py"), MODEL))
    for word in ("./old", "./old/", folder / "old"):
        assert changed_files(rewrite, "--exclude", word) == ["a.py", "sub/old/c.py"]
    project(
        {"pyproject.toml": 'tool.graft.exclude = ["./old"]', "sub/rules.json": json.dumps(SWAP)}
    )
    monkeypatch.chdir("sub")
    assert changed_files(rewrite, "..", "--exclude", "./old") == ["../a.py"]


def test_a_notebook_does_not_pass_for_a_clean_file(project, rewrite):
    project({"net.ipynb": json.dumps({"cells": [{"source": MODEL}]})})
    assert "is a notebook" in rewrite("--check", "net.ipynb", status=2).stderr


@pytest.mark.parametrize(
    ("folder", "module", "extra"),
    [
        ("src/pkg", "pkg.layers", {"src/pkg/__init__.py": ""}),
        ("src/pkg", ".layers", {"src/pkg/__init__.py": ""}),
        ("pkg/loose", "pkg.loose.layers", {"pkg/__init__.py": ""}),
        ("models", "models.layers", {}),
        ("models", ".layers", {}),
        ("scripts", "layers", {}),
    ],
)
def test_imports_resolve_and_only_the_named_file_changes(project, rewrite, folder, module, extra):
    net = f"from {module} import Act\n" + MODEL.replace("nn.ReLU", "Act")
    layers = f"from torch.nn import ReLU as Act\n{MODEL}"
    project({f"{folder}/net.py": net, f"{folder}/layers.py": layers, **extra})
    rewrite("--write", f"{folder}/net.py")
    assert "self.act = nn.GELU()" in Path(folder, "net.py").read_text()
    assert Path(folder, "layers.py").read_text() == layers


def test_modules_of_one_name_in_two_folders_both_change(project, rewrite):
    project({"a/net.py": MODEL, "b/net.py": f"# b\n{MODEL}"})
    rewrite("--write")
    assert Path("a/net.py").read_text() == SWAPPED
    assert Path("b/net.py").read_text() == f"# b\n{SWAPPED}"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.json", json.dumps({"rules": SWAP}).encode("utf-8-sig")),
        ("r.json", json.dumps(SWAP[0], indent=2).encode("utf-16")),
        ("r.toml", SWAP_TOML.replace("\n", "\r\n").encode("utf-8-sig")),
        ("r.toml", SWAP_TOML.replace("[[rules]]", "[[tool.graft.rules]]")),
    ],
)
def test_rule_files_in_every_form(project, graft_command, name, content):
    project({"net.py": MODEL, name: content})
    graft_command("rewrite", "--write", "--rules", name)
    assert Path("net.py").read_text() == SWAPPED


@pytest.mark.parametrize(
    "table", [SWAP_TOML.replace("[[rules]]", "[[tool.graft.rules]]"), 'tool.graft.rules = "r.toml"']
)
def test_rules_from_pyproject_apply_in_a_subfolder(project, graft_command, monkeypatch, table):
    project({"pyproject.toml": table, "r.toml": SWAP_TOML, "sub/net.py": MODEL})
    monkeypatch.chdir("sub")
    assert "would rewrite net.py" in graft_command("rewrite", "--check", status=1).stderr
    graft_command("rewrite", "--check", "--rules", "../pyproject.toml", status=1)


def test_an_empty_table_is_null_in_toml(project, graft_command):
    rules = '[[rules]]\nmatch.type = "nn.Linear"\nset_args.bias = {}\n'
    project({"net.py": MODEL, "r.toml": rules})
    assert "+        self.fc = nn.Linear(2, 2)" in graft_command("rewrite", "--rules=r.toml").stdout


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("r.json", '[\n{"match": }]', "r.json:2:11: error[bad-rule-file]: not valid JSON"),
        ("r.json", '[{"erase": true, "erase": false}]', "the key 'erase' stands twice"),
        ("r.json", '[{"match": {"tipe": "nn.ReLU"}, "erase": true}]', "tipe"),
        ("r.json", "[]", "r.json holds no rules"),
        ("r.json", "3", "expected a list of rules"),
        ("r.toml", "[[rules]]\nmatch = \n", "line 2"),
        ("r.toml", "# empty\n", "r.toml holds no rules"),
        ("r.toml", "rules = [2026-01-01]", "cannot be written as JSON"),
        ("r.txt", SWAP_TOML, "must end in .toml"),
    ],
)
def test_a_bad_rule_file_is_explained(project, graft_command, name, content, message):
    project({"net.py": MODEL, name: content})
    assert message in graft_command("rewrite", "--rules", name, status=2).stderr


def test_usage_faults_exit_with_2(project, graft_command, rewrite):
    assert "no rules" in graft_command("rewrite", "--check", status=2).stderr
    assert "gone.py does not exist" in rewrite("gone.py", status=2).stderr
    assert "not a valid pattern" in rewrite("--exclude", "[z-a].py", status=2).stderr
    assert "no interpreter" in rewrite("--python", "nowhere", status=2).stderr
    assert "cannot go with" in rewrite("--check", "--write", status=2).stderr


def test_a_diagnostic_shows_its_line_and_a_caret(project, rewrite):
    line = 'self.名前, self.act = "\x1b[2J", nn.ReLU()'
    source = MODEL.replace("self.act = nn.ReLU()  # café", line).replace("    ", "\t")
    project({"pkg/net.py": source, "rules.json": FORBID})
    report = rewrite(status=1).stderr
    assert report.startswith("pkg/net.py:8:31: error[")
    assert (
        ' 8 |         self.名前, self.act = "\ufffd[2J", nn.ReLU()\n'
        "   |                                       ^^^^^^^"
    ) in report


@pytest.mark.parametrize(
    ("layer", "code"),
    [
        ("getattr(nn, input())()", "undecided-match"),
        ("__import__('zoo').block(nn.Dropout)", "class-escapes"),
        ("nn.TransformerEncoderLayer(4, 2)", "built-by-framework"),
    ],
)
def test_a_ban_that_cannot_tell_is_a_finding(project, rewrite, layer, code):
    ban = json.dumps({"match": {"type": "nn.Dropout"}, "forbid": "no dropout"})
    project({"net.py": MODEL.replace("nn.ReLU()", layer), "rules.json": ban})
    assert f"error[{code}]" in rewrite("--check", status=1).stderr


def test_strict_turns_a_warning_into_a_finding(project, rewrite):
    project({"net.py": MODEL.replace("nn.ReLU()", "nn.ReLU(); isinstance(self.act, nn.ReLU)")})
    assert "1 warning" in rewrite().stderr
    rewrite("--strict", "--write", status=1)
    assert "GELU" not in Path("net.py").read_text()


def test_a_class_glob_that_picks_nothing_is_reported(project, rewrite):
    project({"a/net.py": MODEL, "b/net.py": MODEL.replace("Net", "Head")})
    report = rewrite("--check", "--class", "net").stderr
    assert "warning[unseen-class]: no class matches `net`" in report
    assert "did you mean `Net`?" in report
    rewrite("--write", "--strict", "--class", "Net", "--class", "Tail*", status=1)
    assert Path("a/net.py").read_text() == MODEL
    # The two folders go in separate requests, and each glob matches in only one.
    assert "unseen" not in rewrite("--strict", "--class", "Net", "--class", "H*").stderr


def test_github_annotations_are_escaped(project, rewrite):
    project({"a,b/net.py": MODEL})
    assert rewrite("--check", "--format", "github", status=1).stdout == (
        "::error file=a%2Cb/net.py,line=8,endLine=8,title=graft (would-rewrite)::"
        "`graft rewrite --write` would write here:%0Aself.act = nn.GELU()  # café\n"
    )
    fenced = rewrite("--diff", "--format", "github").stdout.splitlines()
    assert fenced[-1] == f"::{fenced[1].removeprefix('::stop-commands::')}::"
    project({"rules.json": FORBID})
    (annotation,) = rewrite("--format", "github", status=1).stdout.splitlines()
    assert "line=8,endLine=8,col=20," in annotation
    assert "100%25 unsupported," in annotation


def test_sarif_locates_each_result(project, rewrite):
    project({"my net.py": MODEL, "rules.json": FORBID})
    (run,) = json.loads(rewrite("--format", "sarif", status=1).stdout)["runs"]
    (result,) = run["results"]
    (rule,) = run["tool"]["driver"]["rules"]
    assert rule["id"] == result["ruleId"]
    assert all(rule[field]["text"] for field in ("shortDescription", "fullDescription", "help"))
    location = result["locations"][0]["physicalLocation"]
    assert location["artifactLocation"] == {"uri": "my%20net.py"}
    assert (location["region"]["startLine"], location["region"]["startColumn"]) == (8, 20)


def test_reports_name_files_from_the_repositorys_top(project, rewrite, monkeypatch):
    project({"sub/pkg/net.py": MODEL, "sub/rules.json": json.dumps(SWAP)})
    monkeypatch.chdir("sub")
    assert rewrite("--format", "github").stdout.startswith("::error file=sub/pkg/net.py,")
    (result,) = json.loads(rewrite("--format", "sarif").stdout)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "sub/pkg/net.py"},
        "region": {"startLine": 8, "startColumn": 1, "endLine": 8, "endColumn": 37},
    }


def test_each_block_of_lines_is_a_finding(project, rewrite):
    source = MODEL.replace("  # café", "").replace("    def forward", "#\n" * 9 + "    def forward")
    rule = {"match": {"type": "nn.ReLU"}, "erase": True}
    project({"net.py": source.rstrip(), "rules.json": json.dumps(rule)})
    removed, changed = rewrite("--format", "github").stdout.splitlines()
    assert "line=8,endLine=8," in removed and removed.endswith("remove these lines")
    assert "line=20,endLine=20," in changed and changed.endswith("%0Areturn self.fc(x)")


def test_sarif_keeps_code_as_text_and_places_what_has_no_line(project, rewrite):
    project({"net.py": MODEL.replace("café", "{0} x[0](1)")})
    report = rewrite("--format", "sarif", "--class", "Net", "--class", "Tail").stdout
    unseen, change = json.loads(report)["runs"][0]["results"]
    assert unseen["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "rules.json"}
    assert change["message"]["text"].endswith(r"# {{0}} x\[0\](1)")
