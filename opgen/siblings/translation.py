"""Translate the InferShape that a C++ file registers for an op."""

from collections.abc import Iterator
from typing import NamedTuple

from opgen.cpp.errors import UnsupportedError
from opgen.cpp.translation.paths import explore
from opgen.cpp.translation.source import SourceFile, line_of
from opgen.cpp.translation.statements import Run
from opgen.cpp.translation.writing import LoopError, rule_text
from opgen.shapes import tree
from opgen.shapes.checker import check_rule
from opgen.shapes.interface import Interface
from opgen.shapes.parsing import InvalidRuleError
from opgen.shapes.scope import given_names
from opgen.siblings.registrations import DATA_DEPENDENCY, Registered, registration_sites

_LONGEST_LINE = 200


class Loss(NamedTuple):
    """Something in the hand-written file that the generated file would not have."""

    line: int
    what: str  # a noun phrase, such as "InferShapeRange of Add" or "the function 'Pad', which other files may use"
    symbol: str = ""  # the name of such a function; nothing is lost if no other file uses it


class Translation(NamedTuple):
    rule: str  # it passes the checker, but has not been run
    losses: tuple[Loss, ...]
    infers_dtypes: bool  # whether the file registers InferDataType for the op; this is not among the losses


class UntranslatableError(Exception):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line
        self.reason = reason


def translate(source: str, op: str, interface: Interface) -> Translation:
    """`interface` has the spec's names, and the prototype's positions as its indices."""
    source = source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    line = 1
    try:
        file = SourceFile(source)
        function = file.infer_shape(op)
        line = line_of(function)
        names: dict[str, str] = {}
        outcome = explore(lambda path: Run(file, interface, path, names).outcome(function))
        text = rule_text(outcome, names, [*given_names(interface), *(each.name for each in interface.outputs)])
        if text is None:
            raise UnsupportedError("a function that rejects every call")
        if max(map(len, text.split("\n"))) > _LONGEST_LINE:
            raise UnsupportedError("a function whose rule would have lines that are too long to read")
        rule = check_rule(text, interface)
    except UnsupportedError as error:
        raise UntranslatableError(
            line_of(error.node) if error.node else line, f"opgen cannot translate {error}"
        ) from None
    except LoopError as error:
        raise UntranslatableError(
            error.line, "opgen cannot translate a condition in a loop that is not a check"
        ) from None
    except RecursionError:
        raise UntranslatableError(line, "opgen cannot translate code that is nested so deeply") from None
    except InvalidRuleError as error:
        raise UntranslatableError(line, f"the translation is not a valid rule: {error.mistakes[0].message}") from None
    infers_dtypes = any(site.registered == Registered(op, "InferDataType") for site in registration_sites(source))
    return Translation(text, tuple(sorted(_losses(source, file, op, rule))), infers_dtypes)


def _losses(source: str, file: SourceFile, op: str, rule: tree.Rule) -> Iterator[Loss]:
    read = {node.tensor.input.index for node in rule.nodes if isinstance(node, tree.ValuesOf)}
    kept = {"InferShape", "InferDataType", *(f"{DATA_DEPENDENCY}({index})" for index in read)}
    if read:
        kept.add(DATA_DEPENDENCY)
    for site in registration_sites(source):
        if site.registered.op != op or site.registered.what not in kept:
            yield Loss(source.count("\n", 0, site.offset) + 1, str(site.registered))
    for name, node in file.exported.items():
        yield Loss(line_of(node), f"the function '{name}', which other files may use", name)
    for node in file.unread:
        yield Loss(line_of(node), "code that is not a function, a constant or a registration")
