"""Pure functions from a definition to the text of its files."""

from collections.abc import Callable, Mapping

from opgen.definition import Definition
from opgen.emit import docs, op_def, proto, reference
from opgen.emit.banner import Banner
from opgen.project import Project

EMITTERS: Mapping[str, Callable[[Definition, Banner], str]] = {
    "def": op_def.emit,
    "reference": reference.emit,
    "proto": proto.emit,
    "docs": docs.emit,
}


def emit(definition: Definition, project: Project) -> dict[str, str]:
    """The text of each kind of output that the project asks for and the spec has."""
    extras = definition.extras
    skipped = extras.skip | ({"reference"} if extras.reference is None else set())
    spec = project.relative(definition.path)
    header = project.header if extras.header is None else extras.header
    return {
        kind: EMITTERS[kind](definition, Banner(header, spec, path.rpartition("/")[2]))
        for kind, path in project.outputs_of(spec).items()
        if kind not in skipped
    }
