"""From the paths through a function to the text of a rule."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile

from opgen.cpp.translation import terms
from opgen.cpp.translation.paths import Accepted, Fork, Outcome, Rejected
from opgen.cpp.translation.polish import polished
from opgen.cpp.translation.terms import Term, term
from opgen.shapes.interface import Type

_WIDTH = 100


class LoopError(Exception):
    """A condition in a loop does more than reject the call."""

    def __init__(self, line: int) -> None:
        super().__init__(line)
        self.line = line


@dataclass(frozen=True)
class _Assert:
    condition: Term
    message: str


@dataclass(frozen=True)
class _Set:
    output: str
    shape: Term


@dataclass(frozen=True)
class _If:
    condition: Term
    body: tuple["_Statement", ...]
    otherwise: tuple["_Statement", ...]


_Statement = _Assert | _Set | _If


def rule_text(outcome: Outcome, names: Mapping[str, str], taken: Collection[str]) -> str | None:
    """None if every call is rejected. `names` has the code's names for terms, and `taken` those of the op."""
    statements = _statements(outcome)
    if isinstance(statements, Rejected):
        return None
    return polished("\n".join(_lines(statements)) or "pass", names, taken)


def _statements(outcome: Outcome) -> list[_Statement] | Rejected:
    if isinstance(outcome, Accepted):
        return [_Set(name, shape) for name, shape in outcome.outputs.items()]
    if isinstance(outcome, Rejected):
        return outcome
    condition = outcome.question.condition
    if_true, if_false = _statements(outcome.if_true), _statements(outcome.if_false)
    if isinstance(if_true, Rejected):
        if isinstance(if_false, Rejected):
            return if_false
        return _with_check(outcome, terms.negation(condition), if_true, if_false)
    if isinstance(if_false, Rejected):
        return _with_check(outcome, condition, if_false, if_true)
    if outcome.question.loop and if_true != if_false:
        raise LoopError(outcome.question.line)
    return _merged(condition, if_true, if_false)


def _with_check(fork: Fork, condition: Term, rejected: Rejected, rest: list[_Statement]) -> list[_Statement]:
    if fork.question.loop:
        condition = term(f"all({condition} {fork.question.loop})", Type.BOOL)
    message = rejected.message
    if rest and isinstance(following := rest[0], _Assert):
        both = terms.joined("and", condition, following.condition)
        if equality := _as_equal_shapes(both):
            return [_Assert(equality, following.message or message), *rest[1:]]
        if message and message == following.message and len(both.text + message) < _WIDTH:
            return [_Assert(both, message), *rest[1:]]
    return [_Assert(condition, message), *rest]


def _as_equal_shapes(condition: Term) -> Term | None:
    """One comparison in place of those of two ranks and of each dimension."""
    pattern = r"rank\((\w+)\) == rank\((\w+)\) and all\(\((\w+)\[i\] == (\w+)\[i\] for i in range\(rank\((\w+)\)\)\)\)"
    found = re.fullmatch(pattern, condition.text)
    if found and {found[1], found[2]} == {found[3], found[4]} >= {found[5]}:
        return term(f"{found[1]} == {found[2]}", Type.BOOL)
    return None


def _merged(condition: Term, if_true: list[_Statement], if_false: list[_Statement]) -> list[_Statement]:
    """What both branches do goes after the `if`."""
    common = [each for each in if_true if each in if_false]
    body, otherwise = (tuple(each for each in branch if each not in common) for branch in (if_true, if_false))
    if not body:
        condition, body, otherwise = terms.negation(condition), otherwise, body
    match body, otherwise:
        case (), ():
            return common
        case [_Assert(required, message)], ():
            return [_Assert(terms.joined("or", terms.negation(condition), required), message), *common]
        case [_Set(output, first)], [_Set(_, second)] if len(f"{output}{first}{condition}{second}") < _WIDTH - 20:
            return [*common, _Set(output, term(f"{first} if {condition} else {second}", Type.INTS))]
    before = list(takewhile(lambda each: each in common and not isinstance(each, _Set), if_true))
    return [*before, _If(condition, body, otherwise), *(each for each in common if each not in before)]


def _lines(statements: Collection[_Statement], indent: str = "") -> Iterator[str]:
    outputs: dict[Term, list[str]] = {}
    for statement in statements:
        match statement:
            case _Assert(condition, message):
                yield f"{indent}assert {_shortened(condition)}" + (f", {message!r}" if message else "")
            case _If(condition, body, otherwise):
                yield f"{indent}if {_shortened(condition)}:"
                yield from _lines(body, indent + " ")
                if otherwise:
                    yield f"{indent}else:"
                    yield from _lines(otherwise, indent + " ")
            case _Set(output, shape):
                outputs.setdefault(shape, []).append(output)
    for shape, equal in outputs.items():
        yield indent + " = ".join([*equal, shape.text])


def _shortened(condition: Term) -> str:
    """`n == 1 or n == 2` as `n in [1, 2]`, and the test for a shape with one dimension as `x == [1]`."""
    condition = term(
        re.sub(r"(?<!not )\brank\((\w+)\) == 1 and \1\[0\] == (\d+)(?=$|\)| and | or )", r"\1 == [\2]", condition.text),
        Type.BOOL,
    )
    options = [each.text.rpartition(" == ") for each in terms.operands(condition, ast.Or)]
    subjects = {subject for subject, _, _ in options}
    are_literals = all(re.fullmatch(r"-?\d+|'\w*'", value) for _, _, value in options)
    if len(options) > 1 and len(subjects) == 1 and are_literals and " " not in options[0][0]:
        return f"{subjects.pop()} in [{', '.join(value for _, _, value in options)}]"
    return condition.text
