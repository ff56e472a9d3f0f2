"""Carry the other code of a def's file into the spec, whole and in order.

The code before the class becomes `cpp.preamble`, and the code after it `cpp.epilogue`. Only declarations that only the
constructor used, and commented-out code between declarations, are left out. If the file has several ops, each takes
what its callbacks need, and the first also takes the rest.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from opgen.base.build_flags import BuildFlags
from opgen.base.findings import Finding, OpgenError
from opgen.cpp.declarations import Effect
from opgen.cpp.def_file import DefFile, OpCode
from opgen.cpp.includes import read_headers
from opgen.cpp.lexer import STRING, without_comments
from opgen.cpp.notes import dead_code_spans, with_notes, without_markers
from opgen.cpp.outline import Item, Kind, mentioned_by
from opgen.cpp.preprocessing.preprocess import Read
from opgen.model.definition import Definition

_OWN_INCLUDE = "register/op_def_registry.h"
_HEADER_NAME = re.compile(r'<[^<>"]+>|"[^<>"]+"')
_TABLE = re.compile(r"[^=({]*\b(?:DataType|Format)\s*(?:>|,|\w+\s*\[)[^(]*?\w+\s*(?:[=\[{]|\()")
_USE_REGION = "use --region, which leaves the code where it is"


def carry(source: str, definitions: Sequence[Definition], read: Read, flags: BuildFlags) -> list[Definition]:
    """The file's definitions, each with its share of the other code and of the comments."""
    file = DefFile(without_markers(source), definitions)
    shares = [_share(file, op, read, flags) for op in file.ops]
    if len(shares) > 1:
        _check_separable(file, shares, read, flags)
    carried = []
    extents: list[range] = []
    for op, kept in zip(file.ops, shares, strict=True):
        _check_movable(file, op, kept)
        warnings = file.check_class(op, kept)
        includes = _leading_includes(kept)
        text = _Text(file, op, kept[len(includes) :])
        names = [item.directives[0].rest for item in includes]
        style = replace(
            op.definition.style,
            includes=tuple(name for name in names if name[1:-1] != _OWN_INCLUDE),
            preamble=text.preamble,
            epilogue=text.epilogue,
        )
        extents += text.extents
        carried.append(replace(op.definition, style=style, findings=(*op.definition.findings, *warnings)))
    return with_notes(source, carried, extents)


def _share(file: DefFile, op: OpCode, read: Read, flags: BuildFlags) -> list[Item]:
    """The items that go with one op, in order and without the namespaces around them."""
    context = [item for item in file.others if item.kind in (Kind.DIRECTIVE, Kind.USING)]
    headers = read_headers(context, file.path, read, flags)
    roots = _unclaimed(file) if op is file.ops[0] else []
    is_conditional = any(item.condition is not None for item in op.items)
    has_code = any(not _is_plain_constant(item) for item in roots) or bool(roots and not headers.is_complete)
    if not (has_code or op.callback_names or is_conditional or _configures_headers(file, op, context)):
        # With no other code, only a header can still do something.
        if not headers.has_effect and headers.is_complete:
            return []
        if not roots and all(item.is_directive("include") or item.kind is Kind.USING for item in context):
            return [item for item in context if _may_have_effect(item, file, read, flags)]

    # Code can depend on these without naming them.
    context += [item for item in file.others if "operator" in item.declares]
    names = op.callback_names | mentioned_by(roots) | headers.mentions
    for item in context:
        if not item.is_directive("define", "undef"):
            names |= item.mentions
    kept = {*roots, *context, *file.index.reach(names)}
    return [item for item in file.others if item in kept]


def _is_plain_constant(item: Item) -> bool:
    return item.declaration.is_constant and item.declaration.effect is Effect.NONE


def _may_have_effect(item: Item, file: DefFile, read: Read, flags: BuildFlags) -> bool:
    headers = read_headers([item], file.path, read, flags)
    return headers.has_effect or not headers.is_complete


def _configures_headers(file: DefFile, op: OpCode, context: Sequence[Item]) -> bool:
    """Whether a macro that the constructor does not use is given a value before an include."""
    used = file.used_by_constructor(op)
    last_include = max((item.span.start for item in context if item.is_directive("include")), default=0)
    guards = {item.directives[0].macro for item in context if item.is_directive("ifndef")}
    defines = [item for item in context if item.is_directive("define") and item.span.start < last_include]
    return any(item not in used and not item.declares & guards for item in defines)


def _unclaimed(file: DefFile) -> list[Item]:
    """The declarations that must be kept even if no callback names them."""
    for_constructors = file.index.reach(name for op in file.ops for name in mentioned_by(op.items) - op.callback_names)
    for_callbacks = file.index.reach(name for op in file.ops for name in op.callback_names)
    for_first = file.index.reach(file.ops[0].callback_names)
    unclaimed = []
    for item in file.others:
        if item.kind is not Kind.DECLARATION or (item in for_callbacks and item not in for_first):
            continue
        effect = item.declaration.effect
        is_unused_table = _is_plain_constant(item) and _TABLE.match(item.code)
        if effect is Effect.OUTSIDE or not (item in for_constructors or is_unused_table):
            unclaimed.append(item)
    return unclaimed


