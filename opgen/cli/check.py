"""`opgen check`."""

from pathlib import Path

import click

from opgen.base.words import count, visible
from opgen.cli import options
from opgen.cli.report import Report

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command(context_settings=options.SETTINGS)
@options.specs
@options.strict
@options.findings_format
def check(specs: tuple[Path, ...], strict: bool, style: str) -> None:
    """Fail if an output is stale, missing or orphaned.

    It writes nothing, and prints a diff for each stale file.

    \b
    Example:
      opgen check --strict
    """
    from opgen.cli.project import current_project
    from opgen.project.plan import make_plan
    from opgen.project.staleness import orphaned, out_of_date, unified_diff

    with Report(style, strict=strict) as report:
        plan = make_plan(current_project(report, all_specs=not specs), specs)
        report.add(plan.findings)
        for change in plan.changes:
            report.add([out_of_date(change)])
            if style == "text":
                for line in unified_diff(change):
                    click.secho(visible(line), fg=_DIFF_COLOURS.get(line[0]))
        report.add(map(orphaned, plan.orphans))
        report.closing = f"{count(len(plan.outputs) - len(plan.changes), 'file')} up to date"
