"""Each output's dtype comes from what the spec states, and is never guessed."""

from pathlib import Path

import pytest
from support.workspace import spec

from opgen.model.dtype_inference import CopyOfInput, DtypeError, FixedDtype, Lookup, dtype_sources, infer_dtypes
from opgen.spec.build import read_spec


def sources(changes):
    definition = read_spec(spec(changes), Path("scale.yaml"), {})
    assert definition.findings == ()
    return dtype_sources(definition)


@pytest.mark.parametrize(
    "changes",
    [
        "",
        "inputs: {b: {dtype: T, param_type: optional}, x: T}",
        "inputs: {b: {dtype: T, param_type: dynamic}, x: T}",
        "inputs: {x: {dtype: T, param_type: dynamic}}",
        "signatures: {T: float16}",
        "signatures: {}\ninputs: {x: {dtype_list: [int8, int32]}}\noutputs: {y: {follow: x, follow_type: dtype}}",
        "aicore: []\naicpu: {engine: DNN_VM_AICPU}",
    ],
)
def test_a_tied_input_is_copied_even_outside_the_signatures(changes):
    [source] = sources(changes)
    assert isinstance(source, CopyOfInput)
    assert infer_dtypes([source], {"x": "bool", "b": "int8"}, {}) == ["bool"]


def test_an_empty_list_has_no_dtype_to_copy():
    with pytest.raises(DtypeError, match="'x' has no tensor"):
        infer_dtypes(sources("inputs: {x: {dtype: T, param_type: dynamic}}"), {}, {})


def test_an_only_dtype_is_fixed():
    assert sources("outputs: {y: bool}") == [FixedDtype("bool")]


def test_equal_lists_are_looked_up_and_not_copied():
    [source] = sources("outputs: {y: [float16, float32]}")
    assert source.rows == {("float16",): "float16", ("float32",): "float32"}
    with pytest.raises(DtypeError, match="x is int8"):
        infer_dtypes([source], {"x": "int8"}, {})


@pytest.mark.parametrize(
    ("same", "b_extra", "added"),
    [
        ("int8", "[double, int64]", {("double", "double"): "double"}),
        ("int8", "[ALL()]", {("double", "double"): "double"}),
        ("int8", "[int64]", {}),
        ("int32", "[double]", {}),
    ],
)
def test_a_lookup_passes_on_a_dtype_that_only_the_prototype_has(same, b_extra, added):
    [source] = sources(f"""
        signatures:
          A, B, Y: [[int8, int8, {same}], [int8, float32, float32], [float32, int8, float32]]
        inputs: {{a: {{dtype: A, proto_extra_dtypes: [double, int64]}}, b: {{dtype: B, proto_extra_dtypes: {b_extra}}}}}
        outputs: {{y: {{dtype: Y, proto_extra_dtypes: [double]}}}}
    """)
    assert (
        source.rows == {("int8", "int8"): same, ("int8", "float32"): "float32", ("float32", "int8"): "float32"} | added
    )


def test_a_lookup_uses_the_fewest_inputs_and_every_chip():
    [source] = sources("""
        signatures:
          A, B, C, Y: [[int8, int8, int8, int8], [int8, bool, bool, int32], [bool, int8, int64, int64]]
        inputs: {a: A, b: B, c: C}
        outputs: {y: Y}
        aicore:
          - socs: [ascend910b]
          - socs: [ascend950]
            signatures: {"A, B, C, Y": [[int8, int8, uint8, bool]]}
    """)
    assert [each.name for each in source.inputs] == ["c"]
    assert source.rows == {("int8",): "int8", ("bool",): "int32", ("int64",): "int64", ("uint8",): "bool"}


@pytest.mark.parametrize("param_type", ["optional", "dynamic"])
def test_a_lookup_does_without_an_input_where_the_others_decide(param_type):
    [source] = sources(f"""
        signatures:
          X, B, Y: [[int8, float16, float16], [int8, float32, float32], [int32, float16, int64]]
        inputs: {{x: X, b: {{dtype: B, param_type: {param_type}}}}}
        outputs: {{y: Y}}
    """)
    assert isinstance(source, Lookup)
    assert infer_dtypes([source], {"x": "int8", "b": "float32"}, {}) == ["float32"]
    assert infer_dtypes([source], {"x": "int32"}, {}) == ["int64"]
    with pytest.raises(DtypeError, match="x is int8, b is absent"):
        infer_dtypes([source], {"x": "int8"}, {})


FREE_OUTPUT = "signatures: {T: [float16, float32], Y: [int8, int32]}\noutputs: {y: Y, z: T}\n"


@pytest.mark.parametrize("engine", ["", "aicore: []\naicpu: {engine: DNN_VM_AICPU}"])
def test_there_are_no_sources_if_one_output_is_free(engine):
    assert sources(FREE_OUTPUT + engine) is None


def test_a_bound_attribute_comes_first():
    bound = sources(FREE_OUTPUT + "attrs: {to: {type: dtype, binds: Y}}")
    assert infer_dtypes(bound, {"x": "float16"}, {"to": "int8"}) == ["int8", "float16"]
    with pytest.raises(DtypeError, match="'to' is undefined"):
        infer_dtypes(bound, {"x": "float16"}, {"to": "undefined"})


def test_an_undefined_attribute_gives_way_to_the_next_source():
    bound = sources("attrs: {to: {type: dtype, binds: T}}")
    assert infer_dtypes(bound, {"x": "float32"}, {"to": "float32"}) == ["float32"]
    assert infer_dtypes(bound, {"x": "float16"}, {"to": "undefined"}) == ["float16"]


WIDEN = """\
signatures: {"X, Y": [[float16, [float16, float32]], [float32, float32]]}
attrs: {to: {type: dtype, binds: Y}}
"""


@pytest.mark.parametrize(
    ("x_extras", "y_extras", "x", "to", "is_allowed"),
    [
        ("", "", "float16", "float32", True),
        ("", "", "float16", "bool", False),
        ("", "", "float32", "float16", False),
        ("double", "", "double", "float16", True),
        ("double", "", "double", "double", False),
        ("", "double", "float32", "double", True),
        ("", "double", "float32", "bool", False),
        ("", "ALL()", "float32", "bool", True),
    ],
)
def test_a_bound_dtype_must_be_in_a_signature_or_the_prototype(x_extras, y_extras, x, to, is_allowed):
    x_keys, y_keys = (f", proto_extra_dtypes: [{extras}]" if extras else "" for extras in (x_extras, y_extras))
    bound = sources(f"{WIDEN}inputs: {{x: {{dtype: X{x_keys}}}}}\noutputs: {{y: {{dtype: Y{y_keys}}}}}")
    if is_allowed:
        assert infer_dtypes(bound, {"x": x}, {"to": to}) == [to]
    else:
        with pytest.raises(DtypeError, match=f"'to' is {to}, which no signature allows"):
            infer_dtypes(bound, {"x": x}, {"to": to})
