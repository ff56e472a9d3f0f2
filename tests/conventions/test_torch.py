"""The default PyTorch binding of an op, and the reasons why an op has none."""

import pytest

from opgen.conventions.torch import binding_of
from opgen.conventions.torch_binding import Binding, BindingSettings, NotBound, Output
from opgen.conventions.torch_default import KEYWORDS, default_text
from opgen.conventions.torch_dtypes import TORCH_DTYPES
from opgen.conventions.torch_schema import SchemaType
from opgen.model.dtype_inference import infer_dtypes
from opgen.project.settings import find_project
from opgen.project.sources import load_spec

SIZES = "{dtype: int64, value_depend: required}"
OPTIONAL = "{dtype: T, param_type: optional}"
DYNAMIC = "{dtype: T, param_type: dynamic}"


@pytest.fixture
def bind(ws):
    def run(changes="", rule="y = x", prefix=""):
        shapes = f"\nshapes: |\n  {rule.replace('; ', chr(10) + '  ')}" if rule else ""
        definition = load_spec(ws.spec(changes + shapes), find_project())
        assert [finding for finding in definition.findings if finding.severity == "error"] == []
        return binding_of(definition, BindingSettings("my_ops", prefix))

    return run


SCHEMAS = [
    ("", "y = x", "(Tensor x) -> Tensor"),
    ("outputs: {y: T, z: T}", "y = x; z = x", "(Tensor x) -> (Tensor, Tensor)"),
    (f"outputs: {{y: {OPTIONAL}}}", "y = x", "(Tensor x) -> Tensor"),
    (f"inputs: {{a: {OPTIONAL}, x: T, b: {OPTIONAL}}}", "y = x", "(Tensor? a, Tensor x, Tensor? b=None) -> Tensor"),
    (f"inputs: {{x: {DYNAMIC}}}\noutputs: {{y: {DYNAMIC}}}", "y = x", "(Tensor[] x) -> Tensor[]"),
    ("inputs: {x: T, w: T}\noutputs: {x: T, w: T, y: T}", "y = [1]", "(Tensor(a!) x, Tensor(b!) w) -> Tensor"),
    (f"inputs: {{x: {DYNAMIC}}}\noutputs: {{x: {DYNAMIC}}}", "", "(Tensor(a!)[] x) -> ()"),
    (f"inputs: {{x: T, size: {SIZES}}}", "y = values(size)", "(Tensor x, SymInt[] size) -> Tensor"),
    ("inputs: {x: T, a: {dtype: T, scalar: true}}", "y = x", "(Tensor x, Scalar a) -> Tensor"),
    ("inputs: {x: T, a: {dtype: T, scalar_list: true}}", "y = x", "(Tensor x, Scalar[] a) -> Tensor"),
    ("inputs: {x: T, in: T}", "y = x", "(Tensor x, Tensor in_) -> Tensor"),
    ("attrs: {lambda: float}", "y = x", "(Tensor x, *, float lambda_) -> Tensor"),
    ("attrs: {a: {type: int, default: 1}, b: bool}", "y = x", "(Tensor x, *, int a=1, bool b) -> Tensor"),
    ("", 'y = [1] if format(x) == "NHWC" else x', "(Tensor x) -> Tensor"),
]


@pytest.mark.parametrize(("changes", "rule", "expected"), SCHEMAS)
def test_the_default_schema(bind, changes, rule, expected):
    assert str(bind(changes, rule).schema) == f"scale{expected}"


@pytest.mark.parametrize(
    ("op", "prefix", "name"),
    [("Conv2DCustom", "npu_", "npu_conv2_d_custom"), ("If", "", "if_op"), ("Name", "", "name_op")],
)
def test_the_name(bind, op, prefix, name):
    assert bind(f"op: {op}", prefix=prefix).python_name == f"torch.ops.my_ops.{name}"


