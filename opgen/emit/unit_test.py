"""A gtest of InferShape for each case, and of InferDataType for their dtypes, in the test harness of Huawei's repos."""

import math
import re
from collections.abc import Iterable, Iterator

from opgen.base.words import snake_case, unique
from opgen.emit.banner import Banner
from opgen.emit.cpp_text import comment, literal, number
from opgen.emit.layout import Atoms, enclose, fill, render
from opgen.model.definition import Definition
from opgen.model.op import Attr, Value
from opgen.model.terms import AttrType
from opgen.model.unit_tests import ELEMENT_TYPES, Argument, UnitTest, UnitTests
from opgen.model.vocabulary import enumerator
from opgen.shapes.call import Element, TensorCase

_ATTR_TYPES = {
    AttrType.BOOL: "bool",
    AttrType.INT: "int64_t",
    AttrType.FLOAT: "float",
    AttrType.STRING: "std::string",
    AttrType.LIST_BOOL: "std::vector<bool>",
    AttrType.LIST_INT: "std::vector<int64_t>",
    AttrType.LIST_FLOAT: "std::vector<float>",
    AttrType.LIST_LIST_INT: "std::vector<std::vector<int64_t>>",
}
_NAME_LENGTH = 48  # of the case's part of a test's name


def emit(definition: Definition, banner: Banner) -> str:
    """Each case of the definition must be one that can be a test."""
    op = definition.op.type
    tests = list(map(UnitTests(definition).of, definition.testing.cases))
    names: set[str] = set()
    named = {unique(_name(op, test), names): test for test in tests}
    bodies = {name: "\n".join(_body(op, test)) for name, test in named.items()}
    dtype_tests: dict[str, str] = {}  # the name for each body, because many cases differ only in their shapes
    for name, test in named.items():
        if test.expected_dtypes:
            dtype_tests.setdefault("\n".join(_dtype_body(op, test)), name)
    return render(
        "unit_test.cpp.j2",
        banner=banner,
        header=comment(banner.header),
        about=comment(f"\\file {banner.file_name}\n\\brief Tests of the shape inference of {op}."),
        op=op,
        bodies=bodies,
        dtype_tests=dtype_tests,
        has_attrs=any(test.attrs for test in tests),
        needs_limits=any("std::numeric_limits" in body for body in bodies.values()),
    )


def _name(op: str, test: UnitTest) -> str:
    """With the op's name in front, it cannot be a macro."""
    words = re.findall("[A-Za-z0-9]+", test.case.name[:_NAME_LENGTH])
    return "_".join([snake_case(op), *(words or ["case"])])


def _body(op: str, test: UnitTest) -> Iterator[str]:
    if test.case.fails and test.expected is not None:
        yield "    // The call is invalid, but InferShape cannot see that."
    inputs = []
    variables: set[str] = set()
    for name, tensors in test.inputs:
        for tensor in tensors:
            variable = ""
            if tensor.value is not None:
                variable = unique(f"{snake_case(name)}_value", variables)
                yield _statement(_array(variable, tensor.value, str(tensor.dtype)))
            inputs.append(_tensor(tensor, variable))
    lists = [inputs, [_tensor(tensor) for output in test.outputs for tensor in output.tensors]]
    if test.attrs:
        lists.append([_attribute(attr, value) for attr, value in test.attrs])
    arguments = [f'"{op}"', *map(_block, lists)]
    if test.needs_counts:
        # In braces, a single count would match two of the harness's constructors.
        for variable, side in (("inputInstanceNum", test.inputs), ("outputInstanceNum", test.outputs)):
            yield _statement([f"std::vector<uint32_t> {variable} =", *_counts(side)])
        arguments.append("inputInstanceNum, outputInstanceNum")
    yield "    gert::InfershapeContextPara para(" + ",\n        ".join(arguments) + ");"
    if test.expected is None:
        yield "    ExecuteTestCase(para, ge::GRAPH_FAILED);"
    else:
        shapes = literal(tuple(test.expected))
        yield _statement(enclose("ExecuteTestCase(", [["para"], ["ge::GRAPH_SUCCESS"], shapes], ")"))


def _dtype_body(op: str, test: UnitTest) -> Iterator[str]:
    yield "    gert::OpInferDataTypeContextBuilder builder;"
    yield _statement(enclose("builder.IOInstanceNum(", [_counts(test.inputs), _counts(test.outputs)], ")"))
    # InferDataType reads only dtype attributes, and finds them by their position.
    needed = max((index + 1 for index, (attr, _) in enumerate(test.attrs) if attr.type is AttrType.DTYPE), default=0)
    for attr, value in test.attrs[:needed]:
        type_ = "ge::AscendString" if attr.type is AttrType.STRING else _ATTR_TYPES[attr.type.registered]
        opening, closing = ("", "") if isinstance(value, tuple) else ("{", "}")
        yield _statement(enclose(f"builder.AppendAttr({type_}{opening}", [_value(attr, value)], f"{closing})"))
    inputs = _dtypes(str(tensor.dtype) for argument in test.inputs for tensor in argument.tensors)
    lists = [fill(atoms, 9, 0) for atoms in (inputs, _dtypes(test.expected_dtypes))]  # each stays in one piece
    yield _statement(enclose(f"Expect{op}DataTypes(", [["builder"], *([text] for text in lists)], ")"))


def _counts(arguments: list[Argument]) -> Atoms:
    return literal(tuple(len(argument.tensors) for argument in arguments))


def _dtypes(dtypes: Iterable[str]) -> Atoms:
    return enclose("{", ([f"ge::{enumerator(dtype)}"] for dtype in dtypes), "}")


def _statement(atoms: Atoms) -> str:
    return f"    {fill(atoms, 4, 4)};"


def _block(items: list[Atoms]) -> str:
    """A list in braces, with an item on each line."""
    return "{" + ",\n         ".join(fill(item, 11, 0) for item in items) + "}"


def _tensor(tensor: TensorCase, variable: str = "") -> Atoms:
    shapes = literal((tensor.shape, tensor.shape))
    words = [[f"ge::{enumerator(str(word))}"] for word in (tensor.dtype, tensor.format)]
    return enclose("{", [shapes, *words, *([["true"], [variable]] if variable else [])], "}")


def _array(variable: str, elements: tuple[Element, ...], dtype: str) -> Atoms:
    """An empty constant needs an address too, or it would not be constant."""
    values = enclose("{", ([_element(element, dtype)] for element in elements), "}")
    return [f"{ELEMENT_TYPES[dtype]} {variable}[{'' if elements else 1}] =", *values]


def _element(element: Element, dtype: str) -> str:
    if dtype == "bool":
        return number(bool(element))
    if dtype == "double" and math.isfinite(element.real):
        return repr(float(element.real))
    return number(float(element.real) if dtype in ("float32", "double") else element.real)


def _attribute(attr: Attr, value: Value) -> Atoms:
    created = enclose(f"AnyValue::CreateFrom<{_ATTR_TYPES[attr.type.registered]}>(", [_value(attr, value)], ")")
    return enclose("{", [literal(attr.name), created], "}")


def _value(attr: Attr, value: Value) -> Atoms:
    return [f"ge::{enumerator(str(value))}"] if attr.type is AttrType.DTYPE else literal(value)
