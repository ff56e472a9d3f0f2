"""The project that a command works in."""

from opgen.cli.report import Report
from opgen.project.layout import Project
from opgen.project.settings import find_project
from opgen.project.survey import ignored_project_files, ignored_specs


def current_project(report: Report, *, all_specs: bool = False) -> Project:
    """Also warns of the files that are passed over. Specs only matter to a command that works on `all_specs`."""
    report.add(ignored_project_files())
    project = find_project()
    if all_specs:
        report.add(ignored_specs(project))
    return project
