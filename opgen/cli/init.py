"""`opgen init`."""

from pathlib import Path

import click

from opgen.cli import options
from opgen.cli.report import Report


@click.command(context_settings=options.SETTINGS)
def init() -> None:
    """Create the project file, opgen.yaml, in the current folder.

    It recognises Huawei's op repos and msopgen projects, and chooses paths that match their layout. It never overwrites
    an existing project file.

    \b
    Example:
      opgen init
    """
    from opgen.adopt.project_file import check_no_outer_specs, init_rules, write_project_file
    from opgen.adopt.repo_layouts import best_fit
    from opgen.base import files
    from opgen.project.survey import ignored_project_files

    with Report() as report:
        report.add(ignored_project_files())
        root = files.real(Path())
        check_no_outer_specs(root)
        draft = best_fit(root)
        report.progress(f"wrote {write_project_file(draft, init_rules(root))}")
        report.closing = f"Set up for {draft.layout.summary}. Next, run 'opgen import' or 'opgen new'"
