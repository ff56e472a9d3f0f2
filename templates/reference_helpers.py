"""The helpers of generated reference files.

opgen reads this file as text, and copies into each reference file the top-level statements that it uses. So:

- The code must run on Python 3.8, with NumPy 1 or 2.
- Each top-level statement is an import, an assignment, a function or a class. A comment directly above it is kept.
- What only some ops need is called from `reference.py.j2`, never from a helper that every op has.
- A table that is imported from opgen is copied as a literal, so that the reference file does not need opgen.
"""

import importlib
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Sequence, Set, Tuple

import numpy as np

from opgen.model.vocabulary import DTYPE_ALIASES as _DTYPE_ALIASES
from opgen.model.vocabulary import DTYPES as _DTYPE_NUMBERS

# A row of the table of signatures. It allows any one dtype from each of its cells.
_Row = List[Set[str]]


class _Tensor(NamedTuple):
    """An input or an output. Tensors with the same column in the table of signatures have the same dtype."""

    name: str
    column: Optional[int]
    required: bool = True
    dynamic: bool = False


class _Op(NamedTuple):
    """An op's tensors and signatures, its body, and how to work with the arrays of the body's library."""

    name: str
    signatures: List[_Row]
    inputs: List[_Tensor]
    outputs: List[_Tensor]
    compute: Callable[..., Any]
    to_array: Callable[[Any], Any]
    find_dtype: Callable[[str], Any]
    cast: Callable[["_Call", Any, str], Any]


class _GivenDtype(NamedTuple):
    """The dtype that an input or an attribute gives to a column. `name` is CANN's name for it."""

    source: str
    column: int
    name: str
    dtype: Any


class _Call(NamedTuple):
    """The arguments of one call, as the body sees them."""

    op: _Op
    inputs: List[Any]
    attrs: Dict[str, Any]
    given: List[_GivenDtype]


def _new_call(op: _Op, inputs: Sequence[Any], attrs: Dict[str, Any]) -> _Call:
    """Convert the arguments for the body, and note the dtypes of the inputs."""
    call = _Call(op, inputs=[], attrs={}, given=[])
    for tensor, value in zip(op.inputs, inputs):
        arrays = [op.to_array(item) for item in _as_list(tensor, value)]
        if tensor.dynamic:
            call.inputs.append(arrays)
        else:
            call.inputs.append(arrays[0] if arrays else None)
        if tensor.column is not None:
            for array in arrays:
                call.given.append(_GivenDtype(tensor.name, tensor.column, _cann_name(array.dtype), array.dtype))
    for name, value in attrs.items():
        call.attrs[name] = list(value) if isinstance(value, tuple) else value
    return call


def _as_list(tensor: _Tensor, value: Any) -> List[Any]:
    """The arrays that were passed for an input."""
    if value is None:
        if tensor.required:
            raise TypeError(f"{tensor.name} is required")
        return []
    if not tensor.dynamic:
        return [value]
    if not isinstance(value, (list, tuple)):
        raise TypeError(f"{tensor.name} is a list of arrays")
    return list(value)


def _apply_dtype_attr(call: _Call, name: str, columns: Sequence[int]) -> None:
    """Convert an attribute to a dtype, and give that dtype to the columns of the outputs that it binds."""
    value = call.attrs[name]
    if isinstance(value, (int, np.integer)):
        names = {number: dtype for dtype, number in _DTYPE_NUMBERS.items()}
        value = names.get(int(value), str(value))
    dtype_name = "undefined" if value is None else _cann_name(value)
    if dtype_name in ("undefined", "max"):
        call.attrs[name] = None
        return
    dtype = call.attrs[name] = _dtype_named(call, dtype_name)
    if dtype_name not in _DTYPE_NUMBERS:  # a name that only the library has, such as "single"
        dtype_name = _cann_name(dtype)
    for column in columns:
        call.given.append(_GivenDtype(name, column, dtype_name, dtype))


