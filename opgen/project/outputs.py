"""The outputs of one spec."""

from opgen.emit import EMITTERS
from opgen.emit.banner import Banner
from opgen.model.definition import Definition
from opgen.project.settings import Project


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
