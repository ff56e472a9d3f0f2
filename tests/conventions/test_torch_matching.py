"""A spec's `binding`, compared with its def."""

from pathlib import Path

import pytest
from support.workspace import spec

from opgen.conventions.torch import binding_of
from opgen.conventions.torch_binding import Binding, BindingSettings, Computed, Fixed, FromArgument
from opgen.conventions.torch_matching import match_binding
from opgen.project.layout import Project
from opgen.project.sources import parse_spec
from opgen.rules import review
from opgen.shapes import tree

CACHE = """
inputs: {cache: T, x: T, bias: {dtype: T, param_type: optional}}
outputs: {cache: T, y: T, scale: T}
attrs: {mode: int, eps: {type: float, default: 0.1}}
"""
ARGUMENTS = "Tensor(a!) cache, Tensor x, Tensor? bias, int mode, float eps"


def definition(binding, op=""):
    return parse_spec(spec(f"{op}\nbinding:\n  {binding}"), Path("op.yaml"), Project(Path.cwd()))


def matched(binding, op=""):
    match = match_binding(definition(binding, op))
    assert match.findings == []
    return match


def schema(arguments=ARGUMENTS, results="(Tensor, Tensor)", more=""):
    return f'schema: "f({arguments}) -> {results}"\n  {more}'


def passed(attr, expression, arguments="Tensor x"):
    binding = schema(arguments, "Tensor", f"pass:\n    n: {expression}")
    return matched(binding, f"attrs: {{n: {attr}}}").sources["attrs", "n"]


def test_arguments_match_by_name_in_any_order():
    match = matched(schema("float? eps, SymInt mode, Tensor bias, Tensor x, Tensor! cache"), CACHE)
    assert {name: source.argument.name for (_, name), source in match.sources.items()} == {
        name: name for name in ("cache", "x", "bias", "mode", "eps")
    }
    assert match.sources["attrs", "eps"].if_none == 0.1
    assert match.returns == ("y", "scale")


def test_names_match_in_another_case_unless_two_are_as_close():
    op = "inputs: {keyIn: T, lambda: T}\noutputs: {yOut: T, zOut: T, wOut: T}"
    match = matched(schema("Tensor lambda, Tensor key_in, Tensor! w_out", "(Tensor z_out, Tensor y_out)"), op)
    assert [source.argument.name for source in match.sources.values()] == ["key_in", "lambda"]
    assert (match.returns, list(match.written)) == (("zOut", "yOut"), ["wOut"])

    (finding,) = review(definition(schema("Tensor key_in", "Tensor"), "inputs: {key_in: T, keyin: T}"))
    assert finding.message == "the schema has no argument for the input 'keyin'"


def test_pass_renames_and_leaves_out():
    more = "pass: {cache: kv, x: cache, bias: None, mode: x, eps: null}"
    sources = matched(schema("Tensor(a!) kv, Tensor cache, int x", more=more), CACHE).sources
    assert [each.argument.name for each in sources.values() if isinstance(each, FromArgument)] == ["kv", "cache", "x"]
    assert (sources["inputs", "bias"], sources["attrs", "eps"]) == (Fixed(None), Fixed(0.1))


@pytest.mark.parametrize(
    ("attr", "expression", "value"),
    [
        ("int", "-1", -1),
        ("bool", "true", True),
        ("float", "1", 1.0),
        ("float", "1.0e-6", 1e-6),
        ("string", "\"'BSND'\"", "BSND"),
        ("dtype", "\"'int8'\"", "int8"),
        ("string", "\"\xa0(\xa0'a\xa0b')\"", "a\xa0b"),
        ("dtype", "2", "int8"),
        ("list_bool", "[true, false]", (True, False)),
        ("list_float", "[1, 0.5]", (1.0, 0.5)),
        ("list_float", "[]", ()),
    ],
)
def test_a_literal_is_a_fixed_value(attr, expression, value):
    assert repr(passed(attr, expression)) == repr(Fixed(value))