def _add_format_of(call: _Call, formats: Optional[Dict[str, Any]], defaults: Dict[str, str]) -> None:
    """Give the body `format_of` as its last argument. `defaults` has the inputs that can have only one format."""
    stated = dict(formats or {})
    unknown = set(stated).difference(tensor.name for tensor in call.op.inputs)
    if unknown:
        raise TypeError(f"{call.op.name} has no input {', '.join(sorted(unknown))}")

    def format_of(array: Any) -> str:
        for tensor, value in zip(call.op.inputs, call.inputs):
            for position, item in enumerate(_as_list(tensor, value)):
                if item is array:
                    name: Optional[str] = _entry(stated.get(tensor.name), position) or defaults.get(tensor.name)
                    if name is None:
                        raise TypeError(f"{tensor.name} can have several formats, and the call does not say which")
                    return name
        raise TypeError("format_of takes an input as the body received it, so call it before converting the input")

    # The key is not a name, so that no attribute can have it.
    call.attrs["format_of()"] = format_of


def _kit_formats(op: _Op, case: Dict[str, Any]) -> Dict[str, Any]:
    """The origin format of each input, from the test kit's keywords."""
    formats = case.get("input_ori_formats") or case.get("input_formats")
    return {tensor.name: _entry(formats, index) for index, tensor in enumerate(op.inputs)}


def _entry(entries: Any, index: int) -> Any:
    """An item of one of the test kit's lists of dtypes or formats. A single entry stands for all."""
    if not isinstance(entries, (list, tuple)):
        return entries
    if len(entries) == 1:
        return entries[0]
    return entries[index] if index < len(entries) else None


def _restore_ranks(values: Sequence[Any], shapes: Optional[Sequence[Any]]) -> List[Any]:
    """The test kit passes a tensor of rank 0 with shape (1,). `shapes` has the original shapes, if they are known."""
    restored = list(values)
    if shapes is None:
        return restored
    for index, (value, shape) in enumerate(zip(values, shapes)):
        if value is None or shape is None:
            continue
        if isinstance(value, (list, tuple)):
            restored[index] = _restore_ranks(value, shape)
        elif len(shape) == 0 and np.size(value) == 1:
            restored[index] = np.reshape(value, ())
    return restored


def _join_complex32(value: Any, dtypes: Any) -> Any:
    """The test kit holds complex32 as float16 with a last axis of 2. The body gets it as complex64."""
    if isinstance(value, (list, tuple)):
        return [_join_complex32(item, _entry(dtypes, index)) for index, item in enumerate(value)]
    if _entry(dtypes, 0) != "complex32" or not isinstance(value, np.ndarray) or value.dtype != np.float16:
        return value
    if value.shape[-1:] != (2,):
        raise TypeError(f"a complex32 input needs a last axis of 2, and this one has shape {value.shape}")
    return np.ascontiguousarray(value, np.float32).view(np.complex64)[..., 0]


def _with_complex32_pairs(call: _Call, dtypes: Any) -> _Call:
    """A call that counts the joined inputs as complex32, and splits complex32 results into pairs of float16."""

    def cast(current: _Call, array: np.ndarray, name: str) -> Any:
        if name != "complex32":
            return call.op.cast(current, array, name)
        array = array.astype(np.complex128)
        return np.stack([array.real, array.imag], axis=-1).astype(np.float16, order="C")

    stated = _stated_dtypes(call.op.inputs, dtypes)
    given = [item._replace(name="complex32") if stated.get(item.source) == "complex32" else item for item in call.given]
    return call._replace(op=call.op._replace(cast=cast), given=given)


def _run_reference(call: _Call) -> Any:
    """The only output, or a tuple of the outputs. The dtypes of the arguments must match a signature."""
    rows = _matching_rows(call)
    if not rows:
        raise TypeError(_no_signature(call))

    def choose_dtype(output: _Tensor, computed: str) -> str:
        allowed = _allowed_dtypes(rows, output)
        if not allowed or computed in allowed:
            return computed
        if len(allowed) > 1:
            raise TypeError(f"{output.name} is {computed}, and could be cast to any of {', '.join(allowed)}")
        return allowed[0]

    outputs = _run(call, choose_dtype)
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


