"""Where a hand-written CSV of test cases disagrees with its op."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from opgen.base import files, limits
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.mark import read_mark
from opgen.base.words import count, folded, listing, nearest
from opgen.model.definition import Definition, Where
from opgen.model.resolve import Table
from opgen.model.terms import SIDES, Side
from opgen.model.vocabulary import SOC_ALIASES, canonical
from opgen.rules.drift.common import HINT, not_compared, unreadable
from opgen.rules.drift.matching import ANY, Choice, Pattern, SignatureIndex, explain, pattern_of
from opgen.siblings.case_csv import CaseRow, CaseTensors, read_cases


class _IndexedChips(NamedTuple):
    """Chips that have the same signatures."""

    socs: list[str]
    table: Table
    signatures: SignatureIndex


def case_csv_drift(definition: Definition, paths: Sequence[Path]) -> Iterator[Finding]:
    """One finding for each cause, at the first row that has it."""
    names = _op_names(definition)
    cases = []
    for path in paths:
        try:
            text = files.read_code(path, limits.DATA_FILE_BYTES)  # a spreadsheet may save remarks in any encoding
            if read_mark(text, CommentStyle.CSV):
                continue
            rows = read_cases(text, path)
        except OpgenError as error:
            yield unreadable(error)
            continue
        cases += [row for row in rows if row.is_enabled and folded(row.op_name) in names]
        yield from _unread_rows(definition, rows, names)
    if cases:
        yield from _attributes(definition, cases)
        yield from _tensors(definition, [case for case in cases if not case.faults])


def _unread_rows(definition: Definition, rows: Sequence[CaseRow], names: set[str]) -> Iterator[Finding]:
    hint = "write each cell as plain Python data, with ASCII brackets, commas and quotes"
    findings: dict[str, Finding] = {}
    strangers: dict[str, CaseRow] = {}
    for row in rows:
        if not row.is_enabled:
            continue
        if row.op_name and folded(row.op_name) not in names:
            strangers.setdefault(row.op_name, row)
            continue
        for fault in (*row.faults, *_miscounted_dtypes(definition, row)):
            findings.setdefault(fault, not_compared(row.location, fault, hint if fault in row.faults else HINT))
    yield from findings.values()
    neighbours = _ops_beside(definition) if strangers else set()
    for name, row in strangers.items():
        if folded(name) not in neighbours:
            reason = f"the row is for '{name}', which is not an op in this folder"
            yield not_compared(row.location, reason, "correct op_name, or move the row to that op's CSV")


def _miscounted_dtypes(definition: Definition, row: CaseRow) -> Iterator[str]:
    """Where the shapes are miscounted too, `csv-tensor-count` says enough."""
    for side, (present, dtypes) in row.sides.items():
        if dtypes and len(dtypes) > 1:
            sizes = {len(table.side(side)) for _, table in definition.shared_tables}
            if len(dtypes) not in sizes and (present is None or len(present) in sizes):
                yield f"the cell in the column '{side.noun}_dtypes' does not have one entry for each {side.noun}"


def _ops_beside(definition: Definition) -> set[str]:
    """The ops that share the folder, judged by the names of their defs and specs."""
    return {folded(path.stem.removesuffix("_def")) for path in definition.path.parent.glob("*")}


def _op_names(definition: Definition) -> set[str]:
    """What rows may call the op. Rows with another name may be for another op in the same folder."""
    interfaces = [chip.config.get("opInterface.value") for chip in definition.op.socs.values()]
    return {folded(name) for name in (definition.op.type, *interfaces) if name}


def _attributes(definition: Definition, cases: Sequence[CaseRow]) -> Iterator[Finding]:
    attrs = [attr.name for attr in definition.op.attrs]
    known = {*attrs, *(port.name for port in definition.ports_of(Side.INPUTS))}  # an input's name gives its values
    unknown: dict[str, Location] = {}
    for row in cases:
        for name in row.attribute_names or ():
            # The kit rewrites the word `nan` in a cell, so tests add a suffix to an attribute of that name.
            if name.removesuffix("_in__") not in known and not _is_for_the_kit(name):
                unknown.setdefault(name, row.location)
    if unknown:
        first = next(iter(unknown))
        match = nearest(first, sorted(known))
        hint = f"did you mean '{match}' for '{first}'?" if match else HINT
        message = f"the test CSV sets {listing(map(repr, unknown))}, but the op has no such attribute or input"
        place = definition.locate(("attrs", match) if match in attrs else ())
        yield Finding("csv-attribute", place, message, hint, unknown[first])


def _is_for_the_kit(key: str) -> bool:
    """The kit takes options among the attributes. A key such as `#enable_pad` cannot be meant as an attribute."""
    return key == "impl_mode" or key.startswith(("#", "!", "@"))


def _tensors(definition: Definition, cases: Sequence[CaseRow]) -> Iterator[Finding]:
    groups = [
        _IndexedChips(socs, table, SignatureIndex(table.signatures())) for socs, table in definition.shared_tables
    ]
    miscounted: dict[Side, Finding] = {}
    unmatched: dict[str, dict[Pattern, Location]] = {}  # by the chip that the rows were compared with
    distinct: dict[object, CaseRow] = {}
    for row in cases:
        distinct.setdefault((row.soc_series, *row.sides.values()), row)
    for row in distinct.values():
        chips = _chips_of(row, groups)
        fitting = [group for group in chips if not _miscounted_sides(row, group.table)]
        if not fitting:
            for side in _miscounted_sides(row, chips[0].table):
                miscounted.setdefault(side, _count_finding(definition, chips[0].table, side, row))
        elif not any(group.signatures.matches(_pattern(row, group.table)) for group in fitting):
            widest = max(fitting, key=lambda group: group.signatures.size)
            unmatched.setdefault(widest.socs[0], {}).setdefault(_pattern(row, widest.table), row.location)
    yield from miscounted.values()

    for soc, patterns in unmatched.items():
        table = definition.tables[soc]
        if signatures := table.signatures():
            explanation = explain(table, patterns, list(map(pattern_of, signatures)))
            message = f"the test CSV uses {explanation.text}, but no signature does"
            first_row = next(iter(patterns.values()))
            yield Finding("csv-signature", definition.locate(("socs", soc)), message, HINT, first_row)


def _chips_of(row: CaseRow, groups: list[_IndexedChips]) -> list[_IndexedChips]:
    """The chips that a row may be meant for. It is right if it fits one of them."""
    named = {series.lower() for series in row.soc_series}
    named |= {SOC_ALIASES[soc] for soc in named if soc in SOC_ALIASES}
    return [group for group in groups if not named.isdisjoint(group.socs)] or groups


def _miscounted_sides(row: CaseRow, table: Table) -> list[Side]:
    sides = []
    for side in SIDES:
        present = row.sides[side].present
        if present is not None and len(present) != len(table.side(side)):
            sides.append(side)
    return sides


def _count_finding(definition: Definition, table: Table, side: Side, row: CaseRow) -> Finding:
    ours, theirs = table.side(side), row.sides[side].present or ()
    message = f"the op has {count(len(ours), side.noun)}, but the test CSV has {count(len(theirs), 'shape')} for them"
    hint = f"give {side.noun}_shapes one entry for each {side.noun}: None if it is absent, a tuple of shapes if dynamic"
    where: Where = (side, ours[min(len(theirs), len(ours) - 1)].name) if ours else ()
    return Finding("csv-tensor-count", definition.locate_anywhere(where), message, hint, row.location)


def _pattern(row: CaseRow, table: Table) -> Pattern:
    choices = []
    for side in SIDES:
        size = len(table.side(side))
        for position in range(size):
            choices += [_dtype(row.sides[side], position, size), ANY]
    return tuple(choices)


def _dtype(tensors: CaseTensors, position: int, size: int) -> Choice:
    """Any dtype matches where the tensor is absent, or where the row does not clearly give one."""
    present, dtypes = tensors
    if not dtypes or len(dtypes) not in (1, size) or (present and not present[position]):
        return ANY
    words = dtypes[position] if len(dtypes) == size else dtypes[0]  # one entry fills all
    if not words:
        return ANY
    return Choice(words[0], frozenset(canonical("dtype", word) or word for word in words))
