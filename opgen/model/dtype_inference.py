"""Where each output's dtype comes from. The generated InferDataType and `infer_dtypes` both follow these sources."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, islice, product
from typing import TypeAlias

from typing_extensions import assert_never

from opgen.model.definition import Definition, Port
from opgen.model.derive_prototype import derive_prototype
from opgen.model.op import Column, Tensors, Value
from opgen.model.prototype import ANY_DTYPE
from opgen.model.resolve import as_sets
from opgen.model.terms import Inference, ParamType, Side

UNDEFINED = "undefined"

_MOST_SUBSETS = 500  # how many sets of inputs to try in the search for the smallest
_MOST_ABSENT_INPUTS = 4  # each input that can be absent doubles the rows of a lookup

LookupKey: TypeAlias = tuple[str | None, ...]  # a dtype for each input, or None for one without a tensor


@dataclass(frozen=True)
class AllowedDtypes:
    """Each row has a dtype for each of some required inputs, and then one that the output can have with them."""

    inputs: tuple["InputReference", ...]
    rows: tuple[LookupKey, ...]


@dataclass(frozen=True)
class FromAttribute:
    """The value of the dtype attribute that `binds` the output's variable."""

    attribute: str
    index: int  # among the attributes
    allowed: AllowedDtypes | None  # None if the prototype accepts every dtype
    if_undefined: "DtypeSource | None" = None  # for the value `undefined`. Without it, that value rejects the call.


@dataclass(frozen=True)
class InputReference:
    """An input. The dtype of a dynamic one is that of its first tensor."""

    name: str
    index: int  # among the inputs
    param_type: ParamType  # REQUIRED, OPTIONAL or DYNAMIC


@dataclass(frozen=True)
class CopyOfInput:
    """The dtype of a required or a dynamic input, whatever it is. An empty dynamic input rejects the call."""

    input: InputReference


@dataclass(frozen=True)
class FixedDtype:
    dtype: str


@dataclass(frozen=True)
class Lookup:
    """The dtype that the signatures give for the dtypes of some inputs. A key without a row rejects the call.

    A key with an absent optional input or an empty dynamic one has a row if the other inputs decide the dtype.
    """

    inputs: tuple[InputReference, ...]
    rows: Mapping[LookupKey, str]


DtypeSource: TypeAlias = FromAttribute | CopyOfInput | FixedDtype | Lookup


class DtypeError(ValueError):
    """A call gives no dtype to one of the outputs."""


def dtype_sources(definition: Definition) -> list[DtypeSource] | None:
    """One for each output, or None if no InferDataType is generated: it is not wanted, or an output has no source."""
    if Inference.DTYPE not in definition.infer:
        return None
    sources = []
    for output in definition.ports_of(Side.OUTPUTS):
        source = dtype_source(definition, output)
        if source is None:
            return None
        sources.append(source)
    return sources


def dtype_source(definition: Definition, output: Port) -> DtypeSource | None:
    source = _source_in_signatures(definition, output)
    for index, attr in enumerate(definition.op.attrs):
        if output.name in definition.binds.get(attr.name, ()):
            return FromAttribute(attr.name, index, _allowed_dtypes(definition, output), if_undefined=source)
    return source


def infer_dtypes(sources: Sequence[DtypeSource], inputs: Mapping[str, str], attrs: Mapping[str, Value]) -> list[str]:
    """The dtype of each output. `inputs` leaves out those without a tensor, and `attrs` has dtypes by name."""
    return [_apply(source, inputs, attrs) for source in sources]


def _apply(source: DtypeSource, inputs: Mapping[str, str], attrs: Mapping[str, Value]) -> str:
    match source:
        case FromAttribute(attribute=name, if_undefined=fallback):
            if attrs[name] != UNDEFINED:
                return _checked_attribute(source, str(attrs[name]), inputs)
            if fallback is None:
                raise DtypeError(f"the attribute '{name}' is undefined")
            return _apply(fallback, inputs, attrs)
        case CopyOfInput(input=copied):
            if copied.name not in inputs:
                raise DtypeError(f"the input '{copied.name}' has no tensor to take a dtype from")
            return inputs[copied.name]
        case FixedDtype(dtype=dtype):
            return dtype
        case Lookup(inputs=deciding, rows=rows):
            key = tuple(inputs.get(each.name) for each in deciding)
            if key not in rows:
                given = _given(deciding, inputs)
                raise DtypeError(f"the signatures do not determine a unique output dtype when {given}")
            return rows[key]
        case _:
            assert_never(source)


