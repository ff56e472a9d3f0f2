"""The names of the ops that CANN ships with."""

from functools import cache
from importlib import resources

from opgen.base.findings import Finding, Location


def builtin_name_findings(op: str, location: Location) -> list[Finding]:
    """CANN looks an op up by name, in custom packages first, so a custom op replaces a built-in one."""
    if op.replace("_", "").lower() not in _names():
        return []
    message = f"CANN has a built-in op named {op}, and this op would replace it for every caller in the process"
    hint = f"rename it, for example to {op}Custom, unless you mean to replace the built-in op"
    return [Finding("builtin-name", location, message, hint)]


@cache
def _names() -> frozenset[str]:
    text = resources.files("opgen.project").joinpath("builtin_names.txt").read_text(encoding="utf-8")
    return frozenset(line for line in text.splitlines() if not line.startswith("#"))
