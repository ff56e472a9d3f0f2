"""Run the generated calls, on every signature."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from opgen.base.findings import Finding, errors
from opgen.model.supported import with_signature
from opgen.run.coverage import has_data
from opgen.run.failure import CallError, CallTooLargeError, IncidentalRefusalError, RefusedError
from opgen.run.guards import lines_that_check_shapes
from opgen.run.trials import GENERATED, Trials
from opgen.shapes.call import Call, TensorCase

_TRIES_OF_A_CALL = 3
_MANY_REFUSALS = 2000  # after these, a signature is no longer tried with every call
_ENOUGH_ELEMENTS = 24  # to show that a signature works
_INCIDENTAL = "if the call is not valid, reject it in 'shapes' or with 'raise ValueError'"
_DISAGREEMENT = "the shape rule accepts this call, so add an 'assert' to 'shapes', or correct the check in 'reference'"


class GeneratedRuns:
    def __init__(self, trials: Trials) -> None:
        self.count = 0
        self.refused = 0
        self.last_refusal: Finding | None = None
        self._trials = trials
        self._signatures = trials.signatures
        self._shape_checks = lines_that_check_shapes(trials.definition)

    def run(self, call: Call) -> None:
        indices = list(islice(self._signatures.in_turn(call), _TRIES_OF_A_CALL))
        if self._run_call(call, indices):
            return
        narrowed = _with_lowest_data(call)
        if narrowed == call or not self._run_call(narrowed, indices):
            self.refused += 1

    def run_other_signatures(self, calls: Sequence[Call]) -> None:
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

    def _run_call(self, untyped: Call, indices: Iterable[int]) -> bool:
        """Run a call on the first of the signatures with which it is not refused, if there is one."""
        for index in indices:
            call = with_signature(untyped, self._signatures.all[index], self._trials.definition)
            try:
                self._trials.check(call, index)
            except (RefusedError, CallTooLargeError) as error:
                self.last_refusal = error.finding
                if isinstance(error, IncidentalRefusalError):
                    self._trials.report_skipped(error, call, index, _INCIDENTAL)
                elif self._contradicts_rule(error):
                    self._trials.report_skipped(error, call, index, _DISAGREEMENT)
                continue
            except CallError as error:
                self._trials.report(error, GENERATED, call, index)
            self.count += 1
            self._trials.mark(index, call)
            return True
        return False

    def _contradicts_rule(self, error: CallError) -> bool:
        # After an error, the call may be that of a case that has been reported.
        is_shape_check = error.finding.rule == "call-rejected" and error.finding.location.line in self._shape_checks
        return is_shape_check and not errors(self._trials.findings)


def _with_lowest_data(call: Call) -> Call:
    """The call with each range narrowed to its lowest value. An index is then valid for smaller tensors too."""

    def narrowed(_: str, tensor: TensorCase) -> TensorCase:
        return replace(tensor, range=(tensor.range[0], tensor.range[0])) if tensor.range else tensor

    return call.with_each_tensor(narrowed)


def _usefulness(call: Call) -> tuple[bool, int, int]:
    """Calls with data come first, then those with the most inputs, then those that are neither tiny nor large."""
    elements = max((math.prod(tensor.shape) for tensor in call.tensors), default=0)
    return has_data(call), len(call.inputs), -abs(elements - _ENOUGH_ELEMENTS)
