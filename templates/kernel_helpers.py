"""The helpers of generated reference kernels.

opgen reads this file as text, and copies into each kernel the top-level statements that the kernel uses. So:

- The code must run on Python 3.8, with NumPy 1 or 2.
- Each top-level statement is an import, an assignment, a function or a class. A comment directly above it is kept.
- A table that is imported from opgen is copied as a literal, so that the kernel does not need opgen.
"""

import importlib
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Sequence, Set, Tuple

import numpy as np

from opgen.model.vocabulary import DTYPES as _DTYPE_NUMBERS
from opgen.model.vocabulary import NUMPY_NAMES as _NUMPY_NAMES

# A row of the table of signatures. It allows any one dtype from each of its cells.
_Row = List[Set[str]]


class _Tensor(NamedTuple):
    """An input or an output. Tensors with the same column in the table of signatures have the same dtype."""

    name: str
    column: Optional[int]
    required: bool = True
    dynamic: bool = False


class _Op(NamedTuple):
    name: str
    compute: Callable[..., Any]
    signatures: List[_Row]
    inputs: List[_Tensor]
    outputs: List[_Tensor]


class _GivenDtype(NamedTuple):
    """The dtype that an input or an attribute gives to a column."""

    source: str
    column: int
    dtype: np.dtype


class _Call(NamedTuple):
    """The arguments of one call, as the body sees them."""

    op: _Op
    inputs: List[Any]
    attrs: Dict[str, Any]
    given: List[_GivenDtype]


def _new_call(op: _Op, inputs: Sequence[Any], attrs: Dict[str, Any]) -> _Call:
    """Copy the arguments, so that the body may change them, and note the dtypes of the inputs."""
    call = _Call(op, inputs=[], attrs={}, given=[])
    for tensor, value in zip(op.inputs, inputs):
        arrays = _copy_arrays(tensor, value)
        if tensor.dynamic:
            call.inputs.append(arrays)
        else:
            call.inputs.append(arrays[0] if arrays else None)
        if tensor.column is not None:
            for array in arrays:
                call.given.append(_GivenDtype(tensor.name, tensor.column, array.dtype))
    for name, value in attrs.items():
        call.attrs[name] = list(value) if isinstance(value, tuple) else value
    return call


def _copy_arrays(tensor: _Tensor, value: Any) -> List[np.ndarray]:
    """A copy of each array that was passed for an input."""
    if value is None:
        if tensor.required:
            raise TypeError(f"{tensor.name} is required")
        return []
    if not tensor.dynamic:
        return [np.array(value)]
    if not isinstance(value, (list, tuple)):
        raise TypeError(f"{tensor.name} is a list of arrays")
    return [np.array(item) for item in value]


def _apply_dtype_attr(call: _Call, name: str, columns: Sequence[int]) -> None:
    """Convert an attribute to a NumPy dtype, and give that dtype to the columns of the outputs that it binds."""
    value = call.attrs[name]
    if isinstance(value, (int, np.integer)):
        names = {number: dtype for dtype, number in _DTYPE_NUMBERS.items()}
        value = names.get(int(value), str(value))
    if value is None or (isinstance(value, str) and value in ("undefined", "max")):
        call.attrs[name] = None
        return
    dtype = _numpy_dtype(call, value) if isinstance(value, str) else np.dtype(value)
    call.attrs[name] = dtype
    for column in columns:
        call.given.append(_GivenDtype(name, column, dtype))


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


def _run_reference(call: _Call) -> Any:
    """The only output, or a tuple of the outputs. The dtypes of the arguments must match a signature."""
    if not _matching_rows(call):
        dtypes = ", ".join(f"{given.source}={given.dtype.name}" for given in call.given)
        raise TypeError(f"{call.op.name} has no signature for {dtypes}")
    outputs = _run(call, _reference_dtype)
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


def _reference_dtype(call: _Call, output: _Tensor, computed: np.dtype) -> np.dtype:
    """The dtype that the signature gives an output. If it allows several, the body must have used one of them."""
    allowed = _allowed_dtypes(_matching_rows(call), output)
    if not allowed or _cann_name(computed) in allowed:
        return computed
    if len(allowed) > 1:
        raise TypeError(f"{output.name} is {computed.name}, and could be cast to any of {', '.join(allowed)}")
    return _numpy_dtype(call, allowed[0])


def _run_golden(call: _Call) -> List[Optional[np.ndarray]]:
    """All output arrays in one flat list. The arguments may have any dtypes."""
    arrays = []
    for output in _run(call, _golden_dtype):
        if isinstance(output, list):
            arrays.extend(output)
        else:
            arrays.append(output)
    return arrays


def _golden_dtype(call: _Call, output: _Tensor, computed: np.dtype) -> np.dtype:
    """The dtype of an output for the test kit, which may have widened the inputs beyond every signature."""
    for given in call.given:
        if given.column == output.column:
            return given.dtype
    matching = _matching_rows(call)
    allowed = _allowed_dtypes(matching or call.op.signatures, output)
    if len(allowed) != 1:
        return computed
    # A floating-point result keeps the precision of widened inputs. An index, a count or a mask has none to keep.
    is_exact = "int" in allowed[0] or allowed[0] == "bool"
    if matching or is_exact:
        return _numpy_dtype(call, allowed[0])
    return computed


def _run(call: _Call, choose_dtype: Callable[[_Call, _Tensor, np.dtype], np.dtype]) -> List[Any]:
    """Run the body. Each output becomes a new array of the chosen dtype, a list of such arrays, or None."""

    def cast(output: _Tensor, result: Any) -> np.ndarray:
        array = np.asarray(result)
        return np.array(array, choose_dtype(call, output, array.dtype), order="C")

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


def _matching_rows(call: _Call) -> List[_Row]:
    """The signatures that allow the given dtypes, with the cells of those columns narrowed to them."""
    rows = [list(row) for row in call.op.signatures]
    for column, name in {(given.column, _cann_name(given.dtype)) for given in call.given}:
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


def _cann_name(dtype: np.dtype) -> str:
    """CANN's name for a NumPy dtype."""
    if dtype.type in (np.str_, np.bytes_, np.object_):
        return "string"
    for cann_name, numpy_name in _NUMPY_NAMES.items():
        if numpy_name == dtype.name:
            return cann_name
    return dtype.name


def _numpy_dtype(call: _Call, name: str) -> np.dtype:
    """The dtype that CANN calls `name`. It comes from an argument if one has it, so that no import is needed."""
    for given in call.given:
        if _cann_name(given.dtype) == name:
            return given.dtype
    scalar_types = {"bool": "bool_", "string": "str_"}
    spellings = [scalar_types.get(name, name), _NUMPY_NAMES.get(name, name)]
    for package in ("numpy", "ml_dtypes", "en_dtypes"):
        try:
            module = importlib.import_module(package)
        except ImportError:
            continue
        for spelling in spellings:
            if hasattr(module, spelling):
                dtype: np.dtype = np.dtype(getattr(module, spelling))
                return dtype
    raise TypeError(f"NumPy has no dtype {name}; ml_dtypes or en_dtypes may add it")
