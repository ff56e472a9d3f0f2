"""Split a prototype's Doxygen comment into the spec's `brief`, each part's `doc`, and the rest."""

import re
from collections.abc import Mapping
from dataclasses import replace

from opgen.emit.proto_doc import Section, split_sections, with_part_sections
from opgen.model.definition import Definition, Where

_ITEM = re.compile(r"\s*(?:[@\\]li\s+)?(?P<name>\w+)\s*:(?P<text>.*)")
_LINE_BREAK = re.compile(r"\s*\\n\s*$")
_MARKUP = re.compile(r"[@\\]|^\s*\|", re.MULTILINE)
_FILLER = re.compile(
    "implementation|configuration|registration|infor?mation|definition|operator|ascendc|define|config|aicore|aicpu|"
    "store|host|file|info|def|cpp|ops|the|for|op|of|算子|定义|原型|注册|信息库|信息|的"
)


def with_better_brief(definition: Definition, doc: str) -> Definition:
    """A brief that only names the op, such as "abs def", is replaced by the prototype's."""
    brief, _ = _split_brief(split_sections(doc))
    if brief and _only_names_the_op(definition):
        return replace(definition, prose=replace(definition.prose, brief=brief))
    return definition


def with_prose(definition: Definition, doc: str, names: Mapping[str, Mapping[str, str]]) -> Definition:
    """`names` gives, for each part, the def's name for each name in the prototype, in the prototype's order."""
    sections = split_sections(doc)
    brief, others = _split_brief(sections)
    if brief == definition.prose.brief:
        sections = others
    docs: dict[Where, str] = {}
    parts = [section.part for section in sections]
    for section in sections:
        if section.part and parts.count(section.part) == 1:
            docs |= _take_items(section, section.part, names[section.part])
    text = "\n\n".join(section.text for section in _without_empty_sections(sections, {part for part, _ in docs}))
    settings = replace(definition.prototype_settings, doc=text)
    return replace(definition, prose=replace(definition.prose, docs=docs), prototype_settings=settings)


def _without_empty_sections(sections: list[Section], listed_parts: set[str]) -> list[Section]:
    """Leave out the headings that the emitter would add in the same places.

    Some text must remain, since without any the emitter describes each part in its own words too.
    """
    kept = [section for section in sections if section.lines or section.part not in listed_parts]
    restored = with_part_sections(kept, listed_parts)
    same_headings = [section.heading for section in restored] == [section.heading for section in sections]
    return kept if kept and same_headings else sections


def _only_names_the_op(definition: Definition) -> bool:
    rest = _letters(definition.prose.brief)
    for name in (definition.op.type, definition.name):
        rest = rest.replace(_letters(name), "", 1)
    return not _FILLER.sub("", rest)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _split_brief(sections: list[Section]) -> tuple[str, list[Section]]:
    """The first paragraph of `@brief` if it is plain text, and the sections without it."""
    if not sections or not sections[0].is_brief or any(section.is_brief for section in sections[1:]):
        return "", sections
    paragraph, _, rest = sections[0].text[len("@brief") :].lstrip(": \n").partition("\n\n")
    brief = _plain(paragraph.split("\n"))
    if not brief:
        return "", sections
    return brief, split_sections(rest) + sections[1:]


def _plain(lines: list[str]) -> str | None:
    """The lines as plain text, or None if they need Doxygen."""
    text = "\n".join(_LINE_BREAK.sub("", line).strip() for line in lines).strip()
    return None if _MARKUP.search(text) else text


def _take_items(section: Section, part: str, names: Mapping[str, str]) -> dict[Where, str]:
    """Remove the list from a section and return its texts, if the emitter would write the same list again."""
    intro: list[str] = []
    items: dict[str, list[str]] = {}
    lines = intro
    for line in section.lines:
        item = _ITEM.match(line)
        if item and item["name"] in names and item["name"] not in items:
            lines = items[item["name"]] = [item["text"]]
        else:
            lines.append(line)
    texts = {name: _plain(item_lines) for name, item_lines in items.items()}
    in_order = list(items) == [name for name in names if name in items]
    if not in_order or not all(texts.values()) or any("@li" in line for line in intro):
        return {}
    section.lines = intro if any(intro) else []
    return {(part, names[name]): text for name, text in texts.items() if text}
