"""Hypothesis strategies that the tests of several packages use."""

from hypothesis import strategies as st


@st.composite
def tables(draw):
    """Rows of equal width, made of so few words that they often repeat."""
    width = draw(st.integers(1, 4))
    cells = [st.sampled_from("abc")] * width
    return draw(st.lists(st.tuples(*cells), min_size=1))
