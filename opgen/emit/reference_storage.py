"""The statements for tensors that the test kit stores in another form than the one that a spec's code works on."""

from opgen.conventions.python import Function
from opgen.emit.python_text import string
from opgen.emit.reference_body import Body, listed
from opgen.model.blocked_formats import BLOCK_SIZES, ORIGIN_FORMATS
from opgen.model.definition import Port

# The code gets these as another dtype: complex64 and bool.
_REPLACED_DTYPES = frozenset({"complex32", "uint1"})
# ml_dtypes and en_dtypes each have a type for these. The code gets the first, and the test kit uses the second.
_TWIN_DTYPES = frozenset({"float4_e2m1", "float8_e8m0"})


def has_blocks(port: Port) -> bool:
    return not ORIGIN_FORMATS.keys().isdisjoint(port.formats)


def has_own_dtype(port: Port) -> bool:
    """Whether the test kit holds one of the tensor's dtypes in a way of its own."""
    return not (_REPLACED_DTYPES | _TWIN_DTYPES).isdisjoint(port.dtypes)


def changes_dtypes(function: Function) -> bool:
    """Whether an array may have another dtype than its signature names."""
    return any(_REPLACED_DTYPES.intersection(cell) for signature in function.signatures for cell in signature.values())


def origin_formats(port: Port) -> list[str]:
    origins = [origin for name in port.formats or ("ND",) for origin in ORIGIN_FORMATS.get(name, (name,))]
    return list(dict.fromkeys(origins))


def read_inputs(body: Body, values: list[str]) -> list[str]:
    """Convert the inputs that need it. `values` and the result have an expression for each input."""
    inputs = body.function.inputs
    if any(_REPLACED_DTYPES.intersection(each.source.dtypes) for each in inputs):
        body.add(f"{body.local('dtypes')} = ", 'kwargs.get("input_dtypes")')
    twins = [value for each, value in zip(inputs, values, strict=True) if _has_twin(each.source)]
    if twins:
        body.add(f"{body.local('given_dtypes')} = ", " + ".join(body.call("_dtypes_of", value) for value in twins))

    results = []
    for index, (each, value) in enumerate(zip(inputs, values, strict=True)):
        converted = value
        if has_blocks(each.source):
            converted = body.call("_from_blocks", converted, "kwargs", str(index))
        if "complex32" in each.source.dtypes:
            converted = body.call("_join_complex32", converted, _stated(body, "dtypes", index))
        if "uint1" in each.source.dtypes:
            stated = [_stated(body, "dtypes", index), _stated(body, "shapes", index)]
            converted = body.call("_unpack_bits", converted, *stated)
        if _has_twin(each.source):
            converted = body.call("_from_en_dtypes", converted)
        if converted != value:
            body.add(f"{each.name} = ", converted)
        results.append(value if converted == value else each.name)
    return results


def stand_ins(body: Body) -> dict[str, str]:
    """What stands for the inputs that got another dtype, when the dtypes of the outputs are chosen."""
    return {
        each.name: body.call("_name_if_replaced", each.name, _stated(body, "dtypes", index))
        for index, each in enumerate(body.function.inputs)
        if _REPLACED_DTYPES.intersection(each.source.dtypes)
    }


def cast_for_kit(body: Body, port: Port, array: str, dtype: str, cast_helper: str) -> str:
    """The expression for one array of a tensor, in the type that the test kit uses for `dtype`."""
    if port.dtypes == ("uint1",):
        return body.call("_pack_bits", array)
    if "complex32" in port.dtypes:
        cast = body.call("_cast_for_kit", array, dtype, body.use(cast_helper))
    else:
        cast = body.call(cast_helper, array, dtype)
    if _has_twin(port):
        is_given = any(_has_twin(each.source) for each in body.function.inputs)
        cast = body.call("_to_en_dtypes", cast, *([body.local("given_dtypes")] if is_given else []))
    if "uint1" in port.dtypes:
        cast = f'({body.call("_pack_bits", array)} if {body.call("_cann_name", dtype)} == "uint1" else {cast})'
    return cast


def to_blocks(body: Body, port: Port, value: str, index: int) -> str:
    """The expression for an output in the format that the test kit asks for."""
    if not has_blocks(port):
        return value
    sizes = listed(f"{string(dtype)}: {BLOCK_SIZES[dtype]}" for dtype in port.dtypes if dtype in BLOCK_SIZES)
    variable = body.local(f"{port.name}_block_sizes")
    body.add(f"{variable} = ", f"{{{sizes}}}")
    return body.call("_to_blocks", value, variable, "kwargs", str(index))


def _has_twin(port: Port) -> bool:
    return not _TWIN_DTYPES.isdisjoint(port.dtypes)


def _stated(body: Body, entries: str, index: int) -> str:
    return body.call("_entry", body.local(entries), str(index))