def _no_signature(call: _Call) -> str:
    """A message with the dtypes that were given, and those that each signature accepts for the same arguments."""
    dtypes = ", ".join(f"{given.source}={given.dtype.name}" for given in call.given)
    sources: Dict[int, Dict[str, None]] = {}
    for given in call.given:
        sources.setdefault(given.column, {})[given.source] = None
    lines = [f"{call.op.name} has no signature for {dtypes}. It accepts:"]
    for row in call.op.signatures:
        if all(row[column] for column in sources):
            cells = [f"{'='.join(names)}={'|'.join(sorted(row[column]))}" for column, names in sources.items()]
            lines.append("  " + ", ".join(cells))
    return "\n".join(dict.fromkeys(lines))


def _run_golden(call: _Call, case: Dict[str, Any]) -> List[Optional[np.ndarray]]:
    """All output arrays in one flat list."""
    arrays = []
    for output in _run_for_kit(call, case):
        arrays.extend(output if isinstance(output, list) else [output])
    return arrays


def _run_for_kit(call: _Call, case: Dict[str, Any]) -> List[Any]:
    """Run the body on any dtypes, because the test kit may have widened the inputs beyond every signature."""
    input_dtypes = _stated_dtypes(call.op.inputs, case.get("input_dtypes"))
    output_dtypes = _stated_dtypes(call.op.outputs, case.get("output_dtypes"))
    # The kit holds some dtypes in arrays of another, such as uint1 in uint8. Outputs are held as inputs are.
    held_as = {input_dtypes.get(given.source): given.name for given in call.given}

    def choose_dtype(output: _Tensor, computed: str) -> str:
        stated = output_dtypes.get(output.name)
        return held_as.get(stated, stated) if stated else _inferred_dtype(call, output, computed)

    return _run(call, choose_dtype)


def _stated_dtypes(tensors: List[_Tensor], dtypes: Any) -> Dict[str, str]:
    """The dtypes that a keyword of the test kit gives. All arrays of a dynamic tensor have the same dtype."""
    stated = {tensor.name: _entry(_entry(dtypes, index), 0) for index, tensor in enumerate(tensors)}
    return {name: _cann_name(dtype) for name, dtype in stated.items() if dtype is not None}


def _inferred_dtype(call: _Call, output: _Tensor, computed: str) -> str:
    """The dtype of an output for which the test kit states none."""
    for given in call.given:
        if given.column == output.column:
            return given.name
    matching = _matching_rows(call)
    allowed = _allowed_dtypes(matching or call.op.signatures, output)
    # A floating-point result keeps the precision of widened inputs. An index, a count or a mask has none to keep.
    if len(allowed) == 1 and (matching or "int" in allowed[0] or allowed[0] == "bool"):
        return allowed[0]
    return computed


def _run(call: _Call, choose_dtype: Callable[[_Tensor, str], str]) -> List[Any]:
    """Run the body. Each output becomes an array of the chosen dtype, a list of such arrays, or None."""

    def cast(output: _Tensor, result: Any) -> Any:
        array = call.op.to_array(result)
        return call.op.cast(call, array, choose_dtype(output, _cann_name(array.dtype)))

    outputs: List[Any] = []
    with np.errstate(all="ignore"):
        returned = call.op.compute(*call.inputs, *call.attrs.values())
        for output, result in _pair_results(call.op.outputs, returned):
            if result is None:
                outputs.append(None)
            elif output.dynamic:
                outputs.append([cast(output, item) for item in result])
            else:
                outputs.append(cast(output, result))
    return outputs


def _pair_results(outputs: List[_Tensor], returned: Any) -> List[Tuple[_Tensor, Any]]:
    """Each output with the value that the body returned for it."""
    if not outputs:
        return []
    if len(outputs) == 1 and (outputs[0].dynamic or not isinstance(returned, tuple)):
        return [(outputs[0], returned)]
    if not isinstance(returned, (list, tuple)) or len(returned) != len(outputs):
        names = ", ".join(output.name for output in outputs)
        raise TypeError(f"the body must return {names}")
    return list(zip(outputs, returned))


def _cast(call: _Call, array: np.ndarray, name: str) -> np.ndarray:
    dtype = array.dtype if _cann_name(array.dtype) == name else _dtype_named(call, name)
    return np.asarray(array, dtype, order="C")


