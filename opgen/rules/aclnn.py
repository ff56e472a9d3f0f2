"""Rules about what breaks only when `op_build` also writes the op's aclnn API. Many ops turn that off."""

from collections.abc import Iterator

from opgen.base.words import listing, pascal_case, suggest
from opgen.model.definition import Definition, Where
from opgen.model.op import Op, Tensor
from opgen.model.terms import Side, Switch
from opgen.model.vocabulary import INTEGER_DTYPES, UNKNOWN_TO_ACLNN
from opgen.rules.problem import Problem, Problems, each_declared, each_table

_ONLY = "; this matters only where op_build writes the aclnn API"


def tensor_settings(definition: Definition) -> Problems:
    for where, side, tensor in each_declared(definition):
        for rule, key, fault, hint in _tensor_faults(side, tensor):
            yield Problem(rule, (*where, key), f"{side.noun} '{tensor.name}' {fault}", hint + _ONLY)


def _tensor_faults(side: Side, tensor: Tensor) -> Iterator[tuple[str, str, str, str]]:
    if tensor.value_depend and (side == "outputs" or tensor.is_scalar):
        fault = "is value-dependent, as only an input that is no scalar can be"
        yield "aclnn-value-depend", "value_depend", fault, "remove the dependence"
    elif tensor.depend_scope == "tiling" and tensor.value_depend == "required":
        fault = "is value-dependent for tiling alone, which must be optional"
        yield "aclnn-value-depend", "value_depend", fault, "make the dependence optional"
    if Switch.AUTO_CONTIGUOUS in tensor.switches and Switch.IGNORE_CONTIGUOUS in tensor.switches:
        yield (
            "aclnn-contiguous",
            "ignore_contiguous",
            "is both made contiguous and left as it is",
            "keep one of the two",
        )
    if Switch.OUTPUT_SHAPE_DEPEND_ON_COMPUTE in tensor.switches and side == "inputs":
        fault = "has a shape that depends on the computation"
        yield "aclnn-shape-depend", "output_shape_depend_on_compute", fault, "say that of an output"
    if tensor.version and (side == "outputs" or tensor.param_type != "optional"):
        yield "aclnn-version", "version", "has a version", "only optional inputs and attributes can have one"


def dtypes(definition: Definition) -> Problems:
    for chips in each_table(definition):
        for side, tensor in chips.table.tensors():
            for key, words in (("dtype", tensor.dtype), ("format", tensor.format)):
                if unknown := UNKNOWN_TO_ACLNN.intersection(words or ()):
                    message = f"aclnn has no name for the {key} {listing(sorted(unknown))} of '{tensor.name}'{chips.on}"
                    yield Problem(
                        "aclnn-unknown-type", chips.where(side, tensor.name, key), message, "remove it" + _ONLY
                    )
        integers = []
        for index, tensor in enumerate(chips.table.inputs):
            if not (tensor.value_depend and tensor.dtype):
                continue
            if INTEGER_DTYPES.issuperset(tensor.dtype):
                integers.append(index)
            elif set(tensor.dtype) not in ({"float32"}, {"bool"}):
                message = f"value-dependent '{tensor.name}' is {listing(dict.fromkeys(tensor.dtype), 4)}{chips.on}"
                hint = "make it all float32, all bool or all integers" + _ONLY
                yield Problem(
                    "aclnn-value-depend", chips.where(Side.INPUTS, tensor.name, "value_depend"), message, hint
                )
        if integers and (number := _first_without_twin(chips.table.signatures(), integers)):
            names = [chips.table.inputs[index].name for index in integers]
            message = f"signature {number} has no twin with int64 for {listing(names)}{chips.on}"
            hint = "aclnn passes such values as int64, so add that signature" + _ONLY
            yield Problem("aclnn-int64-twin", chips.where(Side.INPUTS, names[0], "value_depend"), message, hint)


def _first_without_twin(signatures: list[tuple[tuple[str, str], ...]], integers: list[int]) -> int | None:
    known = set(signatures)
    for number, signature in enumerate(signatures, 1):
        twin = list(signature)
        for index in integers:
            twin[index] = ("int64", signature[index][1])
        if tuple(twin) not in known:
            return number
    return None


def attributes(definition: Definition) -> Problems:
    op = definition.op
    if not op.socs:
        return
    for attr in op.attrs:
        if attr.type == "list_list_int":
            message = f"aclnn cannot pass '{attr.name}', a list_list_int"
            yield Problem("aclnn-attr-type", ("attrs", attr.name, "type"), message, "use a flat list_int" + _ONLY)
        if attr.version and not attr.optional:
            message, hint = f"required attribute '{attr.name}' has a version", "make it optional" + _ONLY
            yield Problem("aclnn-version", ("attrs", attr.name, "version"), message, hint)
    strings = [attr.name for attr in op.attrs if attr.type == "string"]
    for group in op.hccl_groups:
        if group not in strings:
            hint = suggest(group, strings, f"add the attribute '{group}: string'" + _ONLY)
            yield Problem(
                "aclnn-hccl-group", ("hccl_groups",), f"the HCCL group '{group}' is no string attribute", hint
            )


def parameter_names(definition: Definition) -> Problems:
    if not definition.op.socs:
        return
    owners = dict.fromkeys(("executor", "workspaceSize"), "one that aclnn adds")
    for where, parameter in _c_parameters(definition.op):
        owner = f"{where[0][:-1].replace('attr', 'attribute')} '{where[1]}'"
        if owners.setdefault(parameter, owner) != owner:
            message = f"{owner} becomes the C parameter '{parameter}', and so does {owners[parameter]}"
            yield Problem("aclnn-name-clash", where, message, "rename it" + _ONLY)


def _c_parameters(op: Op) -> Iterator[tuple[Where, str]]:
    """The parameters of the op's aclnn function, as `op_build` names them."""

    def camel(name: str, optional: bool, suffix: str = "") -> str:
        return name[:1].lower() + pascal_case(name)[1:] + suffix + "Optional" * optional

    def optional(tensor: Tensor) -> bool:
        return tensor.param_type in ("optional", "virtual")

    in_place = {tensor.name for tensor in op.inputs} & {tensor.name for tensor in op.outputs}
    outputs = [tensor for tensor in op.outputs if tensor.name not in in_place]
    for tensor in outputs:
        name = camel("out", optional(tensor)) if len(op.outputs) == 1 else camel(tensor.name, optional(tensor), "Out")
        yield ("outputs", tensor.name), name
    for tensor in op.inputs:
        yield ("inputs", tensor.name), camel(tensor.name, optional(tensor), "Ref" * (tensor.name in in_place))
    for attr in op.attrs:
        yield ("attrs", attr.name), camel(attr.name, attr.optional and attr.type.startswith(("string", "list")))


RULES = (tensor_settings, dtypes, attributes, parameter_names)
