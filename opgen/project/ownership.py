"""Decide what a spec may write in a file: all of it, some regions, or nothing."""

import os
import posixpath
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.mark import MARK_START, REGION_BEGIN, Mark, read_mark
from opgen.base.regions import (
    Region,
    fill_regions,
    find_regions,
    has_markers,
    marker_lines,
    markers_in_generated_file,
)
from opgen.conventions.torch_binding import Binding
from opgen.emit import SHARED_KINDS, Backend, Kind
from opgen.model.definition import Definition
from opgen.project import removals, sources
from opgen.project.layout import Project
from opgen.project.output_path import clash
from opgen.project.region_registration import missing_registration
from opgen.project.removals import Removal
from opgen.project.schema import SOC
from opgen.siblings.registrations import registered_in


class Claim(NamedTuple):
    """What one spec wants in one file."""

    spec: Path
    output: str  # relative to the root
    path: Path  # the file itself, with links followed
    text: str  # the whole file, or the file that `bodies` go into
    is_current: bool
    bodies: Mapping[Region, str] = {}
    regions: tuple[Region, ...] = ()  # all the regions in the file
    objection: Finding | None = None  # why it may only be written with --force
    old: str | None = None  # the file as it was read, or None if it was missing
    removes: Sequence[Removal] = ()  # the hand-written registrations in the text that it replaces
    is_shared: bool = False


@dataclass(frozen=True)
class Target:
    """One output of one spec."""

    project: Project
    destination: Path  # the project's root, or the folder of -o
    definition: Definition
    spec: str  # relative to the root
    kind: str
    output: str  # relative to `destination`
    shared_output: str = ""  # the one that this file includes, also relative to `destination`
    binding: Binding | None = None
    soc: str = ""  # if the file is for one chip

    @cached_property
    def backend(self) -> Backend:
        return self.project.backend(self.kind)

    def claim_file(self, path: Path, old: str | None, text: str) -> Claim:
        backend = self.backend
        is_current = old is not None and files.is_same_text(old, text)
        is_shared = backend.included_by is not None
        claim = Claim(self.definition.path, self.output, path, text, is_current, old=old, is_shared=is_shared)
        if old is None or is_current:
            return claim
        # A spec or a template can put markers into a generated file. Any others show code that someone wants to keep.
        if has_markers(old, backend.comments) and (backend.starts_once or not has_markers(text, backend.comments)):
            raise OpgenError(markers_in_generated_file(old, files.shown(path), backend.comments))
        objection = self._objection(read_mark(old, backend.comments), path)
        return claim._replace(objection=objection, removes=self._removals(path, old))

    def over_edited_copy(self, claim: Claim, old: str, source: str, source_path: Path) -> Claim:
        """`claim` replaces a file under the folder of -o with a new copy of `source`."""
        objection = self._objection(read_mark(old, self.backend.comments), claim.path)
        if has_markers(old, self.backend.comments):
            what = f"this file, which differs from {source_path} outside its regions"
            objection = self._foreign(Location(files.shown(claim.path)), what)
        copied = registered_in(source)
        removes = [each for each in self._removals(claim.path, old) if each.registered not in copied]
        return claim._replace(objection=objection or claim.objection, removes=[*claim.removes, *removes])

    def _removals(self, path: Path, old: str) -> list[Removal]:
        if CommentStyle.CPP not in (self.backend.comments, CommentStyle.of_file(path.name)):
            return []
        if read_mark(old, self.backend.comments) is None:
            return removals.in_hand_written(old, files.shown(path))
        if self.backend.template:  # it can have written anything
            return []
        return removals.added_to_generated(old, files.shown(path), self.definition.op.type)

    def _objection(self, mark: Mark | None, path: Path) -> Finding | None:
        if mark is None:
            return self._foreign(Location(files.shown(path)), "this file, which opgen did not write")
        if self.backend.included_by and not mark.spec:
            return None
        if self.backend.included_by or not mark.spec:
            return self._foreign(Location(files.shown(path)), "this file, which is another kind of output")
        written_to = marked_outputs(mark, self.project)
        is_in_place = any(files.real(self.destination / output) == path for output in written_to)
        if self._is_other_spec(mark.spec):
            if self._also_writes(mark.spec, path):
                return clash(self.definition.path, self.output, f"for {files.shown(self.project.root / mark.spec)}")
            if is_in_place:
                return None
        elif is_in_place or self._is_this_spec(mark.spec):
            return None
        elif any(posixpath.basename(output) == path.name for output in written_to):
            return None  # the spec in the mark is gone, and the file has kept its name: the op's folder was moved
        return self._foreign(Location(files.shown(path)), f"this file, which is a copy of an output of {mark.spec}")

    def claim_regions(self, path: Path, old: str | None, kept: str, origin: Path, wanted: Mapping[str, str]) -> Claim:
        """`wanted` has the new text of each region of `kept`, which comes from the file `origin`."""
        backend = self.backend
        regions = find_regions(kept, origin, backend.comments)
        mark = backend.comments.line(str(Mark(self.spec)))
        bodies = {}
        objection = None
        removes: list[Removal] = []
        for name, body in wanted.items():
            if has_markers(body, backend.comments):
                message = f"the text for the region '{name}' contains a region marker"
                raise OpgenError(
                    Finding("invalid-region", Location(self.definition.path), message, "remove the marker")
                )
            if region := self._find_region(name, regions, is_only=len(wanted) == 1):
                bodies[region] = f"{mark}\n{body}"
                if self.kind == Kind.DEF and (missing := missing_registration(self.definition, kept, region)):
                    raise OpgenError(*missing)
                objection = objection or self._region_objection(region, path)
                start = removals.start_of_hand_written(kept, region, self.kind)
                if start < region.end:
                    objection = objection or self._text_objection(kept, region, body)
                if self.kind == Kind.DEF:
                    removes += removals.in_region(kept, region, start)
        if not bodies:
            markers = marker_lines(next(iter(wanted), ""), backend.comments)
            message = f"this file has no region for {self.definition.path}"
            hint = f"mark its place with the lines '{markers.begin}' and '{markers.end}'"
            hint += f", or list {self.kind} under 'skip' in the spec"
            raise OpgenError(Finding("invalid-region", Location(origin), message, hint))
        is_current = old is not None and files.is_same_text(old, fill_regions(kept, bodies))
        return Claim(
            self.definition.path, self.output, path, kept, is_current, bodies, regions, objection, old, removes
        )

    def _find_region(self, name: str, regions: tuple[Region, ...], *, is_only: bool) -> Region | None:
        """A spec's only region needs no name, and is still found after its op is renamed."""
        matches = [region for region in regions if region.name == name]
        if is_only and not matches:
            matches = [region for region in regions if region.spec and self._is_this_spec(region.spec)]
        if is_only and not matches and len(regions) == 1 and not regions[0].name:
            matches = list(regions)
        return matches[0] if matches else None

    def _region_objection(self, region: Region, path: Path) -> Finding | None:
        if region.spec is None or not self._is_other_spec(region.spec):
            return None
        if self._also_writes(region.spec, path):
            return clash(self.definition.path, self.output, f"for {files.shown(self.project.root / region.spec)}")
        return self._foreign(region.location, f"this region, which is a copy of an output of {region.spec}")

    def _text_objection(self, text: str, region: Region, body: str) -> Finding | None:
        """For a region with hand-written text in it."""
        from opgen.project.region_text import is_replaceable  # it brings the C++ parser with it

        if region.spec:
            what = "text that was added at the end of this region"
        elif is_replaceable(text, region, body, self.definition, self.kind):
            return None
        else:
            what = "text that opgen did not write, and has not shown to mean the same as the spec"
        hint = "move what you want to keep out of the markers; to replace the rest, run 'opgen render --force'"
        return Finding("foreign-file", region.location, f"{self.definition.path} would replace {what}", hint)

    def _is_this_spec(self, spec: str) -> bool:
        if spec == self.spec:
            return True
        return files.real_place(self.project.root / spec) == files.real_place(self.definition.path)

    def _is_other_spec(self, spec: str) -> bool:
        return not self._is_this_spec(spec) and os.path.isfile(self.project.root / spec)

    def _also_writes(self, spec: str, path: Path) -> bool:
        """A run on all specs sees every clash.

        A run on some specs can only use the mark, and the spec that it names.
        """
        try:
            definition = sources.load_spec(self.project.root / spec, self.project)
        except OpgenError:
            outputs = list(self.project.outputs_of(spec).values())
        else:
            outputs = [
                output
                for kind, pattern in outputs_of(definition, spec, self.project).items()
                for output in files_by_soc(definition, self.project, kind, pattern).values()
            ]
        return any(files.real(self.destination / output) == path for output in outputs)

    def _foreign(self, location: Location, what: str) -> Finding:
        hint = f"to replace it, run 'opgen render --force'; to keep it, list {self.kind} under 'skip' in the spec"
        return Finding("foreign-file", location, f"{self.definition.path} would replace {what}", hint)


