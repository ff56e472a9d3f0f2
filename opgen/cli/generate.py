"""`render` and `check`."""

from pathlib import Path

import click

from opgen.base.words import count, visible
from opgen.cli import options
from opgen.cli.report import Report

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_specs = click.argument("specs", nargs=-1, type=options.EXISTING, metavar="[SPEC]...")


@click.command(context_settings=options.SETTINGS)
@_specs
@options.output_folder
@click.option("--force", is_flag=True, help="Replace files that opgen did not write.")
@click.option("--prune", is_flag=True, help="Delete generated files that no spec renders any more.")
@options.strict
@options.findings_format
def render(specs: tuple[Path, ...], folder: Path | None, force: bool, prune: bool, strict: bool, style: str) -> None:
    """Write the outputs of some specs, or of all.

    Nothing is written if any of them has an error.

    \b
    Example:
      opgen render
      opgen render specs/scaled_add.yaml -o build
    """
    from opgen.base import files
    from opgen.project.plan import make_plan
    from opgen.project.settings import find_project
    from opgen.project.staleness import orphaned

    if prune and specs:
        raise click.UsageError("--prune needs to see every spec, so leave out SPEC.")
    with Report(style, strict=strict) as report:
        plan = make_plan(find_project(), specs, folder, force=force)
        report.add(plan.findings)
        report.add(orphaned(path, lenient=True) for path in plan.orphans if not prune)
        if report.failed:
            report.closing = "Nothing was written"
            return
        pruned = plan.orphans if prune else []
        files.write({change.path: change.text for change in plan.changes})
        files.delete(pruned)
        for line in [*(f"wrote {change.path}" for change in plan.changes), *(f"deleted {path}" for path in pruned)]:
            click.echo(visible(line), err=style != "text")
        report.closing = (
            f"{count(len(plan.changes), 'file')} written, {len(plan.outputs) - len(plan.changes):,} unchanged"
        )


@click.command(context_settings=options.SETTINGS)
@_specs
@options.strict
@options.findings_format
def check(specs: tuple[Path, ...], strict: bool, style: str) -> None:
    """Fail if an output is stale, missing or orphaned.

    It writes nothing, and prints a diff for each stale file.

    \b
    Example:
      opgen check --strict
    """
    from opgen.project.plan import make_plan
    from opgen.project.settings import find_project

    with Report(style, strict=strict) as report:
        plan = make_plan(find_project(), specs)
        report.add(plan.findings)
        if plan.changes or plan.orphans:
            from opgen.project.staleness import orphaned, out_of_date, unified_diff

            for change in plan.changes:
                report.add([out_of_date(change)])
                for line in unified_diff(change) if style == "text" else ():
                    click.secho(visible(line), fg=_DIFF_COLOURS.get(line[0]))
            report.add(map(orphaned, plan.orphans))
        report.closing = f"{count(len(plan.outputs) - len(plan.changes), 'file')} up to date"
