"""The comparison with PyTorch."""

import sys
from importlib.util import find_spec

import pytest

from opgen.run import pytorch

needs_torch = pytest.mark.skipif(find_spec("torch") is None, reason="PyTorch is not installed")


def with_bodies(ws, reference, torch, more="shapes: y = x"):
    return ws.spec(f"reference: {reference}\ntorch: {torch}\n{more}")


@pytest.fixture
def without_torch(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    pytorch.import_problem.cache_clear()
    yield
    pytorch.import_problem.cache_clear()


def test_without_pytorch_the_command_says_so(ws, without_torch):
    with_bodies(ws, "return x", "return -x")
    assert "PyTorch is not installed, 'torch' was not run in 1 spec" in ws.run("test", "--strict").stderr
    assert "--torch needs it" in ws.run("test", "--torch", status=2).stderr
    assert "Because of --no-torch" in ws.run("test", "--no-torch").stderr


@needs_torch
@pytest.mark.parametrize(
    ("reference", "torch", "rules"),
    [
        ("return np.log(x)", "return torch.log(x)", []),
        ("return x * 1.0001", "return x", ["torch-mismatch"]),
        ("return np.log(x)", "return torch.log(x).nan_to_num()", ["torch-mismatch"]),
        ("return x", "return x[None]", ["torch-mismatch"]),
        ("return x", "return x.nothing", ["torch-error"]),
        ("return x", "return x.reshape(999)", ["torch-error"]),
        ("return x", "return x.transpose(0, 1).transpose(0, 1)", []),  # it refuses only some generated calls
        ("return x", "return (x + 1000) - 1000", []),  # in 16 bits this loses the digits, and in 64 it does not
    ],
)
def test_results_are_compared(ws, reference, torch, rules):
    assert ws.rules("test", with_bodies(ws, reference, torch)) == rules


@needs_torch
def test_an_error_is_reported_at_its_line(ws):
    [finding] = ws.findings("test", with_bodies(ws, "return x", "|\n  y = x.nothing\n  return y"))
    assert finding["source"] == "  y = x.nothing"


@needs_torch
@pytest.mark.parametrize("dtype", ["int4", "uint16", "uint64", "float8_e4m3fn", "float4_e2m1", "complex32", "bfloat16"])
def test_dtypes_that_pytorch_hardly_supports_are_compared_in_64_bits(ws, dtype):
    more = f"shapes: y = x\nsignatures: {{T: [{dtype}]}}"
    assert ws.rules("test", with_bodies(ws, "return x + x", "return x + x", more)) == []
    assert ws.rules("test", with_bodies(ws, "return x + x", "return x", more)) == ["torch-mismatch"]


@needs_torch
def test_a_dtype_that_pytorch_lacks_is_reported(ws):
    [finding] = ws.findings(
        "test", with_bodies(ws, "return x", "return x", "shapes: y = x\nsignatures: {T: [float32, string]}")
    )
    assert finding["rule"] == "not-tested"
    assert "PyTorch has no string" in finding["message"]


@needs_torch
def test_an_attribute_names_a_dtype_that_pytorch_lacks(ws):
    more = "signatures: {T: [float32], Y: [float6_e2m3]}\noutputs: {y: Y}\nattrs: {to: {type: dtype, binds: Y}}\n"
    more += "shapes: y = x"
    [finding] = ws.findings("test", with_bodies(ws, "return x", "return x", more))
    assert finding["rule"] == "not-tested"
    assert finding["message"].endswith("could not be compared: PyTorch has no dtype float6_e2m3")


@needs_torch
@pytest.mark.parametrize("text", ["PyTorch has no dtype", "not implemented for"])
def test_the_words_of_an_error_do_not_excuse_it(ws, text):
    assert ws.rules("test", with_bodies(ws, "return x", f"raise TypeError('{text} this')")) == ["torch-error"]


@needs_torch
@pytest.mark.parametrize("torch", ["return x.neg_()", "|\n  y = -x\n  x.numpy()[...] = 0\n  return y"])
def test_a_body_must_not_change_its_inputs(ws, torch):
    [finding] = ws.findings("test", with_bodies(ws, "return -x", torch))
    assert finding["rule"] == "torch-error"
    assert finding["message"].endswith("'torch' changes its input x")


@needs_torch
def test_an_output_that_only_pytorch_computes_is_a_mismatch(ws):
    more = "outputs: {y: T, z: T}\nattrs: {flag: {type: bool, default: false}}\nshapes: y = z = x"
    [finding] = ws.findings("test", with_bodies(ws, "return x, (x if flag else None)", "return x, x", more))
    assert finding["message"].endswith("the reference returns None for z, but PyTorch computes it")
