"""The project that a command works in."""

from opgen.base.findings import OpgenError
from opgen.base.selection import NO_SELECTION, Selection
from opgen.cli.report import Report
from opgen.project.layout import Project
from opgen.project.settings import find_project
from opgen.project.survey import ignored_project_files, ignored_specs


def current_project(report: Report, *, all_specs: bool = False, selection: Selection = NO_SELECTION) -> Project:
    """Also warns about files that are not read. Unread specs are reported only with `all_specs`."""
    passed_over = list(ignored_project_files())
    try:
        project = find_project()
    except OpgenError:
        report.add(passed_over)
        raise
    if all_specs:
        passed_over += ignored_specs(project)
    report.add(selection.reported(passed_over, project.lint))
    return project
