"""A def's file as `import` sees it: the items that define each op, and the other code."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import NoReturn

from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.words import listing
from opgen.cpp.lexer import IDENTIFIER, IF_DIRECTIVES
from opgen.cpp.outline import Index, Item, Kind, members, mentioned_by, outline
from opgen.model.definition import Definition

_CLASS = re.compile(r"(?:class|struct)\s+(\w+)\b[^{;]*\{.*\}\s*;", re.DOTALL)
_CLOSING_MACRO = re.compile(r"(?:[A-Z0-9]+_)*END(?:_[A-Z0-9]+)*\b")
_ADD_CONFIG = "REGISTER_OP_AICORE_CONFIG"


@dataclass(frozen=True)
class OpCode:
    """The items that define one op."""

    definition: Definition
    class_item: Item | None  # None if the class comes from a macro or a header
    registration: Sequence[Item]  # its OP_ADD, and the macro calls that make the class
    detached: Sequence[Item]  # members and configs that are defined outside the class

    @property
    def items(self) -> list[Item]:
        items = [*self.registration, *self.detached]
        return [self.class_item, *items] if self.class_item else items

    @property
    def class_names(self) -> frozenset[str]:
        return self.class_item.declares if self.class_item else frozenset({self.definition.op.type})

    @property
    def callback_names(self) -> set[str]:
        return set(IDENTIFIER.findall(" ".join(self.definition.style.callbacks.values())))


class DefFile:
    def __init__(self, source: str, definitions: Sequence[Definition]) -> None:
        self.source = source
        self.path: Path = definitions[0].path
        self.items = outline(source)
        self._line_starts = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
        self._detached: dict[str, list[Item]] = {}  # by the name of the class
        for item in self.items:
            if item.declaration.owner:
                self._detached.setdefault(item.declaration.owner, []).append(item)
            elif item.code.startswith(_ADD_CONFIG) and (names := IDENTIFIER.findall(item.code)[1:]):
                self._detached.setdefault(names[0], []).append(item)
        self.ops = [self._op_code(definition) for definition in definitions]
        own = {item for op in self.ops for item in op.items}
        self.others = [item for item in self.items if item not in own]
        self.index = Index(self.others)

    def locate(self, offset: int) -> Location:
        line = bisect_right(self._line_starts, offset)
        start, stop = self._line_starts[line - 1 : line + 1]
        return Location(self.path, line, offset - start + 1, self.source[start : stop - 1])

    def refuse(self, offset: int, message: str, hint: str) -> NoReturn:
        raise OpgenError(Finding("unsupported-cpp", self.locate(offset), message, hint))

    def used_by_constructor(self, op: OpCode) -> set[Item]:
        return self.index.reach(mentioned_by(op.items) - op.callback_names)

    def check_class(self, op: OpCode, kept: Collection[Item]) -> list[Finding]:
        """Refuse a class that the `kept` code needs as it is. Returns warnings about what a generated one lacks."""
        inside = members(op.class_item) if op.class_item else []
        inside = [member for member in inside if member.kind is Kind.DECLARATION]
        names = {name for member in inside for name in member.declares} - op.class_names
        self._check_callbacks(op, names)
        used = self.used_by_constructor(op)
        self._check_shared_state(op, used)
        for item in kept:
            if item.mentions & op.class_names and (needed := sorted(item.mentions & names)):
                message = f"this code uses {needed[0]}, a member of {op.definition.op.type} that a spec cannot express"
                self.refuse(item.span.start, message, "move that member out of the class")
        return [*self._directives(op, used, kept), *self._unused_members(op, inside)]

    def _op_code(self, definition: Definition) -> OpCode:
        class_line = self._on_line(definition.locate(()))
        registration_line = self._on_line(definition.locate(("registration",)))
        name = definition.op.type
        registration = [item for item in registration_line if {"OP_ADD", name} <= item.mentions]
        classes = {match[1]: item for item in class_line if (match := _CLASS.fullmatch(item.code))}
        class_item = classes.get(name) or next(reversed(classes.values()), None)
        if class_item is None or not registration:
            calls = [item for item in (*class_line, *registration_line) if "(" in item.code and not item.directives]
            calls = [item for item in calls if IDENTIFIER.findall(item.code)[0].isupper()]
            rest = self._rest_of_class(calls[0], calls[-1]) if class_line and calls and not class_item else []
            registration = list(dict.fromkeys([*calls, *rest, *registration]))
        owners = {name, *class_item.declares} if class_item else {name}
        detached = [item for owner in sorted(owners) for item in self._detached.get(owner, ())]
        return OpCode(definition, class_item, registration, detached)

    def _rest_of_class(self, opening: Item, registration: Item) -> list[Item]:
        """One macro may open a class and another close it, with the constructor's statements between them."""
        between = self.items[self.items.index(opening) + 1 : self.items.index(registration)]
        between = [item for item in between if item.kind is Kind.DECLARATION]
        for count, item in enumerate(between, 1):
            if _CLOSING_MACRO.match(item.code):
                return between[:count]
        if between:
            message = "opgen cannot determine whether this is part of the class, because a macro defines the class"
            self.refuse(
                between[0].span.start, message, "write the class without the macro, or move this code after OP_ADD"
            )
        return []

    def _on_line(self, place: Location) -> list[Item]:
        if place.path != self.path:
            return []
        start, stop = self._line_starts[place.line - 1 : place.line + 1]
        first = bisect_right(self.items, start, key=lambda item: item.span.stop)
        last = bisect_left(self.items, stop, key=lambda item: item.span.start)
        return [item for item in self.items[first:last] if item.kind is Kind.DECLARATION]

    def _check_callbacks(self, op: OpCode, member_names: set[str]) -> None:
        for kind, function in op.definition.style.callbacks.items():
            scopes = function.partition("<")[0].split("::")
            if not function or function in member_names or op.class_names.intersection(scopes[:-1]):
                message = (
                    f"a spec cannot name the {kind} callback, because it is a lambda, a member or a complex template"
                )
                hint = "make it a plain function outside the class"
                raise OpgenError(Finding("unsupported-cpp", op.definition.locate(("callbacks", kind)), message, hint))

    def _check_shared_state(self, op: OpCode, used: set[Item]) -> None:
        """A generated constructor changes no variable, so a callback must not rely on that."""
        shared = [item for item in used & self.index.reach(op.callback_names) if item.declaration.has_state]
        if shared:
            variable = min(shared, key=lambda item: item.span.start)
            message = "the constructor may change this, and a callback uses it"
            self.refuse(variable.span.start, message, "make it const, or set it outside the constructor")

    def _directives(self, op: OpCode, used: set[Item], kept: Collection[Item]) -> Iterator[Finding]:
        inside = [directive for item in op.items for directive in item.directives]
        outside_names = mentioned_by(item for item in kept if not item.is_directive("undef")) if inside else set()
        words = [directive.word for directive in inside]
        is_balanced = sum(word in IF_DIRECTIVES for word in words) == words.count("endif")
        choices = []
        for directive in inside:
            is_needed = directive.word in ("define", "undef") and directive.macro in outside_names
            if is_needed or directive.word == "pragma" or not is_balanced:
                message = f"this #{directive.word} is inside the class, and affects code outside it"
                self.refuse(directive.start, message, "move it out of the class")
            if directive.word in (*IF_DIRECTIVES, "include"):
                choices.append(directive.start)
        around_op = {item.condition for item in op.items}
        choices += [item.condition for item in used if item.condition is not None and item.condition not in around_op]
        for offset in sorted(set(choices)):
            message = (
                "the spec records the result of this directive for the current flags, "
                "and will not change with other flags"
            )
            hint = "check that the spec is correct for each build; all builds use the same spec"
            yield Finding("not-carried-over", self.locate(offset), message, hint)

    def _unused_members(self, op: OpCode, inside: Sequence[Item]) -> Iterator[Finding]:
        constructors = [member for member in inside if member.declares & op.class_names and "~" not in member.code]
        used = Index(inside).reach(mentioned_by([*constructors, *op.detached]) - op.class_names)
        unused = [member for member in inside if member not in used and member not in constructors]
        if op.class_item and unused:
            names = listing([min(member.declares, default="a member") for member in unused], 5)
            message = f"the generated class will not have {names}, which the constructor does not use"
            hint = "if other files need these members, move them out of the class"
            yield Finding("not-carried-over", self.locate(op.class_item.span.start), message, hint)
