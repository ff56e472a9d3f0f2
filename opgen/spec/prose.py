"""A spec's prose in two languages, and its formula."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from opgen.base.words import plain_spaces
from opgen.model.definition import Prose, Where
from opgen.yamldoc.node import Node

_IN_DOLLARS = re.compile(r"(\$\$?)([^$]*)\1")


class Bilingual(NamedTuple):
    en: str
    zh: str


def read_prose(node: Node) -> Bilingual:
    """Text, or `{en, zh}`. A language that is left out gets the other's text; one that is empty stays empty."""
    if not node.is_mapping:
        text = plain_spaces(node.text())
        return Bilingual(text, text)
    either = node["en"].text() or node["zh"].text()
    return Bilingual(plain_spaces(node["en"].text(either)), plain_spaces(node["zh"].text(either)))


def read_op_prose(spec: Node, docs: Mapping[Where, Bilingual]) -> Prose:
    brief = read_prose(spec["brief"])
    return Prose(
        brief=brief.en,
        docs={where: doc.en for where, doc in docs.items()},
        brief_zh=brief.zh,
        docs_zh={where: doc.zh for where, doc in docs.items()},
        formula=_formula(spec["formula"]),
    )


def _formula(node: Node) -> str:
    """LaTeX, without the dollar signs that it has when it is copied from Markdown."""
    formula = plain_spaces(node.text()).strip()
    if match := _IN_DOLLARS.fullmatch(formula):
        return match[2].strip()
    return formula