def _cast_saturating(call: _Call, array: np.ndarray, name: str) -> np.ndarray:
    """Like `_cast`, but NaN becomes the integer 0 and other floats are clamped. In NumPy, both depend on the CPU."""
    prefix, is_integer, bits = name.partition("int")
    if not is_integer or not any(kind in array.dtype.name for kind in ("float", "complex")):
        return _cast(call, array, name)
    lowest = 0 if prefix == "u" else -(2 ** (int(bits) - 1))
    highest = lowest + 2 ** int(bits) - 1
    values = np.trunc(array.real.astype(np.float64))
    # float64 cannot hold the highest 64-bit integers, but it can hold the power of two above them.
    too_high = values >= float(highest + 1)
    result = _cast(call, np.where(too_high | np.isnan(values), 0, np.maximum(values, float(lowest))), name)
    result[too_high] = highest
    return result


def _matching_rows(call: _Call) -> List[_Row]:
    """The signatures that allow the given dtypes, with the cells of those columns narrowed to them."""
    rows = [list(row) for row in call.op.signatures]
    for column, name in {(given.column, given.name) for given in call.given}:
        rows = [row for row in rows if name in row[column]]
        for row in rows:
            row[column] = {name}
    return rows


def _allowed_dtypes(rows: List[_Row], tensor: _Tensor) -> List[str]:
    """The dtypes that any of the rows allows for a tensor."""
    names: Set[str] = set()
    if tensor.column is not None:
        for row in rows:
            names.update(row[tensor.column])
    return sorted(names)


def _cann_name(dtype: Any) -> str:
    """CANN's name for a dtype, or for any spelling of one, such as `fp16`, `ge::DT_FLOAT` or `torch.float64`."""
    if isinstance(dtype, (type, np.dtype)):
        dtype = np.dtype(dtype)
        dtype = "string" if dtype.type in (np.str_, np.bytes_, np.object_) else dtype.name
    name = str(dtype).lower()
    for prefix in ("torch.", "ge::", "dt_"):
        if name.startswith(prefix):
            name = name[len(prefix) :]
    return _DTYPE_ALIASES.get(name, name)


def _dtype_named(call: _Call, name: str) -> Any:
    """The dtype that CANN calls `name`. It comes from an argument if one has it, so that no import is needed."""
    for given in call.given:
        if given.name == name:
            return given.dtype
    return call.op.find_dtype(name)


def _numpy_dtype(name: str) -> np.dtype:
    scalar_types = {"bool": "bool_", "string": "str_"}
    # ml_dtypes adds a suffix to the names of the floats that have no infinity.
    spellings = [scalar_types.get(name, name), f"{name}fn", f"{name}fnu"]
    for package in ("numpy", "ml_dtypes", "en_dtypes"):
        try:
            module = importlib.import_module(package)
        except ImportError:
            continue
        for spelling in spellings:
            if hasattr(module, spelling):
                dtype: np.dtype = np.dtype(getattr(module, spelling))
                return dtype
    if name == "complex32":  # only recent versions of ml_dtypes have it
        return np.dtype(np.complex64)
    raise TypeError(f"NumPy has no dtype {name}; ml_dtypes or en_dtypes may add it")


class _NoTorchDtypeError(TypeError):
    """PyTorch lacks a dtype that the call needs."""


def _in_torch(op: _Op, compute: Callable[..., Any]) -> _Op:
    """The same op with a body that works on PyTorch's tensors."""
    torch = importlib.import_module("torch")

    def to_array(value: Any) -> Any:
        # The test kit times this code, so the data is not copied. A new object lets `format_of` identify each input.
        return torch.as_tensor(value).detach()

    def find_dtype(name: str) -> Any:
        for dtype in vars(torch).values():
            if isinstance(dtype, torch.dtype) and _cann_name(dtype) == name:
                return dtype
        raise _NoTorchDtypeError(f"PyTorch has no dtype {name}")

    def cast(call: _Call, tensor: Any, name: str) -> Any:
        return tensor.to(_dtype_named(call, name))

    return op._replace(compute=compute, to_array=to_array, find_dtype=find_dtype, cast=cast)
