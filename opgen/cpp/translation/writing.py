"""From the paths through a function to the text of a rule."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from keyword import iskeyword

from opgen.base.words import snake_case
from opgen.cpp.translation import terms
from opgen.cpp.translation.paths import Accepted, Fork, Outcome, Rejected
from opgen.cpp.translation.terms import Term, term
from opgen.shapes.interface import Type

_WIDTH = 100
_WORTH_A_NAME = 24  # characters
_STRING = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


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
    module = ast.parse("\n".join(_lines(statements)))
    free: dict[str, str] = {}
    for text, name in names.items():
        name = name if name.isupper() else snake_case(name)
        if name.isascii() and not iskeyword(name) and name not in (*taken, *free.values(), "i", "j", "k"):
            free[text] = name
    _add_patterns(module, free)
    _add_names(module, free)
    return _STRING.sub(lambda found: terms.quoted(ast.literal_eval(found[0])), ast.unparse(module))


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
        return [_check(outcome, terms.negation(condition), if_true), *if_false]
    if isinstance(if_false, Rejected):
        return [_check(outcome, condition, if_false), *if_true]
    if outcome.question.loop and if_true != if_false:
        raise LoopError(outcome.question.line)
    return _merged(condition, if_true, if_false)


def _check(fork: Fork, condition: Term, rejected: Rejected) -> _Assert:
    if fork.question.loop:
        condition = term(f"all({condition} {fork.question.loop})", Type.BOOL)
    return _Assert(condition, rejected.message)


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
    checks = [each for each in common if not isinstance(each, _Set)]
    return [*checks, _If(condition, body, otherwise), *(each for each in common if each not in checks)]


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
    """`n == 1 or n == 2` as `n in [1, 2]`."""
    options = [each.text.rpartition(" == ") for each in terms.operands(condition, ast.Or)]
    subjects = {subject for subject, _, _ in options}
    are_literals = all(re.fullmatch(r"-?\d+|'\w*'", value) for _, _, value in options)
    if len(options) > 1 and len(subjects) == 1 and are_literals and " " not in options[0][0]:
        return f"{subjects.pop()} in [{', '.join(value for _, _, value in options)}]"
    return condition.text


class _Renamer(ast.NodeTransformer):
    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names

    def visit(self, node: ast.AST) -> ast.AST:
        name = self._names.get(ast.unparse(node)) if isinstance(node, ast.expr) else None
        return ast.Name(name) if name else self.generic_visit(node)


def _uses(statements: list[ast.stmt]) -> list[str]:
    return [ast.unparse(node) for each in statements for node in ast.walk(each) if isinstance(node, ast.expr)]


def _add_patterns(module: ast.Module, names: Mapping[str, str]) -> None:
    """A check of an input's rank becomes a pattern, if the code has names for the dimensions that it uses."""
    for position, statement in enumerate(module.body):
        found = re.fullmatch(r"assert rank\((\w+)\) == ([1-8])(, .*)?", ast.unparse(statement))
        if not found:
            continue
        later = module.body[position + 1 :]
        sizes = [f"{found[1]}[{axis}]" for axis in range(int(found[2]))]
        used = {size: names.get(size, "") for size in sizes if size in _uses(later)}
        if used and all(used.values()):
            pattern = ", ".join(used.get(size, "_") for size in sizes)
            module.body[position] = ast.parse(f"{found[1]}: [{pattern}]").body[0]
            for each in later:
                _Renamer(used).visit(each)
            names = {ast.unparse(_Renamer(used).visit(ast.parse(text))): name for text, name in names.items()}


def _add_names(module: ast.Module, names: Mapping[str, str]) -> None:
    """A long expression that is used several times keeps its name from the code."""
    for text in sorted(names, key=len, reverse=True):
        if len(text) < _WORTH_A_NAME or _uses(module.body).count(text) < 2:
            continue
        position = next(place for place, each in enumerate(module.body) if text in _uses([each]))
        if re.search(r"\b(if|and|or|for)\b", ast.unparse(module.body[position]).partition(text)[0]):
            continue  # computing it earlier might reject a call
        _Renamer({text: names[text]}).visit(module)
        module.body.insert(position, ast.parse(f"{names[text]} = {text}").body[0])
