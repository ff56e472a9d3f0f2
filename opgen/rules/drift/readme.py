"""Where a hand-written README lists less than its op supports. Listing more is normal."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding, OpgenError
from opgen.base.regions import Region, find_regions
from opgen.base.words import folded, listing, plural
from opgen.conventions import aclnn
from opgen.model.definition import Definition, Port, Where
from opgen.model.products import listed_chip
from opgen.model.terms import Side
from opgen.model.vocabulary import Vocabulary
from opgen.rules.drift.common import HINT, not_compared, unreadable
from opgen.rules.problem import subject
from opgen.siblings.readme import ParameterRow, Product, Readme, parse_readme
from opgen.siblings.readme_notes import noted_dtypes
from opgen.siblings.readme_tables import Quirk, Row, Table

_TITLE = re.compile(r"^#\s+(\w+)", re.MULTILINE | re.ASCII)
_WORD = re.compile(r"\w+", re.ASCII)
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_ACLNN_SUFFIX = re.compile(r"(?:ref|out)?(?:optional)?$")
_WORD_LIST = re.compile(r"[\w\s、,;/。.\N{FULLWIDTH COMMA}]+", re.ASCII)


class _Gap(NamedTuple):
    """The dtypes of a tensor that its row lacks."""

    port: Port
    parameter: ParameterRow
    dtypes: tuple[str, ...]


def readme_drift(definition: Definition, op_folder: Path) -> Iterator[Finding]:
    path = op_folder / "README.md"
    if not path.is_file():
        return
    try:
        readme = parse_readme(files.read_text(path), path, definition.vocabulary)
        regions = find_regions(readme.text, path, CommentStyle.MARKUP)
    except OpgenError as error:
        yield unreadable(error)
        return
    if not _is_about(definition, readme):
        return
    by_hand = readme._replace(
        product_tables=[found for found in readme.product_tables if not _is_generated(found.table, regions)],
        parameter_tables=[found for found in readme.parameter_tables if not _is_generated(found.table, regions)],
    )
    denied = _denied_chips(definition, by_hand)
    if denied:
        yield _chip_finding(definition, readme, denied)
    if gaps := _not_noted(_gaps(_without_chips(definition, denied), by_hand), readme):
        yield _dtype_finding(definition, readme, gaps)
    if len(by_hand.parameter_tables) == len(readme.parameter_tables):
        yield from _missing_parameters(definition, readme)
    yield from _unread_marks(definition, by_hand)
    yield from _unread_rows(definition, by_hand)


def _is_about(definition: Definition, readme: Readme) -> bool:
    """Whether the page or its folder is named after the op. Several ops can share a folder."""
    title = _TITLE.search(readme.text.replace("\xa0", " "))
    names = {folded(title[1])} if title else set()
    ours = {folded(definition.op.type), folded(definition.name)}
    return bool(names & ours) or folded(files.real(readme.path.parent).name) in ours


def _is_generated(table: Table, regions: Sequence[Region]) -> bool:
    started = bisect_right(regions, table.span.start, key=lambda region: region.start)
    return started > 0 and table.span.start < regions[started - 1].end


def _denied_chips(definition: Definition, readme: Readme) -> dict[str, Product]:
    """The op's chips of which every listed product is marked as not supported."""
    by_chip: dict[str | None, list[Product]] = {}
    for found in readme.product_tables:
        for product in found.products:
            by_chip.setdefault(product.chip, []).append(product)
    denied = {}
    for soc in definition.op.socs:
        products = by_chip.get(listed_chip(soc))
        if products and all(product.supported is False for product in products):
            denied[soc] = products[0]
    return denied


def _without_chips(definition: Definition, denied: Mapping[str, Product]) -> Definition:
    """A README that leaves out a chip also leaves out the dtypes that only this chip has. That is one mistake."""
    socs = {soc: chip for soc, chip in definition.op.socs.items() if soc not in denied}
    return replace(definition, op=replace(definition.op, socs=socs)) if denied and socs else definition


def _rows(readme: Readme) -> dict[Where, list[ParameterRow]]:
    rows: dict[Where, list[ParameterRow]] = {}
    for found in readme.parameter_tables:
        for parameter in found.parameters:
            if parameter.name and parameter.role:
                for part in parameter.role.parts:
                    rows.setdefault((part, parameter.name), []).append(parameter)
    return rows


def _gaps(definition: Definition, readme: Readme) -> list[_Gap]:
    """Only a row with the tensor's exact name and a plain list of dtypes is compared."""
    rows = _rows(readme)
    gaps = []
    for port in definition.ports:
        parameters = rows.get(port.where)
        if parameters and all(parameter.dtypes for parameter in parameters):
            listed = {dtype for parameter in parameters for dtype in parameter.dtypes or ()}
            if missing := tuple(dtype for dtype in port.dtypes if dtype not in listed):
                gaps.append(_Gap(port, parameters[0], missing))
    return gaps


