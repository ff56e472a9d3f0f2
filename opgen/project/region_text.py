"""Decide whether the text in a region that opgen has never rendered can be replaced without loss."""

import re
from dataclasses import replace
from pathlib import Path

from opgen.base import files
from opgen.base.findings import OpgenError
from opgen.base.regions import Region, after_stamp, fill_regions
from opgen.cpp.def_file import DefFile
from opgen.cpp.outline import outline
from opgen.cpp.read import read_defs
from opgen.emit import Kind
from opgen.emit.readme import PRODUCT_REGION, product_support
from opgen.model.definition import Definition
from opgen.model.registration import meaning
from opgen.project.readme_claims import TableDiffersError, with_descriptions, with_products
from opgen.siblings.readme import parse_readme
from opgen.siblings.readme_tables import Table

_PLACEHOLDER = re.compile(
    r"""(?:class|struct) \s+ (\w+) \s* (?: [^{};]* \{
        (?: \s | (?:public|private|protected) \s* :
          | using \s+ (?:ops::)? OpDef::OpDef \s* ;
          | (?:explicit \s+)? \1 \s* \( [^()]* \) \s* (?: : \s* (?:ops::)? OpDef \s* \(\s*\w+\s*\) \s* )? \{\s*\} ;?
        )*
    \} \s* )? ;""",
    re.VERBOSE,
)


def is_replaceable(text: str, region: Region, body: str, definition: Definition, kind: str) -> bool:
    if kind == Kind.DEF:
        return _is_replaceable_class(text, region, body, definition)
    return _is_same_table(text, region, definition)


def _is_replaceable_class(text: str, region: Region, body: str, definition: Definition) -> bool:
    """Whether the region has only a placeholder class, or only a class that means the same as `body`."""
    items = outline(files.normalised(text[region.start : region.end]))
    if len(items) != 1:
        return False
    if _PLACEHOLDER.fullmatch(items[0].code):
        return True
    op, path = definition.op.type, region.location.path
    if op not in items[0].declares:
        return False
    try:
        source = files.normalised(text)
        before = _read(source, path, definition)
        after = _read(files.normalised(fill_regions(text, {region: body})), path, definition)
        file = DefFile(source, before)
        if any(file.check_class(code, file.others) for code in file.ops if code.definition.op.type == op):
            return False
    except OpgenError:
        return False
    return list(map(meaning, before)) == list(map(meaning, after))


def _is_same_table(text: str, region: Region, definition: Definition) -> bool:
    """Whether the region of a README has only a table, and the spec says all that the table says."""
    old = text[region.start : region.end]
    try:
        page = parse_readme(text, region.location.path, definition.vocabulary)
        if region.name == PRODUCT_REGION:
            for products in page.product_tables:
                if _is_all_of(region, products.table, text):
                    as_def = replace(definition, also_on=())
                    return product_support(with_products(as_def, products), old) == product_support(definition, old)
        else:
            for parameters in page.parameter_tables:
                if _is_all_of(region, parameters.table, text):
                    stated = with_descriptions(definition, parameters).prose.docs_zh
                    return stated.items() <= definition.prose.docs_zh.items()
    except (OpgenError, TableDiffersError):
        pass
    return False


def _is_all_of(region: Region, table: Table, text: str) -> bool:
    before = text[after_stamp(text, region) : table.span.start]
    is_inside = region.start <= table.span.start < table.span.end <= region.end
    return is_inside and not (before + text[table.span.end : region.end]).strip()


def _read(source: str, path: Path, definition: Definition) -> list[Definition]:
    code = source.encode(errors="surrogateescape").decode(errors="replace")  # comments may be in any encoding
    return read_defs(code, path, files.read_header, vocabulary=definition.vocabulary)
