"""Say what a spec's test did not reach."""

from collections.abc import Iterator

from opgen.base.findings import Finding
from opgen.base.words import count, listing
from opgen.model.definition import Definition, Where
from opgen.model.terms import Side
from opgen.run.checks import Checker
from opgen.run.coverage import CallCoverage, SignatureCoverage, has_data, missing_dtypes
from opgen.run.pytorch import TorchBody
from opgen.shapes import tree
from opgen.shapes.call import Call
from opgen.shapes.operations import text

_IN_EN_DTYPES = frozenset({"hifloat8", "float4_e1m2"})


def not_tested(definition: Definition, where: Where, message: str, hint: str = "") -> Finding:
    return Finding("not-tested", definition.locate_anywhere(where), message, hint)


def signature_gaps(definition: Definition, signatures: SignatureCoverage, *, has_run: bool) -> Iterator[Finding]:
    if missing := missing_dtypes(signatures.all):
        number = count(len(signatures.all) - len(signatures.usable), "signature")
        message = f"{number} did not run: no installed package has {listing(missing)}"
        hint = "install en_dtypes" if _IN_EN_DTYPES.intersection(missing) else ""
        yield not_tested(definition, ("reference",), message, hint)
    left = [index for index in signatures.usable if index not in signatures.reached]
    if left and has_run:
        message = f"no call was accepted for {count(len(left), 'signature')}: {signatures.describe(left)}"
        yield not_tested(definition, ("reference",), message, "add a case with these dtypes")
    empty = sorted(signatures.reached - signatures.reached_with_data)
    if empty and signatures.reached_with_data:
        message = f"only empty tensors were accepted for {count(len(empty), 'signature')}: {signatures.describe(empty)}"
        yield not_tested(definition, ("reference",), message, "add a case with these dtypes that has elements")


def tensor_gaps(definition: Definition, checker: Checker) -> Iterator[Finding]:
    if not checker.computed:
        return
    for port in definition.ports_of(Side.INPUTS):
        if port.name not in checker.present:
            yield not_tested(definition, port.where, f"no accepted call has {port.name}", "add a case with this input")
        elif port.optional and port.name not in checker.absent:
            message = f"no accepted call leaves out {port.name}"
            yield not_tested(definition, port.where, message, "add a case without this input")
    for port in definition.ports_of(Side.OUTPUTS):
        if port.name not in checker.computed:
            message = f"the reference returned None for {port.name} in every call"
            yield not_tested(definition, port.where, message, "add a case that computes it")


def data_gaps(definition: Definition, checker: Checker, coverage: CallCoverage) -> list[Finding]:
    if not coverage.accepted:
        return []
    hint = "add a case in which it has elements"
    gaps = []
    for port in definition.ports_of(Side.INPUTS):
        tensors = [tensor for call in coverage.accepted for tensor in call.tensors_of(port.name)]
        if tensors and all(0 in tensor.shape for tensor in tensors):
            gaps.append(not_tested(definition, port.where, f"{port.name} was empty in every accepted call", hint))
    if not gaps and all(_is_empty_call(checker, call) for call in coverage.accepted):
        message = "every accepted call had only empty inputs or only empty outputs"
        gaps.append(not_tested(definition, ("reference",), message, "add a case that has elements"))
    return gaps


def _is_empty_call(checker: Checker, call: Call) -> bool:
    inputs = [tensor.shape for tensor in call.tensors]
    outputs = [shape for shapes in checker.check_rule(call).values() for shape in shapes]
    return any(shapes and all(0 in shape for shape in shapes) for shapes in (inputs, outputs))


def attribute_gaps(definition: Definition, coverage: CallCoverage) -> Iterator[Finding]:
    """An attribute has no effect on an empty tensor, so only the calls with data count."""
    accepted = [call for call in coverage.accepted if has_data(call)] or coverage.accepted
    fixed = {*definition.binds, *_fixed_attributes(definition.shapes)}
    for attr in definition.op.attrs:
        if attr.name in fixed:
            continue
        for calls, outcome in ((accepted, "accepted"), (coverage.compared, "compared with PyTorch")):
            values = {call.attrs[attr.name] for call in calls}
            if len(values) != 1:
                continue
            [value] = values
            is_default = attr.optional and value == definition.default_of(attr.name)
            kind = "its default value" if is_default else "the value"
            message = f"{attr.name} had {kind} {text(value)} in every call that was {outcome}"
            hint = f"add a case with another value; if no other is valid, assert '{attr.name} == ...' in 'shapes'"
            yield not_tested(definition, ("attrs", attr.name), message, hint)
            break


def _fixed_attributes(rule: tree.Rule | None) -> Iterator[str]:
    """Those for which the rule allows only one value."""
    asserts = [statement for statement in rule.body if isinstance(statement, tree.Assert)] if rule else []
    for condition in (condition for statement in asserts for condition in statement.conditions):
        parts = tree.walk(condition.test)
        variables = [
            part for part in parts if isinstance(part, tree.ReadInput | tree.ReadVariable | tree.TensorReference)
        ]
        attributes = [part.attribute.name for part in parts if isinstance(part, tree.ReadAttribute)]
        match condition.test:
            case (
                tree.ReadAttribute()
                | tree.Not(operand=tree.ReadAttribute())
                | tree.Comparison(operator="==", left=tree.ReadAttribute())
                | tree.Comparison(operator="==", right=tree.ReadAttribute())
                | tree.FunctionCall(
                    function=tree.Function.CONTAINS,
                    arguments=(tree.ReadAttribute(), tree.ListOf(items=(tree.Constant(),))),
                )
            ) if len(attributes) == 1 and not variables:
                yield attributes[0]


def torch_gaps(definition: Definition, torch: TorchBody, coverage: CallCoverage) -> Iterator[Finding]:
    for reason, number in torch.missing.items():
        yield not_tested(definition, ("torch",), f"{count(number, 'call')} could not be compared: {reason}")
    refusals = coverage.torch_refusals
    if torch.refusals and not torch.compared:
        yield torch.refusals[0]
    elif 2 * len(refusals) > coverage.offered_to_torch:
        message = f"PyTorch rejected {len(refusals):,} of {count(coverage.offered_to_torch, 'call')} with elements"
        hint = "correct 'torch', or reject such calls in 'shapes'"
        yield Finding("not-tested", refusals[0].location, f"{message}; for the first one, {refusals[0].message}", hint)
    elif torch.refusals and not coverage.compared and any(map(has_data, coverage.accepted)):
        yield not_tested(definition, ("torch",), "PyTorch accepted only calls with empty tensors")


def nothing_tested(definition: Definition, last_refusal: Finding | None) -> Finding:
    message = f"nothing ran for {definition.op.type}"
    if last_refusal:
        message += f": every generated call was rejected; for the last one, {last_refusal.message}"
        return Finding("nothing-tested", last_refusal.location, message, "add a case that the reference accepts")
    hint = "add 'reference'"
    if definition.testing.reference is not None:
        hint = "add 'cases', or add 'shapes' so that opgen can generate calls"
    return Finding("nothing-tested", definition.locate(("op",)), message, hint)