@pytest.mark.parametrize(
    ("attr", "expression", "arguments", "node"),
    [
        ("int", "stride(x, -1)", "", tree.StridesOf),
        ("list_int", '"[stride(x, i) for i in range(rank(x))]"', "", tree.StridesOf),
        ("int", "0 if t is None else stride(t, 0)", ", Tensor? t", tree.IsAbsent),
        ("int", "64 if n is None else n", ", int? n", tree.IsOmitted),
        ("string", "\"'a' if n else 'b'\"", ", bool n", tree.Choice),
        ("dtype", "dtype(x)", "", tree.DtypeOf),
        ("float", "n", ", int n", tree.Arithmetic),
    ],
)
def test_an_expression_is_checked(attr, expression, arguments, node):
    source = passed(attr, expression, "Tensor x" + arguments)
    assert isinstance(source, Computed)
    assert node in map(type, tree.walk(source.expression))


@pytest.mark.parametrize(
    ("results", "more", "returns"),
    [
        ("(Tensor scale, Tensor y)", "", ("scale", "y")),
        ("(Tensor scale)", "", ("scale",)),
        ("(Tensor y, Tensor other)", "", ("y", "scale")),
        ("Tensor", "returns: scale", ("scale",)),
        ("()", "returns: []", ()),
    ],
)
def test_results_match_outputs(results, more, returns):
    assert matched(schema(results=results, more=more), CACHE).returns == returns


@pytest.mark.parametrize(("name", "more"), [("y", ""), ("out", "pass: {y: out}")])
def test_the_caller_can_give_an_output(name, more):
    match = matched(schema(f"Tensor x, Tensor(a!) {name}", "()", more))
    assert (match.written["y"].name, match.returns) == (name, ())


def test_pass_can_give_the_shape_of_an_output():
    match = matched(schema("Tensor x, SymInt rows", "Tensor", 'pass: {y: "[rows, x[1]]"}'))
    assert (match.shapes["y"].text, match.returns, match.written) == ("[rows, x[1]]", ("y",), {})


@pytest.mark.parametrize(("more", "is_bound"), [(', z: "[rows]"', True), ("", False)])
def test_a_rule_is_needed_unless_pass_gives_every_shape(more, is_bound):
    binding = schema("Tensor x, int rows", more=f'pass: {{y: "[rows]"{more}}}')
    result = binding_of(definition(binding, "outputs: {y: T, z: T}"), BindingSettings("my_ops"))
    assert isinstance(result, Binding) == is_bound


def test_the_other_keys_change_the_default_schema():
    match = matched("{name: f, pass: {bias: None, mode: mode + 1, eps: 0.5}, returns: [scale], zeros: [y]}", CACHE)
    assert [each.name for each in match.schema.arguments] == ["cache", "x", "mode"]
    assert (match.schema.name, len(match.schema.results), match.returns, match.zeros) == ("f", 1, ("scale",), ("y",))


def changed(old, new, **keywords):
    return schema(ARGUMENTS.replace(old, new), **keywords)


