"""`opgen lint`."""

from functools import partial
from pathlib import Path

import click

from opgen.base.build_flags import BuildFlags
from opgen.base.words import count
from opgen.cli import options
from opgen.cli.report import Report


@click.command(context_settings=options.SETTINGS)
@click.argument("paths", nargs=-1, type=options.EXISTING, metavar="[PATH]...")
@options.build_flags
@options.strict
@options.findings_format
def lint(paths: tuple[Path, ...], flags: BuildFlags, strict: bool, style: str) -> None:
    """Report mistakes in specs and hand-written defs.

    A PATH is a file or a folder; without one, the project's specs are read. In a CANN op folder, the hand-kept
    prototype and kernel lists are compared with the op too.

    \b
    Example:
      opgen lint
      opgen lint math/ -I common/inc --format github
    """
    from opgen.base.workers import mapped
    from opgen.cli.project import current_project
    from opgen.project import sources
    from opgen.project.linter import all_findings, lint_file

    with Report(style, strict=strict) as report:
        project = current_project(report, all_specs=not paths)
        selected = sources.select(paths, project)
        results = mapped(partial(lint_file, project=project, flags=flags), selected)
        report.add(all_findings(results))
        report.closing = f"{count(len(selected), 'file')} checked"