def _checked_attribute(source: FromAttribute, dtype: str, inputs: Mapping[str, str]) -> str:
    allowed = source.allowed
    if allowed and (*(inputs.get(each.name) for each in allowed.inputs), dtype) not in allowed.rows:
        condition = f" when {_given(allowed.inputs, inputs)}" if allowed.inputs else ""
        raise DtypeError(f"the attribute '{source.attribute}' is {dtype}, which no signature allows{condition}")
    return dtype


def _given(deciding: Sequence[InputReference], inputs: Mapping[str, str]) -> str:
    return ", ".join(f"{each.name} is {inputs.get(each.name, 'absent')}" for each in deciding)


def _allowed_dtypes(definition: Definition, output: Port) -> AllowedDtypes | None:
    """The signatures say nothing about a tensor to which the prototype adds dtypes: other kernels serve those."""
    prototype = derive_prototype(definition)

    def extra_dtypes(port: Port) -> Column:
        type_ = prototype.side(port.side)[definition.ports_of(port.side).index(port)].type
        return tuple(dtype for dtype in type_.dtypes if dtype not in port.dtypes) if type_ else ()

    extra = extra_dtypes(output)
    if ANY_DTYPE in extra:
        return None
    if extra or not definition.shared_tables:
        return AllowedDtypes((), tuple((dtype,) for dtype in output.dtypes + extra))

    ports = definition.ports_of(Side.INPUTS)
    required = [each for each in _inputs(definition) if each.param_type is ParamType.REQUIRED]
    candidates = [each for each in required if not extra_dtypes(ports[each.index])]
    columns, results = _columns(candidates, output, [group.table for group in definition.shared_tables])
    limiting = [each for each in candidates if _limits(columns[each], results)]
    rows = zip(*(columns[each] for each in limiting), results, strict=True)
    return AllowedDtypes(tuple(limiting), tuple(dict.fromkeys(rows)))


def _limits(column: Sequence[str | None], results: Sequence[str]) -> bool:
    """Whether some dtype of an input rules out some dtype of the output."""
    return len(set(zip(column, results, strict=True))) < len(set(column)) * len(set(results))


def _inputs(definition: Definition) -> list[InputReference]:
    ports = definition.ports_of(Side.INPUTS)
    return [InputReference(port.name, index, port.caller_param_type) for index, port in enumerate(ports)]


def _source_in_signatures(definition: Definition, output: Port) -> DtypeSource | None:
    ports = definition.ports_of(Side.INPUTS)
    inputs = _inputs(definition)
    views: list[Tensors] = [group.table for group in definition.shared_tables] or [as_sets(definition.op)]
    tied = [each for each in inputs if _is_tied(output, ports[each.index], views)]
    for each in tied:
        if each.param_type is ParamType.REQUIRED:
            return CopyOfInput(each)
    if len(output.dtypes) == 1:
        return FixedDtype(output.dtypes[0])
    for each in tied:
        if each.param_type is ParamType.DYNAMIC:
            return CopyOfInput(each)
    if not definition.shared_tables:  # an op without chips has sets of dtypes, and no signatures
        return None
    lookup = _lookup(inputs, output, views)
    if lookup and output.where in definition.prototype_settings.extra_dtypes:
        return _with_prototype_dtypes(lookup, definition, output)
    return lookup


def _with_prototype_dtypes(lookup: Lookup, definition: Definition, output: Port) -> Lookup:
    """If equal input dtypes always give that dtype, this also holds for the dtypes that only the prototype accepts.

    Those are in no signature, because their kernels are shipped elsewhere. A graph must still be able to use them.
    """
    uniform = {key: dtype for key, dtype in lookup.rows.items() if len(set(key)) == 1}
    if not uniform or any(key[0] != dtype for key, dtype in uniform.items()):
        return lookup
    prototype = derive_prototype(definition)
    output_type = prototype.outputs[definition.ports_of(Side.OUTPUTS).index(output)].type
    input_types = [prototype.inputs[each.index].type for each in lookup.inputs]
    rows = dict(lookup.rows)
    for dtype in output_type.dtypes if output_type else ():
        is_extra = dtype != ANY_DTYPE and dtype not in output.dtypes
        if is_extra and all(type_ and not type_.missing((dtype,)) for type_ in input_types):
            rows[(dtype,) * len(lookup.inputs)] = dtype
    return Lookup(lookup.inputs, rows)


