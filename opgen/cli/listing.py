"""Make sure that `render` finds the specs that a command wrote."""

from collections.abc import Sequence
from pathlib import Path

from opgen.adopt.placement import unlisted
from opgen.adopt.project_file import with_patterns_for, write_project_file
from opgen.adopt.repo_layouts import STANDALONE, Draft
from opgen.cli.repeats import folded
from opgen.cli.report import Report
from opgen.project.layout import Project


def list_specs(specs: Sequence[Path], project: Project, draft: Draft | None, report: Report) -> None:
    """Write the `draft` of a project file if the specs need it, and warn about those that are still not found."""
    if draft and any(map(project.holds, specs)):
        draft = with_patterns_for(draft, specs)
        project = draft.project
        if draft != Draft.of(STANDALONE, project.root):  # the defaults need no file
            report.progress(f"wrote {write_project_file(draft)}")
    report.add(folded(list(unlisted(specs, project)), report.style))
