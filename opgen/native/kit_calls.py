"""The calls in an op's CSV files for the test kit."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import prod

from opgen.base import files, limits
from opgen.base.comments import CommentStyle
from opgen.base.findings import OpgenError
from opgen.base.mark import read_mark
from opgen.model.call_reading import read_call
from opgen.model.case_table import kit
from opgen.model.definition import Definition, Port
from opgen.model.terms import Side
from opgen.shapes.call import Call
from opgen.siblings.case_csv import CaseRow, read_cases
from opgen.siblings.folders import op_folder

_MOST_ROWS = 60  # of one file; some have thousands that differ only in their sizes


def kit_calls(definition: Definition, value_inputs: Collection[str]) -> Iterator[Call]:
    """A file or a row that does not fit the op gives no call. To report it is the job of `lint`."""
    for path in sorted(op_folder(definition.path).glob("tests/**/ttk_kernel_*.csv")):
        try:
            text = files.read_code(path, limits.DATA_FILE_BYTES)
            rows = [] if read_mark(text, CommentStyle.CSV) else read_cases(text, path)  # it repeats the spec's cases
        except OpgenError:
            continue
        rows = [row for row in rows if row.is_enabled and not row.faults and kit.finds_op(definition.op, row.op_name)]
        for row in rows[:: len(rows) // _MOST_ROWS + 1]:
            with suppress(ValueError):
                yield _call(definition, row, value_inputs)


def _call(definition: Definition, row: CaseRow, value_inputs: Collection[str]) -> Call:
    """Raises `ValueError` if the row is not a call of the op."""
    stated = row.data("attributes") or {}
    if not isinstance(stated, Mapping):
        raise ValueError("the attributes are not a dict")
    parameters = {kit.parameter_key(name): value for name, value in stated.items()}
    ports = definition.ports_of(Side.INPUTS)
    stored, origins = _entries(row, "input_shapes"), _entries(row, "input_ori_shapes")
    shapes = [*origins, *stored[len(origins) :]]
    dtypes = _entries(row, "input_dtypes")
    formats = _entries(row, "input_ori_formats") or _entries(row, "input_formats")

    inputs: dict[str, object] = {}
    for index, port in enumerate(ports):
        shape = shapes[index] if index < len(shapes) else None
        value = parameters.get(kit.parameter_key(port.name)) if port.name in value_inputs else None
        if shape is not None or value is not None:
            inputs[port.name] = _input(port, shape, _item(dtypes, index), _item(formats, index), value)
    attrs = {attr.name: parameters.get(kit.parameter_key(attr.name)) for attr in definition.op.attrs}
    counts = {
        port.name: len(entry)
        for port, entry in zip(definition.ports_of(Side.OUTPUTS), _entries(row, "output_shapes"), strict=False)
        if port.is_dynamic and isinstance(entry, list | tuple) and _is_nested(entry)
    }
    return replace(read_call(definition, inputs, attrs), output_counts=counts)


def _input(port: Port, shape: object, dtype: object, format_: object, value: object) -> object:
    if not port.is_dynamic:
        return _tensor(shape, dtype, format_, value)
    if not isinstance(shape, list | tuple) or not _is_nested(shape):
        raise ValueError("a dynamic input has no list of shapes")
    return [_tensor(each, _item(dtype, index), _item(format_, index), None) for index, each in enumerate(shape)]


def _tensor(shape: object, dtype: object, format_: object, value: object) -> dict[str, object]:
    """A tensor as a case states it."""
    if value is not None and isinstance(shape, list | tuple) and all(isinstance(size, int) for size in shape):
        elements = _elements(value)
        if len(elements) == prod(shape):
            value = elements
        else:
            shape = None  # rows often leave a placeholder there
    keys = {"shape": shape, "dtype": dtype, "format": format_, "value": value}
    return {key: item for key, item in keys.items() if item is not None}


def _elements(value: object) -> list[object]:
    return [element for item in value for element in _elements(item)] if isinstance(value, list | tuple) else [value]


def _entries(row: CaseRow, column: str) -> Sequence[object]:
    if row.cells.get(column, "").startswith(("ELEWISE", "REDUCE")):
        return ()
    data = row.data(column)
    if isinstance(data, list | tuple):
        is_bare_shape = bool(data) and all(isinstance(item, int) for item in data)
        return (data,) if is_bare_shape else data
    return () if data is None else (data,)


def _item(data: object, index: int) -> object:
    """A single word stands for all tensors."""
    if not isinstance(data, list | tuple):
        return data
    return data[min(index, len(data) - 1)] if data else None


def _is_nested(items: Sequence[object]) -> bool:
    return all(isinstance(item, list | tuple) for item in items)
