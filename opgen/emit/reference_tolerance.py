"""The attribute `tolerance` of the class that the test kit reads."""

from opgen.emit.layout import enclose, fill
from opgen.emit.python_text import INDENT, prefixed, string
from opgen.model.definition import Definition
from opgen.model.tolerance import Standard, Tolerance, is_complex

# The names under which the kit looks a dtype up.
_KIT_DTYPES = {"double": "float64", "hifloat4": "float4_e1m2"}


def tolerance_code(definition: Definition) -> str:
    """Dtypes that share their settings are listed together."""
    settings = {
        string(_KIT_DTYPES.get(dtype, dtype)): _settings(dtype, tolerance)
        for dtype, tolerance in definition.testing.tolerance.items()
    }
    groups: dict[str, list[str]] = {}
    for dtype, each in settings.items():
        groups.setdefault(each, []).append(dtype)
    if not groups:
        return ""
    if len(groups) == 1 and len(settings) > 1:
        [(shared, dtypes)] = groups.items()
        return _comprehension("tolerance = {", shared, dtypes, "}", len(INDENT))
    indent = 2 * INDENT
    lines = [
        _comprehension("**{", shared, dtypes, "},", len(indent)) if len(dtypes) > 1 else f"{dtypes[0]}: {shared},"
        for shared, dtypes in groups.items()
    ]
    if len(settings) == 1:
        return f"tolerance = {{{lines[0].removesuffix(',')}}}"
    return f"\n{indent}".join(["tolerance = {", *lines]) + f"\n{INDENT}}}"


def _comprehension(opening: str, settings: str, dtypes: list[str], closing: str, indent: int) -> str:
    names = enclose("[", [[dtype] for dtype in dtypes], f"]{closing}")
    return fill(prefixed(f"{opening}dtype: {settings} for dtype in ", names), indent, len(INDENT))


def _settings(dtype: str, tolerance: Tolerance) -> str:
    """The kit ignores binary_equal for complex dtypes and hifloat8, so they get its strictest settings."""
    if tolerance.standard is Standard.BINARY_EQUAL and is_complex(dtype):
        return '{"standard": "isclose", "rtol": 0, "atol": 0, "ptol": 0}'
    if tolerance.standard is Standard.BINARY_EQUAL and dtype == "hifloat8":
        return '{"ptol": 0}'
    level = f', "level": {string(tolerance.level)}' if tolerance.level else ""
    return f'{{"standard": {string(tolerance.standard.value)}{level}}}'
