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
    from opgen.adopt import Console
    from opgen.adopt.project_file import create_project
    from opgen.project.survey import ignored_project_files

    with Report() as report:
        report.add(ignored_project_files())
        report.closing = create_project(Path(), Console(report.progress, report.add))
