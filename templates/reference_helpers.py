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
    items = value if isinstance(value, (list, tuple)) else [value]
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
    """The dtypes that the test kit asks for. If an input has one of them, its array shows how the kit holds it."""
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


def _unpack_bits(value: Any, dtypes: Any, shape: Any) -> Any:
    """The test kit holds uint1 as bytes of eight elements, the first in the lowest bit. The body gets it as bool."""
    if isinstance(value, (list, tuple)):
        return [_unpack_bits(item, _entry(dtypes, index), _entry(shape, index)) for index, item in enumerate(value)]
    if _entry(dtypes, 0) != "uint1" or not isinstance(value, np.ndarray) or value.dtype != np.uint8:
        return value
    bits = np.unpackbits(value, bitorder="little").astype(bool)
    return bits if shape is None else bits[: int(np.prod(shape))].reshape(shape)


def _pack_bits(result: Any) -> Any:
    """uint1 as bytes of eight elements, the first in the lowest bit. A float is clamped, and an integer wraps."""
    array = np.asarray(result)
    bits = array.astype(np.float64) >= 1 if "float" in array.dtype.name else array.astype(np.uint8) & 1
    return np.packbits(bits, bitorder="little")


def _name_if_replaced(value: Any, dtypes: Any) -> Any:
    """What stands for an input when the dtypes of the outputs are chosen. The body got these two as other dtypes."""
    name = _cann_name(_entry(dtypes, 0))
    return name if _dtypes_of(value) and name in ("complex32", "uint1") else value


def _from_en_dtypes(value: Any) -> Any:
    """The body gets these two in the types of ml_dtypes, like `reference`. The bits are the same."""
    if isinstance(value, (list, tuple)):
        return [_from_en_dtypes(item) for item in value]
    name = _cann_name(getattr(value, "dtype", None))
    return value.view(_numpy_dtype(name)) if name in ("float4_e2m1", "float8_e8m0") else value


def _to_en_dtypes(array: Any, given_dtypes: Any = ()) -> Any:
    """The test kit fails these two unless they have the types of en_dtypes. A caller's own type is kept."""
    name = _cann_name(array.dtype)
    if name not in ("float4_e2m1", "float8_e8m0") or array.dtype in given_dtypes:
        return array
    return array.view(getattr(import_module("en_dtypes"), name))


def _from_blocks(value: Any, case: Any, *at: int) -> Any:
    """The test kit passes FRACTAL_NZ and NC1HWC0 in padded blocks. The body gets the origin shape."""
    if isinstance(value, (list, tuple)):
        return [_from_blocks(item, case, *at, index) for index, item in enumerate(value)]
    stored, origin, shape = (_entry(case.get(f"input_{key}"), *at) for key in ("formats", "ori_formats", "ori_shapes"))
    if value is None or shape is None or origin in (None, stored) or np.shape(value) == tuple(shape):
        return value
    if stored == "FRACTAL_NZ":
        *batch, n1, m1, m0, n0 = value.shape
        return np.moveaxis(value, -4, -2).reshape(*batch, m1 * m0, n1 * n0)[..., : shape[-2], : shape[-1]]
    if stored == "NC1HWC0":
        n, c1, h, w, c0 = value.shape
        nchw = np.moveaxis(value, 4, 2).reshape(n, c1 * c0, h, w)[:, : shape[origin.index("C")]]
        return nchw.transpose(["NCHW".index(axis) for axis in origin])
    return value


def _back_to_blocks(value: Any, stored: Any, case: Any, *at: int) -> Any:
    """Put each element of an input where `_from_blocks` took it from."""
    if isinstance(value, list):
        return [_back_to_blocks(item, stored[index], case, *at, index) for index, item in enumerate(value)]
    if value is None:
        return None
    blocks = np.zeros(stored.size, value.dtype)
    blocks[_from_blocks(np.arange(stored.size).reshape(stored.shape), case, *at)] = value
    return blocks


def _to_blocks(result: Any, block_sizes: Any, case: Any, *at: int) -> Any:
    """The test kit compares FRACTAL_NZ and NC1HWC0 as the device stores them, in padded blocks."""
    if isinstance(result, list):
        return [_to_blocks(item, block_sizes, case, *at, index) for index, item in enumerate(result)]
    stored, origin = (_entry(case.get(f"output_{key}"), *at) for key in ("formats", "ori_formats"))
    if result is None or stored not in ("FRACTAL_NZ", "NC1HWC0") or origin in (None, stored):
        return result
    size = _block_size(_cann_name(_entry(case.get("output_dtypes"), *at) or result.dtype), block_sizes, case)
    if stored == "FRACTAL_NZ":
        return np.moveaxis(_split_axis(_split_axis(result, -1, size), -3, 16), -2, -4).copy()
    nchw = result.transpose([origin.index(axis) for axis in "NCHW"])
    return np.moveaxis(_split_axis(nchw, 1, size), 2, 4).copy()


def _block_size(dtype: str, sizes: Any, case: Any) -> Any:
    """The test kit may have widened the dtype: float32 to double, and a smaller float to float32."""
    may_be_smaller = dtype == "float32" and (dtype not in sizes or case.get("golden_mode") == "Promote")
    names = [name for name in sizes if "float" in name] if may_be_smaller else [dtype.replace("double", "float32")]
    found = {sizes.get(name) for name in names}
    if len(found) != 1 or None in found:
        raise TypeError(f"the block size of an output is not known if the test kit asks for {dtype}")
    return found.pop()


def _split_axis(array: Any, axis: int, width: int) -> Any:
    """Pad an axis with zeros, and split it into blocks of `width` elements."""
    axis %= array.ndim
    before, size, after = array.shape[:axis], array.shape[axis], array.shape[axis + 1 :]
    padded = np.concatenate([array, np.zeros((*before, -size % width, *after), array.dtype)], axis)
    return padded.reshape(*before, padded.shape[axis] // width, width, *after)


def _prepared(returned: Any, /, **inputs: Any) -> Any:
    return [_like_input(name, result, inputs[name]) for name, result in zip(inputs, _results(returned, *inputs))]


def _like_input(name: str, result: Any, given: Any) -> Any:
    if isinstance(given, list) and isinstance(result, (list, tuple)) and len(result) == len(given):
        return [_like_input(name, *pair) for pair in zip(result, given)]
    if isinstance(given, list) or (result is None) != (given is None) or np.shape(result) != np.shape(given):
        raise TypeError(f"prepare can change only the values of {name}, not its shape or its number of arrays")
    return None if given is None else _cast(result, given.dtype)


def _shaped_like(value: Any, stored: Any) -> Any:
    if isinstance(stored, (list, tuple)):
        return [_shaped_like(*pair) for pair in zip(value, stored)]
    return None if stored is None else value.reshape(np.shape(stored))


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
    spelling = {"bool": "bool_", "string": "str_", "hifloat4": "float4_e1m2"}.get(name, name)
    for types in (vars(import_module(each)) for each in ("numpy", "ml_dtypes", "en_dtypes") if util.find_spec(each)):
        if found := types.get(spelling) or types.get(f"{name}fn") or types.get(f"{name}fnu"):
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
