"""`opgen render`."""

from pathlib import Path

import click

from opgen.base.words import count
from opgen.cli import options
from opgen.cli.report import Report


@click.command(context_settings=options.SETTINGS)
@options.specs
@options.output_folder
@click.option("--force", is_flag=True, help="Overwrite files that opgen did not write.")
@click.option("--prune", is_flag=True, help="Delete generated files that no spec generates any more.")
@options.strict
@options.findings_format
def render(specs: tuple[Path, ...], folder: Path | None, force: bool, prune: bool, strict: bool, style: str) -> None:
    """Generate the files of the given specs, or of all specs.

    Nothing is written if any of the specs has an error.

    \b
    Example:
      opgen render
      opgen render specs/scaled_add.yaml -o build
    """
    from opgen.base import files
    from opgen.cli.project import current_project
    from opgen.project.plan import make_plan
    from opgen.project.staleness import orphaned

    if prune and specs:
        raise click.UsageError("--prune needs to read all specs, so it cannot be used with SPEC.")
    with Report(style, strict=strict) as report:
        plan = make_plan(current_project(report, all_specs=not specs), specs, folder, force=force)
        report.add(plan.findings)
        if not prune:
            report.add(orphaned(path, lenient=True) for path in plan.orphans)
        if report.failed:
            report.closing = "Nothing was written"
            return
        changes = plan.changes
        pruned = plan.orphans if prune else []
        files.write({change.path: change.text for change in changes})
        files.delete(pruned)
        for change in changes:
            report.progress(f"wrote {change.path}")
        for path in pruned:
            report.progress(f"deleted {path}")
        report.closing = f"{count(len(changes), 'file')} written, {len(plan.outputs) - len(changes):,} unchanged"
