"""Test one spec: its cases, then generated calls, then the signatures that are left."""

import math
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np

from opgen.base.findings import Finding, OpgenError, errors
from opgen.base.words import count, listing
from opgen.model.cases import Case
from opgen.model.definition import Definition, Where
from opgen.model.supported import with_signature
from opgen.project.layout import Project
from opgen.project.settings import project_of
from opgen.project.sources import load_spec
from opgen.rules import review, unsilenced
from opgen.run import gaps, pytorch
from opgen.run.case_text import case_text
from opgen.run.checks import Checker
from opgen.run.coverage import SignatureCoverage, has_data, missing_dtypes
from opgen.run.failure import CallError, CallTooLargeError, CaseMismatchError, IncidentalRefusalError, RefusedError
from opgen.run.generate import generate_calls
from opgen.run.shrink import shrink
from opgen.shapes.call import Call, TensorCase, members

_TRIES_OF_A_CASE = 32  # signatures, if the body refuses the first
_TRIES_OF_A_CALL = 3
_MANY_REFUSALS = 2000  # after these, a signature is no longer tried with every call
_ENOUGH_ELEMENTS = 24  # to show that a signature works
_GENERATED = "a generated call"
_STDOUT, _STDERR = 1, 2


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
    path: Path,
    project: Project,
    *,
    allow_torch: bool,
    calls: int | None = None,
    seed: int = 0,
    on_call: Callable[[str], None] = lambda _: None,
) -> SpecResult:
    """Raises `OpgenError` if the spec has errors. Its warnings are left to `opgen lint`.

    Before the spec's code runs a call, `on_call` gets the name of its case, or else the call as a case to paste.
    """
    project = project_of(path, project)
    definition = load_spec(path, project)
    if mistakes := errors(review(definition)):
        raise OpgenError(*mistakes)
    use_torch = definition.testing.torch is not None and allow_torch and not pytorch.import_problem()
    with _isolated():
        return _Tester(definition, use_torch, calls, seed, on_call).run()


@contextmanager
def _isolated() -> Iterator[None]:
    """Drop warnings, and send prints to standard error, even those of compiled code. This is not a sandbox."""
    stdout = sys.stdout
    stdout.flush()
    saved = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    try:
        with redirect_stdout(sys.stderr), warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            yield
    finally:
        stdout.flush()
        os.dup2(saved, _STDOUT)
        os.close(saved)


