"""`opgen_shapes.h`: the C++ that all generated inference shares. It does what `opgen.shapes` does in Python."""

from functools import cache

from opgen.emit.banner import Banner
from opgen.emit.cpp_text import comment, helper_names
from opgen.emit.layout import read_parts, render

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
    return read_parts("infershape", _PARTS)


@cache
def names() -> frozenset[str]:
    return helper_names(code())
