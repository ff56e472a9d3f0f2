"""Compare a hand-written InferDataType with the generated one, for the dtypes that the prototype accepts.

A graph can have dtypes that are in no signature, because CANN inserts casts, and because other kernels serve them.
"""

from collections.abc import Iterator, Mapping, Sequence

from opgen.base.words import listing
from opgen.model.definition import Definition
from opgen.model.dtype_inference import DtypeError, DtypeSource, infer_dtypes
from opgen.model.prototype import ANY_DTYPE, Prototype
from opgen.model.terms import Side
from opgen.model.vocabulary import END_MARKERS
from opgen.native.answers import Accepted, Answer
from opgen.native.subject import Subject
from opgen.shapes.call import Call, TensorCase, TensorOrList
from opgen.shapes.interface import Arity, Interface

_MOST_SIGNATURES = 8  # of each table, to start the variations from

Dtypes = Mapping[str, str]  # of each input


def first_dtype_difference(subject: Subject, interface: Interface, sources: Sequence[DtypeSource]) -> str | None:
    """`interface` has the prototype's positions as its indices."""
    definition = subject.definition
    variations = _variations(definition, subject.prototype, interface)
    choices = list({tuple(dtypes.values()): dtypes for dtypes in variations}.values())
    attrs = {attr.name: definition.default_of(attr.name) for attr in definition.op.attrs}
    calls = [Call(_tensors(interface, dtypes), attrs) for dtypes in choices]
    for chip in subject.chips:
        for dtypes, answer in zip(choices, subject.dtypes(calls, chip), strict=True):
            try:
                generated = ", ".join(infer_dtypes(sources, dtypes, attrs))
            except DtypeError:
                generated = "an error"
            if (old := _described(answer, interface)) != generated:
                given = listing([f"{name} is {dtype}" for name, dtype in dtypes.items()])
                return f"InferDataType gives {old} when {given}, and the generated one would give {generated}"
    return None


def _described(answer: Answer[str], interface: Interface) -> str:
    if not isinstance(answer, Accepted):
        return "an error"
    return ", ".join(dtype or "no dtype" for output in interface.outputs for dtype in answer.outputs[output.name])


def _tensors(interface: Interface, dtypes: Dtypes) -> dict[str, TensorOrList]:
    tensors: dict[str, TensorOrList] = {}
    for each in interface.inputs:
        if each.name in dtypes:
            tensor = TensorCase((1,), dtype=dtypes[each.name])
            tensors[each.name] = (tensor,) if each.arity is Arity.DYNAMIC else tensor
    return tensors


def _variations(definition: Definition, prototype: Prototype, interface: Interface) -> Iterator[Dtypes]:
    """Signatures with another dtype for one input, or for all the inputs that have the same one."""
    passed = [each for each in interface.inputs if each.index < len(prototype.inputs)]
    declared = {each.name: prototype.inputs[each.index] for each in passed}
    accepted = {name: tensor.type.dtypes if tensor.type else (ANY_DTYPE,) for name, tensor in declared.items()}
    every_dtype = [dtype for dtype in definition.vocabulary.dtypes if dtype not in END_MARKERS]
    for signature in _signatures(definition):
        yield signature
        names = [name for name in signature if name in declared]
        for name in names:
            tie = declared[name].tie
            tied = [other for other in names if other == name or (tie and declared[other].tie == tie)]
            alike = [other for other in names if signature[other] == signature[name]]
            for dtype in every_dtype if ANY_DTYPE in accepted[name] else accepted[name]:
                for changed in (tied, alike):
                    if all({dtype, ANY_DTYPE}.intersection(accepted[other]) for other in changed):
                        yield {**signature, **dict.fromkeys(changed, dtype)}


def _signatures(definition: Definition) -> Iterator[Dtypes]:
    for group in definition.shared_tables:
        columns = {tensor.name: tensor.dtype for tensor in group.table.inputs if tensor.dtype}
        rows = list(dict.fromkeys(zip(*columns.values(), strict=False)))
        yield from (dict(zip(columns, row, strict=True)) for row in rows[:_MOST_SIGNATURES])
    if not definition.shared_tables:
        yield {port.name: port.dtypes[0] for port in definition.ports_of(Side.INPUTS) if port.dtypes}
