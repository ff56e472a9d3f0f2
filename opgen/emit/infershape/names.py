"""C++ names for a rule's names. A name is kept unless C++, the usual headers or opgen's own may have taken it."""

import re
from itertools import count

from opgen.emit.infershape import header

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return co_yield compl
    concept const const_cast consteval constexpr constinit continue decltype default delete do double dynamic_cast else
    enum explicit export extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq
    nullptr operator or or_eq private protected public register reinterpret_cast requires return short signed sizeof
    static static_assert static_cast struct switch template this thread_local throw true try typedef typeid typename
    typeof union unsigned using virtual void volatile while xor xor_eq
"""
# Macros, types and variables of the usual headers that `_MAY_BE_DEFINED` does not match.
_LIBRARY_NAMES = """
    B0 HZ I OK PI L_ctermid L_cuserid L_tmpnam P_tmpdir complex daylight environ errno h_addr h_errno i386 linux
    math_errhandling optarg opterr optind optopt sched_priority signgam stderr stdin stdout timezone tzname uint ulong
    unix ushort va_list
"""
_RESERVED = frozenset(f"{_KEYWORDS} {_LIBRARY_NAMES} context opgenChecked".split())
_MAY_BE_DEFINED = re.compile(r"[A-Z][A-Z\d_]{2}|(?:sa|si|sigev|st)_|\w+_t$|Infer(?:Shape|ShapeRange|DataType)For")
# With an underscore after it, such a name could be one of the compiler's, or a header's guard.
_NEEDS_PREFIX = re.compile(r"_|[A-Z\d_]{4,}_(?:H|HPP|)$|[A-Z\d_]+_H$")


class Names:
    """The names that are in use in one function."""

    def __init__(self, helpers: frozenset[str] | None = None) -> None:
        """`helpers` has the names in the header that the function uses, if that is not `opgen_shapes.h`."""
        self._helpers = header.names() if helpers is None else helpers
        self._taken: set[str] = set()

    def take(self, wanted: str) -> str:
        """A new name that is as close as possible to the wanted one."""
        name = base = _safe(wanted, self._helpers)
        numbers = count(2)
        while name in self._taken:
            name = _safe(f"{base}{next(numbers)}", self._helpers)
        self._taken.add(name)
        return name

    def take_counter(self) -> str:
        """A new name for the index of a loop."""
        return self.take(next((name for name in "ijk" if name not in self._taken), "i"))

    def release(self, name: str) -> None:
        """Allow a name again, after its scope has ended."""
        self._taken.remove(name)


def _safe(name: str, helpers: frozenset[str]) -> str:
    if not name.isascii():  # older compilers accept only ASCII in names
        name = "".join(character if character.isascii() else f"u{ord(character):04x}" for character in name)
    if _NEEDS_PREFIX.match(name):
        return f"v{name}"
    if name in _RESERVED or name in helpers or _MAY_BE_DEFINED.match(name):
        return f"{name}_"
    return name
