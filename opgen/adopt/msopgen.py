"""msopgen's JSON description of ops, as definitions. It is read as YAML, which keeps the position of each value."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from opgen.adopt.msopgen_dialect import (
    as_in_cpp,
    as_yaml_value,
    check_json,
    chip_name,
    drop_ignored_keys,
    json_as_yaml,
)
from opgen.base.findings import Location, OpgenError
from opgen.base.words import snake_case, suggest
from opgen.cpp.errors import UnsupportedError
from opgen.model.definition import Definition, Where
from opgen.model.op import Attr, Chip, Column, Op, Tensor, Value
from opgen.model.terms import AttrType, ParamType
from opgen.model.vocabulary import DEFAULT_CONFIG, Vocabulary
from opgen.spec.lexicon import Lexicon
from opgen.spec.values import read_value, typed_value
from opgen.yamldoc.node import Node
from opgen.yamldoc.parser import parse
from opgen.yamldoc.schemas import one_of
from opgen.yamldoc.validate import Schema, Validator

_LISTS = {"inputs": "input_desc", "outputs": "output_desc", "attrs": "attr"}
_ATTR_TYPES = {type_.value: type_ for type_ in AttrType} | {"type": AttrType.DTYPE, "str": AttrType.STRING}
_INTEGERS = "int8 int16 int32 int64 uint8 uint16 uint32 uint64"
_COLLECTIONS = {
    "IndexNumberType": "int32 int64",
    "realnumbertype": f"float16 float32 double {_INTEGERS}",
    "quantizedtype": "qint8 quint8 qint16 quint16 qint32",
    "numbertype": f"float16 float32 double {_INTEGERS} qint8 quint8 complex32 complex64 complex128 qint32 int2",
    "BasicType": "float32 double int32 uint8 int16 int8 complex32 complex64 int64 qint8 quint8 qint32 qint16 quint16 "
    "uint16 complex128 float16 uint32 uint64 int2",
}


def _schema() -> Schema:
    def keys(required: list[str], **properties: Schema) -> Schema:
        described = {key: {"description": "msopgen requires this key.", **value} for key, value in properties.items()}
        return {"type": "object", "properties": described, "additionalProperties": False, "required": required}

    def list_of(item: Schema) -> Schema:
        return {"type": "array", "items": item}

    text = {"type": "string"}
    words = {"type": ["string", "array"], "items": text, "minItems": 1}
    kind = one_of(("required", "optional", "dynamic"), "")
    tensors = list_of(keys(["name", "type"], name=text, param_type=kind, type=words, format=words))
    attr = keys(
        ["name", "type"], name=text, param_type=one_of(("required", "optional"), ""), type=text, default_value={}
    )
    op = keys(["op"], op=text, language=text, input_desc=tensors, output_desc=tensors, attr=list_of(attr))
    return op | {"type": ["object", "array"], "items": op, "minItems": 1}


def read_msopgen(
    text: str, path: Path, soc_names: Sequence[str], sets: Mapping[str, Column], vocabulary: Vocabulary
) -> list[Definition]:
    socs = [chip_name(soc, vocabulary.socs) for name in soc_names for soc in sets.get(name, name.split(","))]
    check_json(text, path)
    document = parse(json_as_yaml(text), path)
    schema = _schema()
    drop_ignored_keys(Node.root(document), schema)
    Validator(schema)(document)
    if document.findings:
        raise OpgenError(*document.findings)
    definitions = [_definition(node, socs, vocabulary) for node in Node.root(document).items()]
    if document.findings:
        raise OpgenError(*document.findings)
    return definitions


def _definition(node: Node, socs: Sequence[str], vocabulary: Vocabulary) -> Definition:
    parts = {part: _by_name(node[key]) for part, key in _LISTS.items()}
    op = Op(
        node["op"].text(),
        inputs=tuple(_tensor(name, item, vocabulary) for name, item in parts["inputs"].items()),
        outputs=tuple(_tensor(name, item, vocabulary) for name, item in parts["outputs"].items()),
        attrs=tuple(_attr(name, item, vocabulary) for name, item in parts["attrs"].items()),
        socs=dict.fromkeys(socs, Chip(DEFAULT_CONFIG)),
    )
    return Definition(op, node.document.path, snake_case(op.type), partial(_locate, node, parts), vocabulary=vocabulary)


def _by_name(items: Node) -> dict[str, Node]:
    by_name: dict[str, Node] = {}
    for item in items.items():
        name = item["name"].text().strip()
        if by_name.setdefault(name, item) is not item:
            item["name"].report("duplicate-key", f"'{name}' is given twice", "keep one of the two")
    return by_name


def _tensor(name: str, node: Node, vocabulary: Vocabulary) -> Tensor:
    """One type goes with every format, and one format with every type. A collection means several types."""
    lexicon = Lexicon({name: tuple(words.split()) for name, words in _COLLECTIONS.items()}, vocabulary)
    cells = [lexicon.column("dtype", _stripped(item)) for item in node["type"].items()]
    formats = tuple(word for item in node["format"].items() for word in lexicon.column("format", _stripped(item)))
    formats = formats or ("ND",)
    if len(cells) == 1:
        cells *= len(formats)
    if len(formats) == 1:
        formats *= len(cells)
    node.document.spend_cells(sum(map(len, cells)), node.keys, "tensors")
    if len(formats) == len(cells):
        formats = tuple(word for word, cell in zip(formats, cells, strict=True) for _ in cell)
    return Tensor(
        name,
        ParamType(node["param_type"].text("required").lower()),
        dtype=tuple(dtype for cell in cells for dtype in cell),
        format=formats,
        unknown_shape_format=formats,
    )


def _stripped(node: Node) -> Node:
    return node.with_value(node.text().strip())


def _attr(name: str, node: Node, vocabulary: Vocabulary) -> Attr:
    type_name = node["type"].text()
    type_ = _ATTR_TYPES.get(snake_case(type_name.strip()))
    if type_ is None:
        node["type"].refuse(
            "invalid-value", f"a def does not support the attribute type '{type_name}'", suggest(type_name, AttrType)
        )
    optional = node["param_type"].text().lower() == "optional"
    return Attr(name, type_, optional, _default(node, type_, vocabulary), vocabulary=vocabulary)


def _default(attr: Node, type_: AttrType, vocabulary: Vocabulary) -> Value | None:
    node = attr["default_value"]
    if not node.exists or node.value == "":
        return None
    if type_ is AttrType.STRING:
        return read_value(attr, "default_value", type_, vocabulary)
    return typed_value(node.with_value(as_in_cpp(_unquoted(node), type_)), type_, vocabulary)


def _unquoted(node: Node) -> object:
    """The value with each text in it read as C++, such as "0.5f", "true" or "{1, 2}"."""
    if node.is_list:
        return [_unquoted(item) for item in node.items()]
    if not node.text():
        return node.value
    try:
        return parse(as_yaml_value(node.text()), node.document.path).data
    except UnsupportedError as error:
        hint = "write a decimal number, such as 8 or 0.5. In C++, an integer that starts with 0 is octal"
        node.refuse("invalid-default", str(error), hint)
    except OpgenError:
        return node.value  # it is reported as a value of another type


def _locate(op: Node, parts: Mapping[str, Mapping[str, Node]], where: Where) -> Location:
    match where:
        case ("socs", _, part, name, *_) | (part, name, *_) if name in parts.get(part, ()):
            return parts[part][name]["name"].locate()
    return op["op"].locate()
