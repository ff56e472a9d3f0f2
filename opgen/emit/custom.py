"""Outputs from a team's own templates, which run in Jinja2's sandbox."""

import json
import traceback
from collections.abc import Sized
from functools import lru_cache, partial
from pathlib import Path

from jinja2 import StrictUndefined, Template, TemplateSyntaxError
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment, safe_range

from opgen.base import files, limits
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.mark import read_mark
from opgen.emit.backend import Backend
from opgen.emit.banner import Banner
from opgen.model.definition import Definition
from opgen.model.registration import registration

_TEMPLATE_FRAME = "<template>"  # the file name that Jinja2 gives to a template's frames in a traceback
_HINT = "a template sees op, name, brief, docs and mark"


class _TooLargeError(Exception):
    def __str__(self) -> str:
        return f"the template passes the limit of {limits.FILE_BYTES:,} characters or steps"


class _Sandbox(SandboxedEnvironment):
    """Also stops `range`, `*` and `**` before they take all the time or memory."""

    intercepted_binops = frozenset({"*", "**"})

    def __init__(self) -> None:
        super().__init__(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)

    def call_binop(self, context: Context, operator: str, left: object, right: object) -> object:
        if _result_size(operator, left, right) > limits.FILE_BYTES:
            raise _TooLargeError
        return super().call_binop(context, operator, left, right)


def _result_size(operator: str, left: object, right: object) -> int:
    if operator == "**" and isinstance(left, int) and isinstance(right, int):
        return left.bit_length() * right
    for sequence, times in ((left, right), (right, left)):
        if isinstance(sequence, Sized) and isinstance(times, int):
            return len(sequence) * times
    return 0


class _CountedRange:
    """`range` with one budget for a whole rendering, so that nested loops end."""

    def __init__(self) -> None:
        self._steps = 0

    def __call__(self, *arguments: int) -> range:
        numbers = safe_range(*arguments)
        self._steps += len(numbers)
        if self._steps > limits.FILE_BYTES:
            raise _TooLargeError
        return numbers


def template_backend(template: Path, pattern: str) -> Backend:
    comments = CommentStyle.of_file(pattern)
    emit = partial(_emit, template, comments)
    return Backend(summary=f"the output of {template.name}", default_path=pattern, comments=comments, emit=emit)


def _emit(template: Path, comments: CommentStyle, definition: Definition, banner: Banner) -> str:
    path = files.shown(template)
    source = files.read_text(path)
    variables = _variables(definition, banner)
    try:
        text = _render(_compile(source), variables)
    except TemplateSyntaxError as error:
        location = _line(path, source, error.lineno)
        raise OpgenError(Finding("invalid-template", location, str(error.message), "fix the Jinja2 syntax")) from None
    except Exception as error:  # a template is a program, and can fail in any way
        rule = "limit-exceeded" if isinstance(error, _TooLargeError) else "invalid-template"
        message = f"{str(error) or type(error).__name__} (while rendering {definition.path})"
        raise OpgenError(Finding(rule, _line(path, source, _failed_line(error)), message, _HINT)) from None
    if read_mark(text, comments) is None:
        message = "the output does not start with the mark, so opgen would not recognise the file later"
        hint = f"start the template with '{comments.line('{{ mark }}')}'"
        if comments is CommentStyle.CSV:
            hint = "put {{ mark }} in the first row, in a column named remark"
        raise OpgenError(Finding("invalid-template", _line(path, source, 1), message, hint))
    return text


@lru_cache(maxsize=32)
def _compile(source: str) -> Template:
    return _Sandbox().from_string(source)


def _render(template: Template, variables: dict[str, object]) -> str:
    pieces = []
    length = 0
    stream = template.generate(variables, range=_CountedRange())
    for piece in stream:
        length += len(piece)
        if length > limits.FILE_BYTES:
            stream.throw(_TooLargeError())  # type: ignore[attr-defined]  # raised there, it has the template's line
        pieces.append(piece)
    text = "".join(pieces)
    text.encode()  # a lone surrogate could not be written
    return text


def _variables(definition: Definition, banner: Banner) -> dict[str, object]:
    written = definition.extras.docs
    docs: dict[str, dict[str, str]] = {"inputs": {}, "outputs": {}}
    for port in definition.ports:
        docs[port.side][port.name] = written.get((port.side, port.name), "")
    docs["attrs"] = {attr.name: written.get(("attrs", attr.name), "") for attr in definition.op.attrs}
    return {
        # The trip through JSON gives exactly the data of `show --json`, and none of opgen's own objects.
        "op": json.loads(json.dumps({"file": banner.spec, **registration(definition)})),
        "name": definition.name,
        "brief": definition.extras.brief,
        "docs": docs,
        "mark": banner.mark,
    }


def _failed_line(error: Exception) -> int:
    lines = [
        line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == _TEMPLATE_FRAME
    ]
    return lines[-1] if lines else 1


def _line(path: Path, source: str, number: int) -> Location:
    lines = source.split("\n")
    return Location(path, number, 1, lines[number - 1] if number <= len(lines) else "")
