"""The text that rules on a layer class write, and their warnings. What the text does when it runs
is checked in conformance/on_torch and on_mindspore."""

import textwrap

import pytest

TORCH = "from functools import partial\n\nimport torch\nfrom torch import nn\n\n\n"
MINDSPORE = "from mindspore import nn, ops\n\n\n"
GELU = {"match": {"type": "nn.ReLU"}, "replace": {"layer": "nn.GELU()"}}
PAIR = {"chain": [{"type": "nn.Conv2d", "as": "c"}, {"type": "nn.BatchNorm2d", "as": "b"}]}


def network(constructor, forward="return self.body(x)", *, takes="", before="", header=TORCH):
    base, entry = ("Module", "forward") if header is TORCH else ("Cell", "construct")
    return (
        f"{header}{before}class Net(nn.{base}):\n    def __init__(self{takes}):\n"
        f"        super().__init__()\n{textwrap.indent(constructor, ' ' * 8)}\n\n"
        f"    def {entry}(self, x):\n{textwrap.indent(forward, ' ' * 8)}\n"
    )


def rule(match, **action):
    return {"match": {"type": match} if isinstance(match, str) else match, **action}


@pytest.fixture
def rewrite(graftd):
    """The lines that the rules add, and the codes of the warnings. The result is a fixed point."""

    def run(source, *rules, **options):
        reply = graftd.rewrite(source, rules=rules, **options)
        result = reply["code"] if isinstance(source, str) else {**source, **reply["files"]}
        assert graftd.rewrite(result, rules=rules, **options)["diff"] == ""
        added = [line[1:].strip() for line in reply["diff"].splitlines() if line[:1] == "+"]
        lines = [line for line in added if line and not line.startswith("++ ")]
        return lines, sorted({diagnostic["code"] for diagnostic in reply["diagnostics"]})

    return run


@pytest.mark.parametrize(
    ("default", "call", "template", "written"),
    [
        ("nn.ReLU", "act()", "nn.GELU()", "nn.GELU"),
        ("nn.ReLU", "act()", "nn.LeakyReLU(0.1)", "partial(nn.LeakyReLU, 0.1)"),
        ("nn.ReLU", "act(inplace=True)", "nn.SiLU($args)", "nn.SiLU"),
        ("nn.ReLU", "act(True)", "nn.SiLU($layer.inplace)", "nn.SiLU"),
        ("partial(nn.ReLU, inplace=True)", "act()", "nn.GELU()", "nn.GELU"),
        ("nn.ReLU", "act(inplace=True)", "nn.GELU()", "gelu_for_relu"),
    ],
)
def test_class_is_renamed_where_every_consumer_fits(rewrite, default, call, template, written):
    source = network(f"self.body = {call}", takes=f", act={default}")
    lines, codes = rewrite(source, rule("nn.ReLU", replace={"layer": template}))
    assert (lines[-1], codes) == (f"def __init__(self, act={written}):", [])


def test_adapter_is_defined_once_under_a_free_name(rewrite):
    source = network(
        "self.body = nn.Sequential(a(True), b(inplace=True))",
        takes=", a=nn.ReLU, b=nn.ReLU",
        before="gelu_for_relu = None\n",
    )
    lines, _ = rewrite(source, GELU)
    assert [line for line in lines if line.startswith("def ")] == [
        "def gelu_for_relu_2(*args, **kwargs):",
        "def __init__(self, a=gelu_for_relu_2, b=gelu_for_relu_2):",
    ]


def test_factory_in_a_class_body_is_not_bound(rewrite):
    source = network("self.body = self.act(True)").replace(
        "    def __i", "    act = nn.ReLU\n    def __i"
    )
    assert "act = staticmethod(gelu_for_relu)" in rewrite(source, GELU)[0]


def test_forwarded_arguments_keep_their_layout(graftd):
    source = network("self.body = nn.BatchNorm2d(\n    3,  # colours\n    1e-4,\n)")
    synced = rule("nn.BatchNorm2d", replace={"layer": "nn.SyncBatchNorm($args, eps=1e-3)"})
    reply = graftd.rewrite(source, rules=[synced])
    assert reply["code"] == source.replace("BatchNorm2d", "SyncBatchNorm").replace("1e-4", "1e-3")
    assert reply["diagnostics"] == []


