"""Outputs from a team's own templates, which run in Jinja2's sandbox."""

import json
import re
import traceback
from pathlib import Path
from typing import NoReturn

from jinja2 import TemplateSyntaxError

from opgen.base import files
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.mark import read_mark
from opgen.emit import Backend, template_data
from opgen.emit.banner import Banner
from opgen.emit.sandbox import TemplateLimitError, render_limited, used_names
from opgen.emit.template_text import language_of
from opgen.model.definition import Definition

_TEMPLATE_FRAME = "<template>"  # the file name that Jinja2 gives to a template's frames in a traceback
_HINT = (
    "a template sees op, name, brief, docs, header, cases, shapes, binds, aclnn, mark, and soc if its path has {soc}"
)


def emit(root: Path, backend: Backend, definition: Definition, banner: Banner, soc: str) -> str:
    """`soc` is empty unless the file is for one chip."""
    path = files.shown(root / backend.template)
    comments = backend.comments
    source = files.read_text(path)
    try:
        variables = template_data.variables(definition, banner, soc, used_names(source))
        text = render_limited(source, variables, language_of(backend.default_path))
        text.encode()  # a lone surrogate could not be written
    except OpgenError:
        raise
    except TemplateSyntaxError as error:
        location = _line(path, source, error.lineno)
        raise OpgenError(Finding("invalid-template", location, str(error.message), "fix the Jinja2 syntax")) from None
    except Exception as error:  # a template is a program, and can fail in any way
        raise OpgenError(_failure(error, _line(path, source, _failed_line(error)), definition)) from None
    if comments is CommentStyle.JSON:
        text = _with_mark_as_member(text, banner.mark)
        _check_json(text, Location(path), definition)
    mark = read_mark(text, comments)
    if mark is None or not mark.spec:
        message = "the output does not start with the mark, so opgen would not recognise the file later"
        hint = f"start the template with '{comments.line('{{ mark }}')}'"
        if comments is CommentStyle.CSV:
            hint = "put {{ mark }} in the first row, in a column named remark"
        elif comments is CommentStyle.JSON:
            hint = f"make {comments.line('{{ mark }}')} the first member of the first object; the key can have any name"
        raise OpgenError(Finding("invalid-template", _line(path, source, 1), message, hint))
    return text


def _with_mark_as_member(text: str, mark: str) -> str:
    """JSON has no comments, so a first line with the mark becomes the first member of the first object."""
    start = re.match(rf"\s*#\s*{re.escape(mark)}\s*([\s\[]*\{{)(\s*)", text)
    if start is None:
        return text
    opening, space = start.groups()
    rest = text[start.end() :]
    member = CommentStyle.JSON.line(json.dumps(mark, ensure_ascii=False)[1:-1])
    separator = space if rest.startswith("}") else "," + (space or " ")
    return opening + space + member + separator + rest


def _check_json(text: str, location: Location, definition: Definition) -> None:
    def refuse(word: str) -> NoReturn:
        raise ValueError(f"JSON has no {word}")

    try:
        json.loads(text, parse_constant=refuse)
    except (ValueError, RecursionError) as error:
        message = f"the output is not valid JSON: {error} (while rendering {definition.path})"
        hint = "write values with '| tojson', and put no comma after the last item"
        if isinstance(error, json.JSONDecodeError):
            line = text.split("\n")[error.lineno - 1].strip()
            hint += f"; that line of the output is {line[:80]!r}"
        raise OpgenError(Finding("invalid-template", location, message, hint)) from None


def _failure(error: Exception, location: Location, definition: Definition) -> Finding:
    reason = str(error) or type(error).__name__
    if isinstance(error, RecursionError):
        reason = "the template's calls or brackets are nested too deeply"
    message = f"{reason} (while rendering {definition.path})"
    if isinstance(error, TemplateLimitError | RecursionError):
        return Finding("limit-exceeded", location, message, "use fewer loops and calls, or smaller values")
    return Finding("invalid-template", location, message, _HINT)


def _failed_line(error: Exception) -> int:
    lines = [
        line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == _TEMPLATE_FRAME
    ]
    return lines[-1] if lines else 1


def _line(path: Path, source: str, number: int) -> Location:
    lines = source.split("\n")
    return Location(path, number, 1, lines[number - 1] if number <= len(lines) else "")