@pytest.mark.parametrize(
    ("binding", "at", "message", "hint"),
    [
        (changed("float", "double"), "double", "the type 'double'", "write 'float'"),
        (changed("int", "str"), "str mode", "the attribute 'mode' needs int", "write 'int mode'"),
        (changed("int", "ScalarType"), "ScalarType", "needs int", "'type: dtype'"),
        (changed("Tensor x", "Tensor[] x"), "Tensor[]", "the input 'x' needs Tensor", "write 'Tensor x'"),
        (changed("Tensor x", "Tensor? x"), "Tensor? x", "'x' can be None", "remove the '?'"),
        (changed("int", "int?"), "int?", "'mode' can be None", "if mode is None else mode"),
        (changed("(a!)", ""), "Tensor cache", "writes to 'cache'", "write 'Tensor(a!) cache'"),
        (changed("eps", "eps, int n"), "int n", "nothing uses the argument 'n'", "remove it"),
        (changed("eps", "epsilon"), "float eps", "no argument for the attribute 'eps'", "'eps: epsilon'"),
        (changed(", float eps", ""), "f(", "no argument for the attribute 'eps'", "'eps: 0.1'"),
        (changed("eps", "eps, Tensor y", results="Tensor"), "Tensor y", "its output 'y'", "'Tensor(a!) y'"),
        (schema(more="pass: {mode: 1}"), "int mode", "nothing uses", "another value"),
        (schema(results="(Tensor(a!), Tensor, Tensor)"), "Tensor(a!),", "torch.compile", "remove the result"),
        (schema(results="(Tensor?, Tensor)"), "Tensor?,", "torch.compile", "remove the '?'"),
        (schema(results="(Tensor[], Tensor)"), "Tensor[]", "the output 'y' needs Tensor", "write 'Tensor'"),
        (schema(results="Tensor"), "->", "1 result, but the binding allocates 2", "y, scale"),
        (schema(results="(Tensor scale, Tensor z)"), "->", "'scale' is not at the position", "'returns'"),
        (schema(more="returns: [y]"), "[y]", "1 output, but the schema has 2", "for each result"),
        (schema(more="name: g"), "g", "the schema's is 'f'", "remove 'name'"),
        ("returns: [cache]", "cache", "the caller's tensor", "torch.compile"),
        ("returns: [y, y]", "y]", "twice", "remove one"),
        ("zeros: [y, scales]", "scales", "no output 'scales'", "'scale'"),
        ("pass: {modes: 1}", "modes", "no input, attribute or output 'modes'", "'mode'"),
        ("pass: {x: None}", "None", "not optional", "a value"),
        ("pass: {bias: x + x}", "x + x", "the name of a Tensor argument", "cache, x, bias"),
        ("pass: {y: None}", "None", "the output 'y'", "'returns'"),
        ("pass: {mode: 1 + eps}", "1 + eps", "a float, but an int is needed", "floor"),
        ("pass: {mode: 1 + stride(x)}", "stride", "a tensor and an axis", "stride(x, 0)"),
        ("pass: {mode: len(values(x))}", "values", "cannot be used in a binding", "shapes"),
        ("pass: {mode: 0 if eps is None else 1}", "eps is", "never None", "remove the test"),
        ("pass: {mode: n = 1}", "n = 1", "not an expression", "one expression"),
    ],
)
def test_a_mistake_is_one_located_error(binding, at, message, hint):
    (finding,) = review(definition(binding, CACHE))
    assert finding.rule == "invalid-binding"
    assert finding.location.source[finding.location.column - 1 :].startswith(at)
    assert message in finding.message
    assert hint in finding.hint


def test_a_list_of_tensors_can_be_none():
    op = "inputs: {x: T, a: {dtype: T, param_type: dynamic}, b: {dtype: T, param_type: dynamic}}"
    sources = matched(schema("Tensor x, Tensor[]? a=None", "Tensor?", "pass: {b: None}"), op).sources
    assert sources["inputs", "a"].argument.optional
    assert sources["inputs", "b"] == Fixed(None)


def test_a_call_must_have_an_effect():
    (finding,) = review(definition("returns: []"))
    assert "no effect" in finding.message
    assert "Tensor(a!)" in review(definition(schema("Tensor x", "()"), "outputs: {}"))[-1].hint


def test_a_function_that_writes_cannot_return_a_list():
    op = "outputs: {y: {dtype: T, param_type: dynamic}}"
    assert matched(schema("Tensor x", "Tensor[]"), op).returns == ("y",)
    (finding,) = review(definition(schema("Tensor(a!) x", "Tensor[]"), op))
    assert "torch.compile" in finding.message


def test_a_mistake_in_a_block_is_located():
    (finding,) = review(definition("schema: |\n    f(Tensor x,\n      int n) -> Tensor"))
    assert (finding.location.source, finding.location.column) == ("      int n) -> Tensor", 7)


@pytest.mark.parametrize(
    ("attr", "same", "other"),
    [
        ("{type: float, default: 0.1}", "float n=0.100000001", "float n=1"),
        ("{type: list_int, default: [2, 2]}", "int[2] n=2", "int[] n=[2]"),
        ("{type: string, default: a}", "str? n=None", "str? n='b'"),
        ("{type: dtype, default: float32}", "ScalarType n=float32", "ScalarType n=0"),
        ("{type: dtype, default: float32}", "int n=0", "int n=6"),
    ],
)
def test_another_default_is_a_warning(attr, same, other):
    def findings(argument):
        return review(definition(schema(f"Tensor x, {argument}", "Tensor"), f"attrs: {{n: {attr}}}"))

    assert findings(same) == []
    assert [(each.rule, each.severity) for each in findings(other)] == [("binding-default", "warning")]
