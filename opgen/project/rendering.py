"""Render one output: as a whole file, or into the regions of a hand-written one."""

import os
import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.mark import checksum, read_mark
from opgen.base.memory import remembered
from opgen.base.regions import fill_regions, find_regions, may_have_markers
from opgen.emit import REGION_KINDS, Kind, emit_file, emit_regions
from opgen.emit.banner import Banner
from opgen.project.output_path import checked_path
from opgen.project.ownership import Claim, Target
from opgen.project.schema import SOC

# `render -o` copies a hand-written file with regions. The copy's last line has a checksum of the hand-written text,
# which shows whether the copy or its source has changed since.
_COPIED = "opgen:copied"
_LAST_LINE = re.compile(rf"^.*{_COPIED} (\w+).*\n?\Z", re.MULTILINE)


class FoundOutput(NamedTuple):
    target: Target
    path: Path  # with links followed
    old: str | None  # None if the file is missing


def find_output(target: Target) -> FoundOutput:
    """The output as it is on disk. Raises `OpgenError` for a path that no output may have."""
    _check_own_path(target)
    path = checked_path(target.project, target.destination, target.definition.path, target.kind, target.output)
    return FoundOutput(target, path, _old_text(path))


@remembered
def _old_text(path: Path) -> str | None:
    """Many specs may have their regions in one file. Their claims then share one copy of its text."""
    return files.read_output(path)


def render_output(found: FoundOutput) -> Claim:
    """What the spec wants in the file. Nothing is written yet."""
    target, path, old = found
    if target.destination == target.project.root:
        return _render_in_place(target, path, old)
    return _render_elsewhere(target, path, old)


def _check_own_path(target: Target) -> None:
    """A path under the spec's `files` has `{soc}` only for a template, and needs it if each chip has a file."""
    definition = target.definition
    own_path = definition.rendering.files.get(target.kind)
    if own_path is None:
        return
    if SOC in own_path and not target.soc:
        message, hint = f"only a template's path can have {SOC}", f"remove it from the path of {target.kind} in 'files'"
    elif SOC not in own_path and target.soc and len(definition.op.socs) > 1:
        message, hint = f"each chip would write its {target.kind} to {own_path}", f"put {SOC} in that path in 'files'"
    else:
        return
    raise OpgenError(Finding("invalid-value", Location(definition.path), message, hint))


def _render_in_place(target: Target, path: Path, old: str | None) -> Claim:
    kept = _file_text(target) if old is None and target.backend.starts_once else old
    if kept is not None and _is_for_regions(target, kept, path):
        return _render_regions(target, path, old, kept, files.shown(path))
    return target.claim_file(path, old, _file_text(target))


def _render_elsewhere(target: Target, path: Path, old: str | None) -> Claim:
    """With -o, a hand-written file is copied, and copied again when it has changed."""
    style = target.backend.comments
    source_path = files.shown(target.project.root / target.output)
    source = files.read_output(source_path)
    is_unedited = old is not None and _is_unedited(old, style)
    if source is None or not _is_for_regions(target, source, source_path):
        return _render_in_place(target, path, None if is_unedited else old)._replace(old=old)
    if old is not None and _is_copy_of(old, source, style):
        return _render_in_place(target, path, old)
    claim = _render_regions(target, path, old, _new_copy(source, style), source_path)
    return claim if old is None or is_unedited else target.over_edited_copy(claim, old, source, source_path)


def _is_for_regions(target: Target, text: str, path: Path) -> bool:
    style, starts_once = target.backend.comments, target.backend.starts_once
    if not (starts_once or may_have_markers(text)) or read_mark(text, style):
        return False
    return starts_once or bool(find_regions(text, files.shown(path), style))


def _render_regions(target: Target, path: Path, old: str | None, kept: str, origin: Path) -> Claim:
    """`kept` is the text around the regions, and `origin` is the file that it comes from."""
    regions = find_regions(kept, origin, target.backend.comments)
    kind = next((kind for kind in REGION_KINDS if kind == target.kind), None)
    if kind is None:
        message = f"{target.definition.path} writes its {target.kind} here, and that kind cannot be a region"
        hint = f"remove the markers, or list {target.kind} under 'skip' in the spec"
        raise OpgenError(Finding("invalid-region", regions[0].location, message, hint))
    return target.claim_regions(path, old, kept, origin, emit_regions(kind, target.definition, kept))


def _file_text(target: Target) -> str:
    backend = target.backend
    if not backend.template:
        return emit_file(Kind.of(target.kind), target.definition, _banner(target))

    from opgen.emit import custom  # it brings Jinja2's sandbox with it

    return custom.emit(target.project.root, backend, target.definition, _banner(target), target.soc)


def _banner(target: Target) -> Banner:
    project, rendering = target.project, target.definition.rendering
    name = posixpath.basename(target.output)
    if target.backend.included_by:  # nothing in it may depend on the spec
        own_path = "" if project.is_usual_shared_output(target.output) else target.output
        return Banner(project.header, "", name, own_path, project.header)
    header = project.header if rendering.header is None else rendering.header
    own_path = target.output if target.kind in rendering.files or target.soc else ""
    return Banner(header, target.spec, name, own_path, project.header, _include_path(target), target.binding)


def _include_path(target: Target) -> str:
    """The way from a file to its shared output. A compiler follows `..` from the real folder, not back along a link."""
    if not target.shared_output:
        return ""
    path = target.shared_output
    if "\0" not in path:
        folder = files.real(target.destination / posixpath.dirname(target.output))
        path = files.relative(files.real_place(target.destination / path), folder).replace(os.sep, "/")
    if not path.isprintable() or re.search(r'["\\]|\?\?', path):
        message = f"the path {path!r} cannot be written in an #include"
        hint = "use a path without quotes, backslashes, '??' or control characters in 'files'"
        raise OpgenError(Finding("invalid-value", Location(target.definition.path), message, hint))
    return path


def _new_copy(source: str, style: CommentStyle) -> str:
    line_end = "\r\n" if "\r\n" in source else "\n"
    stamp = style.line(f"{_COPIED} {_hand_written_checksum(source, style)}")
    return source + ("" if source.endswith("\n") else line_end) + stamp + line_end


def _is_copy_of(copy: str, source: str, style: CommentStyle) -> bool:
    """Whether the copy was made from the source as it is now."""
    stamp = _LAST_LINE.search(copy)
    return _hand_written_checksum(source, style) == (stamp[1] if stamp else _hand_written_checksum(copy, style))


def _is_unedited(copy: str, style: CommentStyle) -> bool:
    stamp = _LAST_LINE.search(copy)
    return stamp is not None and stamp[1] == _hand_written_checksum(copy[: stamp.start()], style)


def _hand_written_checksum(text: str, style: CommentStyle) -> str:
    try:
        regions = find_regions(text, Path(), style)
    except OpgenError:
        regions = ()  # a copy with broken markers has been edited
    return checksum(files.normalised(fill_regions(text, dict.fromkeys(regions, ""))).removesuffix("\n"))