DEFAULTS = [
    ("float, default: 1", "float a=1.0", None),
    ("float, default: 1e-5", "float a=1e-05", None),
    ("float, default: -.inf", "float? a=None", float("-inf")),
    ("int, optional: true", "int a=0", None),
    ("int, optional: true, implied_default: -1", "int a=-1", None),
    ("int, optional: false, default: 3", "int a", None),
    ("list_int, default: [1, -2]", "int[] a=[1, -2]", None),
    ("list_bool, default: [true]", "bool[] a=[True]", None),
    (r"""string, default: "it's \\" """, r"str a='it\'s \\'", None),
    ("string, default: 均值", "str? a=None", "均值"),
    ("dtype, default: double", "ScalarType a=float64", None),
    ("dtype, default: undefined", "ScalarType? a=None", "undefined"),
    ("dtype, default: hifloat8", "ScalarType? a=None", "hifloat8"),
]


@pytest.mark.parametrize(("attr", "text", "if_none"), DEFAULTS)
def test_a_default_is_in_the_schema_or_none_stands_for_it(bind, attr, text, if_none):
    source = bind(f"attrs: {{a: {{type: {attr}}}}}").sources["attrs", "a"]
    assert (str(source.argument), source.if_none) == (text, if_none)


def test_a_dtype_must_be_given_if_no_output_can_have_its_default(bind):
    changes = "signatures: {T: [float16], Y: [int8, hifloat8]}\noutputs: {y: Y}\n"
    binding = bind(changes + "attrs: {to: {type: dtype, binds: Y, default: hifloat8}}")
    assert str(binding.schema) == "scale(Tensor x, *, ScalarType to) -> Tensor"


@pytest.mark.parametrize(
    ("rule", "symbolic"),
    [
        ("y = [n, *ns]", {"n", "ns"}),
        ("half = n // 2; y = replace(x, axis, half + 1)", {"n"}),
        ("y = reduce(x, ns, False)", set()),
        ("y = [x[axis]] * n + x[:n]", set()),
        ("y = [x[i] for i in ns]", set()),
        ("y = [size * 2 for size in ns]", {"ns"}),
        ("[a, b] = ns; y = [a]", {"ns"}),
        ("x: [_, n]; y = x", {"n"}),
        ("x: [rows, _]; assert n <= rows; assert axis < rank(x); y = x", {"n"}),
        ("y = x if n == 1 else [1]", set()),
    ],
)
def test_an_int_is_symbolic_if_the_rule_uses_it_as_a_size(bind, rule, symbolic):
    schema = bind("attrs: {n: int, ns: list_int, axis: int}", rule).schema
    assert {each.name for each in schema.arguments if each.type.startswith("SymInt")} == symbolic


def test_each_argument_of_the_highest_function_is_passed(bind):
    inputs = "inputs: {x: T, bias: {dtype: T, param_type: optional, version: 2}}\n"
    binding = bind(inputs + "outputs: {x: T, y: T}\nattrs: {eps: float}")
    passed = [
        (argument.name, source.port.name if isinstance(source, Output) else source.argument.name)
        for argument, source in binding.passed
    ]
    assert binding.function.api == "aclnnScaleV2"
    assert passed == [("xRef", "x"), ("biasOptional", "bias"), ("eps", "eps"), ("yOut", "y")]


def test_signatures_with_a_dtype_that_torch_lacks_are_left_out(bind):
    rows = "signatures:\n  T, S: [[float16, int4], [hifloat8, float32], [float32, float32]]\n"
    signatures = bind(rows + "inputs: {x: T, s: {dtype: S, param_type: optional}}").signatures
    assert signatures.rows == (("float16", None, "float16"), ("float32", "float32", "float32"))
    assert signatures.lacking == ("int4", "hifloat8")


def test_a_list_of_ints_chooses_the_signatures_with_int64(bind):
    changes = "signatures: {T: [float16], I: [int32, int64]}\noutputs: {y: I}\n"
    binding = bind(changes + "inputs: {x: T, size: {dtype: I, value_depend: required}}")
    assert infer_dtypes([binding.outputs[0].dtype], {"x": "float16"}, {}) == ["int64"]


