"""`opgen test` finds each kind of fault, and says where it is."""

import json
import subprocess
import sys

import pytest
from support.workspace import spec

COPY = "shapes: y = x\nreference: return x\n"


def only(ws, changes, *flags):
    [finding] = ws.findings("test", ws.spec(changes), *flags)
    return finding


def pasted(finding):
    return finding["hint"].partition("'cases':")[2].strip()


def test_a_spec_without_cases_is_tested_on_every_signature(ws):
    result = ws.run("test", ws.spec(COPY), "--strict")
    assert "passed (0 cases" in result.stdout
    assert "2 of 2 signatures" in result.stdout


def test_an_exception_is_reported_at_the_innermost_line_of_the_body(ws):
    body = 'reference: |\n\n  """Two\n  lines."""\n  def inner(a):\n      return a.nothing\n  return inner(x)\n'
    finding = only(ws, "shapes: y = x\n" + body)
    assert (finding["rule"], finding["source"], finding["column"]) == ("kernel-error", "      return a.nothing", 7)


def test_the_failing_call_is_shrunk_and_fails_again_when_pasted(ws):
    changes = """\
inputs: {x: T, w: T}
shapes: |
  assert x == w
  y = x
reference: return x[:1] if x.ndim and x.dtype == np.float32 else x
"""
    finding = only(ws, changes + "cases: {big: {inputs: {x: {shape: [6, 5, 4], dtype: float32}, w: [6, 5, 4]}}}")
    tensor = "{shape: [2], dtype: float32}"
    assert (finding["rule"], finding["source"]) == ("shape-mismatch", "  y = x")
    name, _, case = pasted(finding).partition(": ")
    assert case == f"{{inputs: {{x: {tensor}, w: {tensor}}}}}"
    again = only(ws, f"{changes}cases:\n  {pasted(finding)}")
    message = "the reference gives y the shape [1], but the shape rule gives the shape [2]"
    assert again["message"] == f"case '{name}': {message}"


def test_all_calls_of_one_run_can_be_pasted_together(ws):
    changes = "shapes: y = x\nreference: |\n  assert x.ndim != 2\n  return x[:1] if x.ndim == 1 else x\n"
    cases = sorted(map(pasted, ws.findings("test", ws.spec(changes))))
    assert len(cases) == 2
    again = ws.findings("test", ws.spec(f"{changes}cases: {{{', '.join(cases)}}}"))
    assert sum(finding["message"].startswith("case 'failing_") for finding in again) == 2


def test_pasted_attributes_keep_their_values(ws):
    changes = "attrs: {mode: {type: string}, limit: {type: float}}\n"
    changes += "reference: |\n  return x[9] if mode == 'no: \"#' and limit == np.inf else x\n"
    finding = only(ws, changes + "cases: {a: {inputs: {x: [3]}, attrs: {mode: 'no: \"#', limit: .inf}}}")
    assert "kernel-error" in ws.rules("test", ws.spec(f"{changes}cases:\n  {pasted(finding)}"))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "int8", "uint64", "bool", "complex64", "int4", "float8_e5m2"])
def test_a_fault_in_one_signature_is_found(ws, dtype):
    signatures = "signatures: {T: [float16, bfloat16, int8, uint64, bool, complex64, int4, float8_e5m2, double]}\n"
    body = f"reference: return 1 / 0 if x.dtype.name == '{dtype}' and x.size else x\n"
    finding = only(ws, signatures + body + "cases: {one: {inputs: {x: [3]}}}")
    assert f"dtype: {dtype}" in pasted(finding)


def test_an_unknown_extent_matches_any_but_not_another_rank(ws):
    assert ws.rules("test", ws.spec("shapes: y = [unknown(99999)]\nreference: return x[x > 0].ravel()")) == []
    assert only(ws, "shapes: y = [unknown(99999)]\nreference: return x.reshape(1, x.size)")["rule"] == "shape-mismatch"


