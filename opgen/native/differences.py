"""The ways in which a spec and the C++ can answer one call differently, as data and in words."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

from opgen.base.findings import Finding, Location
from opgen.base.words import listing, one_line
from opgen.model.definition import Definition
from opgen.model.terms import Inference, Side
from opgen.native.answers import Accepted, Answer, Crashed, Rejected, Shape
from opgen.native.subject import Subject
from opgen.native.unknowns import contradicts
from opgen.run.case_text import case_text
from opgen.shapes.call import UNKNOWN_DIMENSION, UNKNOWN_RANK, Call
from opgen.shapes.evaluator import ShapeError

Outputs: TypeAlias = Mapping[str, Sequence[Shape]]  # the tensors of each output
Ruling: TypeAlias = Outputs | ShapeError  # what the rule says about a call


class DifferenceKind(Enum):
    SHAPE = auto()  # with all dimensions and values known
    DTYPE = auto()
    CASE = auto()  # the C++ fails a case
    ONLY_RULE_REJECTS = auto()
    ONLY_CPP_REJECTS = auto()
    RULE_KNOWS_MORE = auto()
    CPP_KNOWS_MORE = auto()
    CPP_CRASHES = auto()  # on a valid call in which all is known
    CPP_LEAVES_UNSET = auto()
    CPP_MISHANDLES_UNKNOWN = auto()  # once a part of a valid call is hidden, it crashes, rejects it or is wrong


class _Report(NamedTuple):
    rule: str
    advice: str


_REPORTS = {
    DifferenceKind.SHAPE: _Report("infershape-differs", "correct the one that is wrong"),
    DifferenceKind.DTYPE: _Report("infershape-differs", "correct the one that is wrong"),
    DifferenceKind.CASE: _Report("infershape-differs", "correct the C++ or the case"),
    DifferenceKind.ONLY_RULE_REJECTS: _Report(
        "infershape-checks-differ", "if this call is valid, loosen the rule; if not, add the check to the C++"
    ),
    DifferenceKind.ONLY_CPP_REJECTS: _Report(
        "infershape-checks-differ", "if this call is not valid, make the spec reject it too"
    ),
    DifferenceKind.RULE_KNOWS_MORE: _Report("infershape-checks-differ", "both are right, and the rule is more exact"),
    DifferenceKind.CPP_KNOWS_MORE: _Report(
        "infershape-checks-differ", "code that is generated from the rule would leave more for run time"
    ),
    DifferenceKind.CPP_CRASHES: _Report("infershape-crash", "correct the C++, or make the spec reject this call"),
    DifferenceKind.CPP_LEAVES_UNSET: _Report("infershape-unset", "set every output"),
    DifferenceKind.CPP_MISHANDLES_UNKNOWN: _Report("infershape-unknowns", "treat -1 and [-2] as unknown"),
}


@dataclass(frozen=True)
class Difference:
    kind: DifferenceKind
    cause: Hashable  # equal for differences that one change would probably remove
    message: str
    call: Call
    function: Inference = Inference.SHAPE
    line: int | None = None  # in the C++ file
    in_spec: Location | None = None
    chips: tuple[str, ...] = ()  # those that show it, if others do not

    @property
    def rule(self) -> str:
        return _REPORTS[self.kind].rule

    def finding(self, subject: Subject) -> Finding:
        message = f"{subject.definition.op.type}: {self.message}"
        if self.chips:
            message += f" (on {listing(self.chips)})"
        hint = _REPORTS[self.kind].advice
        if self.kind is not DifferenceKind.CASE:
            case = case_text(subject.definition, self.call)
            if self.kind in (DifferenceKind.ONLY_RULE_REJECTS, DifferenceKind.ONLY_CPP_REJECTS):
                case = case.removesuffix("}") + ", fails: true}"
            hint += f"; to keep this call, paste it under 'cases':  {case}"
        return Finding(self.rule, subject.locate(self.function, self.line), message, hint, self.in_spec)


def known_difference(definition: Definition, call: Call, ruling: Ruling, answer: Answer[Shape]) -> Difference | None:
    """For a call in which all is known."""
    if isinstance(ruling, ShapeError):
        return None if isinstance(answer, Rejected) else _only_rule_rejects(definition, call, ruling, answer)
    rule = definition.locate(("shapes",))
    if not isinstance(answer, Accepted):
        kind = DifferenceKind.ONLY_CPP_REJECTS if isinstance(answer, Rejected) else DifferenceKind.CPP_CRASHES
        message = f"InferShape {failure_text(answer, 'a call that the rule accepts')}"
        return Difference(kind, failure_cause(answer), message, call, line=answer.line, in_spec=rule)
    optional = {port.name for port in definition.ports_of(Side.OUTPUTS) if port.optional}
    unequal = [pair for pair in pairs(ruling, answer) if pair.expected != pair.given]
    for pair in sorted(unequal, key=lambda pair: pair.given is None):
        if pair.given is not None:
            return Difference(DifferenceKind.SHAPE, ("shape", pair.output), pair.text("the rule"), call, in_spec=rule)
        kind = DifferenceKind.RULE_KNOWS_MORE if pair.output in optional else DifferenceKind.CPP_LEAVES_UNSET
        return Difference(kind, ("unset", pair.output), pair.text("the rule"), call, in_spec=rule)
    return None


def unknown_difference(
    definition: Definition, call: Call, ruling: Ruling, answer: Answer[Shape], truth: Outputs, when: str
) -> Difference | None:
    """For a call with a hidden part, which `when` names. With all known, both gave the outputs in `truth`."""
    if isinstance(ruling, ShapeError):
        return None if isinstance(answer, Rejected) else _only_rule_rejects(definition, call, ruling, answer)
    rule = definition.locate(("shapes",))
    kind = DifferenceKind.CPP_MISHANDLES_UNKNOWN
    if not isinstance(answer, Accepted):
        message = f"when {when}, InferShape {failure_text(answer, 'a call that the rule accepts')}"
        return Difference(kind, kind, message, call, line=answer.line, in_spec=rule)
    for pair in pairs(truth, answer):
        if pair.given is None or contradicts(pair.given, pair.expected):
            message = f"when {when}, {pair.given_text}, but with all known it is {list(pair.expected)}"
            return Difference(kind, kind, message, call, in_spec=rule)
    # What only the C++ knows would be lost with it, so that comes first.
    for kind, who in ((DifferenceKind.CPP_KNOWS_MORE, "InferShape"), (DifferenceKind.RULE_KNOWS_MORE, "the rule")):
        for pair in pairs(ruling, answer):
            shapes = (pair.given or (), pair.expected)
            if _knows_more(*(shapes if kind is DifferenceKind.CPP_KNOWS_MORE else reversed(shapes))):
                message = f"when {when}, {who} knows more: {pair.text('the rule')}"
                return Difference(kind, kind, message, call, in_spec=rule)
    return None


def _knows_more(first: Shape, second: Shape) -> bool:
    if UNKNOWN_RANK in (first, second):
        return first != UNKNOWN_RANK
    return any(ours != theirs == UNKNOWN_DIMENSION for ours, theirs in zip(first, second, strict=False))


def _only_rule_rejects(
    definition: Definition, call: Call, error: ShapeError, answer: Accepted[Shape] | Crashed
) -> Difference:
    source = error.source
    place = (
        definition.locate_in_text("shapes", source.line, source.column) if source else definition.locate(("shapes",))
    )
    does, line = ("accepts", None) if isinstance(answer, Accepted) else (f"{answer.reason} in", answer.line)
    message = f"InferShape {does} a call that the rule rejects: {one_line(str(error))}"
    return Difference(DifferenceKind.ONLY_RULE_REJECTS, rejection_cause(error), message, call, line=line, in_spec=place)


def rejection_cause(error: ShapeError) -> Hashable:
    return ("rule", error.source and (error.source.line, error.source.column))


def failure_cause(answer: Rejected | Crashed) -> Hashable:
    text = answer.message if isinstance(answer, Rejected) else answer.reason
    return (isinstance(answer, Rejected), answer.line or re.sub(r"[-\d, ]+", " ", text))


def failure_text(answer: Rejected | Crashed, call: str) -> str:
    """It follows the function's name. `call` says which call that was."""
    if isinstance(answer, Crashed):
        return f"{answer.reason} in {call}"
    return f"rejects {call}: {one_line(answer.message)}" if answer.message else f"rejects {call}"


class Pair(NamedTuple):
    """The shape of one output tensor in the spec, and in the C++."""

    output: str
    label: str
    expected: Shape
    given: Shape | None

    @property
    def given_text(self) -> str:
        if self.given is None:
            return f"InferShape does not set {self.label}"
        return f"InferShape gives {self.label} the shape {list(self.given)}"

    def text(self, authority: str) -> str:
        return f"{self.given_text}, and {authority} gives {list(self.expected)}"


def pairs(expected: Outputs, answer: Accepted[Shape]) -> Iterator[Pair]:
    for name, shapes in expected.items():
        for index, (shape, given) in enumerate(zip(shapes, answer.outputs[name], strict=False)):
            yield Pair(name, f"'{name}'" if len(shapes) == 1 else f"'{name}[{index}]'", shape, given)
