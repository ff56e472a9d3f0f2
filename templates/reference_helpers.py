"""The helpers of generated reference files.

opgen reads this file as text, and copies into each reference file the top-level statements that it uses. So:

- The code must run on Python 3.8, with NumPy 1 or 2.
- Each top-level statement is an import, an assignment, a function or a class. A comment directly above it is kept.
- What only some ops need is called from the code of `emit/reference_functions.py`, never from a helper of every op.
- A table that is imported from opgen is copied as a literal, so that the reference file does not need opgen.

A parameter `dtype` takes a dtype of NumPy or PyTorch, or CANN's name for one. None keeps the dtype of the result.
"""

from importlib import import_module, util
from typing import Any

import numpy as np

from opgen.model.vocabulary import DTYPE_ALIASES as _DTYPE_ALIASES
from opgen.model.vocabulary import DTYPES as _DTYPE_NUMBERS

# A reference file that needs it has its own value.
_SIGNATURES: Any = []


def _input(name: str, value: Any, shape: Any = None, convert: Any = np.array) -> Any:
    if value is None:
        raise TypeError(f"{name} is required")
    is_scalar = shape is not None and len(shape) == 0 and np.size(value) == 1  # the test kit passes it as (1,)
    return convert(np.reshape(value, ()) if is_scalar else value)


def _input_list(name: str, values: Any, shapes: Any = None, convert: Any = np.array) -> Any:
    if values is not None and not isinstance(values, (list, tuple)):
        raise TypeError(f"{name} is a list of arrays")
    return [_input(name, value, _entry(shapes, index), convert) for index, value in enumerate(values or ())]


