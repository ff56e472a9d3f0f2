"""The copyright years in a licence notice, and whether two notices say the same."""

import re
import unicodedata
from collections.abc import Sequence

_YEAR = r"(?:19|20)[0-9]{2}"
# One year, or a range or list of them: 2025, 2024-26, "2019, 2021-2025" or 2023-present.
YEARS = re.compile(
    rf"(?<![0-9A-Za-z]){_YEAR}(?: *[-~,/\u2013\u2014\u3001\uff0c] *(?:{_YEAR}|[0-9]{{2}}|(?i:present)))*(?![0-9A-Za-z])"
)
_COPYRIGHT_LINE = re.compile(r"^.*(?:copyright|\(c\)|©|版权).*$", re.IGNORECASE | re.MULTILINE)
_NUMBER_OR_CHARACTER = re.compile(r"\d+(?:\.\d+)*|\S")


def years_in(notice: str) -> list[str]:
    """The years at each place in the notice's copyright lines."""
    return [years for line in _COPYRIGHT_LINE.findall(notice) for years in YEARS.findall(line)]


def with_years(notice: str, years: Sequence[str]) -> str:
    """`years` has one item for each of `years_in(notice)`."""
    remaining = iter(years)
    return _COPYRIGHT_LINE.sub(lambda line: YEARS.sub(lambda _: next(remaining), line[0]), notice)


def wording(notice: str) -> tuple[str, ...]:
    """What is left of a notice without its spaces and punctuation. Those inside a number, as in 2.0, are kept."""
    pieces = _NUMBER_OR_CHARACTER.findall(YEARS.sub(_spelled_out, notice))
    return tuple(piece for piece in pieces if not unicodedata.category(piece[0]).startswith("P"))


def _spelled_out(years: re.Match[str]) -> str:
    """A range of years is not the same as a list of its two ends."""
    return re.sub(r"[-~\u2013\u2014]", "to", years[0])
