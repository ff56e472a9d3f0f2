"""Values, prose and the user's code as Python."""

import ast
import json
import math
import re
import warnings

from opgen.base.words import visible
from opgen.emit.layout import WIDTH, Atoms, enclose, wrap
from opgen.model.op import Value

_PIECE = 48


def literal(value: Value) -> Atoms:
    if isinstance(value, tuple):
        return enclose("(", map(literal, value), ",)" if len(value) == 1 else ")")
    if isinstance(value, str):
        return [string(value[start : start + _PIECE]) for start in range(0, len(value) or 1, _PIECE)]
    if isinstance(value, float) and not math.isfinite(value):
        return [str(value).replace("inf", "np.inf").replace("nan", "np.nan")]
    return [repr(value)]


def string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else repr(text)


def comment(prose: str) -> list[str]:
    prose = re.sub(r"(?<=fmt)(?=:\s*on)", r"\\", prose)  # it would turn the formatters back on
    return [f"# {line}".rstrip() for line in wrap(visible(prose), WIDTH - 2)] if prose else []


def docstring_lines(prose: str, indent: int, hang: str = "") -> list[str]:
    """Prose for the inside of a docstring. It is escaped after wrapping, so that no escape is cut in two."""
    prose = visible(prose)
    room = WIDTH - indent - 3 - max(len(_escaped(line)) - len(line) for line in prose.split("\n"))
    return [line and " " * indent + _escaped(line) for line in wrap(prose, max(room, WIDTH // 3), hang)]


def _escaped(line: str) -> str:
    return re.sub(r'\\|"(?=")|(?<=")"|^"', r"\\\g<0>", line)


def indented(body: str) -> str:
    """A function's body, moved in by one level. Lines that continue a string belong to it and stay as they are."""
    inside: set[int] = set()
    if '"""' in body or "'''" in body or "\\\n" in body:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            nodes = list(ast.walk(ast.parse(body)))
        for node in nodes:
            if isinstance(node, ast.Constant | ast.JoinedStr):
                inside.update(range(node.lineno + 1, (node.end_lineno or 0) + 1))
    lines = []
    for number, line in enumerate(body.rstrip().split("\n"), 1):
        line = line if number in inside else "    " + line
        lines.append(line if number + 1 in inside else line.rstrip())
    return "\n".join(lines).lstrip("\n")
