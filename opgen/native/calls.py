"""Find calls that an op's InferShape accepts, without a rule. Accepted is not valid: many functions check nothing."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from opgen.base import files
from opgen.native.answers import Accepted, Answer, Cause, Crashed, Shape
from opgen.native.guessing import Guesser
from opgen.native.kit_calls import kit_calls
from opgen.native.subject import Subject
from opgen.shapes.call import Call

DEFAULT_CALLS = 150  # random ones

_BATCH = 50
_MOST_BATCHES = 60  # while no call is accepted
_MOST_CRASHES = 300  # each costs a process


class Origin(IntEnum):
    """Where a call comes from. A reader believes the earlier ones more."""

    CASE = 0
    KIT = 1  # a row of the op's CSV
    RULE = 2  # generated from the spec's rule
    PLAIN = 3  # default attributes and equal shapes
    RANDOM = 4

    @property
    def is_guess(self) -> bool:
        return self >= Origin.PLAIN


@dataclass(frozen=True)
class Trial:
    """A call whose dimensions and values are all known, with what InferShape answers."""

    call: Call
    answer: Answer[Shape]
    origin: Origin

    @property
    def is_accepted(self) -> bool:
        return isinstance(self.answer, Accepted)

    @property
    def hangs(self) -> bool:
        return isinstance(self.answer, Crashed) and self.answer.cause is Cause.HANG


def find_calls(
    subject: Subject, seed: int = 0, number: int | None = None, known: Sequence[Call] = (), chip: str | None = None
) -> list[Trial]:
    """Accepted calls and others, the most believable first. The `known` ones are valid by the spec's rule.

    There are `number` random calls, or more if it takes more to have one accepted.
    """
    search = _Search(subject, seed, chip)
    definition = subject.definition
    search.try_stated((case.call for case in definition.testing.runnable_cases), Origin.CASE)
    search.try_stated(kit_calls(definition, subject.value_inputs), Origin.KIT)
    search.try_stated(known, Origin.RULE)
    search.try_guesses(DEFAULT_CALLS if number is None else number)
    return sorted(search.trials, key=lambda trial: trial.origin)


def plain_call(subject: Subject) -> Call:
    """One call for a file that has no InferShape to say whether it is valid."""
    return next(_guesser(subject, 0).plain_calls())


def _guesser(subject: Subject, seed: int) -> Guesser:
    return Guesser(subject.definition, files.read_code(subject.path), subject.value_inputs, seed)


class _Search:
    def __init__(self, subject: Subject, seed: int, chip: str | None) -> None:
        self.trials: list[Trial] = []
        self._subject = subject
        self._chip = chip
        self._rng = random.Random(seed)
        self._guesser = _guesser(subject, seed)
        self._seen: set[str] = set()
        self._accepted: list[Call] = []
        self._failures: dict[int | None, list[Call]] = {}  # by line, in the order in which they were first reached
        self._crashes = 0
        self._has_hung = False

    def try_stated(self, calls: Iterable[Call], origin: Origin) -> None:
        typed = [self._guesser.typed(call) for call in calls if all(each.has_known_shape for each in call.tensors)]
        self._try([call for call in typed if not self._guesser.lacks_values(call)], origin)
        self._try([self._guesser.with_values(call) for call in typed], Origin.RANDOM)

    def try_guesses(self, number: int) -> None:
        self._try(self._guesser.plain_calls(), Origin.PLAIN)
        for done in range(0, number, _BATCH):
            self._try_mutations(min(_BATCH, number - done))
        for _ in range(_MOST_BATCHES):
            if self._accepted or self._has_hung or self._crashes > _MOST_CRASHES:
                break
            self._try_mutations(_BATCH)

    def _try_mutations(self, number: int) -> None:
        if self.trials:
            self._try([self._guesser.mutated(self._parent()) for _ in range(number)], Origin.RANDOM)

    def _parent(self) -> Call:
        """An accepted call, or else one that has probably passed the most checks."""
        if self._accepted:
            return self._rng.choice(self._accepted[:_BATCH])
        lines = list(self._failures)
        if self._rng.random() < 0.6:
            lines = lines[-2:]
        return self._rng.choice(self._failures[self._rng.choice(lines)])

    def _try(self, calls: Iterable[Call], origin: Origin) -> None:
        new = {text: call for call in calls if (text := repr(call)) not in self._seen}
        if not new or self._has_hung:  # each hang costs the whole time limit
            return
        self._seen.update(new)
        for call, answer in zip(new.values(), self._subject.shapes(list(new.values()), self._chip), strict=True):
            trial = Trial(call, answer, origin)
            self.trials.append(trial)
            self._has_hung |= trial.hangs
            self._crashes += isinstance(answer, Crashed) and answer.cause is Cause.CRASH
            if isinstance(answer, Accepted):
                self._accepted.append(call)
            else:
                self._failures.setdefault(answer.line, []).append(call)