def _not_noted(gaps: Sequence[_Gap], readme: Readme) -> list[_Gap]:
    noted = noted_dtypes(readme, {gap.port.name for gap in gaps}) if gaps else {}
    left = []
    for gap in gaps:
        if missing := tuple(dtype for dtype in gap.dtypes if dtype not in noted[gap.port.name]):
            left.append(gap._replace(dtypes=missing))
    return left


def _missing_parameters(definition: Definition, readme: Readme) -> Iterator[Finding]:
    """Many tables use the aclnn function's names, so a row with an unknown name may be for any parameter."""
    rows = [row for found in readme.parameter_tables for row in found.parameters]
    if not rows:
        return
    declared = [*(port.where for port in definition.ports), *(("attrs", attr.name) for attr in definition.op.attrs)]
    known = {folded(where[1]) for where in declared}.union(map(folded, aclnn.LAST_NAMES))
    # Some pages have the attributes in a table with other headings.
    listed = _spellings(" ".join(_first_cell(row) for table in readme.other_tables for row in table.rows))
    strangers = []
    for row in rows:
        names = _spellings(row.name or _first_cell(row.row))
        listed |= names
        if names.isdisjoint(known):
            strangers.append(row)
    unlisted = (where for where in declared if folded(where[1]) not in listed)
    if missing := [where for where in unlisted if not any(_may_describe(row, where) for row in strangers)]:
        message = f"the README's parameter table has no row for {listing(map(subject, missing))}"
        table = readme.locate(readme.parameter_tables[0].table.header.span)
        yield Finding("readme-parameter", definition.locate_anywhere(missing[0]), message, HINT, table)


def _spellings(text: str) -> set[str]:
    """What the names in a cell may stand for: `biasOptional` may be `bias`."""
    names = set(map(folded, _NAME.findall(text)))
    return names | {_ACLNN_SUFFIX.sub("", name) for name in names}


def _first_cell(row: Row) -> str:
    return row.cells[0].text if row.cells else ""


def _may_describe(row: ParameterRow, where: Where) -> bool:
    """An aclnn function takes attributes as inputs, and may write its result into an input."""
    return row.role is None or where[0] == Side.OUTPUTS or row.role.parts != (Side.OUTPUTS,)


def _unread_marks(definition: Definition, readme: Readme) -> Iterator[Finding]:
    chips = set(map(listed_chip, definition.op.socs)) - {None}
    for found in readme.product_tables:
        if unread := [product for product in found.products if product.chip in chips and product.supported is None]:
            reason = f"the mark of {listing(product.name for product in unread)} says neither yes nor no"
            yield not_compared(readme.locate(unread[0].row.span), reason, "write √ or \N{MULTIPLICATION SIGN}")


def _unread_rows(definition: Definition, readme: Readme) -> Iterator[Finding]:
    """The rows of the op's tensors that have a slip in them. A sentence in place of the dtypes is not one."""
    tensors = {port.name for port in definition.ports}
    unread: dict[str, list[Row]] = {}
    for found in readme.parameter_tables:
        if Quirk.MERGED_CELLS in found.table.quirks:
            continue
        for parameter in found.parameters:
            cells = parameter.row.cells
            if cells and cells[0].text in tensors and (slip := _slip(parameter, definition.vocabulary)):
                unread.setdefault(slip, []).append(parameter.row)
    for slip, rows in unread.items():
        names = listing(dict.fromkeys(f"'{row.cells[0].text}'" for row in rows))
        yield not_compared(readme.locate(rows[0].span), f"{slip}, for {names}", "correct the table")


def _slip(parameter: ParameterRow, vocabulary: Vocabulary) -> str | None:
    if not parameter.cells:
        return "the row does not have one cell for each column"
    if "dtypes" not in parameter.cells:
        return None
    if parameter.dtypes is None and _WORD_LIST.fullmatch(text := parameter.cells["dtypes"].text):
        words = _WORD.findall(text)
        unknown = [word for word in words if not vocabulary.canonical("dtype", word)]
        if 0 < len(unknown) < len(words):
            return f"opgen does not know the {plural('dtype', len(unknown))} {listing(unknown)}"
    return None


def _chip_finding(definition: Definition, readme: Readme, denied: Mapping[str, Product]) -> Finding:
    first = next(iter(denied))
    chips = listing(f"{soc} ({product.name})" for soc, product in denied.items())
    message = f"the op supports {chips}, which the README marks as not supported"
    related = readme.locate(denied[first].row.span)
    return Finding("readme-chip", definition.locate(("socs", first)), message, HINT, related)


def _dtype_finding(definition: Definition, readme: Readme, gaps: Sequence[_Gap]) -> Finding:
    by_dtypes: dict[tuple[str, ...], list[str]] = {}
    for gap in gaps:
        by_dtypes.setdefault(gap.dtypes, []).append(subject(gap.port.where))
    parts = [f"{listing(dtypes)} for {listing(tensors)}" for dtypes, tensors in by_dtypes.items()]
    message = f"the README is missing {'; '.join(parts)}"
    related = readme.locate(gaps[0].parameter.cells["dtypes"].span)
    return Finding("readme-dtypes", definition.locate_anywhere(gaps[0].port.where), message, HINT, related)
