"""A region has only the op's class, so the rest of its file must register the op."""

import re
from functools import lru_cache
from pathlib import Path

from opgen.base import files
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding, OpgenError
from opgen.base.mark import REGION_BEGIN, read_mark
from opgen.base.regions import Region, fill_regions, find_regions
from opgen.cpp.lexer import without_comments
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.project.layout import Project
from opgen.siblings.registrations import DEF, registration_sites

_MACRO_CALL = re.compile(r"^[ \t]*([A-Z][A-Z0-9_]+)\s*\(\s*(\w+)", re.MULTILINE)
_CANN_MACRO = re.compile(r"^OP_|IMPL|^REG_OP|^REGISTER_(OP_AICORE|TILING|OPS_TILING|CUSTOM)|_(FUNC_REG|DEF)$")


def region_findings(definition: Definition, project: Project) -> list[Finding]:
    """For `lint`, which makes no plan. Only the plan reports a bad path or broken markers."""
    if not definition.is_spec or Kind.DEF in definition.rendering.skip:
        return []
    output = project.outputs_of(project.spec_name(definition.path), definition.rendering.files).get(Kind.DEF)
    if output is None or "\0" in output:
        return []
    path = files.shown(project.root / output)
    try:
        code = files.read_header(path) or ""
        if not lacks_registration(definition, code):
            return []
        regions = find_regions(code, path, CommentStyle.CPP)
    except OpgenError:
        return []
    region = next((region for region in regions if region.name == definition.op.type), regions[0])
    return [unregistered(definition, region)]


def lacks_registration(definition: Definition, code: str) -> bool:
    """Whether the file of a spec's def has regions, and would not register the op once they are rendered."""
    if REGION_BEGIN not in code or read_mark(code, CommentStyle.CPP):
        return False
    try:
        regions = find_regions(code, Path(), CommentStyle.CPP)
    except OpgenError:
        return False
    op, style = definition.op.type, definition.style
    return bool(regions) and not any(op in _added_ops(each) for each in (code, style.preamble, style.epilogue))


def unregistered(definition: Definition, region: Region) -> Finding:
    op = definition.op.type
    message = f"this file has no OP_ADD({op}) outside its regions, so it does not register the op"
    hint = f"put 'OP_ADD({op});' after the region's end marker"
    return Finding("invalid-region", region.location, message, hint)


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
