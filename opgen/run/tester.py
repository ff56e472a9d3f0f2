"""Test one spec: its cases, then generated calls, then the signatures that are left."""

from dataclasses import dataclass, field
from pathlib import Path

from opgen.base.findings import Finding, OpgenError, errors
from opgen.project.layout import Project
from opgen.project.settings import project_of
from opgen.project.sources import load_spec
from opgen.rules import review, unsilenced
from opgen.run import gaps, pytorch
from opgen.run.case_runs import CaseRuns
from opgen.run.generate import generate_calls
from opgen.run.generated_runs import GeneratedRuns
from opgen.run.trials import Trials


@dataclass
class SpecResult:
    has_tests: bool  # whether the spec has a reference function or cases
    skipped_torch: bool  # it has a `torch` body, and PyTorch was not used
    findings: list[Finding] = field(default_factory=list)
    cases: int = 0
    generated: int = 0
    refused: int = 0  # generated calls that the body skipped with ValueError
    signatures: int = 0
    signatures_run: int = 0
    compared: int | None = None  # calls that agree with PyTorch, if it was used
    refused_by_torch: int = 0

    @property
    def has_run(self) -> bool:
        return bool(self.cases or self.generated)

    @property
    def passed(self) -> bool:
        return self.has_run and not errors(self.findings)


def run_tests(
    path: Path, project: Project, *, allow_torch: bool, calls: int | None = None, seed: int = 0
) -> SpecResult:
    """Raises `OpgenError` if the spec has errors. Its warnings are left to `opgen lint`."""
    project = project_of(path, project)
    definition = load_spec(path, project)
    if mistakes := errors(review(definition)):
        raise OpgenError(*mistakes)
    use_torch = definition.testing.torch is not None and allow_torch and not pytorch.import_problem()
    return _test(Trials(definition, use_torch=use_torch), seed, calls)


def _test(trials: Trials, seed: int, number: int | None) -> SpecResult:
    definition, torch = trials.definition, trials.checker.torch
    testing = definition.testing
    cases, generated = CaseRuns(trials), GeneratedRuns(trials)
    try:
        for case in testing.cases:
            cases.run(case)
        if testing.reference is not None:
            _run_generated(trials, generated, seed, number)
            trials.findings += _gaps(trials, has_run=bool(cases.count or generated.count))
        elif testing.torch is not None:
            trials.not_tested(("torch",), "'torch' was not run: the spec has no 'reference' to compare it with")
        if not (cases.count or generated.count):
            trials.findings.append(gaps.nothing_tested(definition, generated.last_refusal))
    except OpgenError as error:  # the shape rule takes too many steps
        trials.findings += error.findings
    return SpecResult(
        has_tests=testing.reference is not None or bool(testing.cases),
        skipped_torch=testing.torch is not None and torch is None and testing.reference is not None,
        findings=unsilenced(definition, trials.findings),
        cases=cases.count,
        generated=generated.count,
        refused=generated.refused,
        signatures=len(trials.signatures.all),
        signatures_run=len(trials.signatures.reached),
        compared=torch.compared if torch else None,
        refused_by_torch=len(torch.refusals) if torch else 0,
    )


def _run_generated(trials: Trials, runs: GeneratedRuns, seed: int, number: int | None) -> None:
    generated = generate_calls(trials.definition, seed, number)
    for branch in generated.unreached:
        trials.not_tested(("shapes",), f"no call makes {branch}", "add a case for this branch")
    for call in generated.calls:
        runs.run(call)
    runs.run_other_signatures([*generated.calls, *(case.call for case in trials.definition.testing.runnable_cases)])


def _gaps(trials: Trials, *, has_run: bool) -> list[Finding]:
    definition, checker, coverage = trials.definition, trials.checker, trials.coverage
    found = [*gaps.signature_gaps(definition, trials.signatures, has_run=has_run)]
    found += gaps.tensor_gaps(definition, checker)
    if errors(trials.findings):  # failed calls would count as gaps
        return found
    found += gaps.data_gaps(definition, checker, coverage) or gaps.attribute_gaps(definition, coverage)
    if checker.torch:
        found += gaps.torch_gaps(definition, checker.torch, coverage)
    return found
