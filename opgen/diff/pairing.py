"""Decide which old op and which new op are the same one. Files move, and names repeat within a repo."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from opgen.base.progress import with_progress
from opgen.diff.change import Change, Delta
from opgen.diff.ops import compare
from opgen.model.definition import Definition

Pair = tuple[Definition, Definition]

# What two versions of an op have in common, given an op and its place. The best evidence comes first.
_EVIDENCE: tuple[Callable[[Definition, Path], Hashable], ...] = (
    lambda definition, place: (place, definition.op.type),
    lambda definition, _: (definition.name, definition.op.type, bool(definition.op.socs)),
    lambda definition, _: (definition.op.type, bool(definition.op.socs)),
    lambda definition, _: (definition.name, definition.op.type),
    lambda _, place: place,
)


@dataclass
class Pairing:
    pairs: list[Pair] = field(default_factory=list)  # old, then new
    removed: list[Definition] = field(default_factory=list)
    added: list[Definition] = field(default_factory=list)

    def changes(self) -> list[Change]:
        changes = [change for old, new in with_progress(self.pairs) for change in compare(old, new)]
        for definition in self.removed:
            changes.append(Change(definition.op.type, definition.path, Delta("op", "op removed", breaking=True)))
        for definition in self.added:
            changes.append(Change(definition.op.type, definition.path, Delta("op", "op added")))
        return changes


def pair(old: Sequence[Definition], new: Sequence[Definition], old_folder: Path, new_folder: Path) -> Pairing:
    pairing = Pairing(removed=list(old), added=list(new))
    for evidence in _EVIDENCE:
        waiting: defaultdict[Hashable, deque[Definition]] = defaultdict(deque)
        for definition in pairing.removed:
            place = _place(definition, old_folder)
            waiting[is_experimental(place.parent), evidence(definition, place)].append(definition)
        unpaired = []
        for definition in pairing.added:
            place = _place(definition, new_folder)
            if candidates := waiting[is_experimental(place.parent), evidence(definition, place)]:
                pairing.pairs.append((candidates.popleft(), definition))
            else:
                unpaired.append(definition)
        pairing.removed = [definition for candidates in waiting.values() for definition in candidates]
        pairing.added = unpaired
    return pairing


def is_experimental(place: Path) -> bool:
    """Given a path within a version. An op in experimental/ is not its namesake in the main tree."""
    return "experimental" in place.parts


def _place(definition: Definition, folder: Path) -> Path:
    """Where an op is within its version. This is the same for a spec and for the def beside it."""
    return Path(os.path.relpath(definition.path.parent, folder), definition.name)
