"""Places in a text."""

from pathlib import Path

from opgen.base.findings import Location


def test_several_offsets_are_located_in_one_pass():
    text = "one\ntwo three\n\nfour"
    found = Location.at_offsets(Path("a.h"), text, [0, 4, 8, 14, 17, len(text)])
    assert [(each.line, each.column, each.source) for each in found] == [
        (1, 1, "one"),
        (2, 1, "two three"),
        (2, 5, "two three"),
        (3, 1, ""),
        (4, 3, "four"),
        (4, 5, "four"),
    ]
