"""A call as one line of YAML, to paste under `cases`."""

import json
import math
from collections.abc import Mapping

from opgen.base.mark import checksum
from opgen.base.words import is_identifier, unique
from opgen.model.blocked_formats import PLAIN_FORMATS
from opgen.model.definition import Definition, Port
from opgen.model.terms import Side
from opgen.shapes.call import Call, TensorCase

# Without quotes, YAML readers take these for something other than text.
_YAML_WORDS = frozenset({"true", "false", "null", "yes", "no", "on", "off"})


def case_text(definition: Definition, call: Call) -> str:
    inputs: dict[str, object] = {}
    for port in definition.ports_of(Side.INPUTS):
        given = call.inputs.get(port.name)
        if isinstance(given, TensorCase):
            inputs[port.name] = _tensor(port, given)
        elif given is not None:
            inputs[port.name] = [_tensor(port, tensor) for tensor in given]
    attrs = {}
    for attr in definition.op.attrs:
        if not attr.optional or call.attrs[attr.name] != definition.default_of(attr.name):
            attrs[attr.name] = call.attrs[attr.name]

    text = _flow({"inputs": inputs, "attrs": attrs} if attrs else {"inputs": inputs})
    # One run can suggest several calls, and each needs a name of its own.
    name = unique(f"failing_{checksum(text)[:6]}", {case.name for case in definition.testing.cases})
    return f"{name}: {text}"


def _tensor(port: Port, tensor: TensorCase) -> object:
    """A dtype or a format is left out if the input has no other."""
    is_converted = tensor.stored_format not in (None, tensor.format, *PLAIN_FORMATS)
    keys: dict[str, object] = {"origin_shape" if is_converted else "shape": tensor.shape}
    if tensor.value is not None:
        keys["value"] = tensor.value
    elif tensor.range is not None:
        keys["range"] = tensor.range
    if tensor.dtype and len(port.dtypes) > 1:
        keys["dtype"] = tensor.dtype
    if is_converted:
        keys |= {"format": tensor.stored_format, "origin_format": tensor.format}
    elif tensor.format and port.formats != (tensor.format,):
        keys["format"] = tensor.format
    return keys if len(keys) > 1 else tensor.shape


def _flow(value: object) -> str:
    if isinstance(value, Mapping):
        pairs = [f"{_flow(key)}: {_flow(item)}" for key, item in value.items()]
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_flow, value))}]"
    if isinstance(value, str) and is_identifier(value) and value.lower() not in _YAML_WORDS:
        return value
    if isinstance(value, float) and not math.isfinite(value):
        return {"inf": ".inf", "-inf": "-.inf", "nan": ".nan"}[str(value)]
    return json.dumps(value, ensure_ascii=isinstance(value, str) and not value.isprintable())