@pytest.mark.parametrize(
    ("built", "changes", "written"),
    [
        ("nn.Conv2d(3, 4, 3)", {"stride": "2"}, "nn.Conv2d(3, 4, 3, stride=2)"),
        ("nn.Conv2d(3, 4, 3, 1)", {"stride": "2"}, "nn.Conv2d(3, 4, 3, 2)"),
        ("nn.Conv2d(3, 4, 3, 2, 1)", {"stride": None}, "nn.Conv2d(3, 4, 3, padding=1)"),
        (
            "nn.Conv2d(3, 4, k + 2)",
            {"padding": "$layer.kernel_size // 2"},
            "nn.Conv2d(3, 4, k + 2, padding=(k + 2) // 2)",
        ),
        ("nn.Conv2d(3, 4, 3, **more)", {"stride": "2"}, "conv2d_with_stride(3, 4, 3, **more)"),
    ],
)
def test_set_args(rewrite, built, changes, written):
    source = network(f"self.body = {built}", takes=", k, **more")
    lines, codes = rewrite(source, rule("nn.Conv2d", set_args=changes))
    assert (lines[-1], codes) == (f"self.body = {written}", [])


def test_set_args_binds_where_the_class_is_named(rewrite):
    source = network(
        "self.body = nn.Sequential(a(3), b(3))",
        takes=", a=nn.BatchNorm2d, b=partial(nn.BatchNorm2d, eps=0.1)",
    )
    bound = "partial(nn.BatchNorm2d, eps=1e-3)"
    lines, _ = rewrite(source, rule("nn.BatchNorm2d", set_args={"eps": "1e-3"}))
    assert lines == [f"def __init__(self, a={bound}, b={bound}):"]


def test_args_match_however_they_are_passed(graftd):
    built = [
        "3, 4, 3",
        "3, 4, kernel_size=K",
        "3, 4, **{'kernel_size': 3}",
        "3, 4, 1",
        "3, 4, 3, 2",
    ]
    source = network(
        "\n".join(f"self.c{i} = nn.Conv2d({a})" for i, a in enumerate(built)), before="K = 3\n"
    )
    match = {"type": "nn.Conv2d", "args": {"kernel_size": 3, "stride": 1}}
    reply = graftd.rewrite(source, rules=[rule(match, forbid="no")], status=422)
    assert [d["line"] for d in reply["diagnostics"]] == [11, 12, 13]


def test_argument_that_varies_is_tested_where_the_layer_is_built(rewrite):
    source = network("self.body = nn.Conv2d(3, 4, k)", takes=", k=3")
    padded = rule({"type": "nn.Conv2d", "args": {"kernel_size": 3}}, set_args={"padding": "1"})
    guarded = "self.body = nn.Conv2d(3, 4, k, padding=1) if k == 3 else nn.Conv2d(3, 4, k)"
    assert rewrite(source, padded) == ([guarded], [])


def test_one_call_of_a_helper_is_edited(rewrite):
    source = network(
        "self.a = act('relu')\nself.b = act('relu')\nself.c = act('silu')",
        before="def act(kind):\n    if kind == 'relu':\n        return nn.ReLU()\n"
        "    return nn.SiLU()\n",
    )
    only_a = {**GELU, "match": {"type": "nn.ReLU", "attr": "a"}}
    assert rewrite(source, only_a) == (["self.a = nn.GELU()"], [])


def test_file_is_where_the_class_is_named(rewrite):
    files = {
        "a.py": network(
            "self.body = nn.Sequential(B(nn.ReLU), B())", before="from b import Net as B\n"
        ),
        "b.py": network("self.body = act()", takes=", act=nn.ReLU"),
    }
    lines, _ = rewrite(files, {**GELU, "match": {"type": "nn.ReLU", "file": "a.py"}})
    assert lines == ["self.body = nn.Sequential(B(nn.GELU), B())"]


def test_erased_attribute_goes_with_its_calls(graftd):
    source = network(
        "self.drop = nn.Dropout()\nself.body = nn.ReLU()", "x = self.drop(x)\nreturn self.body(x)"
    )
    reply = graftd.rewrite(source, rules=[rule({"attr": "drop"}, erase=True)])
    assert reply["code"] == network("self.body = nn.ReLU()")


@pytest.mark.parametrize(
    ("forward", "after"),
    [
        ("return list(map(self.body[0], x))", ""),
        ("return library.run(self.body, self.body[0](x))", ""),
        ("return self.last(x)", "def features(model, x):\n    return model.last(x)\n"),
    ],
)
def test_calls_out_of_sight_put_the_edit_on_the_layer(rewrite, forward, after):
    holder = "self.last = nn.ReLU()" if after else "self.body = nn.ModuleList([nn.ReLU()])"
    source = network(holder, forward, before="import library\n") + after
    lines, _ = rewrite(source, rule("nn.ReLU", insert_after={"call": "$0 * 2"}))
    assert lines[-1] == holder.replace("nn.ReLU()", "with_mul_after(nn.ReLU())")
    lines, _ = rewrite(source, rule("nn.ReLU", erase=True))
    assert lines == [holder.replace("ReLU", "Identity")]


