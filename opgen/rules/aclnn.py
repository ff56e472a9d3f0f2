"""Rules about what breaks only when `op_build` also writes the op's aclnn API. Many ops turn that off."""

from collections.abc import Sequence

from opgen.base.words import listing, suggest
from opgen.conventions import aclnn
from opgen.model.definition import Definition
from opgen.model.op import Declared
from opgen.model.resolve import Signature
from opgen.model.terms import WORD_KINDS, AttrType, DependScope, ParamType, Side, Switch, ValueDepend
from opgen.model.vocabulary import UNKNOWN_TO_ACLNN
from opgen.rules.problem import Chips, Problem, Problems, each_table, subject


def problems(definition: Definition) -> Problems:
    if definition.aclnn is False or not definition.op.socs:
        return
    for rule in (tensor_settings, dtypes, attributes, parameter_names):
        for problem in rule(definition):
            if definition.aclnn:
                yield problem
            else:
                yield problem._replace(hint=f"{problem.hint}; if op_build writes no aclnn API, set 'aclnn: false'")


def tensor_settings(definition: Definition) -> Problems:
    for declared in definition.op.declared:
        yield from _value_dependence(declared)
        tensor = declared.tensor
        if Switch.AUTO_CONTIGUOUS in tensor.switches and Switch.IGNORE_CONTIGUOUS in tensor.switches:
            message = f"{declared} has both auto_contiguous and ignore_contiguous"
            yield Problem("aclnn-contiguous", declared.where("ignore_contiguous"), message, "keep one of the two")
        if Switch.OUTPUT_SHAPE_DEPEND_ON_COMPUTE in tensor.switches and declared.side is Side.INPUTS:
            where = declared.where(Switch.OUTPUT_SHAPE_DEPEND_ON_COMPUTE)
            message = f"{declared} has output_shape_depend_on_compute, which is only for outputs"
            yield Problem("aclnn-shape-depend", where, message, "move it to an output, or remove it")
        if tensor.version and (declared.side is Side.OUTPUTS or tensor.param_type is not ParamType.OPTIONAL):
            hint = "only optional inputs and attributes can have a version"
            yield Problem("aclnn-version", declared.where("version"), f"{declared} has a version", hint)


def _value_dependence(declared: Declared) -> Problems:
    tensor = declared.tensor
    if tensor.value_depend and (declared.side is Side.OUTPUTS or tensor.is_scalar):
        message = f"{declared} has value_depend, which is only for inputs that are not scalars"
        yield Problem("aclnn-value-depend", declared.where("value_depend"), message, "remove value_depend")
    elif tensor.value_depend is ValueDepend.REQUIRED and tensor.depend_scope is DependScope.TILING:
        message = f"{declared} has depend_scope tiling, so its value_depend must be optional"
        yield Problem("aclnn-value-depend", declared.where("value_depend"), message, "make value_depend optional")


def dtypes(definition: Definition) -> Problems:
    for chips in each_table(definition):
        yield from _unknown_words(chips)
        yield from _value_dependent_dtypes(chips)


def _unknown_words(chips: Chips) -> Problems:
    for side, tensor in chips.table.tensors():
        for kind in WORD_KINDS:
            if unknown := UNKNOWN_TO_ACLNN.intersection(tensor.zipped(kind) or ()):
                message = f"aclnn does not support the {kind} {listing(sorted(unknown))} of '{tensor.name}'{chips.on}"
                yield Problem("aclnn-unknown-type", chips.where(side, tensor.name, kind), message, "remove it")


def _value_dependent_dtypes(chips: Chips) -> Problems:
    integer_inputs: dict[int, str] = {}  # names by position
    for index, tensor in enumerate(chips.table.inputs):
        if not (tensor.value_depend and tensor.dtype):
            continue
        array = aclnn.array_type(tensor.dtype)
        if array is aclnn.CType.INT_ARRAY:
            integer_inputs[index] = tensor.name
        elif array is None:
            where = chips.where(Side.INPUTS, tensor.name, "value_depend")
            message = (
                f"'{tensor.name}' has value_depend, but its dtype is "
                f"{listing(dict.fromkeys(tensor.dtype), 4)}{chips.on}"
            )
            yield Problem("aclnn-value-depend", where, message, "make its dtypes all float32, all bool or all integers")
    if integer_inputs and (number := _first_without_int64_version(chips.table.signatures(), list(integer_inputs))):
        names = list(integer_inputs.values())
        where = chips.where(Side.INPUTS, names[0], "value_depend")
        message = f"signature {number} has no matching signature with int64 for {listing(names)}{chips.on}"
        yield Problem("aclnn-int64-twin", where, message, "aclnn passes such values as int64, so add that signature")


def _first_without_int64_version(signatures: Sequence[Signature], positions: list[int]) -> int | None:
    known = set(signatures)
    for number, signature in enumerate(signatures, 1):
        with_int64 = list(signature)
        for position in positions:
            with_int64[position] = signature[position]._replace(dtype="int64")
        if tuple(with_int64) not in known:
            return number
    return None


def attributes(definition: Definition) -> Problems:
    op = definition.op
    for attr in op.attrs:
        if aclnn.attr_type(attr) is None:
            message = f"aclnn cannot pass '{attr.name}', because it is a {attr.type}"
            yield Problem("aclnn-attr-type", ("attrs", attr.name, "type"), message, "use a flat list_int")
        if attr.version and not attr.optional:
            message = f"required attribute '{attr.name}' has a version"
            yield Problem("aclnn-version", ("attrs", attr.name, "version"), message, "make it optional")
    strings = [attr.name for attr in op.attrs if attr.type is AttrType.STRING]
    for group in op.hccl_groups:
        if group not in strings:
            hint = suggest(group, strings, f"add the attribute '{group}: string'")
            message = f"the HCCL group '{group}' is not a string attribute"
            yield Problem("aclnn-hccl-group", ("hccl_groups",), message, hint)


def parameter_names(definition: Definition) -> Problems:
    """A clash with an output is reported at the input or the attribute."""
    owners = dict.fromkeys(aclnn.LAST_NAMES, "a parameter that aclnn adds")
    arguments = aclnn.functions(definition.op)[-1].arguments
    if len({*owners, *(each.name for each in arguments)}) == len(owners) + len(arguments):
        return
    for argument in sorted(arguments, key=lambda each: each.where[0] != Side.OUTPUTS):
        owner = subject(argument.where)
        first_owner = owners.setdefault(argument.name, owner)
        if first_owner != owner:
            message = f"{owner} has the same C parameter name, '{argument.name}', as {first_owner}"
            is_in_place = argument.name.endswith("RefOptional") and first_owner == f"output '{argument.where[-1]}'"
            hint = "rename the output, or make it required" if is_in_place else "rename it"
            yield Problem("aclnn-name-clash", argument.where, message, hint)
