"""What msopgen accepts beyond its documented JSON: extra keys, nulls, C++ literals and its own names for chips."""

import json
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.words import nearest
from opgen.cpp.evaluation.operators import literal
from opgen.model.terms import AttrType
from opgen.model.vocabulary import kind_of
from opgen.yamldoc.node import Node
from opgen.yamldoc.validate import Schema

_ESCAPE = re.compile(r"\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})|\\.", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w.])(?:[-+]\s*)?\.?\d(?:[eEpP][-+]|[\w.'])*")
_DECIMAL = re.compile(r"[-+]?(?:0|[1-9]\d*|\d*[.e][-+\d.e]*)[fl]?", re.IGNORECASE)
_TRAILING_COMMA = re.compile(r",(?=\s*[]}])")
# The products of each chip, as in Ascend910B1.
_PRODUCTS = {
    "ascend310b": r"ascend310b\d",
    "ascend310p": r"ascend310p\d(vir\d+)?",
    "ascend910": r"ascend910(a|pro[ab]|premiuma)",
    "ascend910b": r"ascend910b\d(c|-\d)?",
    "ascend910_93": r"ascend910_93\d\d",
    "ascend950": r"ascend950(dt|pr)(_\w+)?",
    "bs9sx1a": r"bs9sx1aa",
}


def check_json(text: str, path: Path) -> None:
    """YAML would take a comment or curly quotes as part of a value. Only a trailing comma is harmless."""
    try:
        json.loads(_TRAILING_COMMA.sub(" ", text))
    except json.JSONDecodeError as error:
        message = f"this is not JSON: {error.msg.removesuffix(' at')}"
        hint = "JSON has no comments, and needs ASCII double quotes, ':' and ','"
        raise OpgenError(Finding("yaml-syntax", Location.at_offset(path, text, error.pos), message, hint)) from None
    except (RecursionError, ValueError):
        return  # it is nested too deeply or has a very long number, which the YAML parser reports with its position


def json_as_yaml(text: str) -> str:
    """YAML allows neither indentation with tabs nor surrogate pairs. JSON has no raw tab inside a string."""

    def joined(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        return f"\\U{ord(bytes.fromhex(match[1] + match[2]).decode('utf-16-be')):08X}"

    return _ESCAPE.sub(joined, text.replace("\t", " "))


def chip_name(unit: str, socs: Collection[str]) -> str:
    """opgen's name for one of msopgen's compute units, such as `ai_core-Ascend910B1`."""
    name = re.sub(r"(?i)^ai_?core-", "", unit.strip())
    if name.lower() in socs:
        return name.lower()
    return next((soc for soc, products in _PRODUCTS.items() if re.fullmatch(products, name.lower())), name)


def as_yaml_value(initialiser: str) -> str:
    """A C++ initialiser such as `{0.5f, 010}`, as YAML. Raises `UnsupportedError` for a number that C++ refuses."""
    return _NUMBER.sub(_as_yaml_number, initialiser).replace("{", "[").replace("}", "]")


def _as_yaml_number(match: re.Match[str]) -> str:
    text = re.sub(r"[\s']", "", match[0])
    if _DECIMAL.fullmatch(text):  # YAML reads it alike, and a number that is out of range is reported as such
        return text.rstrip("fFlL")
    value = literal(text)
    return repr(float(value) if isinstance(value, float) else int(value))


def as_in_cpp(value: object, type_: AttrType) -> object:
    """C++ takes 0 and 1 for false and true, and `{}` for an empty list."""
    if type_.item is not None and value == {}:
        return []
    if type_.item is not None and isinstance(value, list):
        return [as_in_cpp(item, type_.item) for item in value]
    if type_ is AttrType.BOOL and value in (0, 1):
        return bool(value)
    return value


def drop_ignored_keys(node: Node, schema: Schema) -> None:
    """Remove what msopgen ignores. A key that may be a misspelling stays, so that validation reports it."""
    if node.is_list and "items" in schema:
        for item in node.items():
            drop_ignored_keys(item, schema["items"])
    if not isinstance(node.value, dict) or "properties" not in schema:
        return
    known = schema["properties"]
    for key, child in list(node.entries()):
        if child.value is None or (key == "param_type" and child.value == ""):
            del node.value[key]
    unset = [key for key in known if node[key].is_empty and key != "language"]
    for key, child in list(node.entries()):
        if key in known:
            drop_ignored_keys(child, known[key])
        elif not _may_be_meant_for(unset, key, child):
            del node.value[key]


def _may_be_meant_for(unset: Iterable[str], key: str, node: Node) -> bool:
    """Whether an unknown key's name or value is similar to that of a known key that is not set."""
    if any("name" in item and "type" in item for item in node.items()):  # tensors or attributes
        return True
    for known in unset:
        if nearest(key, [known]) or key.lower() in known.split("_") or key.lower().startswith(known):
            return True
        if known == "format" and any(kind_of(word) == "format" for word in node.texts()):
            return True
    return False