@pytest.mark.parametrize("test", ["isinstance(act, type)", "act.__name__", "act != nn.Identity"])
def test_class_that_is_inspected_stays_for_the_inspection(rewrite, test):
    source = network(f"self.kind = {test}\nself.body = act(True)", takes=", act=nn.ReLU")
    assert rewrite(source, GELU) == (["self.body = nn.GELU() if act is nn.ReLU else act(True)"], [])


def test_new_layers_follow_theirs_under_the_given_name(rewrite):
    source = network(
        "self.a = nn.Linear(3, 4)\nself.b = nn.Linear(4, w)",
        "return self.b(self.a(x))",
        takes=", w",
    )
    norm = rule(
        "nn.Linear", insert_after={"layer": "nn.LayerNorm($layer.out_features)", "name": "n"}
    )
    assert rewrite(source, norm) == (
        [
            "self.n = nn.LayerNorm(4)",
            "self.n_1 = nn.LayerNorm(w)",
            "return self.n_1(self.b(self.n(self.a(x))))",
        ],
        ["checkpoint-keys-change"],
    )


@pytest.mark.parametrize(
    ("template", "built"),
    [("nn.GELU()", "nn.GELU()"), ("nn.Sequential($layer)", "nn.Sequential(nn.ReLU())")],
)
def test_replacement_takes_the_given_name(graftd, rewrite, template, built):
    source = network("self.body = nn.ReLU()")
    renamed = rule("nn.ReLU", replace={"layer": template, "name": "act"})
    assert rewrite(source, renamed) == ([f"self.act = {built}", "return self.act(x)"], [])
    assert "self.body" not in graftd.rewrite(source, rules=[renamed])["code"]


@pytest.mark.parametrize(("name", "codes"), [("body", []), ("head", ["checkpoint-keys-change"])])
def test_another_name_changes_the_keys(rewrite, name, codes):
    wider = rule("nn.Linear", replace={"layer": "nn.Linear(2, 2)", "name": name})
    lines, given = rewrite(network("self.body = nn.Linear(1, 2)"), wider)
    assert (lines[0], given) == (f"self.{name} = nn.Linear(2, 2)", codes)


def test_call_that_was_written_with_the_insert_warns_only_the_first_time(graftd):
    built = "\n".join(f"self.{name} = nn.Linear(1, 1)" for name in "abc")
    source = network(built, "return self.a(x) + self.b(x) + torch.tanh(self.c(x))")
    rules = [rule("nn.Linear", insert_after={"call": "torch.tanh($0)"})]
    reply = graftd.rewrite(source, rules=rules)
    assert reply["rules"][0]["matches"] == reply["code"].count("tanh") == 3
    assert [d["code"] for d in reply["diagnostics"]] == ["already-there"]
    assert graftd.rewrite(reply["code"], rules=rules)["diagnostics"] == []


def test_two_inserts_on_one_layer_keep_their_own_layers(rewrite):
    source = network("self.body = nn.Sequential(nn.Linear(3, 3))")
    rules = [rule("nn.Linear", insert_after={"layer": f"nn.Dropout({p})"}) for p in (0.1, 0.2)]
    lines, _ = rewrite(source, *rules)
    assert "layer.post_dropout = nn.Dropout(0.1)" in lines
    assert "layer.post_dropout_1 = nn.Dropout(0.2)" in lines


def test_layers_inside_the_new_layer_are_not_edited(rewrite):
    wrapper = (
        "class LowRank(nn.Module):\n    def __init__(self, base):\n        super().__init__()\n"
        "        self.base = base\n        self.down = nn.Linear(base.in_features, 2)\n"
    )
    source = network("self.body = nn.Linear(3, 4)", before=wrapper)
    lines, _ = rewrite(source, rule("nn.Linear", replace={"layer": "LowRank($layer)"}))
    assert lines == ["self.body = LowRank(nn.Linear(3, 4))"]


