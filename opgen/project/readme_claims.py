"""Check whether a spec can reproduce everything in a table of a hand-written README."""

# ruff: noqa: RUF001

import re
from collections.abc import Sequence
from dataclasses import replace

from opgen.base.words import listing, visible
from opgen.emit import readme
from opgen.model.definition import Definition, Where
from opgen.model.products import ASCEND_960, product_names, spelling_of, without_spaces
from opgen.siblings.readme import ParameterRow, ParameterTable, ProductTable
from opgen.siblings.readme_tables import Cell, Table

_COLUMNS = ("name", "role", "description", "dtypes", "formats")
_BLANK = ("", readme.NOTHING)
_ATTR_SYNONYMS = {"INT": "INT64", "FLOAT32": "FLOAT"}
_TAG = re.compile(r"<(?!br\s*/?>)[A-Za-z/]")
_MARKDOWN = re.compile(r"[`$*\\~]|\]\(")


class TableDiffersError(Exception):
    """A table says something that opgen would not write. The message says what."""


def with_products(definition: Definition, found: ProductTable) -> Definition:
    """The definition with the table's other chips as `also_on`. Raises `TableDiffersError`."""
    _check_layout(found.table, columns=2)
    listed = "\n".join(product.name for product in found.products)
    names = product_names(spelling_of(listed), definition.vocabulary)
    writable = {without_spaces(name) for name in (*names.values(), ASCEND_960)}
    claims: dict[str, bool] = {}
    for product in found.products:
        if product.chip is None or without_spaces(product.name) not in writable:
            raise TableDiffersError(f"opgen does not know the product '{product.name}'")
        if product.supported is None:
            raise TableDiffersError(f"the mark '{product.mark}' is neither √ nor ×")
        if claims.setdefault(product.chip, product.supported) != product.supported:
            raise TableDiffersError(f"it marks {product.chip} both √ and ×")

    in_def = readme.product_support(definition)
    also_on = tuple(chip for chip, is_supported in claims.items() if is_supported and not in_def.get(chip))
    adopted = replace(definition, also_on=also_on)
    written = readme.product_support(adopted, listed)
    for chip, is_supported in claims.items():
        if chip not in written:
            raise TableDiffersError(f"it marks {chip} ×, and opgen lists that chip only if it is supported")
        if written[chip] != is_supported:
            raise TableDiffersError(f"it marks {chip} ×, but the def has that chip")
    if missing := [chip for chip in written if chip not in claims]:
        raise TableDiffersError(f"it has no row for {listing(missing)}")
    return adopted


def with_descriptions(definition: Definition, found: ParameterTable) -> Definition:
    """The definition with the table's descriptions as Chinese docs. Raises `TableDiffersError`."""
    _check_layout(found.table, columns=len(_COLUMNS))
    if set(found.headings) != set(_COLUMNS):
        raise TableDiffersError("its columns differ from the columns that opgen writes")
    unmatched = {parameter.where: parameter for parameter in readme.parameter_rows(definition)}
    descriptions: dict[Where, str] = {}
    for row in found.parameters:
        parameter = _take_parameter(row, unmatched)
        _check_types(row, parameter)
        if (description := _description(row.cells["description"], parameter.name)) not in _BLANK:
            descriptions[parameter.where] = description
    if unmatched:
        raise TableDiffersError(f"it has no row for {listing(parameter.name for parameter in unmatched.values())}")

    docs = definition.prose.docs
    if definition.prototype:  # its comments were taken over as they are, so they must not gain the Chinese text
        docs = {**dict.fromkeys(descriptions, ""), **docs}
    return replace(definition, prose=replace(definition.prose, docs=docs, docs_zh=descriptions))


def _check_layout(table: Table, columns: int) -> None:
    if table.quirks:
        raise TableDiffersError(f"it has {listing(sorted(quirk.value for quirk in table.quirks))}")
    if len(table.header.cells) != columns:
        raise TableDiffersError(f"it has {len(table.header.cells)} columns, and opgen writes {columns}")
    for row in table.rows:
        if any("href" in cell.written or "](" in cell.written for cell in row.cells):
            raise TableDiffersError("it has a link")


def _take_parameter(row: ParameterRow, unmatched: dict[Where, readme.WrittenRow]) -> readme.WrittenRow:
    role = row.cells["role"].text
    parameter = unmatched.pop((row.role.parts[0], row.name or ""), None) if row.role else None
    if parameter is None:
        raise TableDiffersError(f"the row '{row.name}' ({role}) matches no parameter of the def")
    if role not in (parameter.role, parameter.role.removeprefix(readme.OPTIONAL)):
        raise TableDiffersError(f"it lists {parameter.name} as {role}, and opgen would write {parameter.role}")
    return parameter


def _check_types(row: ParameterRow, parameter: readme.WrittenRow) -> None:
    dtypes, formats = row.cells["dtypes"].text, row.cells["formats"].text
    if parameter.where[0] == "attrs":
        word = without_spaces(dtypes).upper().replace("_", "")
        has_same_dtypes = word in _BLANK or (_ATTR_SYNONYMS.get(word, word),) == parameter.dtypes
    else:
        stated = {readme.dtype_word(dtype) for dtype in row.dtypes or ()}
        has_same_dtypes = stated == set(parameter.dtypes)
        if stated and stated < set(parameter.dtypes):
            missing = listing(word for word in parameter.dtypes if word not in stated)
            raise TableDiffersError(f"it does not list {missing} for {parameter.name}")
    if not has_same_dtypes or (not parameter.dtypes and dtypes not in _BLANK):
        raise TableDiffersError(_difference(f"dtypes of {parameter.name}", dtypes, parameter.dtypes))
    if formats not in _BLANK and (not row.formats or set(row.formats) != set(parameter.formats)):
        raise TableDiffersError(_difference(f"formats of {parameter.name}", formats, parameter.formats))


def _difference(what: str, stated: str, written: Sequence[str]) -> str:
    return f"it gives the {what} as '{stated}', and opgen would write '{'、'.join(written) or readme.NOTHING}'"


def _description(cell: Cell, name: str) -> str:
    has_markup = _TAG.search(cell.written) or (cell.syntax == "markdown" and _MARKDOWN.search(cell.written))
    if has_markup or visible(cell.text) != cell.text:
        raise TableDiffersError(f"the description of {name} is not plain text")
    return cell.text
