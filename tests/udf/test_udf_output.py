"""What the compiler takes in and gives back, and that its passes apply. Nothing here is built."""

import io
import re
import textwrap
import zipfile

import pytest
import yaml

from support import ROOT
from support.bench import NO_CACHE
from support.udf_cases import pregel

EXAMPLES = sorted((ROOT / "examples" / "udf").glob("*.py"))
BENCHMARKS = sorted((ROOT / "tests" / "bench" / "fixtures").glob("engine_*.py"))
PLAIN = pregel("v.set_value(v.value() + 1)")


def code_of(graftd, source, **options):
    return graftd.compile_udf(source, **options)["code"]


def compute_of(graftd, source):
    return re.search(r"cdef int Program_Compute.*?\n\n\n", code_of(graftd, source), re.DOTALL)[0]


@pytest.mark.parametrize("path", EXAMPLES + BENCHMARKS, ids=lambda path: path.stem)
def test_graph_programs_hold_no_objects(graftd, path):
    reply = graftd.compile_udf(path.read_text())
    assert reply["diagnostics"] == []
    assert reply["interface"]["threads"] == (reply["model"] == "pregel")


def test_the_reply_and_the_bundle(graftd):
    reply = graftd.compile_udf(pregel("pass", vd="Int32", md="str"))
    module = reply["module"]
    fields = [reply[name] for name in ("class", "model", "vd_type", "md_type")]
    assert fields == ["Program", "pregel", "int32", "string"]
    assert [each["name"] for each in reply["artifacts"]] == [f"{module}.pyx", f"{module}.gar"]
    bundle = zipfile.ZipFile(io.BytesIO(graftd.artifact(reply, ".gar")))
    assert bundle.testzip() is None
    assert bundle.read(f"{module}.pyx").decode() == reply["code"]
    (app,) = yaml.safe_load(bundle.read(".gs_conf.yaml"))["app"]
    assert (app["algo"], app["type"], app["vd_type"]) == (module, "cython_pie", "int32_t")
    runtime = ROOT / "compiler" / "udf" / "runtime"
    for path in [runtime / "graft.pxd", *runtime.glob("graft/*")]:
        assert bundle.read(str(path.relative_to(runtime))) == path.read_bytes()


def test_a_bundle_is_the_same_every_time_and_named_after_its_code(graftd):
    replies = [graftd.post("/udf/compile", PLAIN, headers=NO_CACHE).json() for _ in range(4)]
    assert len({reply["artifacts"][1]["sha256"] for reply in replies}) == 1
    others = [PLAIN.replace("+ 1", "+ 2"), PLAIN.replace('vd_type="double"', 'vd_type="float32"')]
    assert len({graftd.compile_udf(source)["module"] for source in [PLAIN, *others]}) == 3


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("    ", "\t").rstrip(),
        lambda text: textwrap.indent(text, "    "),
        lambda text: "%%udf" + text + "%time f()\n!ls 'a\nif 1:\n    %x \\\n 1\nf?\nx = !ls\n",
        lambda text: text + "session = connect()\nfor g in session:\n    await Program(g)\n",
        lambda text: text.replace("@pregel", "@graft.pregel"),
        lambda text: "from graft import pregel as p" + text.replace("@pregel", "@p"),
        lambda text: "T = 'double'" + text.replace('vd_type="double", md_type="double"', "T, T"),
        lambda text: text.replace("Program:", "Program(AppAssets):"),
    ],
)
def test_a_source_as_people_write_it_gives_the_same_code(graftd, saved):
    assert code_of(graftd, saved(PLAIN)) == code_of(graftd, PLAIN)


def test_a_percent_sign_that_is_python_is_no_magic(graftd):
    source = pregel("v.set_value(int(v.id())\n% 7 + len('''\n%s'''))") + "%time 1\n"
    code = code_of(graftd, source)
    assert "graft.mod(" in code
    assert "%s" in code


