"""Find the files and regions that opgen wrote and that no spec renders any more."""

import glob
import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from opgen.base import files
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding, OpgenError
from opgen.base.mark import MARK_START, SHARED_MARK_START, Mark, read_mark
from opgen.base.regions import Region, find_regions, has_markers, markers_in_generated_file
from opgen.base.words import listing
from opgen.emit import BACKENDS, REGION_KINDS
from opgen.project.layout import Project
from opgen.project.output_path import is_in_git
from opgen.project.ownership import Claim, marked_outputs
from opgen.project.removals import added_to_generated

_INCLUDE = re.compile(r'#[ \t]*include[ \t]*["<]([^">\n\0]+)')
_ANY_MARK = re.compile(f"{MARK_START}|{SHARED_MARK_START}".encode())


@dataclass
class Orphans:
    files: dict[Path, str] = field(default_factory=dict)  # each with the text that it was judged by
    findings: list[Finding] = field(default_factory=list)  # about regions and files that opgen never deletes

    def add(self, project: Project, mark: Mark, path: Path, text: str) -> None:
        if finding := _hand_written_part(project, mark, files.shown(path), text):
            self.findings.append(finding)
        else:
            self.files[files.shown(path)] = text


def possibly_marked(project: Project, destination: Path, specs: Sequence[Path]) -> list[str]:
    """The files that opgen may have written. This reads much of the repo, but not the specs or their usual outputs."""
    usual = {output for spec in specs for output in project.outputs_of(project.relative(spec)).values()}
    paths = map(os.path.normpath, _candidates(project, destination))
    return sorted(path for path in paths if path in usual or _ANY_MARK.search(_content(path)))


def find_orphans(
    project: Project, destination: Path, marked: list[str], claims: Sequence[Claim], broken: set[str]
) -> Orphans:
    """`marked` comes from `possibly_marked`, and `claims` from all the project's specs.

    The outputs of the `broken` specs are not known.
    """
    orphans = Orphans()
    with_regions = {files.real(claim.spec) for claim in claims if claim.bodies}
    shared = {}
    for path, text in _unclaimed_files(project, destination, marked, claims):
        if mark := _any_mark(text):
            if not _is_in_place(mark, path, project, destination) or mark.spec in broken:
                continue
            if mark.spec:
                orphans.add(project, mark, path, text)
            elif not broken:
                shared[path] = mark, text
        elif not broken:
            orphans.findings += _abandoned_regions(project, path, text, with_regions)
    if shared:
        included = set(_included_files(project, destination, claims, orphans))
        for path, (mark, text) in shared.items():
            if included.isdisjoint([path, Path(path.name)]):
                orphans.add(project, mark, path, text)
    if not broken:
        orphans.findings += _unclaimed_regions(claims)
    return orphans


def _is_in_place(mark: Mark, path: Path, project: Project, destination: Path) -> bool:
    """Whether opgen wrote the file at this path. At any other, it is a copy."""
    if mark.spec or mark.output:
        return any(files.real(destination / output) == path for output in marked_outputs(mark, project))
    return project.is_usual_shared_output(path.relative_to(destination).as_posix())


def _included_files(project: Project, destination: Path, claims: Sequence[Claim], orphans: Orphans) -> Iterator[Path]:
    """What the C++ files include after this run: a real path, or only a name if the compiler has to search for it."""
    new_texts = {claim.path: claim.text for claim in claims}
    for path in project.walk(destination, CommentStyle.CPP.suffixes, nested=True):
        if files.shown(path) in orphans.files or not os.path.isfile(path):
            continue
        with suppress(OpgenError):
            for name in _INCLUDE.findall(new_texts.get(path) or files.read_output(path) or ""):
                beside = files.real(path.parent / name)
                yield beside if beside in new_texts or os.path.exists(beside) else Path(beside.name)


def _hand_written_part(project: Project, mark: Mark, path: Path, text: str) -> Finding | None:
    """Why a generated file cannot be deleted."""
    style = CommentStyle.of_file(path.name)
    if has_markers(text, style):
        return markers_in_generated_file(text, path, style)
    from_templates = [output for kind, output in project.outputs_of(mark.spec).items() if kind in project.templates]
    names_from_templates = [glob.escape(posixpath.basename(output)).replace("{soc}", "*") for output in from_templates]
    is_built_in = not any(fnmatchcase(path.name, name) for name in names_from_templates)
    if style is CommentStyle.CPP and is_built_in and (added := added_to_generated(text, path, op="")):
        names = listing(list(dict.fromkeys(str(each.registered) for each in added)))
        message = f"no spec generates this file any more, but it has hand-written registrations: {names}"
        hint = "to keep the file, remove its 'Generated by' line; otherwise delete it by hand"
        return Finding("foreign-file", added[0].location, message, hint)
    return None


def _unclaimed_files(
    project: Project, destination: Path, marked: list[str], claims: Sequence[Claim]
) -> Iterator[tuple[Path, str]]:
    """Each marked file that is not an output now, under its real path."""
    seen = {str(claim.path) for claim in claims}
    for candidate in marked:
        if os.path.abspath(candidate) in seen:
            continue
        path = files.real(candidate)
        if (
            str(path) not in seen
            and files.is_inside(path, destination)
            and not project.excludes(path)
            and not is_in_git(path, project)
        ):
            seen.add(str(path))
            if _ANY_MARK.search(content := _content(candidate)):
                yield path, content.decode(errors="surrogateescape")


def _content(path: str) -> bytes:
    try:
        return files.read_bytes(path) if os.path.isfile(path) else b""
    except OpgenError:
        return b""  # a file that cannot be read cannot be shown to be opgen's


def _candidates(project: Project, destination: Path) -> list[str]:
    found: list[str] = []
    patterns = [*project.files.values(), *project.shared_outputs_of("{spec_dir}/{name}").values()]
    if destination == project.root:
        # A spec's own `files` can point anywhere, and once the spec is gone, only the file itself says so.
        suffixes = {suffix for kind in project.kinds for suffix in project.backend(kind).comments.suffixes}
        suffixes |= {posixpath.splitext(project.files[kind])[1].lower() for kind in project.templates} - {""}
        found += project.walk_names(files.shown(destination), tuple(suffixes), nested=False)
        patterns = [pattern for pattern in patterns if _is_hidden(pattern) or not pattern.endswith(tuple(suffixes))]
    for pattern in patterns:
        wild = glob.escape(pattern).replace("{name}", "*").replace("{soc}", "*")
        found += map(str, replace(project, root=destination).glob(re.sub(r"\{spec_dir\}(/\.\.)*", "**", wild)))
    return found


def _is_hidden(pattern: str) -> bool:
    return any(part.startswith(".") and part not in (".", "..") for part in pattern.split("/"))


def _any_mark(text: str) -> Mark | None:
    return next(filter(None, (read_mark(text, style) for style in CommentStyle)), None)


def _abandoned_regions(project: Project, path: Path, text: str, with_regions: set[Path]) -> list[Finding]:
    """The rendered regions in a file that no spec writes to. If the spec has its regions elsewhere, it is a copy."""
    style = CommentStyle.of_file(path.name)
    if not any(BACKENDS[kind].comments is style for kind in REGION_KINDS):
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