def outputs_of(definition: Definition, spec: str, project: Project) -> dict[str, str]:
    """The path of each kind of output that a spec has and does not skip. A template's may still have `{soc}`."""
    paths = project.outputs_of(spec, definition.rendering.files)
    return {
        kind: path
        for kind, path in paths.items()
        if kind not in definition.rendering.skip and project.backend(kind).applies(definition)
    }


def files_by_soc(definition: Definition, project: Project, kind: str, output: str) -> dict[str, str]:
    """The files of one kind of output. One that is not for a single chip is under the empty name."""
    if not project.backend(kind).template or SOC not in project.files[kind] + definition.rendering.files.get(kind, ""):
        return {"": output}
    return {soc: posixpath.normpath(output.replace(SOC, soc)) for soc in definition.op.socs}


def needed_shared_outputs(
    definition: Definition, spec: str, project: Project, kinds: Collection[str]
) -> dict[Kind, str]:
    """The path of each shared output that a spec's outputs of these kinds include, even if the spec skips it."""
    if not any(includer in kinds for includer in SHARED_KINDS.values()):
        return {}
    return {
        kind: path
        for kind, path in project.shared_outputs_of(spec, definition.rendering.files).items()
        if SHARED_KINDS[kind] in kinds and SHARED_KINDS[kind] not in project.templates
    }


def is_hand_written(path: Path) -> bool:
    """Whether a file exists, and has neither a mark nor a region."""
    text = files.read_output(path)
    return text is not None and MARK_START not in text and REGION_BEGIN not in text


def marked_outputs(mark: Mark, project: Project) -> list[str]:
    """The paths that a file with this mark can have been written to. At any other path, it is a copy."""
    return [mark.output] if mark.output else list(project.outputs_of(mark.spec).values())
