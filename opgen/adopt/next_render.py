"""What the next `render` will do with imported specs, and what the user must do about it."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from opgen.adopt.baseline import Imported
from opgen.adopt.writer import scalar
from opgen.base import files
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.words import listing
from opgen.emit import Kind
from opgen.project import sources
from opgen.project.layout import Project
from opgen.project.ownership import is_hand_written, outputs_of
from opgen.project.settings import project_of

_QUOTED_INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)
_FILES_KEY = re.compile(r"^files:(?:( \{)|\n)", re.MULTILINE)


@dataclass
class NextRender:
    current: Project
    may_move_defs: bool  # whether a spec may get its own path for its def
    needs_force: bool = False
    imports: list[Imported] = field(default_factory=list)
    kept: set[Path] = field(default_factory=set)  # sources that a generated def replaces at the same path
    # Sources that get new defs beside them, and those defs.
    split: dict[Path, list[Path]] = field(default_factory=dict)
    not_imported: list[Path] = field(default_factory=list)  # hand-written files at the path of another source's def

    def add(self, spec: Path, source: Path, *, is_only_op: bool) -> list[Finding]:
        """Give the spec its own path for its def if the project's path would break the build.

        `is_only_op` says that the source has no other op, so that the new def can replace all of it.
        """
        project = project_of(spec, self.current)
        try:
            definition = sources.load_spec(spec, project)
        except OpgenError as error:
            return list(error.findings)
        names = outputs_of(definition, project.relative(spec), project)
        outputs = {kind: project.root / name for kind, name in names.items()}
        self.imports.append(Imported(source, spec, outputs.get(Kind.PROTO)))
        findings = []
        if output := outputs.get(Kind.DEF):
            may_move = self.may_move_defs and project.holds(source) and Kind.DEF not in definition.rendering.files
            if may_move and is_only_op and _would_leave_build(source, output, project):
                output = source
                _set_def_path(spec, output, "keeps the def at the path that the build knows")
            elif (headers := _lost_headers(spec, source, output)) and may_move:
                output = source if is_only_op else source.with_name(f"{spec.stem}_def.cpp")
                _set_def_path(spec, output, "keeps the def next to the headers that it includes")
            elif headers:
                message = f"the def will be written to {files.shown(output)}, where it cannot find its headers"
                hint = f"add {source.parent} to the build's include path, or set 'files' in the spec"
                findings.append(Finding("not-carried-over", Location(spec), f"{message}: {listing(headers)}", hint))
            outputs[Kind.DEF] = output
            self._compare(files.real(output), files.real(source))
        self.needs_force = self.needs_force or any(map(is_hand_written, outputs.values()))
        return findings

    def _compare(self, output: Path, source: Path) -> None:
        if output == source:
            self.kept.add(files.shown(source))
        elif is_hand_written(output):
            self.not_imported.append(files.shown(output))
        elif output.parent == source.parent and not sources.is_json(source):
            self.split.setdefault(files.shown(source), []).append(files.shown(output))

    def advice(self) -> str | None:
        if self.not_imported:
            return f"'opgen render --force' would replace code that was not imported: {_paths(self.not_imported)}"
        command = "opgen render --force" if self.needs_force else "opgen render"
        if self.split:
            step = f"Next, run '{command}'"
            if superseded := [source for source in self.split if source not in self.kept]:
                step += f" and delete {_paths(superseded)}, or the op will be registered twice"
            new_defs = [path for paths in self.split.values() for path in paths]
            return f"{step}. If CMakeLists.txt lists its sources, update it for {_paths(new_defs)}"
        if self.needs_force:
            return f"Next, run '{command}' to replace the hand-written files"
        return None


def _paths(paths: list[Path]) -> str:
    return listing(map(str, dict.fromkeys(paths)), 3)


def _would_leave_build(source: Path, output: Path, project: Project) -> bool:
    """Whether the def would get another path, in a project that does not collect its defs in a folder of their own."""
    if sources.is_json(source) or files.real(source) == files.real(output):
        return False
    return "{spec_dir}" in project.files.get(Kind.DEF, "") or files.real(source.parent) == files.real(output.parent)


def _lost_headers(spec: Path, source: Path, output: Path) -> list[str]:
    """The headers that the spec carries over, and that are found from the source but not from the output."""
    if sources.is_json(source) or files.real(source.parent) == files.real(output.parent):
        return []
    carried = files.read_text(spec)
    return [
        header
        for header in _QUOTED_INCLUDE.findall(files.read_code(source))
        if header in carried and (source.parent / header).is_file() and not (output.parent / header).is_file()
    ]


def _set_def_path(spec: Path, output: Path, reason: str) -> None:
    """The spec may already have `files`, on one line or as a block."""
    path = scalar(Path(os.path.relpath(output, spec.parent)).as_posix())
    text = files.read_text(spec)
    if _FILES_KEY.search(text):
        text = _FILES_KEY.sub(lambda key: f"files: {{def: {path}, " if key[1] else f"files:\n  def: {path}\n", text)
    else:
        text += f"files: {{def: {path}}}  # {reason}\n"
    files.write({spec: text})
