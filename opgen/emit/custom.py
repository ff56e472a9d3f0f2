"""Outputs from a team's own templates, which run in Jinja2's sandbox."""

import json
import traceback
from pathlib import Path

from jinja2 import TemplateSyntaxError

from opgen.base import files
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.mark import read_mark
from opgen.emit.banner import Banner
from opgen.emit.sandbox import TemplateLimitError, render_limited
from opgen.model.definition import Definition
from opgen.model.registration import registration

_TEMPLATE_FRAME = "<template>"  # the file name that Jinja2 gives to a template's frames in a traceback
_HINT = "a template sees op, name, brief, docs and mark"


def emit(template: Path, comments: CommentStyle, definition: Definition, banner: Banner) -> str:
    path = files.shown(template)
    source = files.read_text(path)
    variables = _variables(definition, banner)
    try:
        text = render_limited(source, variables)
        text.encode()  # a lone surrogate could not be written
    except TemplateSyntaxError as error:
        location = _line(path, source, error.lineno)
        raise OpgenError(Finding("invalid-template", location, str(error.message), "fix the Jinja2 syntax")) from None
    except Exception as error:  # a template is a program, and can fail in any way
        raise OpgenError(_failure(error, _line(path, source, _failed_line(error)), definition)) from None
    mark = read_mark(text, comments)
    if mark is None or not mark.spec:
        message = "the output does not start with the mark, so opgen would not recognise the file later"
        hint = f"start the template with '{comments.line('{{ mark }}')}'"
        if comments is CommentStyle.CSV:
            hint = "put {{ mark }} in the first row, in a column named remark"
        raise OpgenError(Finding("invalid-template", _line(path, source, 1), message, hint))
    return text


def _failure(error: Exception, location: Location, definition: Definition) -> Finding:
    reason = str(error) or type(error).__name__
    if isinstance(error, RecursionError):
        reason = "the template's calls or brackets are nested too deeply"
    message = f"{reason} (while rendering {definition.path})"
    if isinstance(error, TemplateLimitError | RecursionError):
        return Finding("limit-exceeded", location, message, "use fewer loops and calls, or smaller values")
    return Finding("invalid-template", location, message, _HINT)


def _variables(definition: Definition, banner: Banner) -> dict[str, object]:
    written = definition.prose.docs
    docs: dict[str, dict[str, str]] = {"inputs": {}, "outputs": {}}
    for port in definition.ports:
        docs[port.side][port.name] = written.get((port.side, port.name), "")
    docs["attrs"] = {attr.name: written.get(("attrs", attr.name), "") for attr in definition.op.attrs}
    return {
        # The trip through JSON gives exactly the data of `show --json`, and none of opgen's own objects.
        "op": json.loads(json.dumps({"file": banner.spec, **registration(definition)})),
        "name": definition.name,
        "brief": definition.prose.brief,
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
