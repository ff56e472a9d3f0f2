"""Verify that an imported spec, rendered and read back, is equivalent to the original def."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from opgen.adopt.regions import MarkedFile
from opgen.base import files
from opgen.base.build_flags import BuildFlags
from opgen.base.findings import Finding, errors
from opgen.cpp.read import read_defs
from opgen.emit import op_def
from opgen.emit.banner import Banner
from opgen.model.definition import Definition
from opgen.model.derive_prototype import derive_prototype
from opgen.model.prototype import first_difference
from opgen.model.registration import meaning
from opgen.rules import review

_SHOWN = 60  # characters of a value in a message


@dataclass(frozen=True)
class Proof:
    original: Definition
    defects: Sequence[Finding]  # those of the original, which the spec keeps
    flags: BuildFlags
    marked: MarkedFile | None = None  # the file that the class stays in, if it becomes a region

    def mismatch(self, built: Definition) -> str | None:
        """Why the spec that was `built` does not replace the original."""
        known = {finding.rule for finding in self.defects}
        for error in errors(review(built)):
            if error.rule not in known or error in built.findings:
                return error.message
        old, new = self.original.style, built.style
        if (old.preamble, old.epilogue) != (new.preamble.strip("\n"), new.epilogue.strip("\n")):
            return "the C++ code that is copied into the spec would change"
        return self._def_mismatch(built) or _siblings_mismatch(self.original, built)

    def _def_mismatch(self, built: Definition) -> str | None:
        path = self.original.path
        if self.marked:
            code = self.marked.rendered(built)
            expected = self.marked.definitions
        else:
            code = op_def.emit(built, Banner(built.rendering.header or "", built.path.name, path.name))
            expected = [self.original]
        found = read_defs(code, path, files.read_header, self.flags, built.vocabulary)
        before = {definition.op.type: meaning(definition) for definition in expected}
        after = {definition.op.type: meaning(definition) for definition in found}
        if before.keys() != after.keys() or len(found) != len(expected):
            return f"the file would register {', '.join(definition.op.type for definition in found)}"
        for name, original in before.items():
            for difference in _differences(original, after[name], ()):
                return difference
        return None


def _siblings_mismatch(original: Definition, built: Definition) -> str | None:
    """Why the spec that was `built` from the imported text would not reproduce the other files of the `original`."""
    if original.also_on != built.also_on or not original.prose.docs_zh.items() <= built.prose.docs_zh.items():
        return "the tables of the README would change"
    if original.prototype is None:
        return None
    if difference := first_difference(original.prototype, derive_prototype(built)):
        return f"in the prototype, {difference}"
    if _prose(original) != _prose(built):
        return "the comments of the prototype would change"
    return None


def _prose(definition: Definition) -> list[object]:
    settings = definition.prototype_settings
    header = (settings.header or None, settings.has_project_header)
    return [definition.prose.brief.split(), definition.prose.docs, settings.doc, settings.notes, header]


def _differences(old: object, new: object, where: tuple[str, ...]) -> Iterator[str]:
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(old.get(key), new.get(key), (*where, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new) and isinstance(old[0], dict):
        for before, after in zip(old, new, strict=True):
            yield from _differences(before, after, (*where, str(before.get("name", "item"))))
    else:
        yield f"{'.'.join(where)} would be {str(new)[:_SHOWN]}, not {str(old)[:_SHOWN]}"
