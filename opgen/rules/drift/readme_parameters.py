"""The inputs, outputs and attributes that have no row in a hand-written README's parameter table."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from opgen.base.findings import Finding
from opgen.base.words import listing
from opgen.model.definition import Definition, Where
from opgen.model.terms import Side
from opgen.rules.drift.common import HINT
from opgen.siblings.readme import Parameter, Readme

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_ACLNN_SUFFIX = re.compile(r"(?:ref|out)?(?:optional)?$")
_ADDED_BY_ACLNN = ("workspacesize", "executor")


class _Declared(NamedTuple):
    name: str
    noun: str
    where: Where
    is_output: bool


def missing_parameters(definition: Definition, readme: Readme) -> Iterator[Finding]:
    """Many tables use the aclnn function's names, so a row with an unknown name may be for any parameter."""
    rows = [row for found in readme.parameter_tables for row in found.parameters]
    if not rows:
        return
    declared = _declared(definition)
    known = {_folded(each.name) for each in declared}.union(_ADDED_BY_ACLNN)
    listed = _names_in_other_tables(readme)
    strangers = []
    for row in rows:
        names = _names(row)
        listed |= names
        if names.isdisjoint(known):
            strangers.append(row)
    missing = [
        each
        for each in declared
        if _folded(each.name) not in listed and not any(_may_describe(row, each) for row in strangers)
    ]
    if missing:
        subjects = listing(f"{each.noun} '{each.name}'" for each in missing)
        message = f"the README's parameter table has no row for {subjects}"
        table = readme.locate(readme.parameter_tables[0].table.header.span)
        yield Finding("readme-parameter", definition.locate_anywhere(missing[0].where), message, HINT, table)


def _declared(definition: Definition) -> list[_Declared]:
    tensors = [_Declared(port.name, port.side.noun, port.where, port.side is Side.OUTPUTS) for port in definition.ports]
    attrs = [_Declared(attr.name, "attribute", ("attrs", attr.name), is_output=False) for attr in definition.op.attrs]
    return [*tensors, *attrs]


def _folded(name: str) -> str:
    return name.replace("_", "").lower()


def _spellings(text: str) -> set[str]:
    """What the names in a cell may stand for: `biasOptional` may be `bias`."""
    names = set(map(_folded, _NAME.findall(text)))
    return names | {_ACLNN_SUFFIX.sub("", name) for name in names}


def _names(row: Parameter) -> set[str]:
    return _spellings(row.name or (row.row.cells[0].text if row.row.cells else ""))


def _names_in_other_tables(readme: Readme) -> set[str]:
    """Some pages have the attributes in a table with other headings."""
    first_cells = (row.cells[0].text for table in readme.other_tables for row in table.rows if row.cells)
    return _spellings(" ".join(first_cells))


def _may_describe(row: Parameter, declared: _Declared) -> bool:
    """An aclnn function takes attributes as inputs, and may write its result into an input."""
    if row.role is None or declared.is_output:
        return True
    return row.role.kinds != ("output",)
