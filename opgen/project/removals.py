"""The hand-written registrations in the text that an output replaces."""

import re
from bisect import bisect_left
from pathlib import Path
from typing import NamedTuple

from opgen.base.findings import Location
from opgen.base.regions import Region
from opgen.siblings.registrations import DATA_DEPENDENCY, DEF, PROTOTYPE, Registered, Site, registration_sites

_GENERATED = re.compile(rf"{DEF}|{PROTOTYPE}|InferShape|InferDataType|{DATA_DEPENDENCY}\b.*")


class Removal(NamedTuple):
    registered: Registered
    location: Location


def in_hand_written(text: str, path: Path) -> list[Removal]:
    return [_removal(site, path, text) for site in registration_sites(text)]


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
        if site.registered.op != own or not _GENERATED.fullmatch(site.registered.what)
    ]


def _removal(site: Site, path: Path, text: str) -> Removal:
    return Removal(site.registered, site.locate(path, text))
