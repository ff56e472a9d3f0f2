"""Find the files and regions that opgen wrote and that no spec renders any more."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from opgen.base import files
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding, OpgenError
from opgen.base.mark import MARK_START, Mark, read_mark
from opgen.base.regions import Region, find_regions, has_markers, markers_in_generated_file
from opgen.emit import BACKENDS
from opgen.project.layout import Project
from opgen.project.output_path import is_in_git
from opgen.project.ownership import Claim, marked_outputs


@dataclass
class Orphans:
    files: dict[Path, str] = field(default_factory=dict)  # each with the text that it was judged by
    regions: list[Finding] = field(default_factory=list)  # opgen never deletes these


def find_orphans(project: Project, home: Path, claims: Sequence[Claim], broken: set[str]) -> Orphans:
    """`claims` are those of all the project's specs. The outputs of the `broken` specs are not known."""
    orphans = Orphans()
    live = {claim.path for claim in claims}
    with_regions = {files.real(claim.spec) for claim in claims if claim.bodies}
    for path, text in _marked_files(project, home, live):
        if mark := _any_mark(text):
            is_in_place = any(files.real(home / output) == path for output in marked_outputs(mark, project))
            if is_in_place and mark.spec not in broken:
                style = CommentStyle.of_file(path.name)
                if has_markers(text, style):
                    orphans.regions.append(markers_in_generated_file(text, files.shown(path), style))
                else:
                    orphans.files[files.shown(path)] = text
        elif not broken:
            orphans.regions += _abandoned_regions(project, path, text, with_regions)
    if not broken:
        orphans.regions += _unclaimed_regions(claims)
    return orphans


def _marked_files(project: Project, home: Path, live: set[Path]) -> Iterator[tuple[Path, str]]:
    """Each file that is not an output now but contains the mark, under its real path."""
    seen = set(map(str, live))
    for candidate in _candidates(project, home):
        if os.path.abspath(candidate) in seen:
            continue
        try:
            data = files.read_bytes(candidate) if os.path.isfile(candidate) else b""
        except OpgenError:
            continue  # a file that cannot be read cannot be shown to be opgen's
        if MARK_START.encode() not in data:
            continue
        path = files.real(candidate)
        if (
            str(path) not in seen
            and files.is_inside(path, home)
            and not project.excludes(path)
            and not is_in_git(path, project)
        ):
            seen.add(str(path))
            yield path, data.decode(errors="surrogateescape")


def _candidates(project: Project, home: Path) -> list[Path]:
    found: list[Path] = []
    patterns = list(project.files.values())
    if home == project.root:
        # A spec's own `files` can point anywhere, and once the spec is gone, only the file itself says so.
        suffixes = {suffix for kind in project.kinds for suffix in project.backend(kind).comments.suffixes}
        found += project.walk(files.shown(home), tuple(suffixes), nested=False)
        patterns = [pattern for pattern in patterns if _is_hidden(pattern) or not pattern.endswith(tuple(suffixes))]
    for pattern in patterns:
        wild = glob.escape(pattern).replace("{name}", "*")
        found += replace(project, root=home).glob(re.sub(r"\{spec_dir\}(/\.\.)*", "**", wild))
    return sorted(found, key=str)


def _is_hidden(pattern: str) -> bool:
    return any(part.startswith(".") and part not in (".", "..") for part in pattern.split("/"))


def _any_mark(text: str) -> Mark | None:
    return next(filter(None, (read_mark(text, style) for style in CommentStyle)), None)


def _abandoned_regions(project: Project, path: Path, text: str, with_regions: set[Path]) -> list[Finding]:
    """The rendered regions in a file that no spec writes to. If the spec has its regions elsewhere, it is a copy."""
    style = CommentStyle.of_file(path.name)
    if not any(backend.regions and backend.comments is style for backend in BACKENDS.values()):
        return []
    try:
        regions = find_regions(text, files.shown(path), style)
    except OpgenError as error:
        return list(error.findings)
    return [
        _orphaned(region)
        for region in regions
        if region.spec and files.real(project.root / region.spec) not in with_regions
    ]


def _unclaimed_regions(claims: Sequence[Claim]) -> list[Finding]:
    """The regions that no spec fills, in files where other regions are filled."""
    claimed = {region for claim in claims for region in claim.bodies}
    regions_by_file = {claim.path: claim.regions for claim in claims if claim.regions}
    return [_orphaned(region) for regions in regions_by_file.values() for region in regions if region not in claimed]


def _orphaned(region: Region) -> Finding:
    message = "no spec generates this region"
    if region.spec:
        message += f" any more; it came from {region.spec}"
    hint = (
        "restore the spec, or delete the region; "
        "to keep the text as hand-written, remove the markers and the 'Generated by' line"
    )
    return Finding("orphaned-region", region.location, message, hint)
