"""Which branch of each open `#if` is taken, and what the build could do to change that."""

from dataclasses import dataclass

from opgen.cpp.errors import UnsupportedError
from opgen.cpp.lexer import IF_DIRECTIVES
from opgen.cpp.preprocessing import conditions
from opgen.cpp.preprocessing.directives import Directive
from opgen.cpp.preprocessing.macros import Flags, Macros, merged


@dataclass
class Branch:
    """The current branch of an open `#if`."""

    active: bool
    settled: bool  # no later branch of this #if is taken
    undecided: bool = False  # opgen cannot tell which branch is taken, and takes none
    flags: Flags = frozenset()  # the macros that the build could set to change which branch is taken
    guard: Flags = frozenset()  # an include guard counts among those only if it has an #else


class Branches:
    """The open `#if`s of one file. `flags` decide whether the file itself is included."""

    def __init__(self, macros: Macros, flags: Flags) -> None:
        self._macros = macros
        self._stack = [Branch(active=True, settled=True, flags=flags)]

    @property
    def current(self) -> Branch:
        return self._stack[-1]

    @property
    def is_open(self) -> bool:
        return len(self._stack) > 1

    def follow(self, directive: Directive) -> None:
        """Apply an `#if`, `#ifdef`, `#ifndef`, `#elif`, `#else` or `#endif`."""
        if directive.word in IF_DIRECTIVES:
            outer = self.current
            self._stack.append(Branch(False, not outer.active, outer.undecided, outer.flags))
        elif not self.is_open:
            raise UnsupportedError(f"this #{directive.word} has no #if")
        branch = self.current
        if directive.word == "endif":
            self._stack.pop()
        elif branch.settled:
            branch.active = False
            branch.flags = merged(branch.flags, branch.guard)
        elif directive.provides and self._macros.is_unknown(directive.provides):
            self._assume_undefined(directive, branch)
        else:
            decision = conditions.evaluate(directive.condition, self._macros)
            branch.active = decision.holds is True
            branch.undecided = decision.holds is None
            branch.settled = decision.holds is not False
            branch.flags = merged(branch.flags, decision.flags)

    def _assume_undefined(self, directive: Directive, branch: Branch) -> None:
        name = directive.provides
        flags = self._macros.flags_of(name) | {name}
        if name in self._macros.ruled_out:
            flags -= {name}
        branch.active = branch.settled = True
        if directive.is_guard:
            branch.guard = flags
        else:
            branch.flags = merged(branch.flags, flags)
