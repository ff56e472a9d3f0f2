"""Which tensor, attribute or chip a comment in a def is about."""

import re
from bisect import bisect_left
from itertools import accumulate

from opgen.cpp.lexer import without_comments
from opgen.model.definition import Definition, Where

_STRING = re.compile(r'"(?:\\.|[^"\\\n])*"')
_OP: Where = ()


class CommentSubjects:
    """Finds the subject of each comment in one file, for one of its ops."""

    def __init__(self, source: str, definition: Definition) -> None:
        self.code = _STRING.sub(lambda match: "_" * len(match[0]), without_comments(source))
        self.statement_ends = [match.start() for match in re.finditer(";", self.code)]
        line_starts = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]

        self.subjects: dict[int, Where] = {}  # by the offset of each call that sets a part of the op
        class_start = None
        for where, subject in _parts(definition):
            place = definition.locate(where)
            if place.path == definition.path:
                offset = line_starts[place.line - 1] + place.column - 1
                if where == _OP:
                    class_start = offset
                elif offset != class_start:
                    self.subjects.setdefault(offset, subject)
        self.calls = sorted(self.subjects)
        self.class_span = range(0) if class_start is None else self._class_span(class_start)

    def subject_of(self, start: int, end: int) -> Where | None:
        """The part of the op that a comment is about, or None if it is not about this op."""
        line_start = self.code.rfind("\n", 0, start) + 1
        code_before = self.code[line_start:start].rstrip()
        statement = self._statement(line_start + len(code_before) - 1 if code_before else end)
        call = self._next_call(statement.start)
        if call is not None and call in statement and call < start:
            return self.subjects[call]
        if start not in self.class_span:
            return None
        # Otherwise it introduces what follows it, which is the op itself if that is the class or its constructor.
        call = self._next_call(start)
        if call is None or call not in self.class_span or re.search(r"\bOpDef\b", self.code[end:call]):
            return _OP
        return self.subjects[call]

    def _statement(self, offset: int) -> range:
        index = bisect_left(self.statement_ends, offset)
        start = self.statement_ends[index - 1] + 1 if index else 0
        end = self.statement_ends[index] if index < len(self.statement_ends) else len(self.code)
        return range(start, end + 1)

    def _next_call(self, offset: int) -> int | None:
        index = bisect_left(self.calls, offset)
        return self.calls[index] if index < len(self.calls) else None

    def _class_span(self, name_offset: int) -> range:
        """The class, with the comments directly above it."""
        start = len(self.code[: self.code.rfind("\n", 0, name_offset) + 1].rstrip())
        depth = 0
        for brace in re.compile("[{}]").finditer(self.code, name_offset):
            depth += 1 if brace[0] == "{" else -1
            if depth == 0:
                return range(start, brace.end())
        return range(start, len(self.code))


def _parts(definition: Definition) -> list[tuple[Where, Where]]:
    """Each part of the op that has a place in the code, with the subject that it belongs to."""
    op = definition.op
    subjects: list[Where] = [_OP]
    subjects += [(side, tensor.name) for side, tensor in op.tensors()]
    subjects += [("attrs", attr.name) for attr in op.attrs]
    subjects += [(engine,) for engine in op.cpus]
    for soc, chip in op.socs.items():
        subjects += [("socs", soc, side, tensor.name) for side, tensor in chip.tensors()]
    parts = [(subject, subject) for subject in subjects]
    for soc, chip in op.socs.items():
        places = [("socs", soc), ("socs", soc, "config"), *(("socs", soc, "config", key) for key in chip.config)]
        parts += [(where, ("socs", soc)) for where in places]
    for engine, config in op.cpus.items():
        parts += [((engine, key), (engine,)) for key in config]
    return parts
