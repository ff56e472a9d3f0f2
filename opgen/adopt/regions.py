"""`import --region`: put markers around each op's class, and keep the rest of its file unchanged."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from opgen.base import files
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding
from opgen.base.regions import Region, fill_regions, find_regions, marker_lines, stamp_imported
from opgen.base.words import listing
from opgen.cpp.declarations import Effect
from opgen.cpp.def_file import DefFile, OpCode
from opgen.cpp.notes import with_notes
from opgen.cpp.outline import Item, Kind, mentioned_by
from opgen.emit.op_def import emit_regions
from opgen.model.definition import Definition

LINE_END = re.compile(r"\r\n|\r|\n")
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_WITHOUT_REGION = "or import the file without --region"


@dataclass(frozen=True)
class MarkedFile:
    """A C++ file with markers around its classes."""

    path: Path
    text: str  # with the file's own line ends and bytes, as `files.write` takes it
    definitions: Sequence[Definition]

    def rendered(self, definition: Definition) -> str:
        """The code of the whole file, once the region of this op is filled."""
        bodies = emit_regions(definition)
        regions = find_regions(self.text, self.path, CommentStyle.CPP)
        filled = {region: bodies[region.name] for region in regions if region.name in bodies}
        return as_code(fill_regions(self.text, filled))


def as_code(text: str) -> str:
    """Like `files.read_code` for a text from `files.read_output`. Every character keeps its line and column."""
    return _NOT_UTF8.sub("\ufffd", files.normalised(text))


def mark_classes(text: str, definitions: Sequence[Definition]) -> MarkedFile:
    """`definitions` are all the ops of `as_code(text)`."""
    source = as_code(text)
    file = DefFile(source, definitions)
    regions = {region.name: region for region in find_regions(source, file.path, CommentStyle.CPP)}
    insertions: dict[int, str] = {}
    outside = []
    position = 0
    adopted = []
    classes = {_class_of(file, op): op for op in file.ops}
    for item in sorted(classes, key=lambda item: item.span.start):
        op = classes[item]
        name = op.definition.op.type
        if name in regions:
            _check_region(file, item, regions[name])
        else:
            for offset, marker in _markers(source, item.span, name).items():
                insertions[offset] = insertions.get(offset, "") + marker
        outside.append(range(position, item.span.start))
        position = item.span.stop
        warnings = [*file.check_class(op, file.others), *_unused_helpers(file, op)]
        adopted.append(replace(op.definition, findings=(*op.definition.findings, *warnings)))
    if len(classes) < len(file.ops):
        file.refuse(position, "several ops share one class", f"give each op its own class, {_WITHOUT_REGION}")
    outside.append(range(position, len(source)))
    names = {definition.op.type for definition in definitions}
    marked = stamp_imported(_inserted(text, source, insertions), file.path, CommentStyle.CPP, names)
    return MarkedFile(file.path, marked, with_notes(source, adopted, outside))


def _class_of(file: DefFile, op: OpCode) -> Item:
    item, name = op.class_item, op.definition.op.type
    if item is None or name not in item.declares:
        offset = op.items[0].span.start if op.items else 0
        message = f"the class {name} is not written directly in this file, so there is no place for its region"
        file.refuse(offset, message, f"write the class here, {_WITHOUT_REGION}")
    if item.namespaces != ("ops",):
        file.refuse(item.span.start, "a region must be directly in namespace ops", f"move the class, {_WITHOUT_REGION}")
    if op.detached:
        message = f"this part of {name} is outside its class, and would stay outside the region"
        file.refuse(op.detached[0].span.start, message, f"move it into the class, {_WITHOUT_REGION}")
    return item


def _check_region(file: DefFile, item: Item, region: Region) -> None:
    """The file has markers for this op already. `render` will replace all that is between them."""
    inside = [other for other in file.items if region.start <= other.span.start < region.end]
    if inside != [item]:
        message = f"the region '{region.name}' must contain the class and nothing else"
        file.refuse(region.start, message, "move the markers, or remove them")


def _unused_helpers(file: DefFile, op: OpCode) -> Iterator[Finding]:
    used = file.used_by_constructor(op)
    roots = [item for item in file.others if item not in used or item.declaration.effect is Effect.OUTSIDE]
    unused = used - set(roots) - file.index.reach(mentioned_by([*roots, *op.registration]) | op.callback_names)
    helpers = sorted((item for item in unused if item.kind is Kind.DECLARATION), key=lambda item: item.span.start)
    if helpers:
        names = listing(list(dict.fromkeys(min(item.declares) for item in helpers)), 5)
        message = f"the generated class will not use {names}, and the compiler may warn about that"
        hint = "after 'opgen render', delete the unused code; the spec has the same information"
        yield Finding("not-carried-over", file.locate(helpers[0].span.start), message, hint)


def _markers(source: str, span: range, name: str) -> dict[int, str]:
    """The text to insert at each offset. Whatever shares a line with the class stays outside the region."""
    begin, end = marker_lines(name, CommentStyle.CPP)
    line_start = source.rfind("\n", 0, span.start) + 1
    line_stop = source.find("\n", span.stop) + 1
    insertions = {}
    if source[line_start : span.start].strip():
        insertions[span.start] = f"\n{begin}\n"
    else:
        insertions[line_start] = f"{begin}\n"
    if not line_stop or source[span.stop : line_stop].strip():
        insertions[span.stop] = f"\n{end}\n"
    else:
        insertions[line_stop] = f"{end}\n"
    return insertions


def _inserted(text: str, source: str, insertions: Mapping[int, str]) -> str:
    """`text` with insertions at offsets of its `source`, which has no byte-order mark and only LF for line ends."""
    line_starts = [int(text.startswith("\ufeff")), *(match.end() for match in LINE_END.finditer(text))]
    line_ends = LINE_END.findall(text) or ["\n"]
    for offset in sorted(insertions, reverse=True):
        *lines_above, line = source[:offset].split("\n")
        position = line_starts[len(lines_above)] + len(line)
        line_end = line_ends[min(len(lines_above), len(line_ends) - 1)]
        text = text[:position] + insertions[offset].replace("\n", line_end) + text[position:]
    return text
