"""The findings about a spec's CSV of cases. They depend on whether the project writes it."""

from opgen.base.findings import Finding, OpgenError
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.project.layout import Project
from opgen.rules import unsilenced


def cases_findings(definition: Definition, project: Project) -> list[Finding]:
    has_path = Kind.CASES in project.files or Kind.CASES in definition.rendering.files
    if not definition.testing.cases or not has_path or Kind.CASES in definition.rendering.skip:
        return []

    from opgen.rules.cases import review_cases  # a spec without cases does not need this import

    try:
        return unsilenced(definition, review_cases(definition))
    except OpgenError as error:  # the shape rule takes too many steps
        return list(error.findings)