def _is_tied(output: Port, input_: Port, views: Sequence[Tensors]) -> bool:
    """Whether the spec says that the two have one dtype on every chip. Equal lists alone do not say so."""
    shares_variable = output.variable is not None and output.variable == input_.variable
    for view in views:
        own, other = view.find(Side.OUTPUTS, output.name), view.find(Side.INPUTS, input_.name)
        if own is None:
            continue
        if other is None or own.dtype != other.dtype:
            return False
        if not shares_variable and not (own.follows("dtype") and own.follow == other.name):
            return False
    return True


_Columns: TypeAlias = Mapping[InputReference, Sequence[str | None]]  # with one entry for each signature of any chip


def _columns(inputs: Sequence[InputReference], output: Port, tables: Sequence[Tensors]) -> tuple[_Columns, list[str]]:
    """The dtypes of the inputs, and those of the output."""
    results: list[str] = []
    columns: dict[InputReference, list[str | None]] = {each: [] for each in inputs}
    for table in tables:
        dtypes = _dtypes(table, Side.OUTPUTS, output.name)
        results += dtypes
        for each, column in columns.items():
            own = _dtypes(table, Side.INPUTS, each.name)
            column += own if len(own) == len(dtypes) else [None] * len(dtypes)
    return columns, results


def _lookup(inputs: Sequence[InputReference], output: Port, tables: Sequence[Tensors]) -> Lookup | None:
    columns, results = _columns(inputs, output, tables)
    if not results:
        return None

    # Required inputs decide every call, so any number of those is better than one input that can be absent.
    required = [each for each in inputs if each.param_type is ParamType.REQUIRED]
    deciding = _fewest_deciding(required, columns, results)
    if deciding is None:
        others = [each for each in inputs if each.param_type is not ParamType.REQUIRED]
        deciding = _fewest_deciding(required + others, columns, results)
    if deciding is None or sum(each not in required for each in deciding) > _MOST_ABSENT_INPUTS:
        return None
    deciding.sort(key=lambda each: each.index)
    return Lookup(tuple(deciding), _rows(deciding, columns, results))


def _dtypes(table: Tensors, side: Side, name: str) -> Column:
    tensor = table.find(side, name)
    return tensor.dtype if tensor and tensor.dtype else ()


def _fewest_deciding(
    candidates: Sequence[InputReference], columns: _Columns, results: Sequence[str]
) -> list[InputReference] | None:
    """The earlier candidates are preferred.

    After `_MOST_SUBSETS` tries, any set without an unneeded input is accepted.
    """
    first_with_column: dict[LookupKey, InputReference] = {}
    for each in candidates:
        first_with_column.setdefault(tuple(columns[each]), each)
    distinct = list(first_with_column.values())
    if not _decides(distinct, columns, results):
        return None
    subsets = chain.from_iterable(combinations(distinct, size) for size in range(1, len(distinct)))
    for subset in islice(subsets, _MOST_SUBSETS):
        if _decides(subset, columns, results):
            return list(subset)
    kept = distinct
    for each in reversed(distinct):
        rest = [other for other in kept if other is not each]
        if _decides(rest, columns, results):
            kept = rest
    return kept


def _decides(inputs: Sequence[InputReference], columns: _Columns, results: Sequence[str]) -> bool:
    seen: dict[LookupKey, str] = {}
    return bool(inputs) and all(seen.setdefault(key, dtype) == dtype for key, dtype in _pairs(inputs, columns, results))


def _pairs(
    inputs: Sequence[InputReference], columns: _Columns, results: Sequence[str]
) -> Iterator[tuple[LookupKey, str]]:
    return zip(zip(*(columns[each] for each in inputs), strict=True), results, strict=True)


def _rows(inputs: Sequence[InputReference], columns: _Columns, results: Sequence[str]) -> dict[LookupKey, str]:
    possible: dict[LookupKey, set[str]] = {}
    for signature, dtype in dict(_pairs(inputs, columns, results)).items():
        choices = [
            [word] if each.param_type is ParamType.REQUIRED else [word, None]
            for each, word in zip(inputs, signature, strict=True)
        ]
        for key in product(*choices):
            possible.setdefault(key, set()).add(dtype)
    return {key: dtypes.pop() for key, dtypes in possible.items() if len(dtypes) == 1}