@pytest.mark.parametrize(
    ("case", "rules"),
    [
        ("{inputs: {x: [4]}, fails: true}", []),  # by the rule
        ("{inputs: {x: {value: [[7]]}}, fails: true}", []),  # by the body
        ("{inputs: {x: [2, 2]}, fails: true}", ["call-accepted"]),
        ("{inputs: {x: [-1, 2]}, fails: true}", ["call-accepted"]),
        ("{inputs: {x: [4]}}", ["call-rejected"]),
        ("{inputs: {x: {value: [[7]]}}}", ["call-rejected"]),
        ("{inputs: {x: [-1, 2]}, outputs: {y: [-1, 2]}}", []),
        ("{inputs: {x: [-1, 2]}, outputs: {y: [3, 2]}}", ["shape-mismatch"]),
        ("{inputs: {x: [3, 2]}, outputs: {y: [2, 3]}}", ["shape-mismatch"]),
        ("{inputs: {x: {value: [[1, .nan]]}}, outputs: {y: {value: [[0.3333333, .nan]]}}}", []),
        ("{inputs: {x: {value: [[1]]}}, outputs: {y: {value: [[0.3333]]}}}", ["value-mismatch"]),
        ("{inputs: {x: {value: [[1]], dtype: float16}}, outputs: {y: {value: [[0.3333]]}}}", []),
        ("{inputs: {x: [100000, 100000]}}", ["limit-exceeded"]),
        ("{inputs: {x: [0, 9223372036854775807]}}", ["limit-exceeded"]),
    ],
)
def test_cases(ws, case, rules):
    changes = """\
shapes: |
  assert rank(x) == 2
  y = x
reference: |
  if np.array_equal(x, [[7]]):
      raise ValueError("no")
  return x / 3
"""
    assert ws.rules("test", ws.spec(f"{changes}cases: {{one: {case}}}")) == rules


def test_an_exact_tolerance_allows_no_rounding_error(ws):
    changes = "reference: return x\ncases: {a: {inputs: {x: {value: [1]}}, outputs: {y: {value: [1.0000002]}}}}\n"
    assert ws.rules("test", ws.spec(changes)) == []
    assert ws.rules("test", ws.spec(changes + "tolerance: exact")) == ["value-mismatch"]


def test_random_data_stays_in_its_range(ws):
    changes = "signatures: {T: [float32, uint8, int64]}\ncases: {a: {inputs: {x: {shape: [99], range: [3, 5]}}}}\n"
    body = "reference: |\n  assert 3 <= x.min() < x.max() <= 5\n  return x"
    assert "3 of 3 signatures" in ws.run("test", ws.spec(changes + body), "--strict").stdout


def test_the_rule_sees_the_random_values_that_the_reference_gets(ws):
    changes = """\
inputs: {x: T, size: {dtype: int64, value_depend: optional}}
shapes: y = values(size)
reference: return np.zeros(size + 1)
cases: {a: {inputs: {x: [1], size: {shape: [2], range: [1, 3]}}}}
"""
    [mismatch] = [each for each in ws.findings("test", ws.spec(changes)) if each["rule"] == "shape-mismatch"]
    assert mismatch["message"].startswith("case 'a'")


def test_the_body_is_told_the_format(ws):
    changes = "signatures: {T: [float32], F: [NCHW, NHWC]}\ninputs: {x: {dtype: T, format: F}}\nshapes: y = x\n"
    assert "format: NHWC" in pasted(only(ws, changes + "reference: return {'NCHW':x}[format_of(x)]"))


