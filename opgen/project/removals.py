"""The hand-written parts of the text that an output replaces, and what they register."""

import re
from bisect import bisect_left
from pathlib import Path
from typing import NamedTuple

from opgen.base.findings import Location
from opgen.base.regions import Region, is_as_imported
from opgen.cpp.lexer import without_comments
from opgen.emit import Kind
from opgen.model.terms import Inference
from opgen.siblings.registrations import DATA_DEPENDENCY, DEF, PROTOTYPE, Registered, Site, registration_sites

# The last line of a rendered region.
_LAST_LINES: dict[str, str] = {Kind.DEF: "// clang-format on", Kind.README: "<!-- prettier-ignore-end -->"}
_GENERATED = re.compile(rf"{DEF}|{PROTOTYPE}|{DATA_DEPENDENCY}\b.*")
_FIRST_STATEMENT = "OPGEN_CHECK_CONTEXT"  # of each generated function, in a file that includes the shared header


class Removal(NamedTuple):
    registered: Registered
    location: Location


def in_hand_written(text: str, path: Path) -> list[Removal]:
    return [_removal(site, path, text) for site in registration_sites(text)]


def start_of_hand_written(text: str, region: Region, kind: str) -> int:
    """The offset in a region from which opgen has neither written nor imported the text. Its end, if there is none."""
    if region.spec is None:
        is_known = is_as_imported(text, region) or not text[region.start : region.end].strip()
        return region.end if is_known else region.start
    # The end marker may have been moved down since the region was rendered.
    body = text[region.start : region.end]
    added = body.rpartition(_LAST_LINES[kind])[2] if kind in _LAST_LINES and _LAST_LINES[kind] in body else ""
    has_content = (without_comments(added) if kind == Kind.DEF else added).strip()
    return region.end - len(added) if has_content else region.end


def in_region(text: str, region: Region, start: int) -> list[Removal]:
    """The text is hand-written from the offset `start`. An OP_ADD is hand-written anywhere in a region."""
    sites = registration_sites(text)
    first, last = (bisect_left(sites, offset, key=lambda site: site.offset) for offset in (region.start, region.end))
    path = region.location.path
    return [_removal(site, path, text) for site in sites[first:last] if site.offset >= start or site.macro == DEF]


def added_to_generated(text: str, path: Path, op: str) -> list[Removal]:
    """Those that opgen cannot have written in one of its files. The op may have had another name then."""
    sites = registration_sites(text)
    if any(site.macro == DEF for site in sites):  # a def can have any other code from its spec
        sites = tuple(site for site in sites if site.macro == DEF)
    ops = [site.registered.op for site in sites]
    own = op if op in ops else next(iter(ops), op)
    return [
        _removal(site, path, text)
        for site in sites
        if site.registered.op != own or not _is_generated(site.registered, text)
    ]


def _is_generated(registered: Registered, text: str) -> bool:
    """The spec's `infer` may have changed since the file was written, so only the file can tell."""
    op, what = registered
    if what not in Inference.words():
        return bool(_GENERATED.fullmatch(what))
    if _FIRST_STATEMENT not in text:
        return what != Inference.SHAPE_RANGE
    function = re.escape(f"{what}For{op}")
    is_registered = re.search(rf"\.{what}\(\s*{function}\)", text)
    return bool(is_registered and re.search(rf"\b{function}\([^()]*\)\s*\{{\s*{_FIRST_STATEMENT}", text))


def _removal(site: Site, path: Path, text: str) -> Removal:
    return Removal(site.registered, site.locate(path, text))
