"""Compare an op's inference in C++ with its spec: with the cases, the shape rule and the signatures."""

import random
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import prod

from opgen.base import files
from opgen.base.findings import OpgenError
from opgen.model.cases import Case
from opgen.model.shape_inference import output_shapes, output_tensors
from opgen.model.supported import Supported, fits, supported_signatures, with_signature
from opgen.model.terms import Inference
from opgen.model.values import InvalidValueError
from opgen.native.answers import Accepted, Answer, Cause, Crashed, Rejected, Shape
from opgen.native.calls import find_calls
from opgen.native.differences import (
    Difference,
    DifferenceKind,
    Ruling,
    failure_cause,
    failure_text,
    known_difference,
    pairs,
    rejection_cause,
    unknown_difference,
)
from opgen.native.dtype_comparison import DtypeComparison
from opgen.native.guessing import Guesser
from opgen.native.rule_calls import neighbours, valid_calls
from opgen.native.subject import Subject
from opgen.native.unknowns import Part, contradicts, hidings
from opgen.run.shrink import shrink
from opgen.shapes.call import Call, members
from opgen.shapes.evaluator import ShapeError

_EXAMPLES = 12  # the valid calls that are changed, and in which parts are hidden


@dataclass(frozen=True)
class Comparison:
    differences: list[Difference]  # one for each cause, with the smallest call that was found for it
    calls: int
    agreed: int  # the calls with all known to which the rule and InferShape give the same shapes


def compare(
    subject: Subject, *, seed: int = 0, calls: int | None = None, valid: Sequence[Call] | None = None
) -> Comparison:
    """`valid` is for a caller that has `valid_calls` already."""
    definition = subject.definition
    valid = valid_calls(definition, seed, calls) if valid is None else valid
    signatures = supported_signatures(definition)
    found: dict[Hashable, dict[str, Difference]] = {}
    made = agreed = 0
    chips: list[str] = []
    # Whether the other chips matter is known only after the calls on the first.
    while chip := next((each for each in subject.chips if each not in chips), None):
        chips.append(chip)
        usable = [each for each in signatures if chip in each.socs] if len(subject.chips) > 1 else signatures
        on_chip: list[Difference] = []
        if subject.has(Inference.SHAPE):
            shapes = _ShapeComparison(subject, chip, usable, seed)
            on_chip += shapes.differences(valid, calls)
            made, agreed = made + shapes.calls, agreed + shapes.agreed
        if subject.has(Inference.DTYPE):
            dtypes = DtypeComparison(subject, chip, usable)
            on_chip += dtypes.differences(valid)
            made += dtypes.calls
        if len(subject.chips) > 1 and usable is signatures and any(chip not in each.socs for each in signatures):
            chips.pop()  # again, without the signatures of other chips
            continue
        for difference in on_chip:
            found.setdefault(difference.cause, {}).setdefault(chip, difference)
    differences = [
        replace(next(iter(by_chip.values())), chips=tuple(by_chip) if len(by_chip) < len(chips) else ())
        for by_chip in found.values()
    ]
    return Comparison(differences, made, agreed)


def missing_constants(subject: Subject, case: Case) -> list[str]:
    """The inputs whose values CANN always gives to InferShape, and the case does not state. It is then not compared."""
    ways = hidings(subject.definition, case.call, subject.value_inputs)
    constant = subject.value_inputs - {name for way in ways if way.part is Part.VALUE for name in way.inputs}
    return [name for name in sorted(constant) if any(each.value is None for each in case.call.tensors_of(name))]


@dataclass(frozen=True)
class _Result:
    position: int  # among the calls that were asked for; one that cannot be run has no result
    call: Call
    ruling: Ruling
    answer: Answer[Shape]


