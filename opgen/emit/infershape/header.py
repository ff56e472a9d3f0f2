"""`opgen_shapes.h`: the C++ that all generated inference shares. It does what `opgen.shapes` does in Python."""

import re
from functools import cache
from importlib import resources

from opgen.emit.banner import Banner
from opgen.emit.cpp_text import comment
from opgen.emit.layout import render

VERSION = 1  # a release that changes the header's code raises it

# The files in `templates/infershape/`. Each uses only those before it.
_PARTS = (
    "limits.h",
    "states.h",
    "intervals.h",
    "integers.h",
    "logic.h",
    "floats_and_strings.h",
    "lists.h",
    "list_expressions.h",
    "list_functions.h",
    "shape_functions.h",
    "patterns.h",
    "shape_context.h",
    "range_context.h",
    "inputs.h",
    "outputs.h",
    "checks.h",
    "dtypes.h",
)


@cache
def emit(banner: Banner) -> str:
    about = comment(f"\\file {banner.file_name}\n\\brief The helpers of the inference functions that opgen generates.")
    return render(
        "infershape_header.h.j2",
        banner=banner,
        header=comment(banner.header),
        about=about,
        version=VERSION,
        code=code().rstrip(),
    )


@cache
def code() -> str:
    folder = resources.files("opgen.templates") / "infershape"
    return "\n".join((folder / part).read_text(encoding="utf-8") for part in _PARTS)


@cache
def names() -> frozenset[str]:
    """The words that are spelt like its types, functions and constants: `Int`, `FloorDiv`, `kMaxRank`."""
    without_prose = re.sub(r'//.*|".*?"', "", code())
    return frozenset(re.findall(r"\bk?[A-Z][a-z]\w*", without_prose))
