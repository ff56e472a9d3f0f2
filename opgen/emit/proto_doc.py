"""The Doxygen comment above `REG_OP`."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from opgen.base.words import value_text, visible
from opgen.base.wrapping import has_chinese, wrap
from opgen.emit.cpp_text import comment
from opgen.emit.layout import WIDTH
from opgen.model.definition import Definition, Port
from opgen.model.op import Attr, Value
from opgen.model.prototype import ANY_DTYPE, Prototype
from opgen.model.terms import SIDES, AttrType

_PART_TITLES = {"inputs": "Inputs", "attrs": "Attributes", "outputs": "Outputs"}

_HEADING = re.compile(r"\s*[@\\](par|attention|brief)\b")
_TABLE_ROW = re.compile(r"^\s*[|+]|\s\|\s.*\s\|\s")
_CODE_FENCE = re.compile(r"[@\\](?:end)?(?:code|verbatim)\b|^\s*(?:```|~~~)")
_COMMENT_TRAPS = re.compile(r"\*(?=/)|/(?=\*)|\?(?=\?/)")  # a backslash is put after each


@dataclass
class Section:
    heading: str  # empty for the text before the first heading
    lines: list[str] = field(default_factory=list)

    @cached_property
    def part(self) -> str | None:
        """Which of the op's inputs, attributes and outputs the section lists."""
        title = re.sub(r"\\n|[@\\]par|\W", "", self.heading).lower()
        return next(
            (part for part, usual in _PART_TITLES.items() if title in (usual.lower(), usual.lower()[:-1])), None
        )

    @property
    def is_brief(self) -> bool:
        return self.heading[1:].startswith("brief")

    @property
    def text(self) -> str:
        return "\n".join([self.heading, *self.lines]).strip("\n")


def split_sections(doc: str) -> list[Section]:
    sections = [Section("")]
    for line in doc.split("\n"):
        if _HEADING.match(line):
            sections.append(Section(line.strip()))
        else:
            sections[-1].lines.append(line)
    return [section for section in sections if section.text]


def doc_comment(definition: Definition, prototype: Prototype) -> list[str]:
    """The brief, and the spec's Doxygen text with the tensors and attributes listed in their sections."""
    items = _items(definition, prototype)
    sections = with_part_sections(
        split_sections(definition.prototype_settings.doc), [part for part in items if items[part]]
    )
    paragraphs = []
    if not any(section.is_brief for section in sections):
        paragraphs.append(comment(f"@brief {_escaped(definition.prose.brief) or definition.op.type}"))
    for section in sections:
        paragraphs.append(doxygen_comment(section.text) + items.pop(section.part or "", []))
    return [line for paragraph in paragraphs for line in (" *", *paragraph)][1:]


def doxygen_comment(text: str) -> list[str]:
    """The lines between `/*` and `*/`. Long ones are wrapped, except in a table or a block of code."""
    lines = []
    in_code = False
    for line in _COMMENT_TRAPS.sub(lambda trap: trap[0] + "\\", visible(text)).splitlines():
        if in_code or _TABLE_ROW.search(line) or _CODE_FENCE.search(line):
            lines.append(line)
        else:
            indent = line[: len(line) - len(line.lstrip(" "))]
            lines += wrap(line, WIDTH - len(" * "), indent)
        if len(_CODE_FENCE.findall(line)) % 2:
            in_code = not in_code
    return [f" * {line}".rstrip() for line in lines]


def with_part_sections(sections: list[Section], listed_parts: Collection[str]) -> list[Section]:
    """Add the section for each of these parts, in its usual place, where it is missing."""
    sections = list(sections)
    position = 1 if sections and (sections[0].is_brief or not sections[0].heading) else 0
    for part, title in _PART_TITLES.items():
        parts = [section.part for section in sections]
        if part in parts:
            position = parts.index(part) + 1
        elif part in listed_parts:
            sections.insert(position, Section(f"@par {title}:"))
            position += 1
    return sections


def _items(definition: Definition, prototype: Prototype) -> dict[str, list[str]]:
    """The lines of each list. If the spec has its own Doxygen text, opgen adds no sentences to them."""
    items: dict[str, list[str]] = {part: [] for part in _PART_TITLES}

    def add(part: str, name: str, name_in_def: str, facts: str) -> None:
        text = definition.prose.docs.get((part, name_in_def), "")
        if not definition.prototype_settings.doc:
            separator = "\n" if has_chinese(text) else " "  # each language has its own lines
            text = facts + separator + text
        if text:
            items[part] += comment(f"@li {name}: {_escaped(text)}", "    ")

    for side in SIDES:
        for port, tensor in zip(definition.ports_of(side), prototype.side(side), strict=True):
            dtypes = tensor.type.dtypes if tensor.type and ANY_DTYPE not in tensor.type.words else ()
            shown = port._replace(dtypes=dtypes)
            override = definition.prototype_settings.tensors.get((side, port.name))
            if override and override.param_type:
                shown = shown._replace(param_type=override.param_type)
            add(side, tensor.name, port.name, _tensor_facts(shown))
    own = {attr.name: attr for attr in definition.op.attrs}
    for attr in prototype.attrs:
        if attr.name not in definition.prototype_settings.attrs:
            add("attrs", attr.name, attr.name, _attr_facts(own[attr.name], definition.default_of(attr.name)))
        elif attr.type:
            stated = Attr(attr.name, attr.type, attr.optional)
            add("attrs", attr.name, attr.name, _attr_facts(stated, attr.stated_default))
    return items


def _tensor_facts(port: Port) -> str:
    if port.is_dynamic:
        noun = "A list of tensors"
    elif port.optional:
        noun = "An optional tensor"
    else:
        noun = "A tensor"
    formats = f", in format {_either(port.formats)}" if port.formats not in ((), ("ND",)) else ""
    return f"{noun} of {_either(port.dtypes) if port.dtypes else 'any dtype'}{formats}."


def _attr_facts(attr: Attr, default: Value) -> str:
    type_ = attr.type.replace("list_", "list of ")
    if not attr.optional:
        return f"A required {type_}."
    return f"An optional {type_}, {default if attr.type is AttrType.DTYPE else value_text(default)} by default."


def _either(words: tuple[str, ...]) -> str:
    *others, last = words
    return f"{', '.join(others)} or {last}" if others else last


def _escaped(text: str) -> str:
    """Text in which Doxygen finds no command."""
    return text.replace("\\", "\\\\").replace("@", "\\@")