def test_an_op_for_a_cpu_takes_any_mix_of_dtypes(ws):
    path = ws.write(
        "specs/scale.yaml",
        """\
op: Scale
inputs: {x: {dtype: [float32, int32]}, w: {dtype: [float32, int32]}}
outputs: {y: {dtype: [float32, int32]}}
aicpu: {}
reference: return x
cases:
  mixed: {inputs: {x: {shape: [1], dtype: int32}, w: {shape: [1], dtype: float32}}, fails: true}
  plain: {inputs: {x: [1], w: [1]}}
""",
    )
    assert ws.rules("test", path) == ["call-accepted"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (COPY + "signatures: {T: [float32, qint8]}", "1 signature did not run: no installed package has qint8"),
        ("shapes: y = x\nreference: |\n if x.itemsize == 2: raise ValueError\n return x", "(x: float16, y: float16)"),
        ("shapes: y = x if rank(x) >= 0 else [1]\nreference: return x", "no call makes"),
        (
            "shapes: y = x\ncases: {a: {inputs: {x: [1]}, outputs: {y: {value: [1]}}}}",
            "case 'a' was checked only with the shape rule",
        ),
        ("reference: return x\ncases: {a: {inputs: {x: [1]}}, b: {inputs: {x: [-1]}}}", "case 'b' was not run"),
        ("outputs: {y: T, z: T}\nshapes: y = z = x\nreference: return x, None", "None for z in every call"),
        (
            "inputs: {x: T, b: {dtype: T, param_type: optional}}\nreference: return x\ncases: {a: {inputs: {x: [1]}}}",
            "no accepted call has b",
        ),
    ],
)
def test_what_did_not_run_is_a_warning(ws, changes, message):
    finding = only(ws, changes)
    assert finding["rule"] == "not-tested"
    assert message in finding["message"]
    ws.run("test", "--strict", status=1)


@pytest.mark.parametrize("changes", ["", "reference: return x", "shapes: y = x\nreference: raise ValueError('no')"])
def test_a_spec_on_which_nothing_ran_does_not_pass(ws, changes):
    assert only(ws, changes)["rule"] == "nothing-tested"
    assert "0 of 1 spec passed" in ws.run("test", status=1).stderr


def test_a_spec_without_code_does_not_fail_a_project_that_has_tests(ws):
    ws.spec(COPY)
    ws.spec("op: Other", name="other")
    result = ws.run("test")
    assert "warning[nothing-tested]" in result.stderr
    assert "1 of 2 specs passed" in result.stderr


def test_a_value_error_from_numpy_is_skipped_with_a_warning(ws):
    finding = only(ws, "shapes: y = x\nreference: return x - x.max()")
    assert finding["rule"] == "not-tested"
    assert "shape: [0]" in pasted(finding)


def test_a_body_without_return_fails(ws):
    assert only(ws, "shapes: y = x\nreference: x + 1")["rule"] == "kernel-error"


def test_a_spec_with_errors_is_not_run_and_the_others_are(ws):
    ws.spec("outputs: {y: flaot}\nshapes: y = x\nreference: open('ran', 'w')", name="broken")
    ws.spec(COPY)
    assert "1 of 2 specs passed" in ws.run("test", status=1).stderr
    assert "ran" not in ws.files()


def test_the_body_cannot_corrupt_json(ws):
    body = """\
shapes: y = x
reference: |
  import os, sys, warnings
  print("a")
  print("b", file=sys.__stdout__)
  os.write(1, b"c")
  warnings.warn("d")
  sys.exit(0)
"""
    done = subprocess.run([sys.executable, "-m", "opgen", "test", ws.spec(body), "--format=json"], capture_output=True)
    assert done.returncode == 1
    assert [finding["source"] for finding in json.loads(done.stdout)] == ["  sys.exit(0)"]


def test_a_file_with_crlf_and_a_byte_order_mark_gives_the_same_place(ws):
    changes = "shapes: y = x\nreference: |\n  y = x\n  return y.nothing\n"
    clean = only(ws, changes)
    ws.write("specs/scale.yaml", "\ufeff" + spec(changes).replace("\n", "\r\n"))
    assert ws.findings("test") == [clean]


@pytest.mark.parametrize("package", ["numpy", "ml_dtypes"])
def test_a_missing_package_is_named(ws, monkeypatch, package):
    monkeypatch.setitem(sys.modules, package, None)
    assert f"needs {package}. Run: pip install {package}" in ws.run("test", status=2).stderr
