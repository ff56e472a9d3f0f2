"""The key `header`: a licence notice, or the years that make it differ from the project's."""

from opgen.base.licence import YEARS, with_years, years_in
from opgen.base.words import count, plain_spaces
from opgen.yamldoc.node import Node


def read_header(node: Node, project_header: str | None) -> str | None:
    """The whole notice. It is None if the spec has none, or if it depends on a project's notice that is not known."""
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
