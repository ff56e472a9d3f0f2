"""Leave a hand-written file to its authors when a spec cannot reproduce it."""

from dataclasses import replace

from opgen.base.findings import Finding, Location
from opgen.model.definition import Definition


class NotAdoptedError(Exception):
    """A spec cannot reproduce a prototype or a README's table. The message says why."""


def skip_output(definition: Definition, kind: str, location: Location, reason: str) -> Definition:
    hint = f"the spec lists {kind} under 'skip', so opgen does not change this file"
    finding = Finding("not-adopted", location, f"the {kind} file is not taken over: {reason}", hint)
    return with_skipped(definition, [kind], finding)


def with_skipped(definition: Definition, kinds: list[str], finding: Finding) -> Definition:
    extras = replace(definition.extras, skip=definition.extras.skip.union(kinds))
    return replace(definition, extras=extras, findings=(*definition.findings, finding))