def _check_separable(file: DefFile, shares: Sequence[Sequence[Item]], read: Read, flags: BuildFlags) -> None:
    """Each op gets a def of its own, so code that two ops need must be safe to duplicate."""
    for item, users in Counter(item for share in shares for item in share).items():
        if users == 1:
            continue
        is_unique = item.declaration.effect is not Effect.NONE or item.declaration.has_state
        if is_unique or read_headers([item], file.path, read, flags).defines_symbols:
            file.refuse(
                item.span.start,
                "several ops need this code, but it cannot be copied into more than one def",
                _USE_REGION,
            )


def _check_movable(file: DefFile, op: OpCode, kept: Sequence[Item]) -> None:
    """A generated def has one class, which is in `namespace ops`."""
    if not kept:
        return
    if op.class_item is None and op.definition.locate(()).path != file.path:
        message = "the class is in a header, which opgen cannot separate from the other code"
        file.refuse(kept[0].span.start, message, "move the class into this file")
    missing = {name for other in file.ops if other is not op for name in other.class_names}
    if op.class_item and op.class_item.namespaces != ("ops",):
        missing |= op.class_names
    for item in kept:
        is_macro_call = item.code.partition("(")[0].isupper()  # such as IMPL_OP(Name), which takes only the name
        if item.kind is Kind.DECLARATION and not is_macro_call and item.mentions & missing:
            message = f"this code uses the class {min(item.mentions & missing)}, which would be moved"
            file.refuse(item.span.start, message, _USE_REGION)


def _leading_includes(kept: Sequence[Item]) -> list[Item]:
    """Only the includes that come before everything else can move to the top of the def."""

    def is_plain(item: Item) -> bool:
        is_include = item.is_directive("include") and not item.namespaces
        return is_include and bool(_HEADER_NAME.fullmatch(item.directives[0].rest))

    return list(takewhile(is_plain, kept))


class _Text:
    """The text of some items, before and after an op's class. A namespace is written only if it is needed."""

    def __init__(self, file: DefFile, op: OpCode, items: Sequence[Item]) -> None:
        self.extents: list[range] = []
        self._file = file
        self._pieces: list[str] = []
        self._namespaces: list[Item] = []
        self._written = 0  # how many of those are open in the text
        self.preamble = ""

        kept = set(items)
        named = mentioned_by(item for item in items if item.kind is Kind.USING) - {"namespace"}
        anchor = op.items[0] if op.items else None
        for item in file.items:
            if item is anchor:
                self.preamble = self._finish()
            elif item.kind is Kind.OPEN:
                self._namespaces.append(item)
                if item.mentions & named:
                    self._open_namespaces()
            elif item.kind is Kind.CLOSE and self._namespaces:
                if self._written == len(self._namespaces):
                    self._add(item)
                    self._written -= 1
                self._namespaces.pop()
            elif item in kept:
                self._open_namespaces()
                self._add(item)
        self.epilogue = self._finish()

    def _open_namespaces(self) -> None:
        for namespace in self._namespaces[self._written :]:
            self._add(namespace)
        self._written = len(self._namespaces)

    def _add(self, item: Item) -> None:
        """An item with the comments above it, except commented-out code."""
        above = self._file.source[item.extent.start : item.span.start]
        start = item.extent.start
        for code in dead_code_spans(above):
            self._add_text(range(start, item.extent.start + len(above[: code.start].rstrip())))
            start = item.extent.start + code.stop
        self._add_text(range(start, item.extent.stop))

    def _add_text(self, extent: range) -> None:
        text = self._file.source[extent.start : extent.stop]
        if not text:
            return
        if "\ufffd" in text:
            place = self._file.locate(extent.start + text.index("\ufffd"))
            hint = f"save the file as UTF-8, or {_USE_REGION}"
            raise OpgenError(Finding("unreadable-file", place, "this is not UTF-8", hint))
        follows = bool(self.extents) and self.extents[-1].stop == extent.start
        if not follows and not text.lstrip(" \t").startswith("\n"):
            self._pieces.append("\n")
        self._pieces.append(text)
        self.extents.append(extent)

    def _finish(self) -> str:
        for namespace in reversed(self._namespaces[: self._written]):
            self._pieces.append(f"\n}} // {' '.join(namespace.code.removesuffix('{').split())}")
        text = "".join(self._pieces)
        self._pieces, self._written = [], 0
        return _tidy(text).strip()


def _tidy(code: str) -> str:
    """Remove trailing blanks and no-break spaces, except in string literals."""
    pieces = []
    position = 0
    for literal in re.finditer(STRING, without_comments(code)):
        pieces += [_tidy_plain(code[position : literal.start()]), literal[0]]
        position = literal.end()
    return "".join([*pieces, _tidy_plain(code[position:])])


def _tidy_plain(code: str) -> str:
    *lines, last = code.replace("\xa0", " ").split("\n")
    return "\n".join([*(line.rstrip(" \t") for line in lines), last])