@pytest.mark.parametrize(
    ("constructor", "written"),
    [
        (
            "self.body = nn.Sequential(conv(3, 4), nn.BatchNorm2d(8), conv(8, 5), nn.ReLU())",
            "self.body = nn.Sequential(Fused(4 * 2, 1e-05), nn.Identity(), conv(8, 5), nn.ReLU())",
        ),
        (
            "layers = []\nfor w in widths:\n"
            "    layers += [nn.Conv2d(3, w, 1), nn.BatchNorm2d(w, 0.1)]\n"
            "self.body = nn.Sequential(*layers)",
            "layers += [Fused(w, 0.1), nn.Identity()]",
        ),
    ],
)
def test_chain_in_a_container_leaves_an_identity(rewrite, constructor, written):
    helper = "from fused import Fused\ndef conv(i, o):\n    return nn.Conv2d(i, o * 2, 3)\n"
    source = network(constructor, takes=", widths", before=helper)
    fuse = rule(PAIR, replace={"layer": "Fused($c.out_channels, $b.eps)"})
    assert rewrite(source, fuse) == ([written], ["checkpoint-keys-change"])


def test_earliest_of_overlapping_chains_wins(rewrite):
    source = network("self.body = nn.Sequential(nn.ReLU(), nn.ReLU(), nn.ReLU())")
    pair = rule({"chain": [{"type": "nn.ReLU"}] * 2}, replace={"layer": "nn.Tanh()"})
    assert rewrite(source, pair)[0] == [
        "self.body = nn.Sequential(nn.Tanh(), nn.Identity(), nn.ReLU())"
    ]


LEFT_ALONE = {
    "unknown argument": (
        network("self.body = nn.Conv2d(3, 4, k)", takes=", k"),
        rule({"type": "nn.Conv2d", "args": {"kernel_size": 3}}, erase=True),
        "undecided-match",
    ),
    "computed class": (
        network("self.body = getattr(nn, k)()", takes=", k"),
        GELU,
        "undecided-match",
    ),
    "computed attribute": (
        network("setattr(self, k, nn.ReLU())", takes=", k"),
        {**GELU, "match": {"type": "nn.ReLU", "attr": "act"}},
        "undecided-match",
    ),
    "never built": (f"{TORCH}ACTIVATIONS = [nn.ReLU]\n", GELU, "undecided-match"),
    "optional link": (
        network(
            "layers = [nn.Conv2d(1, 1, 1)]\nif k:\n    layers.append(nn.BatchNorm2d(1))\n"
            "self.body = nn.Sequential(*layers)",
            takes=", k",
        ),
        rule(PAIR, erase=True),
        "undecided-match",
    ),
    "library": (
        network("self.body = Block(act=nn.ReLU)", before="from library import Block\n"),
        GELU,
        "class-escapes",
    ),
    "inside a layer": (
        network("self.body = nn.TransformerEncoderLayer(4, 2)"),
        rule("nn.Dropout", erase=True),
        "built-by-framework",
    ),
    "by name": (
        network('self.body = nn.Dense(3, 3, activation="relu")', header=MINDSPORE),
        GELU,
        "built-by-framework",
    ),
    "by a factory": (
        network('self.body = nn.get_activation("relu")', header=MINDSPORE),
        GELU,
        "built-by-framework",
    ),
    "base class": (
        network("self.body = nn.ReLU()") + "class Head(Net):\n    pass\n",
        {**GELU, "match": {"type": "nn.ReLU", "class": "Head"}},
        "shared-site",
    ),
    "local name": (
        network("self.body = nn.Sequential(nn.ReLU())"),
        rule("nn.ReLU", insert_after={"call": "$0 * self.gain"}),
        "cannot-edit",
    ),
}


@pytest.mark.parametrize("case", LEFT_ALONE)
def test_what_cannot_be_edited_is_left_with_a_warning(rewrite, case):
    source, edit, code = LEFT_ALONE[case]
    assert rewrite(source, edit) == ([], [code])


def test_other_activation_names_do_not_warn(rewrite):
    source = network('self.body = nn.Dense(3, 3, activation="tanh")', header=MINDSPORE)
    assert rewrite(source, GELU) == ([], [])


