"""Decide what a spec may write in a file: all of it, some regions, or nothing."""

import os
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.mark import MARK_START, REGION_BEGIN, Mark, read_mark
from opgen.base.regions import Region, fill_regions, find_regions, has_markers, marker_lines
from opgen.emit.backend import Backend
from opgen.emit.banner import Banner
from opgen.model.definition import Definition
from opgen.project import sources
from opgen.project.globs import covers
from opgen.project.layout import FILE_NAME, Project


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


@dataclass(frozen=True)
class Target:
    """One output of one spec."""

    project: Project
    home: Path  # the project's root, or the folder of -o
    definition: Definition
    spec: str  # relative to the root
    kind: str
    output: str  # relative to `home`

    def claim(self) -> Claim:
        backend = self.project.backend(self.kind)
        path = self._checked_path()
        shown = files.shown(path)
        old = files.read_output(shown)
        kept = old
        if old is None and self.home != self.project.root:  # -o copies a hand-written file
            kept = files.read_output(files.shown(self.project.root / self.output))
        if kept is None and backend.starts_once:
            kept = backend.emit(self.definition, self._banner())
        if kept is not None and read_mark(kept, backend.comments) is None:
            regions = find_regions(kept, shown, backend.comments)
            if regions or backend.starts_once:
                return self._claim_regions(backend, path, old, kept, regions)
        return self._claim_file(backend, path, old)

    def _checked_path(self) -> Path:
        if "\0" in self.output:
            message = f"the path of the {self.kind} contains a NUL character"
            raise OpgenError(
                Finding("invalid-value", Location(self.definition.path), message, "remove it from 'files'")
            )
        path = files.real(os.path.join(self.home, self.output))
        hint = f"change 'files' in the spec or in {FILE_NAME}, or move the spec"
        if not files.is_inside(path, self.home) or self.output.startswith("../"):
            message = f"the output {self.output} is outside {files.shown(self.home)}{os.sep}"
            hint += "; a symbolic link to a path outside also counts as outside"
            raise OpgenError(Finding("output-outside", Location(self.definition.path), message, hint))
        if self.home == self.project.root and self.project.is_nested_folder(os.path.dirname(path)):
            message = f"the output {self.output} is in another project, which has its own {FILE_NAME}"
            raise OpgenError(Finding("output-outside", Location(self.definition.path), message, hint))
        if self._could_be_spec(path):
            raise OpgenError(clash(self.definition.path, self.output, "the name of a spec"))
        if any(path == files.real(self.project.root / template) for template in self.project.templates.values()):
            raise OpgenError(clash(self.definition.path, self.output, "a template"))
        return path

    def _could_be_spec(self, path: Path) -> bool:
        if not sources.is_spec(path):
            return False
        if self.kind not in self.project.templates:
            return True
        # A team's own output may be YAML, where it cannot be mistaken for a spec.
        is_input = path.name == FILE_NAME or path == files.real(self.definition.path)
        return is_input or covers(self.project.specs, self.output)

    def _banner(self) -> Banner:
        extras = self.definition.extras
        header = self.project.header if extras.header is None else extras.header
        own_path = self.output if self.kind in extras.files else ""
        return Banner(header, self.spec, posixpath.basename(self.output), own_path, self.project.header)

    def _claim_file(self, backend: Backend, path: Path, old: str | None) -> Claim:
        text = backend.emit(self.definition, self._banner())
        is_current = old is not None and files.is_same_text(old, text)
        objection = None
        if old is not None and not is_current:
            objection = self._objection(read_mark(old, backend.comments), path)
        return Claim(self.definition.path, self.output, path, text, is_current, objection=objection, old=old)

    def _objection(self, mark: Mark | None, path: Path) -> Finding | None:
        if mark is None:
            return self._foreign(Location(files.shown(path)), "this file, which opgen did not write")
        written_to = marked_outputs(mark, self.project)
        is_in_place = any(files.real(self.home / output) == path for output in written_to)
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

    def _claim_regions(
        self, backend: Backend, path: Path, old: str | None, kept: str, regions: tuple[Region, ...]
    ) -> Claim:
        if backend.regions is None:
            message = f"{self.definition.path} writes its {self.kind} here, and that kind cannot be a region"
            hint = f"remove the markers, or list {self.kind} under 'skip' in the spec"
            raise OpgenError(Finding("invalid-region", regions[0].location, message, hint))
        wanted = backend.regions(self.definition)
        mark = backend.comments.line(str(Mark(self.spec)))
        bodies = {}
        objection = None
        for name, body in wanted.items():
            if has_markers(body, backend.comments):
                message = f"the text for the region '{name}' contains a region marker"
                raise OpgenError(
                    Finding("invalid-region", Location(self.definition.path), message, "remove the marker")
                )
            if region := self._find_region(name, regions, is_only=len(wanted) == 1):
                bodies[region] = f"{mark}\n{body}"
                objection = objection or self._region_objection(region, path)
        if not bodies:
            markers = marker_lines(next(iter(wanted), ""), backend.comments)
            message = f"this file has no region for {self.definition.path}"
            hint = f"mark its place with the lines '{markers.begin}' and '{markers.end}'"
            hint += f", or list {self.kind} under 'skip' in the spec"
            raise OpgenError(Finding("invalid-region", Location(files.shown(path)), message, hint))
        is_current = old is not None and files.is_same_text(old, fill_regions(kept, bodies))
        return Claim(self.definition.path, self.output, path, kept, is_current, bodies, regions, objection, old)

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
            outputs = outputs_of(sources.load_spec(self.project.root / spec, self.project), spec, self.project)
        except OpgenError:
            outputs = self.project.outputs_of(spec)
        return any(files.real(self.home / output) == path for output in outputs.values())

    def _foreign(self, location: Location, what: str) -> Finding:
        hint = f"to replace it, run 'opgen render --force'; to keep it, list {self.kind} under 'skip' in the spec"
        return Finding("foreign-file", location, f"{self.definition.path} would replace {what}", hint)


def outputs_of(definition: Definition, spec: str, project: Project) -> dict[str, str]:
    """The path of each kind of output that a spec has and does not skip."""
    extras = definition.extras
    paths = project.outputs_of(spec, extras.files)
    return {
        kind: path
        for kind, path in paths.items()
        if kind not in extras.skip and project.backend(kind).applies(definition)
    }


def is_hand_written(path: Path) -> bool:
    """Whether a file exists, and has neither a mark nor a region."""
    text = files.read_output(path)
    return text is not None and MARK_START not in text and REGION_BEGIN not in text


def marked_outputs(mark: Mark, project: Project) -> list[str]:
    """The paths that a file with this mark can have been written to. At any other path, it is a copy."""
    return [mark.output] if mark.output else list(project.outputs_of(mark.spec).values())


def clash(spec: Path, output: str, other: str) -> Finding:
    hint = f"rename a spec, or make the paths differ under 'files' in {FILE_NAME}, with {{name}} and {{spec_dir}}"
    return Finding("output-clash", Location(spec), f"the output {output} is also {other}", hint)
