"""The keys that say how opgen handles a spec: `header`, `skip`, `files` and `allow`."""

from collections.abc import Collection

from opgen.base.catalog import ERRORS, WARNINGS
from opgen.base.words import suggest
from opgen.model.definition import Rendering
from opgen.spec.header import read_header
from opgen.yamldoc.node import Node


def read_rendering(spec: Node, kinds: Collection[str] | None, project_header: str | None) -> Rendering:
    return Rendering(
        header=read_header(spec["header"], project_header),
        skip=frozenset(_output_kind(item.text(), item, kinds) for item in spec["skip"].items()),
        files={_output_kind(kind, path, kinds, at_key=True): path.text() for kind, path in spec["files"].entries()},
    )


def read_allowed_warnings(allow: Node) -> frozenset[str]:
    for item in allow.items():
        rule = item.text()
        if rule in ERRORS:
            item.report("invalid-allow", f"'{rule}' is an error, and only warnings can be silenced", "fix the mistake")
        elif rule not in WARNINGS:
            hint = suggest(rule, sorted(WARNINGS), "copy the rule id from the square brackets in the warning")
            item.report("invalid-allow", f"unknown rule '{rule}'", hint)
    return WARNINGS.intersection(allow.texts())


def _output_kind(name: str, node: Node, kinds: Collection[str] | None, *, at_key: bool = False) -> str:
    """The kind of output that a name means. Built-in kinds may be written in any letter case."""
    if kinds is not None and name in kinds:
        return name
    if kinds is not None and name.lower() not in kinds:
        node.report("invalid-value", f"unknown kind of output '{name}'", suggest(name, kinds), at_key=at_key)
    return name.lower()