def _list_attr(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


def _dtype_attr(value: Any, find_dtype: Any) -> Any:
    """The dtype that an attribute gives by number or by name, and CANN's name for it."""
    if isinstance(value, (int, np.integer)):
        value = {number: name for name, number in _DTYPE_NUMBERS.items()}.get(int(value), str(value))
    name = _cann_name(value)
    if value is None or name in ("undefined", "max"):
        return None, None
    dtype = find_dtype(name)
    return dtype, name if name in _DTYPE_NUMBERS else _cann_name(dtype)  # such as NumPy's "single"


def _format_finder(op: str, inputs: Any, formats: Any, only_formats: Any) -> Any:
    """The function `format_of`. A caller need not state the formats of the inputs in `only_formats`."""
    stated = dict(formats or {})
    if unknown := set(stated).difference(inputs):
        raise TypeError(f"{op} has no input {', '.join(sorted(unknown))}")

    def format_of(array: Any) -> Any:
        for name, value in inputs.items():
            for position, item in enumerate(value if isinstance(value, list) else [value]):
                if item is array and item is not None:
                    if found := _entry(stated.get(name), position) or only_formats.get(name):
                        return found
                    raise TypeError(f"{name} can have several formats, and the call does not say which")
        raise TypeError("format_of takes an input as the body received it, so call it before converting the input")

    return format_of


def _kit_formats(case: Any, *names: str) -> Any:
    formats = case.get("input_ori_formats") or case.get("input_formats")
    return {name: _entry(formats, index) for index, name in enumerate(names)}


def _check_dtypes(op: str, /, **arguments: Any) -> Any:
    """The signatures that the arguments match. If there is none, the error lists what these arguments could be."""
    given = _given_dtypes(arguments)
    if matching := _matching_signatures(given):
        return matching
    dtypes = ", ".join(f"{name}={getattr(dtype, 'name', dtype)}" for name, dtype in given)
    lines = [f"{op} has no signature for {dtypes}. It accepts:"]
    for signature in _SIGNATURES:
        cells = [([name for name in key.split() if name in dict(given)], signature[key]) for key in signature]
        if all(allowed for names, allowed in cells if names):
            lines.append(", ".join("=".join([*names, "|".join(sorted(allowed))]) for names, allowed in cells if names))
    raise TypeError("\n  ".join(dict.fromkeys(lines)))


def _given_dtypes(arguments: Any) -> Any:
    return [(name, dtype) for name, value in arguments.items() for dtype in _dtypes_of(value)]


def _dtypes_of(value: Any) -> Any:
    """The dtype of each array of an input. An attribute gives CANN's name for its dtype."""
    items = value if isinstance(value, list) else [value]
    return [getattr(item, "dtype", item) for item in items if item is not None]


def _matching_signatures(given: Any) -> Any:
    """The signatures that allow the given dtypes, narrowed to them."""
    matching = _SIGNATURES
    for name, dtype in given:
        only = {key: {_cann_name(dtype)} for key in _SIGNATURES[0] if name in key.split()}
        matching = [{**row, **only} for row in matching if all(only[key] <= row[key] for key in only)]
    return matching


def _results(returned: Any, *names: str) -> Any:
    results = returned if isinstance(returned, tuple if len(names) == 1 else (list, tuple)) else [returned]
    if len(results) != len(names):
        raise TypeError(f"the body must return {', '.join(names)}")
    return results


def _pick_dtype(output: str, result: Any, signatures: Any) -> Any:
    """The dtype that the signatures give to an output. If they allow several, the result must have one of them."""
    allowed, computed = _allowed_dtypes(output, signatures), _cann_name(np.asarray(result).dtype)
    if len(allowed) > 1 and computed not in allowed:
        raise TypeError(f"{output} is {computed}, and could be cast to any of {', '.join(allowed)}")
    return allowed[0] if len(allowed) == 1 else None


def _infer_dtype(output: str, /, **arguments: Any) -> Any:
    """The dtype of an output that the test kit does not state. The kit may have widened the inputs."""
    matching = _matching_signatures(_given_dtypes(arguments))
    allowed = _allowed_dtypes(output, matching or _SIGNATURES)
    # A floating-point result keeps the precision of widened inputs. An index, a count or a mask has none to keep.
    return allowed[0] if len(allowed) == 1 and (matching or "int" in allowed[0] or allowed[0] == "bool") else None


def _allowed_dtypes(output: str, signatures: Any) -> Any:
    return sorted({dtype for row in signatures for names in row if output in names.split() for dtype in row[names]})


def _first_dtype(*values: Any) -> Any:
    return next((dtype for value in values for dtype in _dtypes_of(value)), None)


def _kit_dtypes(case: Any, inputs: Any, defaults: Any) -> Any:
    """The dtypes that the test kit asks for. It holds some as others, such as uint1 as uint8, as the inputs show."""
    held_as = {_cann_name(_entry(case.get("input_dtypes"), i, 0) or it): it for i, it in enumerate(inputs) if it}
    stated = [_entry(case.get("output_dtypes"), index, 0) for index in range(len(defaults))]
    return [held_as.get(_cann_name(name), name) if name else default for name, default in zip(stated, defaults)]


def _entry(entries: Any, *indices: int) -> Any:
    for index in indices:
        if isinstance(entries, (list, tuple)):  # in the test kit's lists, a single entry stands for all
            entries = entries[0] if len(entries) == 1 else dict(enumerate(entries)).get(index)
    return entries


def _join_complex32(value: Any, dtypes: Any) -> Any:
    """The test kit holds complex32 as float16 with a last axis of 2. The body gets it as complex64."""
    if isinstance(value, (list, tuple)):
        return [_join_complex32(item, _entry(dtypes, index)) for index, item in enumerate(value)]
    if _entry(dtypes, 0) != "complex32" or not isinstance(value, np.ndarray) or value.dtype != np.float16:
        return value
    if value.shape[-1:] != (2,):
        raise TypeError(f"a complex32 input needs a last axis of 2, and this one has shape {value.shape}")
    return np.ascontiguousarray(value, np.float32).view(np.complex64)[..., 0]


def _name_if_complex32(value: Any, dtypes: Any) -> Any:
    """What stands for an input when the dtypes of the outputs are chosen. A joined input counts as complex32."""
    return "complex32" if _dtypes_of(value) and _cann_name(_entry(dtypes, 0)) == "complex32" else value


@np.errstate(all="ignore")
def _cast_for_kit(result: Any, dtype: Any, cast: Any) -> Any:
    """Like `cast`, but complex32 becomes pairs of float16."""
    if _cann_name(dtype or np.asarray(result).dtype) != "complex32":
        return cast(result, dtype)
    array = np.asarray(result).astype(np.complex128)
    return np.stack([array.real, array.imag], axis=-1).astype(np.float16, order="C")


@np.errstate(all="ignore")
def _cast(result: Any, dtype: Any) -> Any:
    if dtype is None or _cann_name(dtype) == _cann_name(np.asarray(result).dtype):
        return np.array(result, order="C")
    return np.asarray(result).astype(dtype if isinstance(dtype, np.dtype) else _numpy_dtype(_cann_name(dtype)), "C")


def _cast_saturating(result: Any, dtype: Any) -> Any:
    """Like `_cast`, but NaN becomes the integer 0 and other floats are clamped. In NumPy, both depend on the CPU."""
    prefix, is_integer, bits = _cann_name(dtype).partition("int")
    if not is_integer or not any(kind in np.asarray(result).dtype.name for kind in ("float", "complex")):
        return _cast(result, dtype)
    lowest, end = (0, 2 ** int(bits)) if prefix == "u" else (-(2 ** (int(bits) - 1)), 2 ** (int(bits) - 1))
    values = np.trunc(np.nan_to_num(_cast(np.real(result), "double")))
    integers = _cast(np.where(values >= float(end), 0, np.maximum(values, float(lowest))), dtype)
    integers[values >= float(end)] = end - 1  # float64 cannot hold the highest 64-bit integers
    return integers


def _cann_name(dtype: Any) -> str:
    if isinstance(dtype, (type, np.dtype)):
        dtype = "string" if np.dtype(dtype).type in (np.str_, np.bytes_, np.object_) else np.dtype(dtype).name
    name = str(dtype).lower().replace("torch.", "").replace("ge::", "").replace("dt_", "")
    return _DTYPE_ALIASES.get(name, name)


def _numpy_dtype(name: str) -> Any:
    for package in filter(util.find_spec, ["numpy", "ml_dtypes", "en_dtypes"]):
        for spelling in ({"bool": "bool_", "string": "str_"}.get(name, name), f"{name}fn", f"{name}fnu"):
            if found := getattr(import_module(package), spelling, None):
                return np.dtype(found)
    if name == "complex32":  # only recent versions of ml_dtypes have it
        return np.dtype(np.complex64)
    raise TypeError(f"NumPy has no dtype {name}; ml_dtypes or en_dtypes may add it")


def _torch_dtype(dtype: Any) -> Any:
    torch = import_module("torch")
    for found in (vars(torch).get(_cann_name(dtype) + suffix) for suffix in ("", "fn", "fnu")):
        if dtype is None or isinstance(found, torch.dtype):
            return found
    raise TypeError(f"PyTorch has no dtype {_cann_name(dtype)}")