class _Tester:
    def __init__(
        self, definition: Definition, use_torch: bool, calls: int | None, seed: int, on_call: Callable[[str], None]
    ) -> None:
        self._calls = calls
        self._seed = seed
        self._on_call = on_call
        self._definition = definition
        self._testing = definition.testing
        self._has_reference = self._testing.reference is not None
        self._signatures = SignatureCoverage(definition)
        self._checker = Checker(definition, self._signatures.all, use_torch=use_torch)
        self._torch = self._checker.torch
        self._result = SpecResult(
            has_tests=self._has_reference or bool(self._testing.cases),
            skipped_torch=self._testing.torch is not None and not use_torch,
            signatures=len(self._signatures.all),
        )
        self._reported: set[object] = set()
        self._last_refusal: Finding | None = None

    def run(self) -> SpecResult:
        try:
            self._run_calls()
        except OpgenError as error:  # the shape rule takes too many steps
            self._result.findings += error.findings
        self._result.findings = unsilenced(self._definition, self._result.findings)
        return self._result

    def _run_calls(self) -> None:
        for case in self._testing.cases:
            self._run_case(case)
        if self._has_reference:
            calls = self._generated_calls()
            for call in calls:
                self._run_generated(call)
            calls += [case.call for case in self._testing.runnable_cases]
            self._run_other_signatures(calls)
            self._result.signatures_run = len(self._signatures.reached)
            has_run = self._result.has_run
            self._result.findings += gaps.signature_gaps(self._definition, self._signatures, has_run=has_run)
            self._result.findings += gaps.tensor_gaps(self._definition, self._checker)
        elif self._testing.torch is not None:
            self._not_tested(("torch",), "'torch' was not run: the spec has no 'reference' to compare it with")
        self._report_torch()
        if not self._result.has_run:
            self._result.findings.append(gaps.nothing_tested(self._definition, self._last_refusal))

    def _generated_calls(self) -> list[Call]:
        generated = generate_calls(self._definition, self._seed, self._calls)
        for branch in generated.unreached:
            self._not_tested(("shapes",), f"no call makes {branch}", "add a case for this branch")
        return generated.calls

    def _check(self, call: Call, index: int, case: Case | None = None) -> None:
        self._on_call(f"case '{case.name}'" if case else case_text(self._definition, call))
        self._checker.check(call, self._signatures.all[index], case)

    # Cases

    def _run_case(self, case: Case) -> None:
        where = ("cases", case.name)
        fitting = self._signatures.fitting(case.call, case.outputs)
        if case.fails and not fitting:
            self._result.cases += 1  # CANN rejects a call without a signature
        elif case.is_runnable and self._has_reference and set(fitting).intersection(self._signatures.usable):
            self._run_reference_case(case)
        elif self._definition.shapes is None:
            self._not_tested(where, f"case '{case.name}' was not run: {self._obstacle(case, fitting)}")
        else:
            call = case.call
            if fitting:
                call = with_signature(call, self._signatures.all[fitting[0]], self._definition)
            self._run_rule_case(case, call, self._obstacle(case, fitting))

    def _obstacle(self, case: Case, fitting: Sequence[int]) -> str:
        """Why the reference cannot run a case."""
        if not case.is_runnable:
            return "only a shape rule can run with unknown dimensions"
        if not self._has_reference:
            return "the spec has no 'reference'"
        if not fitting:
            return "no signature matches it"
        return f"no installed package has {listing(missing_dtypes(self._signatures.all[index] for index in fitting))}"

    def _run_rule_case(self, case: Case, call: Call, obstacle: str) -> None:
        self._result.cases += 1
        try:
            self._checker.check_rule(call, case)
        except CallError as error:
            if not (case.fails and isinstance(error, RefusedError)):
                self._result.findings.append(error.found_by(f"case '{case.name}'"))
            return
        if case.fails and not (case.is_runnable and self._has_reference):
            self._not_rejected(case)
        elif _states_values(case) or (case.is_runnable and self._has_reference):
            self._not_tested(
                ("cases", case.name), f"case '{case.name}' was checked only with the shape rule: {obstacle}"
            )

    def _run_reference_case(self, case: Case) -> None:
        self._result.cases += 1
        choose = self._signatures.most_precise if case.fails or _states_values(case) else self._signatures.in_turn
        refusals: list[CallError] = []
        for index in islice(choose(case.call, case.outputs), _TRIES_OF_A_CASE):
            call = with_signature(case.call, self._signatures.all[index], self._definition)
            try:
                self._check(call, index, case)
            except RefusedError as error:
                if case.fails:
                    return
                refusals.append(error)
                continue
            except CallError as error:
                self._report(error, f"case '{case.name}'", call, index)
            else:
                if case.fails:
                    self._not_rejected(case)
            if not case.fails:
                self._signatures.mark(index, call)
            return
        hint = "correct the case, or add 'fails: true' to it"
        self._result.findings.append(refusals[0].found_by(f"case '{case.name}'", hint))

    def _not_rejected(self, case: Case) -> None:
        place = self._definition.locate(("cases", case.name, "fails"))
        message = f"case '{case.name}' should fail, but the call is accepted"
        hint = "reject it with 'assert' in 'shapes', or with ValueError in 'reference'"
        self._result.findings.append(Finding("call-accepted", place, message, hint))

    # Generated calls

    def _run_generated(self, call: Call) -> None:
        indices = list(islice(self._signatures.in_turn(call), _TRIES_OF_A_CALL))
        if self._run_call(call, indices):
            return
        narrowed = _with_lowest_data(call)
        if narrowed == call or not self._run_call(narrowed, indices):
            self._result.refused += 1

    def _run_call(self, untyped: Call, indices: Iterable[int]) -> bool:
        """Run a call on the first of the signatures with which it is not refused, if there is one."""
        for index in indices:
            call = with_signature(untyped, self._signatures.all[index], self._definition)
            try:
                self._check(call, index)
            except (RefusedError, CallTooLargeError) as error:
                self._last_refusal = error.finding
                if isinstance(error, IncidentalRefusalError):
                    self._report(error, _GENERATED, call, index)
                continue
            except CallError as error:
                self._report(error, _GENERATED, call, index)
            self._result.generated += 1
            self._signatures.mark(index, call)
            return True
        return False

    def _run_other_signatures(self, calls: Sequence[Call]) -> None:
        """An empty tensor says little about a dtype, so each signature gets a call with data if there is one."""
        calls = sorted(calls, key=_usefulness, reverse=True)
        refusals = 0
        for index in self._signatures.usable:
            if index in self._signatures.reached_with_data:
                continue
            fitting = (call for call in calls if self._signatures.fit(index, call))
            for call in islice(fitting, None if refusals < _MANY_REFUSALS else _TRIES_OF_A_CALL):
                if index in self._signatures.reached and not has_data(call):
                    break
                if self._run_call(call, [index]):
                    break
                refusals += 1

    # Findings

    def _report(self, error: CallError, caller: str, call: Call, index: int) -> None:
        """Report each fault once, with the smallest call that shows it."""
        if error.identity in self._reported:
            return
        self._reported.add(error.identity)
        if isinstance(error, CaseMismatchError | CallTooLargeError):
            self._result.findings.append(error.found_by(f"{caller} {self._signatures.describe([index])}"))
            return
        latest = error

        def still_fails(smaller: Call) -> bool:
            nonlocal latest
            try:
                self._check(smaller, index)
            except CallError as other:
                if other.identity == error.identity:
                    latest = other
                    return True
            return False

        smallest = shrink(self._definition, call, still_fails)
        if smallest != call and caller != _GENERATED:
            caller += ", reduced to a smaller call"
        hint = f"to keep this call, paste it under 'cases':  {case_text(self._definition, smallest)}"
        if isinstance(error, IncidentalRefusalError):
            advice = "if the call is not valid, reject it in 'shapes' or with 'raise ValueError'"
            finding = latest.found_by(f"{caller} was skipped", f"{advice}; {hint}")
            self._result.findings.append(replace(finding, rule="not-tested"))
        else:
            self._result.findings.append(latest.found_by(caller, hint))

    def _not_tested(self, where: Where, message: str, hint: str = "") -> None:
        self._result.findings.append(gaps.not_tested(self._definition, where, message, hint))

    def _report_torch(self) -> None:
        if self._torch is None:
            return
        self._result.compared = self._torch.compared
        self._result.refused_by_torch = len(self._torch.refusals)
        for reason, number in self._torch.missing.items():
            self._not_tested(("torch",), f"{count(number, 'call')} could not be compared: {reason}")
        if self._torch.refusals and not self._torch.compared and not errors(self._result.findings):
            self._result.findings.append(self._torch.refusals[0])


def _with_lowest_data(call: Call) -> Call:
    """The call with each range narrowed to its lowest value. An index is then valid for smaller tensors too."""

    def narrowed(_: str, tensor: TensorCase) -> TensorCase:
        return replace(tensor, range=(tensor.range[0], tensor.range[0])) if tensor.range else tensor

    return call.with_each_tensor(narrowed)


def _states_values(case: Case) -> bool:
    return any(tensor.value is not None for given in case.outputs.values() for tensor in members(given))


def _usefulness(call: Call) -> tuple[bool, int, int]:
    """Calls with data come first, then those with the most inputs, then those that are neither tiny nor large."""
    elements = max((math.prod(tensor.shape) for tensor in call.tensors), default=0)
    return has_data(call), len(call.inputs), -abs(elements - _ENOUGH_ELEMENTS)
