"""What cases and generated calls share: running one call, and reporting how it failed."""

from dataclasses import replace

from opgen.base.findings import Finding
from opgen.model.cases import Case
from opgen.model.definition import Definition, Where
from opgen.run import gaps
from opgen.run.case_text import case_text
from opgen.run.checks import Checker
from opgen.run.coverage import CallCoverage, SignatureCoverage, has_data
from opgen.run.failure import CallError, CallTooLargeError, CaseMismatchError, RefusedError
from opgen.run.guesses import Guesses
from opgen.run.shrink import shrink
from opgen.shapes.call import Call

GENERATED = "a generated call"


class Trials:
    def __init__(self, definition: Definition, *, use_torch: bool) -> None:
        self.definition = definition
        self.signatures = SignatureCoverage(definition)
        self.checker = Checker(definition, self.signatures.all, use_torch=use_torch)
        self.coverage = CallCoverage()
        self.findings: list[Finding] = []
        self._guesses = Guesses(definition)
        self._reported: set[object] = set()

    def check(self, call: Call, index: int, case: Case | None = None) -> None:
        """Run a call on a signature. If it fails only because an attribute was guessed, it counts as refused."""
        try:
            self._check(call, index, case)
        except CallError as error:
            if case is None and self._is_due_to_guess(error, call, index):
                raise RefusedError(error.finding, "a guess") from None
            raise

    def _check(self, call: Call, index: int, case: Case | None) -> None:
        torch = self.checker.torch
        compared, refused = (torch.compared, len(torch.refusals)) if torch else (0, 0)
        self.checker.check(call, self.signatures.all[index], case)
        if torch and has_data(call):
            if torch.compared > compared:
                self.coverage.compared.append(call)
            if not self._guesses.of(call):
                self.coverage.offered_to_torch += 1
                self.coverage.torch_refusals += torch.refusals[refused:]

    def _is_due_to_guess(self, error: CallError, call: Call, index: int) -> bool:
        if not self._guesses.may_explain(error, call):
            return False
        try:
            self._check(self._guesses.removed_from(call), index, None)
        except CallError as other:
            return other.identity != error.identity
        return True

    def mark(self, index: int, call: Call) -> None:
        """Note that the reference has accepted a call."""
        self.signatures.mark(index, call)
        self.coverage.accepted.append(call)

    def report(self, error: CallError, caller: str, call: Call, index: int) -> None:
        """Report each fault once, with the smallest call that shows it."""
        if not self._is_new(error):
            return
        if isinstance(error, CaseMismatchError | CallTooLargeError):
            self.findings.append(error.found_by(f"{caller} {self.signatures.describe([index])}"))
            return
        smallest, error = self._shrunk(error, call, index)
        if smallest != call and caller != GENERATED:
            caller += ", reduced to a smaller call"
        self.findings.append(error.found_by(caller, self._how_to_keep(smallest)))

    def report_skipped(self, error: CallError, call: Call, index: int, advice: str) -> None:
        """Warn about a generated call that was refused, perhaps by mistake."""
        if self._is_new(error):
            smallest, error = self._shrunk(error, call, index)
            finding = error.found_by(f"{GENERATED} was skipped", f"{advice}; {self._how_to_keep(smallest)}")
            self.findings.append(replace(finding, rule="not-tested"))

    def _is_new(self, error: CallError) -> bool:
        is_new = error.identity not in self._reported
        self._reported.add(error.identity)
        return is_new

    def _shrunk(self, error: CallError, call: Call, index: int) -> tuple[Call, CallError]:
        latest = error

        def still_fails(smaller: Call) -> bool:
            nonlocal latest
            try:
                self.check(smaller, index)
            except CallError as other:
                if other.identity == error.identity:
                    latest = other
                    return True
            return False

        smallest = shrink(self.definition, call, still_fails)
        return smallest, latest

    def _how_to_keep(self, call: Call) -> str:
        return f"to keep this call, paste it under 'cases':  {case_text(self.definition, call)}"

    def not_tested(self, where: Where, message: str, hint: str = "") -> None:
        self.findings.append(gaps.not_tested(self.definition, where, message, hint))
