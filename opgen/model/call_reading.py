"""Read a call of an op from the plain data that YAML or a Python caller gives."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from math import prod

from opgen.base import limits
from opgen.base.widths import integer_range
from opgen.base.words import count, suggest
from opgen.model.blocked_formats import ORIGIN_FORMATS, PLAIN_FORMATS, origin_format, stored_shape
from opgen.model.definition import Definition, Port
from opgen.model.op import Value
from opgen.model.terms import Side, WordKind
from opgen.model.values import InvalidValueError, Keys, attr_value
from opgen.model.vocabulary import INTEGER_DTYPES, Vocabulary
from opgen.shapes.call import UNKNOWN_DIMENSION, UNKNOWN_RANK, Call, Element, TensorCase, TensorOrList, are_integers

_TENSOR_KEYS = ("shape", "value", "range", "dtype", "format", "origin_shape", "origin_format")


def read_call(definition: Definition, inputs: object, attrs: object) -> Call:
    """Raises `InvalidValueError` at the first mistake. Its keys start with `inputs` or `attrs`."""
    return Call(_inputs(definition, inputs), _attrs(definition, attrs))


def read_tensors(port: Port, data: object, keys: Keys, vocabulary: Vocabulary) -> TensorOrList:
    """One tensor, or the tensors of a dynamic input or output."""
    if not port.is_dynamic:
        return _tensor(port, data, keys, vocabulary)
    if not isinstance(data, list | tuple) or any(isinstance(item, int) for item in data):
        raise InvalidValueError(keys, f"'{port.name}' is dynamic", "give a list of tensors, such as [[2, 3], [4, 3]]")
    return tuple(_tensor(port, item, (*keys, index), vocabulary) for index, item in enumerate(data))


def _inputs(definition: Definition, data: object) -> dict[str, TensorOrList]:
    ports = definition.ports_of(Side.INPUTS)
    given = _mapping(data, ("inputs",), "input", [port.name for port in ports])
    inputs = {}
    for port in ports:
        if given.get(port.name) is not None:
            inputs[port.name] = read_tensors(port, given[port.name], ("inputs", port.name), definition.vocabulary)
        elif not port.optional:
            hint = "give a list of tensors, which may be empty" if port.is_dynamic else "give its shape"
            raise InvalidValueError(("inputs",), f"the input '{port.name}' is missing", hint)
    return inputs


def _attrs(definition: Definition, data: object) -> dict[str, Value]:
    given = _mapping(data, ("attrs",), "attribute", [attr.name for attr in definition.op.attrs])
    attrs = {}
    for attr in definition.op.attrs:
        if given.get(attr.name) is not None:
            keys = ("attrs", attr.name)
            attrs[attr.name] = attr_value(_plain(given[attr.name], keys), attr.type, keys, definition.vocabulary)
        elif attr.optional:
            attrs[attr.name] = definition.default_of(attr.name)
        else:
            message = f"the attribute '{attr.name}' is missing"
            raise InvalidValueError(("attrs",), message, f"give a value of type {attr.type}")
    return attrs


def _mapping(data: object, keys: Keys, noun: str, names: Collection[str]) -> Mapping[str, object]:
    if not isinstance(data, Mapping):
        raise InvalidValueError(keys, "this is not a mapping", f"write 'name: ...' for each {noun}")
    for name in data:
        if name not in names:
            raise InvalidValueError((*keys, str(name)), f"unknown {noun} '{name}'", suggest(str(name), names))
    return data


def _plain(data: object, keys: Keys, depth: int = 0) -> object:
    """The data with lists in place of tuples and arrays, and Python's numbers in place of NumPy's."""
    if depth > limits.NESTING:
        raise InvalidValueError(keys, f"the nesting exceeds the limit of {limits.NESTING} levels", "use a flat list")
    if hasattr(data, "tolist"):
        return data.tolist()
    if isinstance(data, (list, tuple, range)):
        return [item if type(item) is int else _plain(item, keys, depth + 1) for item in data]
    return data


def _tensor(port: Port, data: object, keys: Keys, vocabulary: Vocabulary) -> TensorCase:
    if isinstance(data, list | tuple):
        return TensorCase(_shape(data, keys))
    if not isinstance(data, Mapping):
        hint = "give a shape, such as [2, 3], or a mapping with 'shape' or 'value'"
        raise InvalidValueError(keys, "this does not describe a tensor", hint)
    given = _mapping(data, keys, "key", _TENSOR_KEYS)
    if "value" in given and "range" in given:
        raise InvalidValueError((*keys, "range"), "a tensor cannot have both 'value' and 'range'", "remove 'range'")

    shape_key = "origin_shape" if "origin_shape" in given else "shape"
    shape = _shape(given[shape_key], (*keys, shape_key)) if shape_key in given else None
    dtype = _word("dtype", "dtype", given, keys, vocabulary)
    value = None
    if "value" in given:
        value_keys = (*keys, "value")
        own_shape, value = _flattened(_plain(given["value"], value_keys), value_keys)
        shape = own_shape if shape is None else shape
        _check_value(value, own_shape, shape, dtype, value_keys)
    if shape is None:
        raise InvalidValueError(keys, "the tensor has no shape", "add 'shape' or 'value'")
    range_ = _range(given["range"], (*keys, "range")) if "range" in given else None
    format_ = _word("format", "format", given, keys, vocabulary)
    origin = _word("format", "origin_format", given, keys, vocabulary)
    if origin is None and format_:
        origin = origin_format(format_, port.formats) if "origin_shape" in given else format_
    tensor = TensorCase(shape, value, range_, dtype, origin, format_)
    return _with_stored_shape(tensor, given, keys)


def _with_stored_shape(tensor: TensorCase, given: Mapping[str, object], keys: Keys) -> TensorCase:
    """Check that the two shapes and the two formats describe one tensor."""
    origin, format_ = tensor.format, tensor.stored_format
    is_converted = format_ not in (None, origin, *PLAIN_FORMATS)
    if (
        "origin_shape" in given
        and "origin_format" not in given
        and format_ not in (None, *PLAIN_FORMATS, *ORIGIN_FORMATS)
    ):
        raise InvalidValueError(keys, f"the origin format of this {format_} tensor is not known", "add 'origin_format'")
    if "shape" not in given:
        return tensor
    if "origin_shape" not in given:
        if is_converted:
            hint = "add 'origin_shape'; 'shape' is the stored shape, and you can omit it"
            raise InvalidValueError(keys, f"the tensor has no shape in its origin format {origin}", hint)
        return tensor

    stored = _shape(given["shape"], (*keys, "shape"))
    if not is_converted:
        if stored != tensor.shape:
            hint = "give a blocked 'format', such as FRACTAL_NZ, or remove one of the two"
            raise InvalidValueError((*keys, "shape"), "'shape' differs from 'origin_shape'", hint)
        return tensor
    if not stored or (tensor.has_known_shape and min(stored) < 0):
        raise InvalidValueError((*keys, "shape"), f"this is not a stored shape in {format_}", "give every dimension")
    if format_ in ORIGIN_FORMATS and tensor.has_known_shape:
        expected = stored_shape(tensor.shape, str(origin), format_, max(stored[-1], 1))
        if stored != expected:
            message = f"the origin shape {list(tensor.shape)} is not stored as {list(stored)} in {format_}"
            hint = f"write {list(expected)}, or remove 'shape'" if expected else "check its rank and its origin format"
            raise InvalidValueError((*keys, "shape"), message, hint)
    return replace(tensor, stored_shape=stored)


def _shape(data: object, keys: Keys) -> tuple[int, ...]:
    dimensions = _plain(data, keys)
    if not isinstance(dimensions, list):
        raise InvalidValueError(
            keys, "a shape must be a list of dimensions", "write it like [2, 3], or [] for a scalar"
        )
    if len(dimensions) > limits.RANK:
        raise InvalidValueError(keys, f"the rank exceeds CANN's limit of {limits.RANK}", "use fewer dimensions")
    for index, dimension in enumerate(dimensions):
        if type(dimension) is not int:
            hint = "use an integer; a tensor's elements go under 'value'"
            raise InvalidValueError((*keys, index), "this is not a valid dimension", hint)
        if dimension not in integer_range("int64") or (
            dimension < UNKNOWN_DIMENSION and tuple(dimensions) != UNKNOWN_RANK
        ):
            hint = "use 0 to 2**63 - 1, -1 for an unknown dimension, or the shape [-2] for an unknown rank"
            raise InvalidValueError((*keys, index), "the dimension is out of range", hint)
    return tuple(dimensions)


def _flattened(data: object, keys: Keys) -> tuple[tuple[int, ...], tuple[Element, ...]]:
    """The shape and the elements of nested lists."""
    shape = []
    level = [data]
    while level and isinstance(level[0], list):
        shape.append(len(level[0]))
        rows = [row for row in level if isinstance(row, list) and len(row) == shape[-1]]
        if len(rows) < len(level):
            raise InvalidValueError(keys, "the rows differ in length", "give all rows of one level the same length")
        level = [item for row in rows for item in row]
    elements = tuple(item for item in level if isinstance(item, Element))
    if len(elements) < len(level):
        raise InvalidValueError(
            keys, "an element is not a number", "use numbers or bools, all at the same nesting depth"
        )
    return tuple(shape), elements


def _check_value(
    value: tuple[Element, ...], own_shape: tuple[int, ...], shape: tuple[int, ...], dtype: str | None, keys: Keys
) -> None:
    if any(dimension < 0 for dimension in shape):
        raise InvalidValueError(
            keys, "a tensor with a value must have a known shape", "remove 'value', or give every dimension"
        )
    if len(own_shape) > 1 and own_shape != shape:
        message = f"the value has the shape {list(own_shape)}, not {list(shape)}"
        raise InvalidValueError(keys, message, "remove 'shape', or give the value as a flat list")
    if len(value) != prod(shape):
        message = f"the value has {count(len(value), 'element')}, but the shape {list(shape)} needs {prod(shape):,}"
        raise InvalidValueError(keys, message, "correct one of the two, or remove 'shape'")
    if dtype is not None and dtype in INTEGER_DTYPES and not are_integers(value, dtype):
        raise InvalidValueError(keys, f"an element does not fit in {dtype}", "change the value or the dtype")


def _range(data: object, keys: Keys) -> tuple[float, float]:
    match _plain(data, keys):
        case [int() | float() as low, int() | float() as high] if low <= high:
            return low, high
    raise InvalidValueError(keys, "this is not a range", "give the lowest and the highest value, as in [-1, 1]")


def _word(kind: WordKind, key: str, tensor: Mapping[str, object], keys: Keys, vocabulary: Vocabulary) -> str | None:
    if key not in tensor:
        return None
    spelling = str(tensor[key])
    if word := vocabulary.canonical(kind, spelling):
        return word
    raise InvalidValueError((*keys, key), f"unknown {kind} '{spelling}'", suggest(spelling, vocabulary.words(kind)))
