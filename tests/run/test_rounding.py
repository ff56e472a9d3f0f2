"""Right kernels pass in spite of cancellation, and wrong ones fail in spite of large numbers."""

from importlib.util import find_spec

import pytest

needs_torch = pytest.mark.skipif(find_spec("torch") is None, reason="PyTorch is not installed")

GELU = "0.5 * x * (1 + np.tanh(0.7978845608028654 * (x + 0.044715 * x**3)))"
TORCH_GELU = "torch.nn.functional.gelu(x, approximate='tanh')"
VARIANCE = "x.var(-1, correction=0)"
NORM = "(x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)"


def against_torch(ws, reference, torch, shape, low, high, dtype="float32"):
    case = f"{{inputs: {{x: {{shape: {shape}, range: [{low:.1f}, {high:.1f}]}}}}}}"
    text = f"signatures: {{T: [{dtype}]}}\nreference: return {reference}\ntorch: return {torch}\ncases: {{a: {case}}}"
    return ws.rules("test", ws.spec(text))


def against_case(ws, reference, x, y):
    case = f"{{inputs: {{x: {{value: {x}}}}}, outputs: {{y: {{value: {y}}}}}}}"
    return ws.rules(
        "test", ws.spec(f"signatures: {{T: [float32]}}\nreference: return {reference}\ncases: {{a: {case}}}")
    )


@needs_torch
@pytest.mark.parametrize("dtype", ["float32", "double"])
@pytest.mark.parametrize(
    "kernel",
    [
        ("x[:32] @ x[32:].T", "x[:32] @ x[32:].T", [64, 4096], -2, 2),
        ("x.sum(0)", "x.sum(0)", [8192, 16], -2, 2),
        ("x.sum(0)", "x.sum(0)", [8192, 16], 0, 2),
        ("np.cumsum(x)", "x.cumsum(0)", [8192], -2, 2),
        ("x.var(-1)", VARIANCE, [64, 50], 10000, 10001),
        (NORM, "torch.layer_norm(x, x.shape[-1:])", [64, 50], 1000, 1001),
        (NORM, "torch.layer_norm(x, x.shape[-1:])", [64, 1], -2, 2),
        (GELU, TORCH_GELU, [4096], -10, 10),
        ("np.exp(x) - 1", "x.expm1()", [4096], -2, 2),
        ("np.log(1 + np.exp(x))", "x.exp().log1p()", [4096], -50, 50),
        ("0.5 + 0.5 * np.tanh(x / 2)", "x.sigmoid()", [4096], -50, 50),
        ("x - np.log(np.exp(x).sum(-1, keepdims=True))", "x.log_softmax(-1)", [512, 3], -30, 30),
        ("x - np.log(np.exp(x).sum(-1, keepdims=True))", "x.log_softmax(-1)", [512, 1], -2, 2),
        ("np.fft.fft(x).real", "torch.fft.fft(x).real", [1000], -2, 2),
    ],
    ids=lambda kernel: kernel[0],
)
def test_a_right_kernel_agrees_with_pytorch(ws, kernel, dtype):
    assert against_torch(ws, *kernel, dtype) == []


@needs_torch
@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32"])
def test_bodies_may_convert_to_32_bits(ws, dtype):
    reference = GELU.replace("x", "x.astype(np.float32)")
    assert against_torch(ws, reference, TORCH_GELU.replace("(x", "(x.float()"), [4096], -10, 10, dtype) == []


@needs_torch
@pytest.mark.parametrize(
    "kernel",
    [
        ("np.full_like(x, 77)", "x.sigmoid()", [64], -1e9, 1e9),
        ("np.zeros_like(x)", "x.sigmoid()", [64], -60, -40),
        ("np.where(x > 0, 1e9, -x)", "torch.where(x > 0, 1e9, x)", [64], -2, 2),
        ("np.where(x > 0, 1, -1e-9)", "torch.where(x > 0, 1, 1e-9)", [64], -2, 2),
        ("np.exp(x) + 1e-6", "x.exp()", [64], -20, 40),
        ("x.var(-1, ddof=1)", VARIANCE, [8, 50], 1e6, 1e6 + 4),
        ("(x * x).mean(-1) - x.mean(-1) ** 2", VARIANCE, [8, 50], 10000, 10001),  # a right formula, with no right digit
        ("x[:8, 1:] @ x[8:, 1:].T", "x[:8] @ x[8:].T", [16, 4096], -2, 2),
        ("x.astype(np.float16).sum(0)", "x.sum(0)", [512, 4], -2, 2),
        (GELU, "torch.nn.functional.gelu(x)", [64], -2, 2),
        ("np.cos(x)", "x.sin()", [64], 1e8, 1e9),
        ("np.sin(1e9 * x)", "x.sin()", [64], -2, 2),
        ("x * 1.00002", "x", [64], -2, 2),
    ],
    ids=lambda kernel: kernel[0],
)
def test_a_wrong_kernel_differs_from_pytorch(ws, kernel):
    assert against_torch(ws, *kernel) == ["torch-mismatch"]


@needs_torch
def test_a_double_needs_more_than_32_bits(ws):
    assert against_torch(ws, "x.astype(np.float32)", "x", [64], -2, 2, "double") == ["torch-mismatch"]


@pytest.mark.parametrize(
    ("reference", "x", "y", "agrees"),
    [
        ("x.sum(keepdims=True)", [0.1, 0.2, -0.3], [0], True),
        ("x.sum(keepdims=True)", [1000.1, -1000], [0.1], True),
        ("x.sum(keepdims=True)", [1000.1, -1000], [0.0999756], True),
        ("x.sum(keepdims=True)", [1000.1, -1000], [0.101], False),
        ("x.var(keepdims=True)", [10000.1, 10000.3], [0.01], True),
        ("x.var(keepdims=True)", [1000001, 1000002, 1000003], [0.6666667], True),
        ("x.var(keepdims=True)", [1000001, 1000002, 1000003], [1], False),
        ("np.sin(x)", [3.14159265, 1.57079633], [0, 1], True),
        ("np.exp(x) - 1", [0.001, 1], [0.0010005002, 1.7182818], True),
        ("np.where(x == 2, -1e9, -x)", [1, 2, 3], [1, -(10**9), 3], False),
        ("x", [10**9, 1], [10**9, 1.001], False),
        ("np.round(x)", [2.5, 10**9], [3, 10**9], False),
        ("np.floor(x)", [2], [1], False),
    ],
)
def test_the_values_of_a_case(ws, reference, x, y, agrees):
    assert against_case(ws, reference, x, y) == ([] if agrees else ["value-mismatch"])
