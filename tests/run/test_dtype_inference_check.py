"""`opgen test` compares the dtypes of the reference with those of the generated InferDataType."""

import pytest

DECIDED_BY_OPTIONAL_INPUT = """\
signatures:
  W, Y: [[int8, float16], [int16, float32]]
inputs: {x: float16, w: {dtype: W, param_type: optional}}
outputs: {y: Y}
reference: return x
"""

ON_A_CPU = """\
signatures: {T: [float32, int32]}
aicore: []
aicpu: {}
shapes: y = x
"""


def test_a_call_that_only_the_reference_accepts_is_reported(ws):
    [finding] = ws.findings("test", ws.spec(DECIDED_BY_OPTIONAL_INPUT + "shapes: y = x"))
    assert (finding["rule"], finding["source"]) == ("dtype-mismatch", "outputs: {y: Y}")
    assert finding["message"] == (
        "a generated call: the reference accepts the call, but InferDataType rejects it: "
        "the signatures do not determine a unique output dtype when w is absent"
    )


def test_it_is_not_reported_if_the_rule_rejects_the_call_too(ws):
    rule = "shapes: |\n  assert w is not None\n  y = x"
    assert "dtype-mismatch" not in ws.rules("test", ws.spec(DECIDED_BY_OPTIONAL_INPUT + rule))


def test_without_a_rule_there_is_no_inference_to_compare_with(ws):
    cases = "cases: {without_w: {inputs: {x: [2]}}, with_w: {inputs: {x: [2], w: [2]}}}"
    assert ws.rules("test", ws.spec(DECIDED_BY_OPTIONAL_INPUT + cases)) == []


@pytest.mark.parametrize(
    ("body", "messages"),
    [
        ("return x", []),
        (
            "return x.astype(np.float32)",
            ["a generated call: the reference gives y the dtype float32, but InferDataType gives int32"],
        ),
    ],
)
def test_an_allowed_dtype_must_also_be_the_inferred_one(ws, body, messages):
    findings = ws.findings("test", ws.spec(f"{ON_A_CPU}reference: {body}"))
    assert [finding["message"] for finding in findings] == messages
