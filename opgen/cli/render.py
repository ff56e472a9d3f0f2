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
    from opgen.cli.project import current_project
    from opgen.cli.repeats import news
    from opgen.project.plan import carry_out, make_plan
    from opgen.project.staleness import orphaned

    if prune and specs:
        raise click.UsageError("--prune needs to read all specs, so it cannot be used with SPEC.")
    with Report(style, strict=strict) as report:
        project = current_project(report, all_specs=not specs)
        plan = make_plan(project, specs, folder, force=force, prune=prune)
        report.add(news(plan.findings, project, style))
        report.add(orphaned(path, lenient=True) for path in plan.orphans)
        if report.failed:
            report.closing = "Nothing was written"
            return
        changes = plan.changes
        carry_out(plan, project)
        for change in changes:
            report.progress(f"wrote {change.path}")
        for path in plan.deletions:
            report.progress(f"deleted {path}")
        report.closing = f"{count(len(changes), 'file')} written, {len(plan.outputs) - len(changes):,} unchanged"
