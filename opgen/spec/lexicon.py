"""The words of a spec: dtypes and formats in any spelling, and the project's sets."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from opgen.base import limits
from opgen.base.words import nearest, suggest
from opgen.model.op import Column
from opgen.model.terms import WordKind
from opgen.model.vocabulary import BUILT_IN, ENUMERATORS, Vocabulary, kind_of
from opgen.yamldoc.node import Node

_SPELLINGS = [*ENUMERATORS, *ENUMERATORS.values()]


class Word(NamedTuple):
    text: str
    node: Node  # where the word, or the set that contains it, is written


@dataclass(frozen=True)
class Lexicon:
    sets: Mapping[str, tuple[str, ...]]
    vocabulary: Vocabulary = BUILT_IN

    def words(self, node: Node) -> list[Word]:
        """One word or a list of words, with each set replaced by its members."""
        words: list[Word] = []
        for item in node.items():
            text = item.text()
            words += [Word(member, item) for member in self.sets.get(text, (text,))]
            if len(words) > limits.SIGNATURES:
                message = f"the list exceeds the limit of {limits.SIGNATURES:,} entries"
                node.refuse("limit-exceeded", message, "shorten it, or split the op")
        return words

    def is_list(self, written: object) -> bool:
        return isinstance(written, list) or (isinstance(written, str) and written in self.sets)

    def plain_column(self, kind: WordKind, written: object) -> Column:
        """The usual case, which has no mistake to locate: only opgen's own names. For anything else, it is empty."""
        names = self.vocabulary.words(kind)
        column = []
        for word in written if isinstance(written, list) else [written]:
            if not isinstance(word, str) or word not in names:
                return ()
            column.append(word)
        return tuple(column)

    def column(self, kind: WordKind, node: Node, variables: Collection[str] = ()) -> Column:
        """Dtypes or formats by opgen's names. An unknown word is reported, and keeps its place in the list."""
        if plain := self.plain_column(kind, node.value):
            return plain
        if node.value == []:
            node.leave_out("empty-list", "the list is empty", f"list at least one {kind}")
        column = []
        for word in self.words(node):
            name = self.vocabulary.canonical(kind, word.text)
            if name is None:
                self._report_unknown(kind, word, variables)
            column.append(name or word.text)
        return tuple(column)

    def kind(self, nodes: Iterable[Node]) -> WordKind:
        """Whether words are dtypes or formats. If none is known, which of the two the first is a misspelling of."""
        first = ""
        for node in nodes:
            if self.plain_column("dtype", node.value):
                return "dtype"
            for word in self.words(node):
                if kind := self.vocabulary.kind_of(word.text):
                    return kind
                first = first or word.text
        return kind_of(nearest(first, _SPELLINGS) or "") or "dtype"

    def _report_unknown(self, kind: WordKind, word: Word, variables: Collection[str]) -> None:
        if other_kind := self.vocabulary.kind_of(word.text):
            message = f"'{word.text}' is a {other_kind}, not a {kind}"
            hint = f"write a {kind} here"
        elif word.text in variables:
            message = f"the variable '{word.text}' cannot be used here"
            hint = f"list the {kind}s; a variable is used alone, as in '{kind}: {word.text}'"
        else:
            message = f"unknown {kind} '{word.text}'"
            bare = word.text.rpartition("::")[2].removeprefix("DT_").removeprefix("FORMAT_")
            otherwise = f"write a {kind}, a set from the project file, or a variable from 'signatures'"
            if kind == "dtype":
                otherwise += "; if this is a new dtype, add it to extra_dtypes in opgen.yaml"
            hint = suggest(bare, [*self.vocabulary.words(kind), *self.sets, *variables], otherwise)
        word.node.leave_out(f"unknown-{kind}", message, hint)
