"""Run a spec's cases."""

from collections.abc import Sequence
from itertools import islice

from opgen.base.findings import Finding
from opgen.base.words import listing
from opgen.model.cases import Case
from opgen.model.supported import with_signature
from opgen.run.coverage import missing_dtypes
from opgen.run.failure import CallError, RefusedError
from opgen.run.trials import Trials
from opgen.shapes.call import Call, members

_TRIES_OF_A_CASE = 32  # signatures, if the body refuses the first


class CaseRuns:
    def __init__(self, trials: Trials) -> None:
        self.count = 0
        self._trials = trials
        self._definition = trials.definition
        self._signatures = trials.signatures
        self._has_reference = trials.definition.testing.reference is not None

    def run(self, case: Case) -> None:
        where = ("cases", case.name)
        fitting = self._signatures.fitting(case.call, case.outputs)
        accepting = self._accepted_by_rule(case, fitting)
        if accepting is None:
            self.count += 1
        elif case.fails and not fitting:
            self.count += 1  # CANN rejects a call without a signature
        elif case.is_runnable and self._has_reference and set(fitting).intersection(self._signatures.usable):
            self._run_reference_case(case)
        elif self._definition.shapes is None:
            self._trials.not_tested(where, f"case '{case.name}' was not run: {self._obstacle(case, fitting)}")
        else:
            call = case.call
            if fitting:
                call = with_signature(call, self._signatures.all[(accepting or fitting)[0]], self._definition)
            self._run_rule_case(case, call, self._obstacle(case, fitting))

    def _accepted_by_rule(self, case: Case, fitting: Sequence[int]) -> list[int] | None:
        """If a case leaves open a dtype that the rule reads, its outputs must be right for each that the rule accepts.

        Returns a signature for each of those, or None after it has reported a difference.
        """
        read = self._definition.shapes.dtype_inputs if self._definition.shapes else []
        distinct: dict[tuple[str | None, ...], tuple[int, Call]] = {}
        for index in fitting if read and not case.fails else ():
            call = with_signature(case.call, self._signatures.all[index], self._definition)
            dtypes = tuple(tensor.dtype for declared in read for tensor in call.tensors_of(declared.name))
            distinct.setdefault(dtypes, (index, call))
        accepting = []
        for index, call in distinct.values() if len(distinct) > 1 else ():
            try:
                self._trials.checker.check_rule(call, case)
            except RefusedError:
                continue
            except CallError as error:
                caller = f"case '{case.name}' {self._signatures.describe([index])}"
                hint = "the shape rule reads a dtype that the case leaves open; give 'dtype', or correct the outputs"
                self._trials.findings.append(error.found_by(caller, hint))
                return None
            accepting.append(index)
        return accepting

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
        self.count += 1
        try:
            self._trials.checker.check_rule(call, case)
        except CallError as error:
            if not (case.fails and isinstance(error, RefusedError)):
                self._trials.findings.append(error.found_by(f"case '{case.name}'"))
            return
        if case.fails and not (case.is_runnable and self._has_reference):
            self._not_rejected(case)
        elif _states_values(case) or (case.is_runnable and self._has_reference):
            self._trials.not_tested(
                ("cases", case.name), f"case '{case.name}' was checked only with the shape rule: {obstacle}"
            )

    def _run_reference_case(self, case: Case) -> None:
        self.count += 1
        choose = self._signatures.most_precise if case.fails or _states_values(case) else self._signatures.in_turn
        refusals: list[CallError] = []
        for index in islice(choose(case.call, case.outputs), _TRIES_OF_A_CASE):
            call = with_signature(case.call, self._signatures.all[index], self._definition)
            try:
                self._trials.check(call, index, case)
            except RefusedError as error:
                if case.fails:
                    return
                refusals.append(error)
                continue
            except CallError as error:
                self._trials.report(error, f"case '{case.name}'", call, index)
            else:
                if case.fails:
                    self._not_rejected(case)
            if not case.fails:
                self._trials.mark(index, call)
            return
        hint = "correct the case, or add 'fails: true' to it"
        self._trials.findings.append(refusals[0].found_by(f"case '{case.name}'", hint))

    def _not_rejected(self, case: Case) -> None:
        place = self._definition.locate(("cases", case.name, "fails"))
        message = f"case '{case.name}' should fail, but the call is accepted"
        hint = "reject it with 'assert' in 'shapes', or with ValueError in 'reference'"
        self._trials.findings.append(Finding("call-accepted", place, message, hint))


def _states_values(case: Case) -> bool:
    return any(tensor.value is not None for given in case.outputs.values() for tensor in members(given))
