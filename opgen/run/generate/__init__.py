"""Seeded calls that pass an op's shape rule, and that together reach every part of it."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from math import prod

from opgen.model.definition import Definition
from opgen.model.shape_inference import limit_reported
from opgen.model.terms import Side
from opgen.run.generate.attributes import choose_attribute
from opgen.run.generate.choices import Chooser, Goal
from opgen.run.generate.dtypes import VisibleDtypes
from opgen.run.generate.explorer import Decision, Explorer
from opgen.shapes import tree
from opgen.shapes.budget import TooMuchWorkError, shared_budget
from opgen.shapes.call import Call
from opgen.shapes.evaluator import ShapeError

DEFAULT_CALLS = 300

_CALLS_OF_ROUND = 25  # each round has its own limits on work, so that these do not limit the number of calls
_STEPS_OF_ROUND = 5000  # the number of statements to try; a rule may never accept rank 0, for example
_ROUNDS_FOR_FIRST_CALL = 4
_FEW_CALLS = 10  # with large tensors
_PATIENCE = 200  # the attempts before a huge call is accepted
_SMALL_ELEMENTS, _LARGE_ELEMENTS, _MOST_ELEMENTS = 5000, 100_000, 1 << 21  # in one tensor


class _Size(Enum):
    EMPTY = auto()  # an input or an output has no elements
    SMALL = auto()
    LARGE = auto()
    HUGE = auto()


@dataclass
class Generated:
    calls: list[Call] = field(default_factory=list)
    unreached: list[str] = field(default_factory=list)  # parts of the rule that neither a call nor a case reaches


def generate_calls(definition: Definition, seed: int = 0, number: int | None = None) -> Generated:
    """The calls state dtypes, formats and values only where the rule reads them.

    There are fewer than `number` if more are hard to find, and more if it takes more to reach each part of the rule.
    Without a rule, they are the cases with other attributes.
    """
    number = DEFAULT_CALLS if number is None else number
    chooser = Chooser(definition, seed)
    if definition.shapes is None:
        return Generated(_varied_cases(definition, chooser, number))
    with limit_reported(definition):
        return _Search(definition, definition.shapes, chooser).run(number)


def _varied_cases(definition: Definition, chooser: Chooser, number: int) -> list[Call]:
    examples = [case.call for case in definition.testing.runnable_cases]
    if small := [call for call in examples if all(prod(each.shape) <= _SMALL_ELEMENTS for each in call.tensors)]:
        examples = small
    else:
        number = min(number, _FEW_CALLS)
    free = [attr for attr in definition.op.attrs if attr.name not in definition.binds]
    calls: list[Call] = []
    for _ in range(number if examples else 0):
        chooser.start_call()
        example = chooser.rng.choice(examples)
        shapes = [list(tensor.shape) for tensor in example.tensors]
        changed = [attr for attr in free if chooser.chance(0.7)]
        attrs = {attr.name: choose_attribute(chooser, attr, shapes, is_read=False) for attr in changed}
        call = replace(example, attrs={**example.attrs, **attrs})
        if call not in examples and call not in calls:
            calls.append(call)
    return calls


class _Search:
    def __init__(self, definition: Definition, rule: tree.Rule, chooser: Chooser) -> None:
        self._definition = definition
        self._rule = rule
        self._chooser = chooser
        self._examples = [case.call for case in definition.testing.runnable_cases]
        self._branches = _branches(rule)
        self._dtypes = VisibleDtypes(definition, rule)
        self._wanted: set[Hashable] = {*self._branches, *Goal, *_presences(definition), *self._dtypes.combinations}
        self._reached: set[Hashable] = set()
        self._calls: list[Call] = []
        self._seen: set[str] = set()
        self._attempts = 0
        self._furthest: Explorer | None = None  # of the attempts that have failed since the last valid call
        self._sizes: Counter[_Size] = Counter()

    def run(self, number: int) -> Generated:
        for _ in range(_ROUNDS_FOR_FIRST_CALL):
            self._round(1, must_reach_all=number == 1)
            if self._calls:
                break
        while 0 < len(self._calls) < number:
            before = len(self._calls)
            enough = min(before + _CALLS_OF_ROUND, number)
            self._round(enough, must_reach_all=enough == number)
            if len(self._calls) - before < (enough - before) / 5:
                break
        with shared_budget():
            for example in self._examples:
                self._reached |= self._explorer().decisions_of(example)
        unreached = (text for decision, text in self._branches.items() if decision not in self._reached)
        return Generated(self._calls, list(dict.fromkeys(unreached)))

    def _explorer(self) -> Explorer:
        return Explorer(self._definition, self._rule, self._chooser, self._dtypes)

    def _round(self, enough: int, *, must_reach_all: bool) -> None:
        steps = 0
        with shared_budget():
            while steps < _STEPS_OF_ROUND:
                is_full = len(self._calls) >= enough
                if is_full and (not must_reach_all or self._wanted <= self._reached):
                    return
                steps += self._attempt(is_full=is_full) + 1

    def _attempt(self, *, is_full: bool) -> int:
        """Try to add one call, and return the steps that it took."""
        self._attempts += 1
        chooser = self._chooser
        chooser.start_call()
        explorer = self._explorer()
        # A valid call helps with conditions that random calls rarely satisfy.
        if self._examples and chooser.chance(0.15):
            explorer.start_from(chooser.rng.choice(self._examples), keep=0.7)
        elif self._calls and chooser.chance(0.15):
            explorer.start_from(chooser.rng.choice(self._calls), keep=0.6)
        elif self._furthest and chooser.chance(0.5):
            explorer.resume(self._furthest, keep=0.75)
        try:
            call = explorer.find_call()
            size = _size([*(tensor.shape for tensor in call.tensors), *explorer.output_shapes()])
        except ShapeError:
            if self._furthest is None or explorer.passed >= self._furthest.passed:
                self._furthest = explorer
            return explorer.steps
        except TooMuchWorkError:
            # A rule that loops over values is not at fault if the attempt gave it very many.
            if sum(len(each.value or ()) for group in explorer.tensors.values() for each in group) <= _SMALL_ELEMENTS:
                raise
            return _STEPS_OF_ROUND // 3  # it was slow, so a round has only a few of these
        self._furthest = None
        features = (explorer.decisions | _features(self._definition, call)) & self._wanted
        if size is not _Size.EMPTY:
            features |= {Goal.ORDINARY, *explorer.combinations()}
        has_room = not is_full and self._has_room(size) and repr(call) not in self._seen
        is_new = not features <= self._reached
        # A huge call is slow, so it must be the only way to reach something.
        if size is _Size.HUGE and self._attempts < _PATIENCE:
            is_new = False
        if has_room or is_new:
            self._calls.append(call)
            self._seen.add(repr(call))
            self._sizes[size] += 1
            self._reached |= features
        return explorer.steps

    def _has_room(self, size: _Size) -> bool:
        """Empty calls show little, and large ones are slow."""
        if size is _Size.EMPTY:
            return self._sizes[size] < 2 + len(self._calls) / 6
        if size is _Size.LARGE:
            return self._sizes[size] < _FEW_CALLS + len(self._calls) / 30
        return size is _Size.SMALL


def _size(shapes: Sequence[Sequence[int]]) -> _Size:
    """Raises `ShapeError` if the call is too large to run."""
    elements = max((prod(max(dimension, 1) for dimension in shape) for shape in shapes), default=0)
    if elements > _MOST_ELEMENTS:
        raise ShapeError("the call is too large")
    if elements > _LARGE_ELEMENTS:
        return _Size.HUGE
    if any(0 in shape for shape in shapes):
        return _Size.EMPTY
    return _Size.SMALL if elements <= _SMALL_ELEMENTS else _Size.LARGE


def _presences(definition: Definition) -> list[tuple[str, bool]]:
    optional = [port.name for port in definition.ports_of(Side.INPUTS) if port.optional]
    return [(name, is_present) for name in optional for is_present in (True, False)]


def _features(definition: Definition, call: Call) -> set[Hashable]:
    features: set[Hashable] = {(port.name, port.name in call.inputs) for port in definition.ports_of(Side.INPUTS)}
    for tensor in call.tensors:
        if tensor.value is None and not tensor.shape:
            features.add(Goal.RANK_0)
        if tensor.value is None and 0 in tensor.shape:
            features.add(Goal.EMPTY)
    return features


def _branches(rule: tree.Rule) -> dict[Decision, str]:
    """Both results of each condition in the rule, with a description."""
    branches = {}
    for node in rule.nodes:
        for holds in (True, False):
            result = "true" if holds else "false"
            if isinstance(node, tree.Branch):
                branches[Decision(id(node.condition.test), holds)] = f"'{node.condition.source.on_one_line}' {result}"
            if isinstance(node, tree.Assign | tree.MatchInput | tree.MatchList | tree.Condition):
                for choice in tree.walk(node):
                    if isinstance(choice, tree.Choice):
                        description = f"a condition in '{node.source.on_one_line}' {result}"
                        branches[Decision(id(choice.condition), holds)] = description
    return branches
