"""A `gert::Shape` while the code fills it in."""

import ast
from dataclasses import dataclass, replace

from opgen.cpp.errors import UnsupportedError
from opgen.cpp.translation import terms
from opgen.cpp.translation.terms import Term, term
from opgen.shapes.interface import Type

_UNSET = Term("unset", Type.INT)
_MOST_DIMENSIONS = 25


@dataclass(frozen=True)
class Shape:
    parts: tuple[Term, ...] = ()  # single dimensions, and lists of them
    promised_rank: Term | None = None  # from SetDimNum, until the parts have that many dimensions

    @property
    def rank(self) -> Term:
        return self.promised_rank or self.filled

    @property
    def filled(self) -> Term:
        """The number of dimensions in the parts."""
        total = terms.integer(0)
        for part in self.parts:
            if part.type is Type.INTS:
                total = terms.arithmetic(total, "+", _length(part))
        return terms.plus(total, sum(part.type is Type.INT for part in self.parts))

    @property
    def whole(self) -> Term:
        if self.promised_rank or any(part is _UNSET for part in self.parts):
            raise UnsupportedError("a shape of which some dimensions may not be set")
        if len(self.parts) == 1 and self.parts[0].type is Type.INTS:
            return self.parts[0]
        items = ", ".join(f"*{part}" if part.type is Type.INTS else part.text for part in self.parts)
        return term(f"[{items}]", Type.INTS, is_size=all(part.is_size for part in self.parts))

    def dimension(self, index: Term) -> Term:
        position = self._position(index)
        if position is not None and self.parts[position] is not _UNSET:
            return self.parts[position]
        return item(self.whole, index)

    def resized(self, rank: Term) -> "Shape":
        if rank == self.rank:
            return self
        if rank.number is None:
            return Shape((), rank)
        if not 0 <= rank.number <= _MOST_DIMENSIONS:
            raise UnsupportedError(f"a shape of rank {rank.number}")
        kept = self.parts if self.filled.number is not None else ()
        return Shape((*kept, *[_UNSET] * rank.number)[: rank.number])

    def with_dimension(self, index: Term, size: Term) -> "Shape":
        position = self._position(index)
        if position is not None:
            return replace(self, parts=(*self.parts[:position], size, *self.parts[position + 1 :]))
        if self.promised_rank and index == self.filled:
            return self.extended(size)
        whole = self.whole
        text = f"replace({whole}, {_from_end(whole, index)}, {size})"
        return Shape((term(text, Type.INTS, is_size=whole.is_size and size.is_size),))

    def extended(self, part: Term) -> "Shape":
        longer = Shape((*self.parts, part))
        return longer if longer.rank == self.promised_rank else replace(longer, promised_rank=self.promised_rank)

    def until(self, index: Term) -> "Shape":
        """The shape in the turn of a loop that sets the dimension `index`. The earlier ones cannot be read."""
        return Shape((Term(f"[{_UNSET.text} for _ in range({index.text})]", Type.INTS),), self.promised_rank)

    def _position(self, index: Term) -> int | None:
        """Which part is exactly this dimension."""
        for position, part in enumerate(self.parts):
            if part.type is Type.INT and Shape(self.parts[:position]).filled == index:
                return position
        return None


def item(items: Term, index: Term) -> Term:
    return term(f"{items}[{_from_end(items, index)}]", Type.INT, is_size=items.is_size)


def run(size: Term, index: Term, start: Term, stop: Term) -> Term:
    """The list of the sizes that a loop computes."""
    node = size.syntax
    if not (isinstance(node, ast.Subscript) and ast.unparse(node.slice) == index.text):
        return term(f"[{size} {loop_clause(index, start, stop)}]", Type.INTS, is_size=size.is_size)
    items = Term(ast.unparse(node.value), Type.INTS, size.is_size)
    first = "" if start.number == 0 else start.text
    last = "" if stop == _length(items) else _from_end(items, stop).text
    return term(f"{items}[{first}:{last}]", Type.INTS, is_size=items.is_size) if first or last else items


def loop_clause(index: Term, start: Term, stop: Term) -> str:
    return f"for {index.text} in range({'' if start.number == 0 else start.text + ', '}{stop.text})"


def _length(items: Term) -> Term:
    match items.syntax:
        case ast.Call(ast.Name("replace"), [inner, *_]):
            return _length(Term(ast.unparse(inner), Type.INTS, is_size=True))
        case ast.Subscript(inner, ast.Slice(lower, upper)):
            first, last = (Term(ast.unparse(end), Type.INT).number if end else 0 for end in (lower, upper))
            if first is not None and last is not None and last <= 0 <= first:
                return terms.plus(_length(Term(ast.unparse(inner), Type.INTS, items.is_size)), last - first)
        case ast.ListComp(_, [ast.comprehension(iter=ast.Call(_, [stop]))]):
            return Term(ast.unparse(stop), Type.INT, is_size=True)
    return terms.rank(items)


def _from_end(items: Term, index: Term) -> Term:
    """`rank(x) - 1` as -1."""
    base, offset = terms.split_offset(index)
    return terms.integer(offset) if offset < 0 and base == _length(items) else index
