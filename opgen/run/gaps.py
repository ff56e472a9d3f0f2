"""Say what a spec's test did not reach."""

from collections.abc import Iterator

from opgen.base.findings import Finding
from opgen.base.words import count, listing
from opgen.model.definition import Definition, Where
from opgen.model.terms import Side
from opgen.run.checks import Checker
from opgen.run.coverage import SignatureCoverage, missing_dtypes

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


def nothing_tested(definition: Definition, last_refusal: Finding | None) -> Finding:
    message = f"nothing ran for {definition.op.type}"
    if last_refusal:
        message += f": every generated call was rejected; for the last one, {last_refusal.message}"
        return Finding("nothing-tested", last_refusal.location, message, "add a case that the reference accepts")
    hint = "add 'reference'"
    if definition.testing.reference is not None:
        hint = "add 'cases', or add 'shapes' so that opgen can generate calls"
    return Finding("nothing-tested", definition.locate(("op",)), message, hint)