def test_options_choose_the_class_and_replace_the_decorator(graftd):
    source = re.sub("@pregel.*", "", PLAIN) + PLAIN.replace("Program", "Other")
    options = {"class": "Program", "model": "pregel", "vd_type": "double", "md_type": "Double"}
    assert code_of(graftd, source, **options) == code_of(graftd, PLAIN)
    assert graftd.compile_udf(source, vd_type="float32")["vd_type"] == "float32"


def test_methods_are_inherited(graftd):
    base = re.sub("@pregel.*", "", PLAIN)
    source = base + "@pregel('double', 'double')\nclass Child(Program):\n    pass\n"
    assert "Program_Compute(" in code_of(graftd, source)


def test_a_filename_stays_text(graftd):
    reply = graftd.post("/udf/compile", PLAIN, filename='a" é.py').json()
    assert r'b"a\" \xc3\xa9.py"' in reply["code"]


LOOP = "r = 1.0\nfor m in messages:\n    "


@pytest.mark.parametrize(
    ("body", "mailbox"),
    [
        ("r = sum(messages)", "Sum"),
        (LOOP + "r += m", "Sum"),
        ("r = least(messages)", "Min"),
        (LOOP + "r = min(r, m)", "Min"),
        (LOOP + "r = min(m, r)", "MinNan"),
        (LOOP + "r = r if r > m else m", "MaxNan"),
        (LOOP + "if m > r:\n        r = m\n        changed = True", "Max"),
        (LOOP + "if m < v.value():\n        v.set_value(m)", "Min"),
        ("r = 1.0 if messages else 0.0", "Max"),
        ("r = sum(messages) / len(messages)", ""),
        ("r = sum(messages) + min(messages)", ""),
        ("r = messages[0]", ""),
        ("r = sum([*messages])", ""),
        (LOOP + "r += m\nr = m", ""),
        (LOOP + "if m < r:\n        r = m\n        v.send(v, m)", ""),
    ],
)
def test_messages_are_folded_only_with_proof(graftd, body, mailbox):
    source = pregel(f"{body}\nv.set_value(r)", "def least(items):\n    return min(items)")
    assert f"cdef graft.{mailbox}Mailbox[double] mailbox" in code_of(graftd, source)


@pytest.mark.parametrize(
    ("message", "is_common"),
    [("v.value() / 2", True), ("e.get_int(0)", False), ("items.pop()", False)],
)
def test_one_message_for_all_edges_is_sent_once(graftd, message, is_common):
    body = f"items = [1.0]\nfor e in v.outgoing_edges(0):\n    v.send(e.vertex(), {message})"
    assert ("send_to_all" in code_of(graftd, pregel(body))) == is_common


def test_what_is_fixed_for_a_query_leaves_compute(graftd):
    body = """
        source = context.get_config("src")
        rate = float(context.get_config("rate") or "0.5")
        if v.id() == source and context.superstep() < setting(context, "rounds"):
            for e in v.outgoing_edges("road"):
                v.send(e.vertex(), e.get_double("length") * math.log(rate))
    """
    prelude = "def setting(context, name):\n    return int(context.get_config(name))"
    compute = compute_of(graftd, pregel(body, prelude))
    assert "v.has_id(" in compute
    assert not re.search(
        r"get_config|parse_|label_id|property_name|math_log|setting\(|string", compute
    )


def test_the_users_names_are_kept(graftd):
    body = "distance = v.value()\ninclude = distance * RATE\nv.set_value(include)"
    compute = compute_of(graftd, pregel(body, "RATE = 0.5"))
    assert "cdef double distance, include_\n" in compute
    assert "include_ = distance * RATE\n" in compute


def test_a_name_that_is_reused_holds_no_object(graftd):
    body = """
        limit = v.get_str(0)
        limit = int(limit)
        messages = sorted(messages)
        for item in v.outgoing_edges(0):
            limit += item.get_int(0)
        for item in messages:
            v.set_value(item / limit)
    """
    assert not re.search(r"\bobject\b", code_of(graftd, pregel(body)))


def test_a_long_chain_of_dependencies_settles(graftd):
    steps = "\n".join(f"    x{n} = x{n + 1}" for n in range(3000))
    graftd.compile_udf(pregel(f"while v.value():\n{steps}\n    x3000 = 1\nv.set_value(x0)"))
