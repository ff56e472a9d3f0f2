"""`opgen new`."""

from pathlib import Path

import click

from opgen.cli import options
from opgen.cli.report import Report


@click.command(context_settings=options.SETTINGS)
@click.argument("op")
@options.output_folder
def new(op: str, folder: Path | None) -> None:
    """Start a spec for the op OP.

    It also writes the schema to .opgen/schema.json, where the spec tells editors to find it.

    \b
    Example:
      opgen new ScaledAdd
    """
    from opgen.adopt.starter import name_fault, starter_files
    from opgen.base import files
    from opgen.cli.project import current_project

    if fault := name_fault(op):
        raise click.BadParameter(fault, param_hint="OP")
    with Report() as report:
        texts = starter_files(op, current_project(report), folder)
        files.write(texts)
        for path in texts:
            report.progress(f"wrote {path}")
        report.closing = "Edit the spec, then run 'opgen render'"
