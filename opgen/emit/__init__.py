"""Pure functions from a definition to the text of its files."""

from collections.abc import Callable, Mapping

from opgen.emit import docs, op_def, proto, reference
from opgen.emit.banner import Banner
from opgen.model.definition import Definition

EMITTERS: Mapping[str, Callable[[Definition, Banner], str]] = {
    "def": op_def.emit,
    "reference": reference.emit,
    "proto": proto.emit,
    "docs": docs.emit,
}
