"""The attribute `tolerance` of the class that the test kit reads."""

from opgen.emit.layout import bracketed, enclose, fill
from opgen.emit.python_text import INDENT, prefixed, string
from opgen.model.definition import Definition

_KIT_DTYPES = {"double": "float64"}


def tolerance_code(definition: Definition) -> str:
    standards = {
        string(_KIT_DTYPES.get(dtype, dtype)): f'{{"standard": {string(standard.value)}}}'
        for dtype, standard in definition.testing.tolerance.items()
    }
    if len(standards) > 1 and len(shared := set(standards.values())) == 1:
        dtypes = enclose("[", [[dtype] for dtype in standards], "]}")
        return fill(prefixed(f"tolerance = {{dtype: {shared.pop()} for dtype in ", dtypes), len(INDENT), len(INDENT))
    items = [[f"{dtype}: {standard}"] for dtype, standard in standards.items()]
    return bracketed("tolerance = {", items, "}", len(INDENT)) if items else ""
