"""`tolerance`: what reaches the test kit, and the combinations that it would refuse or ignore."""

from pathlib import Path

import pytest
from support.workspace import spec

from opgen.emit.reference_tolerance import tolerance_code
from opgen.project import sources
from opgen.project.settings import find_project
from opgen.spec.build import read_spec

TORCH = "torch: return x\n"
TWO_OUTPUTS = "signatures: {T: [float16]}\noutputs: {y: T, mean: float32}\n"
EXACT = {"standard": "binary_equal"}
STATISTICAL = {"standard": "stat_rel_err"}


def dtypes(names):
    return f"signatures: {{T: [{names}]}}\n"


def read(changes):
    return read_spec(spec(changes), Path("scale.yaml"), {"wide": ("float32", "double")})


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ("tolerance: exact", {"float16": EXACT, "float32": EXACT}),
        ("tolerance: {half: Mix_Tolerance}", {"float16": {"standard": "mix_tolerance"}}),
        ("tolerance: {wide: stat_rel_err}", {"float32": STATISTICAL, "float64": STATISTICAL}),
        ("tolerance: {standard: stat_rel_err, half: exact}", {"float16": EXACT, "float32": STATISTICAL}),
        (dtypes("complex64, int8") + "tolerance: close", {"complex64": {"standard": "isclose"}}),
        (dtypes("float16, uint8") + "inputs: {x: float16}\ntolerance: quant", {"uint8": {"standard": "quant"}}),
        (
            TORCH + dtypes("float16, double, float8_e5m2, int32") + "tolerance: {standard: cross_check, level: L2}",
            {"float16": {"standard": "cross_check", "level": "L2"}},
        ),
        (
            TORCH + "tolerance: {float32: {standard: cross_check, level: L0}}",
            {"float32": {"standard": "cross_check", "level": "L0"}},
        ),
        (
            dtypes("int8, complex64, hifloat8, hifloat4") + "tolerance: exact",
            {
                "int8": EXACT,
                "float4_e1m2": EXACT,
                "complex64": {"standard": "isclose", "rtol": 0, "atol": 0, "ptol": 0},
                "hifloat8": {"ptol": 0},
            },
        ),
        (TWO_OUTPUTS + "tolerance: {standard: exact, float: stat_rel_err}", {"float16": EXACT, "float32": STATISTICAL}),
        (TWO_OUTPUTS + "inputs: {x: int8}\ntolerance: {half: exact}", {"float16": EXACT}),  # no input is widened
        ("outputs: {y: T, scale: float8_e8m0}\ntolerance: {float8_e8m0: exact}", {"float8_e8m0": EXACT}),
        ("tolerance: {half: exact}", {"float16": EXACT}),  # float32 is in another signature
    ],
)
def test_what_the_kit_reads(changes, expected):
    definition = read(changes)
    assert definition.findings == ()
    namespace = {}
    exec(f"class Spec:\n    {tolerance_code(definition)}", namespace)
    assert namespace["Spec"].tolerance == expected


def test_exact_holds_for_every_dtype_in_opgen_test():
    testing = read(dtypes("float16, complex64, hifloat8") + "tolerance: {standard: exact, half: isclose}").testing
    assert [testing.is_exact(dtype) for dtype in ("float16", "complex64", "hifloat8")] == [False, True, True]


@pytest.mark.parametrize(
    ("changes", "at", "words"),
    [
        (dtypes("int32") + "tolerance: stat_rel_err", "stat_rel_err", "for any output"),
        (dtypes("int32") + "tolerance: {int32: isclose}", "isclose", "for int32"),
        (dtypes("hifloat8") + "tolerance: {hifloat8: exact}", "exact", "for hifloat8"),
        (dtypes("complex64") + "tolerance: {complex64: mix_tolerance}", "mix_tolerance", "for complex64"),
        (dtypes("float8_e5m2") + "tolerance: {float8_e5m2: cross_check}", "cross_check", "for float8_e5m2"),
        ("tolerance: {bfloat16: exact}", "bfloat16", "no output has"),
        ("tolerance: {standard: stat_rel_err, level: L1}", "level", "ignores the level"),
        ("tolerance: cross_check", "cross_check", "no 'torch'"),
        (TORCH + "inputs: {x: int4}\ntolerance: cross_check", "cross_check", "tensor of int4 for 'x'"),
        (TORCH + "outputs: {y: {dtype: T, format: FRACTAL_NZ}}\ntolerance: cross_check", "cross_check", "FRACTAL_NZ"),
        ("outputs: {y: hifloat8, scale: float32}\nreference: return x, x", "Scale", "bits of hifloat8"),
        (dtypes("float16, int32") + "outputs: {y: int8}\ntolerance: quant", "quant", "as with int32"),
        (
            "inputs: {x: int32, scale: {dtype: T, param_type: optional}}\noutputs: {y: int8}\n"
            "cases: {plain: {inputs: {x: [2]}}}\ntolerance: quant",
            "quant",
            "as with int32",
        ),
        (TWO_OUTPUTS + "tolerance: {float16: exact}", "exact", "float32 output (mix_tolerance, the default)"),
        (TWO_OUTPUTS + TORCH + "tolerance: {standard: cross_check, half: exact}", "exact", "output (cross_check)"),
    ],
)
def test_what_the_kit_refuses_or_ignores_is_a_warning(ws, changes, at, words):
    ws.spec(changes)
    [finding] = [each for each in ws.findings("lint") if each["rule"] == "unusable-tolerance"]
    assert finding["severity"] == "warning"
    assert words in finding["message"]
    assert finding["source"][finding["column"] - 1 :].startswith(at)


@pytest.mark.parametrize(
    ("tolerance", "rule", "at"),
    [
        ("quant", "invalid-value", "quant"),
        ("{double: cross_check}", "invalid-value", "cross_check"),
        ("cosine", "invalid-value", "cosine"),
        ("{half: cosine}", "invalid-value", "cosine"),
        ("{standard: cosine}", "invalid-value", "cosine"),
        ("{half: {standard: cosine}}", "invalid-value", "cosine"),
        ("{half: {standard: exact, level: L3}}", "invalid-value", "L3"),
        ("{half: {standard: exact, rtol: 0}}", "unknown-key", "rtol"),
        ("{half: {level: L1}}", "missing-key", "half"),
        ("{level: L1}", "missing-key", "level"),
        ("{flaot16: exact}", "unknown-dtype", "exact"),
    ],
)
def test_a_mistake_is_located(ws, tolerance, rule, at):
    ws.spec(f"tolerance: {tolerance}")
    [finding] = ws.findings("lint")
    assert finding["rule"] == rule
    assert finding["source"][finding["column"] - 1 :].startswith(at)


@pytest.mark.parametrize("name", ["standard", "level"])
def test_a_set_with_the_name_of_a_key_is_still_a_set(ws, name):
    ws.write("opgen.yaml", f"sets: {{{name}: [float16]}}")
    path = ws.spec(f"tolerance: {{{name}: exact}}")
    assert list(sources.load_spec(path, find_project()).testing.tolerance) == ["float16"]


def test_a_standard_is_not_a_level(ws):
    ws.spec("tolerance: {standard: cross_check, level: exact}")
    assert "invalid-value" in ws.rules("lint")
