"""msopgen's JSON description of ops, as definitions. It is read as the YAML that it also is, to keep its places."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from opgen.base.findings import Location, OpgenError
from opgen.base.words import snake_case, suggest
from opgen.model.definition import Definition, Where
from opgen.model.op import Attr, Chip, Column, Op, Tensor, Value
from opgen.model.vocabulary import ATTR_SETTERS, DEFAULT_CONFIG
from opgen.spec.attrs import typed_value
from opgen.spec.lexicon import Lexicon
from opgen.spec.schema import one_of
from opgen.yamldoc.document import Document, Keys, as_typed, parse
from opgen.yamldoc.validate import Schema, Validator

_LISTS = {"inputs": "input_desc", "outputs": "output_desc", "attrs": "attr"}
_ATTR_TYPES = {name: name for name in ATTR_SETTERS} | {"type": "dtype", "str": "string"}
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
        described = {key: {"description": "msopgen needs it.", **value} for key, value in properties.items()}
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


def read_msopgen(text: str, path: Path, socs: Sequence[str]) -> list[Definition]:
    document = parse(text.replace("\t", " "), path)  # JSON may indent with tabs, and holds none inside a string
    Validator(_schema())(document)
    if document.findings:
        raise OpgenError(*document.findings)
    data = document.data
    ops: dict[Keys, Any] = {(n,): op for n, op in enumerate(data)} if isinstance(data, list) else {(): data}
    definitions = [_definition(document, keys, written, socs) for keys, written in ops.items()]
    if document.findings:
        raise OpgenError(*document.findings)
    return definitions


def _definition(document: Document, keys: Keys, written: Mapping[str, Any], socs: Sequence[str]) -> Definition:
    places: dict[Where, Keys] = {(): (*keys, "op")}
    parts: dict[str, list[Any]] = {}
    for part, key in _LISTS.items():
        parts[part] = []
        for index, item in enumerate(written.get(key, ())):
            place, name = (*keys, key, index), item["name"].strip()
            if places.setdefault((part, name), place) != place:
                document.report("duplicate-key", (*place, "name"), f"'{name}' is given twice", "keep one of the two")
            parts[part].append((_attr if part == "attrs" else _tensor)(document, place, name, item))
    op = Op(
        written["op"],
        inputs=tuple(parts["inputs"]),
        outputs=tuple(parts["outputs"]),
        attrs=tuple(parts["attrs"]),
        socs=dict.fromkeys(socs, Chip(DEFAULT_CONFIG)),
    )
    return Definition(op, document.path, snake_case(op.type), partial(_locate, document, places))


def _tensor(document: Document, keys: Keys, name: str, written: Mapping[str, Any]) -> Tensor:
    """One type goes with every format, and one format with every type. A collection stands for several types."""
    lexicon = Lexicon(document, {name: tuple(words.split()) for name, words in _COLLECTIONS.items()})
    types = [written["type"]] if isinstance(written["type"], str) else written["type"]
    cells = [lexicon.column("dtype", word.strip(), (*keys, "type", index)) for index, word in enumerate(types)]
    formats = lexicon.column("format", written.get("format", "ND"), (*keys, "format"))
    cells *= len(formats) if len(cells) == 1 else 1
    formats *= len(cells) if len(formats) == 1 else 1
    document.spend_cells(sum(map(len, cells)), keys)
    if len(formats) == len(cells):
        formats = tuple(word for word, cell in zip(formats, cells, strict=True) for _ in cell)
    dtypes: Column = tuple(dtype for cell in cells for dtype in cell)
    return Tensor(name, written.get("param_type", "required").lower(), dtypes, None, formats, None, formats)


def _attr(document: Document, keys: Keys, name: str, written: Any) -> Attr:
    type_ = _ATTR_TYPES.get(snake_case(written["type"].strip()))
    if type_ is None:
        message = f"a def has no attribute type '{written['type']}'"
        document.refuse("invalid-value", (*keys, "type"), message, suggest(written["type"], ATTR_SETTERS))
    given = written.get("default_value")
    default: Value | None = None
    if type_ == "string" and isinstance(given, str | int | float):
        default = as_typed(written, "default_value") or None
    elif given not in (None, ""):
        value = _unquoted(given, document.path) if isinstance(given, str) else given
        default = typed_value(document, type_, value, (*keys, "default_value"))
    return Attr(name, type_, written.get("param_type", "required").lower() == "optional", default)


def _unquoted(text: str, path: Path) -> Any:
    """A default that is given as text, such as "1e-5", "true" or "{1, 2}"."""
    try:
        return parse(text.replace("{", "[").replace("}", "]"), path).data
    except OpgenError:
        return text


def _locate(document: Document, places: Mapping[Where, Keys], where: Where) -> Location:
    where = where[2:] if where[:1] == ("socs",) else where
    return document.locate((*places[where[:2]], "name") if where[:2] in places and where else places[()])
