"""`opgen new`."""

from pathlib import Path

import click

from opgen.cli import options
from opgen.cli.report import Report


@click.command(context_settings=options.SETTINGS)
@click.argument("op")
@click.option("--like", metavar="NAME", help="Start from an example spec in opgen's library, such as rms_norm.")
@options.output_folder
def new(op: str, like: str | None, folder: Path | None) -> None:
    """Create a spec for a new op named OP.

    The spec is written in the project's spec folder. In a repo with a folder for each op, use -o to choose the
    category. The command also writes .opgen/schema.json, which editors use for completion and help.

    --like copies a spec from opgen's library, which has activations, reductions, norms, matmul, convolution, attention
    and more. If the name is not in the library, the full list is printed.

    \b
    Example:
      opgen new ScaledAdd
      opgen new ScaledAdd -o math
      opgen new MyNorm --like rms_norm
    """
    from opgen.adopt import Console
    from opgen.adopt.starter import create_spec, like_fault, name_fault
    from opgen.cli.project import current_project

    if fault := name_fault(op):
        raise click.BadParameter(fault, param_hint="OP")
    if like is not None and (fault := like_fault(like)):
        raise click.BadParameter(fault, param_hint="--like")
    with Report() as report:
        report.closing = create_spec(op, like, folder, current_project(report), Console(report.progress, report.add))
