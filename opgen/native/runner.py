"""Test the inference of ops: compile each file, probe it, and compare it with the op's spec."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from opgen.base import files
from opgen.base.findings import Finding, Location, OpgenError, errors
from opgen.base.words import listing
from opgen.base.workers import mapped
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.model.terms import Inference
from opgen.native.comparison import Comparison, compare, missing_constants
from opgen.native.compiling import compile_file
from opgen.native.differences import Difference, DifferenceKind
from opgen.native.locate import Sources
from opgen.native.probe import probe
from opgen.native.rule_calls import valid_calls
from opgen.native.session import DEFAULT_TIMEOUT, Session, SessionError
from opgen.native.subject import Subject, line_of
from opgen.native.targets import Target
from opgen.native.toolchain import CompileError, Toolchain
from opgen.project.layout import Project
from opgen.project.ownership import outputs_of
from opgen.project.settings import project_of
from opgen.rules import unsilenced
from opgen.shapes.call import Call


@dataclass(frozen=True)
class Options:
    calls: int | None = None
    seed: int = 0
    timeout: float | None = None  # seconds for one call


@dataclass
class OpResult:
    findings: list[Finding] = field(default_factory=list)
    calls: int = 0
    accepted: int = 0  # by InferShape
    was_compared_with_rule: bool = False
    is_complete: bool = True  # whether all of its inference was run

    @property
    def failed(self) -> bool:
        return bool(errors(self.findings))

    @property
    def passed(self) -> bool:
        return self.is_complete and not self.failed


def run_targets(targets: Sequence[Target], project: Project, tools: Toolchain, options: Options) -> Iterator[OpResult]:
    """A result for each, in order."""
    return mapped(partial(_run_target, project=project, tools=tools, options=options), targets, slow=True)


@contextmanager
def open_subject(
    tools: Toolchain, definition: Definition, sources: Sources, path: Path, timeout: float | None = None
) -> Iterator[Subject]:
    """`path` is one of the `sources`. Raises `OpgenError`, with a `not-tested` finding, if it cannot be run."""
    op = definition.op.type
    site = min(sources.files[path].values())
    try:
        program = compile_file(tools, path)
        with Session(program.executable, program.source, definition.vocabulary, timeout or DEFAULT_TIMEOUT) as session:
            if op not in session.registrations:
                hint = "if an #if leaves it out, pass -D or -U"
                raise OpgenError(_not_tested(op, site, "once compiled, the file does not register its inference", hint))
            yield Subject(definition, sources.prototype, path, sources.files[path], session)
    except CompileError as error:
        place = line_of(files.shown(error.path), error.line) if error.line else site
        hint = "pass -I for a header of your own; opgen's headers have only the part of CANN that inference uses"
        raise OpgenError(_not_tested(op, place, f"{path.name} does not compile: {error.message}", hint)) from None
    except SessionError as error:
        raise OpgenError(_not_tested(op, site, str(error), "look at the file's global variables")) from None


def _run_target(target: Target, project: Project, tools: Toolchain, options: Options) -> OpResult:
    result = OpResult()
    project = project_of(target.path, project)
    definition = target.load(project, tools.flags)
    result.findings += [finding for finding in definition.findings if finding.rule == "invalid-allow"]
    has_shapes = False
    try:
        valid = valid_calls(definition, options.seed, options.calls) if target.sources.files else []
    except OpgenError as error:  # the rule takes too many steps
        return OpResult(list(error.findings), is_complete=False)
    for path in target.sources.files:
        try:
            with open_subject(tools, definition, target.sources, path, options.timeout) as subject:
                has_shapes |= subject.has(Inference.SHAPE)
                _run_subject(subject, valid, options, result)
        except OpgenError as error:
            result.findings += error.findings
            result.is_complete = False
    if result.is_complete and not has_shapes:
        result.findings.append(_no_infershape(definition, project))
    result.is_complete &= all(finding.rule != "not-tested" for finding in result.findings)
    result.findings = unsilenced(definition, result.findings)
    return result


def _run_subject(subject: Subject, valid: Sequence[Call], options: Options, result: OpResult) -> None:
    definition = subject.definition
    probed = probe(subject, seed=options.seed, calls=options.calls, known=valid)
    result.findings += probed.findings
    result.calls += probed.calls
    result.accepted += len(probed.accepted)
    if definition.shapes is None and not definition.testing.cases:
        return
    if any(trial.hangs for trial in probed.trials):  # it would do so again
        return
    comparison = compare(subject, seed=options.seed, calls=options.calls, valid=valid)
    result.findings += [each.finding(subject) for each in comparison.differences if _is_new(each, probed.findings)]
    result.calls += comparison.calls
    if subject.has(Inference.SHAPE):
        result.was_compared_with_rule = definition.shapes is not None
        result.findings += _not_compared(subject, comparison)


def _not_compared(subject: Subject, comparison: Comparison) -> Iterator[Finding]:
    definition = subject.definition
    if definition.shapes is not None and not comparison.agreed and not comparison.differences:
        message = "InferShape was not compared with the rule: no call was found that either of them accepts"
        yield Finding("not-tested", definition.locate(("shapes",)), message, "add a valid case")
    for case in definition.testing.cases:
        if names := missing_constants(subject, case):
            message = f"case '{case.name}' was not compared: InferShape needs the values of {listing(map(repr, names))}"
            yield Finding("not-tested", definition.locate(("cases", case.name)), message, "give them under 'value'")


def _is_new(difference: Difference, probed: Sequence[Finding]) -> bool:
    """The probe also finds crashes, unset outputs and mishandled unknowns, on calls that are partly the same."""
    if difference.kind is DifferenceKind.ONLY_CPP_REJECTS:
        return True
    faults = errors(probed)
    return not any(each.rule == difference.rule or each.location.line == difference.line for each in faults)


def _no_infershape(definition: Definition, project: Project) -> Finding:
    place = definition.locate(("op",) if definition.is_spec else ())
    reason = "no file of its build registers an InferShape for it"
    hint = (
        "give the file as a path too; opgen runs IMPL_OP_INFERSHAPE, IMPL_OP and SetInferShape, and not INFER_FUNC_REG"
    )
    if definition.is_spec:
        output = outputs_of(definition, project.spec_name(definition.path), project).get(Kind.INFERSHAPE)
        if output:
            reason, hint = f"{files.shown(project.root / output)} has no InferShape for it", "run 'opgen render'"
    return _not_tested(definition.op.type, place, reason, hint)


def _not_tested(op: str, place: Location, reason: str, hint: str) -> Finding:
    return Finding("not-tested", place, f"{op} was not tested: {reason}", hint)
