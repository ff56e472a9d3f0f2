"""The words of a spec: dtypes and formats in any spelling, and the project's sets."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from opgen.base import limits
from opgen.base.words import nearest, suggest
from opgen.model.op import Column
from opgen.model.vocabulary import ENUMERATORS, WORDS, Kind, canonical, kind_of
from opgen.yamldoc.document import Document, Keys

Words = str | list[str]

_SPELLINGS = [*ENUMERATORS, *ENUMERATORS.values()]


@dataclass(frozen=True)
class Lexicon:
    document: Document
    sets: Mapping[str, tuple[str, ...]]

    def spelt_out(self, value: Words, keys: Keys) -> list[tuple[str, Keys]]:
        """Each word with its place, and the members of a set in place of its name."""
        written = [(value, keys)] if isinstance(value, str) else [(w, (*keys, i)) for i, w in enumerate(value)]
        if sum(len(self.sets.get(word, "-")) for word, _ in written) > limits.SIGNATURES:
            message = f"the list passes the limit of {limits.SIGNATURES:,} entries"
            self.document.refuse("limit-exceeded", keys, message, "shorten it, or split the op")
        return [(member, place) for word, place in written for member in self.sets.get(word, (word,))]

    def column(self, kind: Kind, value: Words, keys: Keys, variables: Iterable[str] = ()) -> Column:
        """Dtypes or formats by opgen's names. A word that is neither is reported, and keeps its place in the list."""
        if not value and isinstance(value, list):
            self.document.leave_out("empty-list", keys, "the list is empty", f"name at least one {kind}")
        words = self.spelt_out(value, keys)
        return tuple(canonical(kind, word) or self._unknown(kind, word, place, variables) for word, place in words)

    def kind(self, values: Iterable[Words], keys: Keys) -> Kind:
        """Whether words are dtypes or formats, or failing that, which of the two they are a misspelling of."""
        first = None
        for value in values:
            for word, _ in self.spelt_out(value, keys):
                if kind := kind_of(word):
                    return kind
                first = first or word
        return kind_of(nearest(first or "", _SPELLINGS) or "") or "dtype"

    def _unknown(self, kind: Kind, word: str, keys: Keys, variables: Iterable[str]) -> str:
        if other := kind_of(word):
            message, hint = f"'{word}' is a {other}, not a {kind}", f"name a {kind} here"
        elif word in variables:
            message = f"the variable '{word}' cannot stand here"
            hint = f"list the {kind}s; a variable stands alone, as in '{kind}: {word}'"
        else:
            message = f"unknown {kind} '{word}'"
            bare = word.rpartition("::")[2].removeprefix("DT_").removeprefix("FORMAT_")
            otherwise = f"name a {kind}, a set of the project, or a variable that 'signatures' binds"
            hint = suggest(bare, [*WORDS[kind], *self.sets, *variables], otherwise)
        self.document.leave_out(f"unknown-{kind}", keys, message, hint)
        return word
