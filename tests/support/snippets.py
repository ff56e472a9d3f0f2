"""Run pieces of C++ with g++ and with the reader. Each piece defines `V run()`, where `V` is a vector of int64_t."""

from pathlib import Path

from opgen.base.findings import OpgenError
from opgen.cpp.read import read_defs
from support.workspace import cpp_def

_HEADERS = "algorithm array climits cstdint cstring functional limits map set string tuple vector"
_PRELUDE = "".join(f"#include <{name}>\n" for name in _HEADERS.split()) + "using V = std::vector<int64_t>;\n"


def _def_of(snippets):
    code = "".join(f"namespace snippet{index} {{\n{snippet}\n}}\n" for index, snippet in enumerate(snippets))
    attrs = "".join(f'Attr("a{index}").ListInt(snippet{index}::run());\n' for index in range(len(snippets)))
    return cpp_def(attrs, before=_PRELUDE + code)


def gcc_results(snippets, ws, compiled):
    """What each snippet returns. They are compiled as one program."""
    without_warnings = "#pragma GCC system_header\n" + _def_of(snippets)
    [registration] = compiled(ws.write("snippets.cpp", without_warnings))
    return [attr["default"] for attr in registration["attrs"]]


def definition_of(snippet):
    [definition] = read_defs(_def_of([snippet]), Path("snippet.cpp"), lambda path: None)
    return definition


def reader_result(snippet):
    """What the reader says that the snippet returns, or the message with which it refuses."""
    try:
        return list(definition_of(snippet).op.attrs[0].default)
    except OpgenError as error:
        return str(error)
