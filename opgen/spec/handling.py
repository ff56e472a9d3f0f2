"""The keys that say how opgen handles a spec: `header`, `skip`, `files` and `allow`."""

from collections.abc import Collection

from opgen.base.catalog import ERRORS, WARNINGS
from opgen.base.licence import YEARS, with_years, years_in
from opgen.base.selection import rule_fault
from opgen.base.words import count, plain_spaces, suggest
from opgen.model.definition import Rendering
from opgen.model.terms import DEFAULT_INFER, INFER_WORDS, Inference
from opgen.yamldoc.node import Node


def read_rendering(spec: Node, kinds: Collection[str] | None, project_header: str | None) -> Rendering:
    return Rendering(
        header=read_header(spec["header"], project_header),
        skip=frozenset(_output_kind(item.text(), item, kinds) for item in spec["skip"].items()),
        files={_output_kind(kind, path, kinds, at_key=True): path.text() for kind, path in spec["files"].entries()},
    )


def read_header(node: Node, project_header: str | None) -> str | None:
    """The licence notice. It is None if the spec has none, or gives years for a project's notice that is not known."""
    if not node.is_mapping:
        return plain_spaces(node.text()) if node.exists else None
    items = node["years"].items()
    years = [plain_spaces(str(item.value)) for item in items]
    for item, text in zip(items, years, strict=True):
        if not YEARS.fullmatch(text):
            item.report("invalid-value", f"'{text}' is not a year or a range of years", "write 2026 or 2025-2026")
    if project_header is None or "years" not in node:
        return None
    places = len(years_in(project_header))
    if not places:
        hint = "write the whole notice here, or give the project file a 'header' with a copyright year"
        node.report("invalid-value", "the project's 'header' has no copyright year to replace", hint)
    elif len(years) != places:
        message = f"the project's 'header' has years in {count(places, 'place')}, but this is for {len(years)}"
        hint = 'give one item for each place, and put several years for one place in quotes: "2024, 2026"'
        node["years"].report("invalid-value", message, hint)
    else:
        return with_years(project_header, years)
    return None


def read_infer(spec: Node) -> frozenset[Inference]:
    if "infer" not in spec:
        return DEFAULT_INFER
    node = spec["infer"]
    if "shapes" not in spec:
        node.report("invalid-value", "'infer' needs a shape rule", "add 'shapes', or remove 'infer'", at_key=True)
    elif node.is_empty:
        node.report("invalid-value", "'infer' lists no function", "to generate none, list infershape under 'skip'")
    return frozenset(INFER_WORDS[word.lower()] for word in node.texts())


def read_allowed_warnings(allow: Node) -> frozenset[str]:
    for item in allow.items():
        rule = item.text()
        if rule in ERRORS:
            item.report("invalid-allow", f"'{rule}' is an error, and only warnings can be silenced", "fix the mistake")
        elif fault := rule_fault(rule):
            item.report("invalid-allow", fault.message, fault.hint)
    return WARNINGS.intersection(allow.texts())


def _output_kind(name: str, node: Node, kinds: Collection[str] | None, *, at_key: bool = False) -> str:
    """The kind of output that a name means. Built-in kinds may be written in any letter case."""
    if kinds is not None and name in kinds:
        return name
    if kinds is not None and name.lower() not in kinds:
        node.report("invalid-value", f"unknown kind of output '{name}'", suggest(name, kinds), at_key=at_key)
    return name.lower()
