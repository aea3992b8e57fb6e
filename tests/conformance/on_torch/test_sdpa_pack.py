"""The pack `sdpa` on timm and transformers: what it reaches, and that each class means the same."""

import ast
import contextlib
import functools
import re
from collections import Counter

import pytest
import torch
from torch.overrides import TorchFunctionMode

from conformance.on_torch.attention_classes import CONVERTED, IMAGE, MISSED, OTHERS, TRANSFORMERS
from conformance.oracle import ast_grep, torch_peer
from conformance.oracle.imports import Imports, as_substitutes, module_name, named
from conformance.oracle.packages import Library, Packages

pytestmark = [pytest.mark.full, pytest.mark.filterwarnings("ignore")]

LIBRARY = Library(("timm==1.0.32",), ["timm/layers/*.py", "timm/models/*.py", *TRANSFORMERS])
RULES = [{"use": "sdpa"}]


def short(path, name):
    return re.sub(r"^timm\.|^transformers\.models\.\w+\.", "", f"{module_name(path)}.{name}")


class Result:
    def __init__(self, server, scratch):
        self.sources = Packages(torch_peer, server, scratch, LIBRARY).sources
        reply = server.rewrite(self.sources, rules=RULES)
        self.changed = reply["files"]
        self.unscriptable = {
            module_name(site["file"])
            for each in reply["diagnostics"]
            if each["code"] == "test-in-variable"
            for site in each.get("sites", [each])
        }
        substitutes = as_substitutes(scratch, self.changed)
        self.old_modules = Imports(self.owns, {})
        self.new_modules = Imports(self.owns, substitutes)

    @staticmethod
    def owns(module):
        return module.partition(".")[0] == "timm" or module in map(module_name, TRANSFORMERS)

    @functools.cached_property
    def old(self):
        return self.definitions(self.sources)

    @functools.cached_property
    def new(self):
        return self.old | self.definitions(self.changed)

    @staticmethod
    def definitions(files):
        return {
            short(path, node.name): (f"{module_name(path)}.{node.name}", node)
            for path, text in files.items()
            for node in ast.parse(text).body
            if isinstance(node, ast.ClassDef | ast.FunctionDef)
        }


@pytest.fixture(scope="module")
def result(graftd, tmp_path_factory):
    return Result(graftd, tmp_path_factory.mktemp("sdpa"))


def test_it_converts_four_in_five_and_touches_nothing_else(result, record_property):
    texts = {name: ast.unparse(node) for name, (_, node) in result.old.items()}
    assert {name for name in texts if ast.unparse(result.new[name][1]) != texts[name]} == {
        *CONVERTED
    }
    candidates = {
        name
        for name, text in texts.items()
        if isinstance(result.old[name][1], ast.ClassDef)
        and not name.startswith("modeling_")
        and "softmax(" in text
        and re.search(" @ |matmul|bmm|einsum", text)
    }
    assert candidates == {
        name for name in {*CONVERTED, *MISSED, *OTHERS} if "modeling_" not in name
    }
    for is_timm in (True, False):
        done, left = (
            sum(("modeling_" not in n) == is_timm for n in s) for s in (CONVERTED, MISSED)
        )
        record_property("timm" if is_timm else "transformers", f"{done} of {done + left}")
        assert done >= 4 * left


def test_sending_the_result_back_changes_nothing(result, graftd):
    assert not graftd.rewrite(result.sources | result.changed, rules=RULES)["changed"]


class Operations(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.counts = Counter()

    def __torch_function__(self, func, types, args=(), kwargs=None):
        self.counts[func.__name__.strip("_")] += 1
        return func(*args, **(kwargs or {}))

    def products(self):
        return sum(self.counts[name] for name in ("matmul", "bmm", "einsum"))


def build(path, recipe, options):
    torch.manual_seed(0)
    layer = named(path)(*recipe.arguments, **options)
    for parameter in layer.parameters():
        if not parameter.any():
            torch.nn.init.normal_(parameter, std=0.2)
    for module in layer.modules():
        module.fused_attn = False
    return layer


def run(layer, inputs, keywords):
    """With one seed, the fused function drops the same weights as the layer did."""
    torch.manual_seed(1)
    first = inputs[0].clone().requires_grad_()
    with Operations() as operations:
        output = layer(first, *inputs[1:], **keywords)
    leaves = [first, *layer.parameters()]
    gradients = torch.autograd.grad(output.square().mean(), leaves, allow_unused=True)
    return (output, gradients), operations


def scripts(layer):
    with contextlib.suppress(Exception):
        return bool(torch.jit.script(layer))
    return False


def outcomes(modules, path, recipe):
    with modules:
        for options in recipe.variants:
            layer = build(path, recipe, options)
            inputs = (IMAGE,) if options.get("use_conv") else recipe.inputs
            for is_training in (True, False):
                layer.train(is_training)
                for keywords in recipe.calls:
                    yield run(layer, inputs, keywords)


@pytest.mark.parametrize("name", CONVERTED)
def test_a_converted_class_means_the_same(result, name):
    path, recipe = result.old[name][0], CONVERTED[name]
    before = list(outcomes(result.old_modules, path, recipe))
    after = list(outcomes(result.new_modules, path, recipe))
    for (expected, old), (actual, new) in zip(before, after, strict=True):
        torch.testing.assert_close(actual, expected, atol=1e-5, rtol=1e-5)
        fused = new.counts["scaled_dot_product_attention"]
        assert (fused, new.counts["softmax"]) == (old.counts["softmax"], 0)
        assert fused > 0
        assert new.products() == old.products() - 2 * fused, "a score matrix is left behind"
    for options in () if path.rpartition(".")[0] in result.unscriptable else recipe.variants:
        with result.old_modules:
            did_script = scripts(build(path, recipe, options))
        with result.new_modules:
            if did_script:
                torch.jit.script(build(path, recipe, options))


def test_only_beit_may_no_longer_script(result):
    """Another method assigns what its mask is tested by, so the test is kept in a variable."""
    assert result.unscriptable == {"timm.models.beit"}


def removed_runs(old, new):
    """The statements of each block that the edit removed or changed, up to each last product."""
    kept = {ast.unparse(node) for node in ast.walk(new) if isinstance(node, ast.stmt)}
    for node in ast.walk(old):
        for field in ("body", "orelse") if isinstance(node, ast.stmt) else ():
            gone = [each for each in getattr(node, field, []) if ast.unparse(each) not in kept]
            if (
                gone
                and isinstance(gone[-1], ast.Assign)
                and any(
                    isinstance(each, ast.Assign) and "softmax(" in ast.unparse(each)
                    for each in gone
                )
            ):
                yield gone


def test_ast_grep_reaches_fewer_with_as_many_patterns(result, tmp_path, record_property):
    sites = []
    for index, name in enumerate(CONVERTED):
        (tmp_path / f"class{index}.py").write_text(ast.unparse(result.old[name][1]))
        sites += removed_runs(result.old[name][1], result.new[name][1])
    counts = ast_grep.reach(sites, tmp_path)
    record_property("classes that ast-grep finds with 1, 2, 3... rules", counts)
    assert counts[-1] == len(CONVERTED), "its rules must at least find what they were fitted to"
    assert counts[7] < len(CONVERTED)
