import pytest

from opgen.adopt.spec_edits import UneditableError, with_additions

RULE = {"shapes": "y = x\n"}
ADDED = "\nshapes: |\n  y = x\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("op: A\n", "op: A\n" + ADDED),
        ("op: A  # 注释", "op: A  # 注释\n" + ADDED),
        ("op: A\n\n", "op: A\n" + ADDED),
        ("\ufeffop: A\r\n", "\ufeffop: A\r\n" + ADDED.replace("\n", "\r\n")),
    ],
)
def test_a_new_key_goes_to_the_end(old, new):
    assert with_additions(old, RULE, {}) == new


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("skip: [proto]  # why\n", "skip: [infershape, proto]  # why\n"),
        ("skip: []\n", "skip: [infershape]\n"),
        ("skip:\n  # why\n  - proto\n", "skip:\n  - infershape\n  # why\n  - proto\n"),
        ("skip:\r\n- proto", "skip:\r\n- infershape\r\n- proto\r\n"),
    ],
)
def test_a_list_that_the_spec_has_is_extended(old, new):
    assert with_additions(old, {"skip": ["infershape"]}, {}) == new


def test_several_keys_are_extended_with_their_comments():
    old = "files:\n    def: a.cpp\nskip: [proto]\nop: A\n"
    additions = {**RULE, "files": {"infershape": "b.cpp"}, "skip": ["docs"]}
    new = "files:\n    infershape: b.cpp\n    def: a.cpp\n# why\nskip: [docs, proto]\nop: A\n" + ADDED
    assert with_additions(old, additions, {"skip": "why"}) == new


@pytest.mark.parametrize("old", ["{op: A}\n", "op: A\n...\n", "brief: |+\n  text\n", "  op: A\n"])
def test_an_edit_that_would_change_the_meaning_is_refused(old):
    with pytest.raises(UneditableError):
        with_additions(old, RULE, {})