@pytest.mark.parametrize(
    ("built", "edit", "codes"),
    [
        ("nn.ReLU()", rule("nn.ReLU", replace={"layer": "nn.PReLU()"}), ["checkpoint-keys-change"]),
        (
            "nn.Linear(1, 1)",
            rule("nn.Linear", set_args={"bias": "False"}),
            ["checkpoint-keys-change"],
        ),
        ("nn.Linear(1, 1)", rule("nn.Linear", set_args={"bias": "True"}), []),
        (
            "nn.Linear(1, 1)",
            rule("nn.Linear", replace={"layer": "nn.Linear(1, 1, dtype=None)"}),
            [],
        ),
        ("nn.LSTM(1, 1)", rule("nn.LSTM", insert_before={"call": "$0 * 2"}), ["not-scriptable"]),
    ],
)
def test_edit_that_reaches_further_is_made_and_warns(rewrite, built, edit, codes):
    lines, given = rewrite(network(f"self.body = nn.Sequential({built})"), edit)
    assert lines
    assert given == codes


def test_an_argument_that_would_mean_something_else_leaves_the_site(rewrite):
    leaky = rule("nn.ReLU", replace={"layer": "nn.LeakyReLU($args)"})
    assert rewrite(network("self.body = nn.ReLU(True)"), leaky) == ([], ["argument-misfits"])


@pytest.mark.parametrize(
    ("action", "nearest"),
    [
        ({"set_args": {"strid": "2"}}, "`stride`"),
        ({"replace": {"layer": "nn.Linear($layer.in_chanels, 1)"}}, "`$layer.in_channels`"),
    ],
)
def test_unknown_argument_names_the_nearest(graftd, action, nearest):
    source = network("self.body = nn.Conv2d(3, 3, 3)")
    reply = graftd.rewrite(source, rules=[rule("nn.Conv2d", **action)], status=422)
    (error,) = reply["diagnostics"]
    assert "rules[0]" in error["message"]
    assert nearest in f"{error['message']} {error.get('hint')}"


@pytest.mark.parametrize(
    ("argument", "codes"),
    [("**options", []), ("activation=options['act']", ["built-by-framework"])],
)
def test_outside_options_are_no_reason_to_warn(rewrite, argument, codes):
    body = f"self.body = nn.Dense(3, 3, {argument})"
    assert rewrite(network(body, takes=", **options", header=MINDSPORE), GELU) == ([], codes)


def test_in_place_effect_that_is_only_possible_does_not_stop_the_edit(rewrite):
    source = network(
        "norms = [nn.LayerNorm(4)] if k else []\nself.body = nn.Sequential(*norms, nn.ReLU(True))",
        "return self.body(x) + x",
        takes=", k",
    )
    assert rewrite(source, GELU) == (
        ["self.body = nn.Sequential(*norms, nn.GELU())"],
        ["in-place-effect"],
    )


@pytest.mark.parametrize(
    ("tested", "line", "codes"),
    [
        ("str", "def __init__(self, block, act=nn.GELU):", []),
        ("type", "self.act = nn.GELU() if act is nn.ReLU else act()", ["class-escapes"]),
    ],
)
def test_class_that_goes_to_an_outside_block_is_renamed_or_warns(rewrite, tested, line, codes):
    source = network(
        f"self.flag = isinstance(act, {tested})\nself.act = act()\nself.body = block(act)",
        takes=", block, act=nn.ReLU",
    )
    assert rewrite(source, GELU) == ([line], codes)


def test_insert_reaches_what_an_outside_block_builds(rewrite):
    source = network(
        "self.act = act()\nself.body = block(act)",
        "return self.body(self.act(x))",
        takes=", block, act=nn.ReLU",
    )
    lines, codes = rewrite(source, rule("nn.ReLU", insert_after={"call": "torch.tanh($0)"}))
    assert (lines[-1], codes) == ("def __init__(self, block, act=relu_then_tanh):", [])


@pytest.mark.parametrize(
    ("template", "written"),
    [
        ("nn.Sequential($c, $b)", "nn.Sequential(nn.Conv2d(1, 1, 1), nn.BatchNorm2d(1))"),
        ("nn.Sequential($b, $c)", "nn.Sequential(nn.BatchNorm2d(1), nn.Conv2d(1, 1, 1))"),
    ],
)
def test_chain_is_grouped_once(rewrite, template, written):
    source = network("self.body = nn.Sequential(nn.Conv2d(1, 1, 1), nn.BatchNorm2d(1), nn.ReLU())")
    lines, _ = rewrite(source, rule(PAIR, replace={"layer": template}))
    assert lines == [f"self.body = nn.Sequential({written}, nn.Identity(), nn.ReLU())"]


def test_method_has_the_parameters_that_its_docstring_omits(rewrite):
    source = network("pass", "return x.softmax(-1)")
    lines, _ = rewrite(source, rule(".softmax", set_args={"dtype": "torch.float32"}))
    assert lines == ["return x.softmax(-1, dtype=torch.float32)"]