class _ShapeComparison:
    """On one chip."""

    def __init__(self, subject: Subject, chip: str, signatures: Sequence[Supported], seed: int) -> None:
        self.calls = 0
        self.agreed = 0
        self._subject = subject
        self._definition = subject.definition
        self._chip = chip
        self._signatures = signatures
        self._seed = seed
        self._has_hung = False
        self._supported: dict[Hashable, bool] = {}
        rule = self._definition.shapes
        self._value_inputs = subject.value_inputs | {each.name for each in (rule.value_inputs if rule else ())}
        self._guesser = Guesser(self._definition, files.read_code(subject.path), self._value_inputs, seed)

    def differences(self, valid: Sequence[Call], number: int | None) -> list[Difference]:
        found: dict[Hashable, Difference] = {}
        for case in self._definition.testing.cases:
            if difference := self._case_difference(case):
                found.setdefault(difference.cause, difference)
        if self._definition.shapes is None:
            return list(found.values())

        guessed = [trial.call for trial in find_calls(self._subject, self._seed, number, chip=self._chip)]
        results = self._results(self._usable([*valid, *guessed]))
        examples = self._examples(results)
        changed = [each for example in examples for each in neighbours(self._definition, example.call)]
        results += self._results(self._usable(changed))
        for result in sorted(results, key=lambda result: _oddness(result.call)):
            difference = self._known_difference(result)
            self.agreed += difference is None and isinstance(result.answer, Accepted)
            if difference and difference.cause not in found:
                found[difference.cause] = self._smallest(difference, result.call, with_hiding=False)
        hidden = [(example, *each) for example in examples for each in self._unknown_differences(example)]
        mishandled = {part for _, part, each in hidden if each.kind is DifferenceKind.CPP_MISHANDLES_UNKNOWN}
        for example, part, difference in hidden:
            # Code that takes [-2] for a vector is right for some calls by chance, and does not know more.
            is_chance = difference.kind is DifferenceKind.CPP_KNOWS_MORE and part in mishandled
            if difference.cause not in found and not is_chance:
                found[difference.cause] = self._smallest(difference, example.call, with_hiding=True)
        return list(found.values())

    def _usable(self, calls: Iterable[Call]) -> list[Call]:
        """Each call once, with all the values that either side reads, if the chip has a signature for it."""
        complete = {repr(call): call for call in map(self._guesser.with_values, calls)}
        return list(filter(self._is_supported, complete.values()))

    def _is_supported(self, call: Call) -> bool:
        types = [(name, each.dtype, each.format, each.value) for name in call.inputs for each in call.tensors_of(name)]
        key = (*types, *(call.attrs[name] for name in self._definition.binds))
        if key not in self._supported:
            self._supported[key] = any(fits(each, self._definition, call) for each in self._signatures)
        return self._supported[key]

    def _examples(self, results: Sequence[_Result]) -> list[_Result]:
        """Some of the calls on which the two agree: the simplest half, and others at random."""
        agreed = [each for each in results if isinstance(each.answer, Accepted) and not self._known_difference(each)]
        agreed.sort(key=lambda result: _oddness(result.call))
        simplest, others = agreed[: _EXAMPLES // 2], agreed[_EXAMPLES // 2 :]
        return simplest + random.Random(self._seed).sample(others, min(len(others), _EXAMPLES))

    def _ruling(self, call: Call) -> Ruling | None:
        """None if the rule cannot run the call."""
        rule = self._definition.shapes
        if rule is None:
            return None
        try:
            tensors = output_tensors(rule, output_shapes(rule, self._definition, call))
        except ShapeError as error:
            return error
        except (InvalidValueError, OpgenError):
            return None
        return {name: [tensor.shape for tensor in members(given)] for name, given in tensors.items()}

    def _with_counts(self, call: Call, outputs: Ruling | None) -> Call:
        """In CANN, the caller decides how many tensors a dynamic output has."""
        if outputs is None or isinstance(outputs, ShapeError):
            return call
        dynamic = {port.name for port in self._definition.ports if port.is_dynamic}
        counts = {name: len(shapes) for name, shapes in outputs.items() if name in dynamic}
        return replace(call, output_counts={**call.output_counts, **counts})

    def _answers(self, calls: Sequence[Call]) -> list[Answer[Shape]]:
        """There are none after a hang, since each further one would cost the whole time limit."""
        if self._has_hung or not calls:
            return []
        answers = self._subject.shapes(calls, self._chip)
        self.calls += len(answers)
        self._has_hung = any(isinstance(each, Crashed) and each.cause is Cause.HANG for each in answers)
        return answers

    def _results(self, calls: Iterable[Call], *, keep_counts: bool = False) -> list[_Result]:
        ruled: list[tuple[int, Call, Ruling]] = []
        for position, call in enumerate(calls):
            ruling = self._ruling(call if keep_counts else replace(call, output_counts={}))
            if ruling is not None:
                ruled.append((position, self._with_counts(call, ruling), ruling))
        answers = self._answers([call for _, call, _ in ruled])
        return [_Result(*each, answer) for each, answer in zip(ruled, answers, strict=False)]

    def _known_difference(self, result: _Result) -> Difference | None:
        return known_difference(self._definition, result.call, result.ruling, result.answer)

    def _unknown_differences(self, known: _Result) -> Iterator[tuple[Part, Difference]]:
        truth = known.ruling
        if isinstance(truth, ShapeError) or self._known_difference(known):
            return
        ways = list(hidings(self._definition, known.call, self._value_inputs))
        for each in self._results((way.applied(known.call) for way in ways), keep_counts=True):
            way = ways[each.position]
            if found := unknown_difference(self._definition, each.call, each.ruling, each.answer, truth, str(way)):
                yield way.part, found

    def _smallest(self, difference: Difference, known: Call, *, with_hiding: bool) -> Difference:
        """`known` is the call before a part of it was hidden."""
        smallest = difference

        def shows_it(call: Call) -> bool:
            nonlocal smallest
            if _is_degenerate(call) and not _is_degenerate(known):
                return False
            for result in self._results([call]):
                hidden = (each for _, each in self._unknown_differences(result))
                for each in hidden if with_hiding else [self._known_difference(result)]:
                    if each and (each.kind, each.cause) == (difference.kind, difference.cause):
                        smallest = each
                        return True
            return False

        shrink(self._definition, known, shows_it)
        return smallest

    def _case_difference(self, case: Case) -> Difference | None:
        definition = self._definition
        signature = next((each for each in self._signatures if fits(each, definition, case.call, case.outputs)), None)
        if signature is None or missing_constants(self._subject, case):
            return None
        stated = {name: [tensor.shape for tensor in members(given)] for name, given in case.outputs.items()}
        call = with_signature(case.call, signature, definition)
        ruling = self._ruling(call)
        is_valid = ruling is not None and not isinstance(ruling, ShapeError)
        call = self._with_counts(self._with_counts(call, ruling), stated)
        for answer in self._answers([call]):
            if case.fails:
                # Some calls are rejected for their data, which only the reference function sees.
                is_for_reference = is_valid or (ruling is None and definition.testing.reference is not None)
                if isinstance(answer, Rejected) or is_for_reference:
                    return None
                cause = rejection_cause(ruling) if isinstance(ruling, ShapeError) else ("case", case.name)
                does = "accepts it" if isinstance(answer, Accepted) else answer.reason
                return self._failed(case, cause, f"case '{case.name}' should fail, but InferShape {does}")
            if not isinstance(answer, Accepted):
                message = "InferShape " + failure_text(answer, f"case '{case.name}'")
                return replace(self._failed(case, failure_cause(answer), message), line=answer.line)
            for pair in pairs(stated, answer):
                if pair.given is None or contradicts(pair.given, pair.expected):
                    return self._failed(case, ("shape", pair.output), pair.text(f"case '{case.name}'"))
        return None

    def _failed(self, case: Case, cause: Hashable, message: str) -> Difference:
        place = self._definition.locate(("cases", case.name))
        return Difference(DifferenceKind.CASE, cause, message, case.call, in_spec=place)


def _is_degenerate(call: Call) -> bool:
    """Whether it has a scalar or an empty tensor. A reader may take what such a call shows for a special case."""
    return any(tensor.value is None and (not tensor.shape or 0 in tensor.shape) for tensor in call.tensors)


def _oddness(call: Call) -> tuple[bool, bool, int]:
    sizes = [prod(tensor.shape) for tensor in call.tensors if tensor.value is None]
    return _is_degenerate(call), 1 in sizes, sum(sizes)
