"""The dtypes that a README states outside the dtype column of its parameter table."""

import re
from collections import defaultdict
from collections.abc import Iterator, Set

from opgen.model.vocabulary import Vocabulary
from opgen.siblings.readme import Readme

_WORD = re.compile(r"\w+", re.ASCII)
_SENTENCE_END = re.compile("[\n。;\N{FULLWIDTH SEMICOLON}]")
_SUPPORTS = "支持"
_NOT = "不"


def noted_dtypes(readme: Readme, tensors: Set[str]) -> dict[str, set[str]]:
    """The dtypes of each tensor in its description, in a column under its name, or in a sentence about it.

    A sentence that says what is supported and names no parameter is about all of them.
    """
    noted: dict[str, set[str]] = defaultdict(set)
    parameters = [parameter for table in readme.parameter_tables for parameter in table.parameters]
    for parameter in parameters:
        for sentence in _positive_sentences(parameter.description or ""):
            if parameter.name and _SUPPORTS in sentence:
                noted[parameter.name] |= _dtypes(sentence, readme.vocabulary)
    for table in readme.other_tables:
        for row in table.rows:
            for heading, cell in zip(table.header.cells, row.cells, strict=False):
                noted[heading.text] |= _dtypes(cell.text, readme.vocabulary)

    names = {parameter.name for parameter in parameters if parameter.name}
    of_all: set[str] = set()
    for sentence in _positive_sentences(_prose(readme)):
        dtypes = _dtypes(sentence, readme.vocabulary)
        named = names.intersection(_WORD.findall(sentence))
        for name in named:
            noted[name] |= dtypes
        if not named and _SUPPORTS in sentence:
            of_all |= dtypes
    return {name: noted[name] | of_all for name in tensors}


def _prose(readme: Readme) -> str:
    tables = [found.table for found in readme.parameter_tables] + readme.other_tables
    pieces = []
    position = 0
    for span in sorted(table.span for table in tables):
        pieces.append(readme.text[position : span.start])
        position = span.end
    return "\n".join([*pieces, readme.text[position:]])


def _positive_sentences(text: str) -> Iterator[str]:
    return (sentence for sentence in _SENTENCE_END.split(text) if _NOT not in sentence)


def _dtypes(text: str, vocabulary: Vocabulary) -> set[str]:
    return {dtype for word in _WORD.findall(text) if (dtype := vocabulary.canonical("dtype", word))}