def test_a_dtype_comes_from_a_tensor_and_not_from_a_scalar(bind):
    binding = bind("inputs: {a: {dtype: T, scalar: true}, x: T}")
    assert infer_dtypes([binding.outputs[0].dtype], {"x": "float32"}, {}) == ["float32"]


@pytest.mark.parametrize(
    ("changes", "rule", "reason"),
    [
        ("aclnn: false", "y = x", "op_build does not write"),
        ("aicore: []", "y = x", "no AI Core"),
        ("inputs: {}\noutputs: {}\naicore: [{socs: [ascend910b], inputs: {w: T}}]", "", "only a chip declares 'w'"),
        ("attrs: {a: list_list_int}", "y = x", "no type for 'a'"),
        ("attrs: {out: int}", "y = x", "two parameters named 'out'"),
        ("", "", "no shape rule"),
        ("", "y = [unknown(prod(x))]", "unknown()"),
        ("outputs: {y: {dtype: T, output_shape_depend_on_compute: true}}", "y = x", "depends on the data"),
        ("inputs: {x: T, n: int64}", "y = values(n)", "only the device has"),
        (f"inputs: {{x: T, n: {SIZES}}}", 'y = x if dtype(n) == "int64" else []', "the dtype of 'n'"),
        (f"inputs: {{x: T, n: {SIZES}}}", "n: [_, 2]; y = x", "needs rank 2"),
        (f"inputs: {{x: T, n: {SIZES}}}", "n: []; y = x", "needs rank 0"),
        ("", 'y = x if format(x) == "NCHW" else []', "depends on a format"),
        ("inputs: {x: T, w: T}", "y = x if format(x) == format(w) else []", "depends on a format"),
        ("outputs: {y: {dtype: T, format: FRACTAL_NZ}}", "y = x", "cannot allocate"),
        ("signatures: {T: [hifloat8, int4]}", "y = x", "PyTorch lacks: hifloat8"),
        ("signatures: {T: [float16], Y: [int8, int32]}\noutputs: {y: Y}", "y = x", "the dtype of 'y'"),
        ("inputs: {x: int32, a: {dtype: T, scalar: true}}", "y = x", "the dtype of 'y'"),
        ("attrs: {a: list_float}", "y = x", "list of floats"),
        ("inputs: {x: T, a: {dtype: bool, value_depend: required, param_type: optional}}", "y = x", "list of bools"),
        (f"inputs: {{x: {SIZES}}}\noutputs: {{y: int8}}\nsignatures: {{}}", "y = x", "takes no tensor"),
        (f"inputs: {{x: T, n: {SIZES}}}\noutputs: {{n: int64}}", "", "not passed as a tensor"),
        ("outputs: {}", "", "would drop the call"),
        (f"outputs: {{x: T, y: {DYNAMIC}}}", "y = [x]", "returns Tensor[]"),
    ],
)
def test_what_cannot_be_bound_is_refused_with_the_reason(bind, changes, rule, reason):
    refusal = bind(changes, rule)
    assert isinstance(refusal, NotBound)
    assert reason in refusal.reason


def test_torch_reads_every_schema_and_prints_it_back(bind):
    torch = pytest.importorskip("torch")
    bindings = [bind(changes, rule) for changes, rule, _ in SCHEMAS]
    bindings += [bind(f"attrs: {{a: {{type: {attr}}}}}") for attr, _, _ in DEFAULTS]
    for binding in bindings:
        assert isinstance(binding, Binding)
        parsed = torch._C.parse_schema(str(binding.schema))
        assert torch._C.parse_schema(str(parsed)) == parsed
        assert KEYWORDS.isdisjoint(argument.name for argument in parsed.arguments)


def test_torch_knows_each_dtype_by_this_name_and_number():
    torch = pytest.importorskip("torch")
    for name, dtype in TORCH_DTYPES.items():
        schema = torch._C.parse_schema(f"f(ScalarType a={default_text(SchemaType.DTYPE, name)}) -> ()")
        assert schema.arguments[0].default_value == dtype.number
        assert torch.ops.aten.empty([0], dtype=dtype.number, device="meta").dtype is getattr(torch, dtype.name)
