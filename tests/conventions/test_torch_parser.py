"""The reader of PyTorch's schema language."""

import pytest

from opgen.conventions.torch_parser import SchemaError, parse_schema

# Each text with its printed form, if that differs.
VALID = [
    ("f() -> ()", None),
    ("f(Tensor x, Tensor? bias, *, float eps=1e-6, int n) -> (Tensor y, Tensor)", None),
    ("f(Tensor(a!)[] x, Tensor(b!)? y=None, Tensor[]? z=None) -> Tensor[]", None),
    ("f(SymInt[] size, int[2] pad=[], int[2] step=1, int[]? ends=None, bool? flag=False) -> Tensor", None),
    ("f(Scalar a=1, ScalarType t=39, ScalarType u=half, int n=-9223372036854775808) -> Tensor", None),
    ("""f(str a='B,S)', str b="it's", str c='\\n中') -> Tensor""", None),
    ("f(Tensor! x, Tensor(a!) y, Tensor! z)->()", "f(Tensor(a2!) x, Tensor(a!) y, Tensor(a3!) z) -> ()"),
    ("f(\n  Tensor\xa0x ,float[] w=[1,2.5]\n) -> (Tensor y)\n", "f(Tensor x, float[] w=[1, 2.5]) -> Tensor y"),
]

# A `^` marks the place of the mistake.
INVALID = [
    ("^", "ends where a name is needed"),
    ("^ops::f() -> ()", "has a namespace"),
    ("f^.out() -> ()", "overload"),
    ("f(Tensor x)^", "ends where '->' is needed"),
    ("f(Tensor x,^) -> ()", "where a type is needed"),
    ("f(Tensor x ^Tensor y) -> ()", "where ',' or ')' is needed"),
    ("f(Tensor x^\uff0cTensor y) -> ()", "where ',' or ')' is needed"),
    ("f(Tensor ^in) -> ()", "does not accept 'in'"),
    ("f(int n, ^int n) -> ()", "two arguments named 'n'"),
    ("f(int n=1, ^int m) -> ()", "'m' has no default"),
    ("f(^double eps) -> ()", "the type 'double'"),
    ("f(^str[] names) -> ()", "the type 'str[]'"),
    ("f(^Tensor?[] x) -> ()", "cannot have this type"),
    ("f(Tensor(a^) x) -> ()", "where '!' is needed"),
    ("f(Tensor x=^None) -> ()", "cannot be None"),
    ("f(int[]? x=^[1]) -> ()", "cannot have this default"),
    ("f(float x=^inf) -> ()", "a default of type float"),
    ("f(float x=^1e999) -> ()", "a default of type float"),
    ("f(int x=^1.5) -> ()", "a default of type int"),
    ("f(int x=^9223372036854775808) -> ()", "a default of type int"),
    ("f(bool x=^true) -> ()", "a default of type bool"),
    ("f(str x=^'\\q') -> ()", "a default of type str"),
    ("f() -> Tensor^, Tensor", "where its end is needed"),
    ("^f(" + " " * 20_000 + ") -> ()", "exceeds the limit"),
]


@pytest.mark.parametrize(("text", "printed"), VALID)
def test_a_schema_is_read_whole(text, printed):
    assert str(parse_schema(text).schema) == (printed or text)


def test_defaults_have_their_values():
    parsed = parse_schema("f(int[2] a=3, float[] b=[.5], str c='\\t', ScalarType d=long, int? e=None) -> ()")
    assert parsed.defaults == {"a": (3, 3), "b": (0.5,), "c": "\t", "d": 4}


@pytest.mark.parametrize(("text", "message"), INVALID, ids=range(len(INVALID)))
def test_a_mistake_has_its_place(text, message):
    with pytest.raises(SchemaError) as raised:
        parse_schema(text.replace("^", ""))
    assert message in raised.value.message
    assert raised.value.offset == text.index("^")


def test_pytorch_reads_the_same_arguments():
    torch = pytest.importorskip("torch")
    for text, _ in VALID:
        parsed = parse_schema(text)
        theirs = torch._C.parse_schema(str(parsed.schema))
        assert len(theirs.returns) == len(parsed.schema.results)
        for their, our in zip(theirs.arguments, parsed.schema.arguments, strict=True):
            default = tuple(their.default_value) if isinstance(their.default_value, list) else their.default_value
            assert (their.name, their.kwarg_only, their.is_write) == (our.name, our.keyword_only, bool(our.alias))
            assert default == parsed.defaults.get(our.name)
