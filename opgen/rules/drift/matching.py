"""Match kernels and test cases with an op's signatures, and name what does not match."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opgen.model.resolve import Signature, Table

# How much one message names.
_MOST_CONFLICTS = 6
_MOST_COMBINATIONS = 2


class Choice(NamedTuple):
    """The dtype or the format of one tensor."""

    word: str
    accepted: frozenset[str] | None  # the words that it matches; None for all

    @classmethod
    def exactly(cls, word: str) -> "Choice":
        return cls(word, frozenset([word]))

    def agrees_with(self, other: "Choice") -> bool:
        return self.accepted is None or other.accepted is None or not self.accepted.isdisjoint(other.accepted)


ANY = Choice("", None)
Pattern = tuple[Choice, ...]  # two columns for each tensor: its dtype, then its format


def pattern_of(signature: Signature) -> Pattern:
    return tuple(Choice.exactly(word) for tensor in signature for word in tensor)


class SignatureIndex:
    """Finds the signatures that match a pattern without visiting each. Bit `n` of a mask stands for signature `n`."""

    def __init__(self, signatures: Sequence[Signature]) -> None:
        self.size = len(signatures)
        self._columns: list[dict[str, int]] = []
        for tensor in zip(*signatures, strict=True):
            for words in zip(*tensor, strict=True):
                masks = dict.fromkeys(words, 0)
                for number, word in enumerate(words):
                    masks[word] |= 1 << number
                self._columns.append(masks)

    def matches(self, pattern: Pattern) -> int:
        mask = (1 << self.size) - 1
        for masks, (_, accepted) in zip(self._columns, pattern, strict=False):
            if accepted is not None:
                allowed = 0
                for word in accepted:
                    allowed |= masks.get(word, 0)
                mask &= allowed
        return mask


class Explanation(NamedTuple):
    columns: set[int]  # those that the text names
    text: str


def explain(table: Table, unmatched: Iterable[Pattern], candidates: Sequence[Pattern]) -> Explanation:
    """Say what the unmatched patterns have that no candidate has, such as "format ND for input 'x'"."""
    subjects = [f"{side.noun} '{tensor.name}'" for side, tensor in table.tensors()]
    remaining = list(unmatched)
    words_by_column: dict[int, list[str]] = {}  # for words that no candidate has at all
    combinations: list[str] = []
    named: set[int] = set()
    for _ in range(_MOST_CONFLICTS):
        if not remaining or len(combinations) == _MOST_COMBINATIONS:
            break
        first = remaining[0]
        columns = _conflict(first, candidates)
        named.update(columns)
        if len(columns) == 1:
            words_by_column.setdefault(columns[0], []).append(first[columns[0]].word)
        else:
            parts = [_described(subjects, column, first[column].word) for column in columns]
            combinations.append(" together with ".join(parts))
        remaining = [other for other in remaining if any(other[column] != first[column] for column in columns)]

    texts = [_described(subjects, column, " or ".join(words)) for column, words in words_by_column.items()]
    text = ", or ".join(texts + combinations)
    return Explanation(named, f"{text}, among others" if remaining else text)


def _conflict(pattern: Pattern, candidates: Sequence[Pattern]) -> list[int]:
    """A few columns of the pattern that no one candidate agrees with."""
    agreeing: dict[int, set[int]] = {}
    for column, choice in enumerate(pattern):
        agreeing[column] = {number for number, other in enumerate(candidates) if choice.agrees_with(other[column])}
    rarest, *others = sorted(agreeing, key=lambda column: len(agreeing[column]))
    left = agreeing[rarest]
    for column in others:
        if left and left.isdisjoint(agreeing[column]):
            return sorted([rarest, column])
    columns = [rarest]
    for column in others:
        if not left <= agreeing[column]:
            columns.append(column)
            left = left & agreeing[column]
    return sorted(columns)


def _described(subjects: Sequence[str], column: int, words: str) -> str:
    position, is_format = divmod(column, 2)
    return f"format {words} for {subjects[position]}" if is_format else f"{words} for {subjects[position]}"
