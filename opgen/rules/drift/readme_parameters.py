"""The inputs, outputs and attributes that have no row in a hand-written README's parameter table."""

import re
from collections.abc import Iterator

from opgen.base.findings import Finding
from opgen.base.words import listing
from opgen.conventions import aclnn
from opgen.model.definition import Definition, Where
from opgen.model.terms import Side
from opgen.rules.drift.common import HINT, folded
from opgen.rules.problem import subject
from opgen.siblings.readme import ParameterRow, Readme

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_ACLNN_SUFFIX = re.compile(r"(?:ref|out)?(?:optional)?$")


def missing_parameters(definition: Definition, readme: Readme) -> Iterator[Finding]:
    """Many tables use the aclnn function's names, so a row with an unknown name may be for any parameter."""
    rows = [row for found in readme.parameter_tables for row in found.parameters]
    if not rows:
        return
    declared = [*(port.where for port in definition.ports), *(("attrs", attr.name) for attr in definition.op.attrs)]
    known = {folded(where[1]) for where in declared}.union(map(folded, aclnn.LAST_NAMES))
    listed = _names_in_other_tables(readme)
    strangers = []
    for row in rows:
        names = _names(row)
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


def _names(row: ParameterRow) -> set[str]:
    return _spellings(row.name or (row.row.cells[0].text if row.row.cells else ""))


def _names_in_other_tables(readme: Readme) -> set[str]:
    """Some pages have the attributes in a table with other headings."""
    first_cells = (row.cells[0].text for table in readme.other_tables for row in table.rows if row.cells)
    return _spellings(" ".join(first_cells))


def _may_describe(row: ParameterRow, where: Where) -> bool:
    """An aclnn function takes attributes as inputs, and may write its result into an input."""
    return row.role is None or where[0] == Side.OUTPUTS or row.role.parts != (Side.OUTPUTS,)
