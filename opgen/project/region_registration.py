"""A region has only the op's class, so the rest of its file must register the op."""

import re
from functools import lru_cache
from pathlib import Path

from opgen.base import files
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding, OpgenError
from opgen.base.mark import read_mark
from opgen.base.regions import Region, fill_regions, find_regions
from opgen.cpp.lexer import without_comments
from opgen.model.definition import Definition
from opgen.siblings.registrations import DEF, registration_sites

_MACRO_CALL = re.compile(r"^[ \t]*([A-Z][A-Z0-9_]+)\s*\(\s*(\w+)", re.MULTILINE)
_CANN_MACRO = re.compile(r"^OP_|IMPL|^REG_OP|^REGISTER_(OP_AICORE|TILING|OPS_TILING|CUSTOM)|_(FUNC_REG|DEF)$")


def region_findings(definition: Definition, path: Path) -> list[Finding]:
    """For the def of a spec in `lint`, which makes no plan. Only the plan reports broken markers."""
    try:
        code = files.read_header(path) or ""
        regions = () if read_mark(code, CommentStyle.CPP) else find_regions(code, path, CommentStyle.CPP)
    except OpgenError:
        return []
    named = [region for region in regions if region.name == definition.op.type] or regions
    return missing_registration(definition, code, named[0]) if named else []


def missing_registration(definition: Definition, code: str, region: Region) -> list[Finding]:
    """A finding if `code` would not register the op once its region is rendered."""
    op, style = definition.op.type, definition.style
    if any(op in _added_ops(each) for each in (code, style.preamble, style.epilogue)):
        return []
    message = f"this file has no OP_ADD({op}) outside its regions, so it does not register the op"
    hint = f"put 'OP_ADD({op});' after the region's end marker"
    return [Finding("invalid-region", region.location, message, hint)]


@lru_cache(maxsize=4)  # many specs may have their regions in one file
def _added_ops(code: str) -> set[str]:
    """The ops in OP_ADD outside the regions, and those given to a header's macro, which may stand for OP_ADD."""
    code = files.normalised(fill_regions(code, dict.fromkeys(find_regions(code, Path(), CommentStyle.CPP), "")))
    sites = registration_sites(code)
    added = {site.registered.op for site in sites if site.macro == DEF}
    for macro, name in _MACRO_CALL.findall(without_comments(code)):
        if not _CANN_MACRO.search(macro) and not re.search(rf"#\s*define\s+{macro}\b", code):
            added.add(name)
    return added
