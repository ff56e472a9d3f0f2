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
    from opgen.adopt.repo_layouts import STANDALONE, Draft
    from opgen.adopt.starter import like_fault, name_fault, starter_files, starter_path
    from opgen.base import files
    from opgen.base.findings import Location
    from opgen.base.words import pascal_case
    from opgen.cli.listing import list_specs
    from opgen.cli.project import current_project
    from opgen.project.builtin_names import builtin_name_findings
    from opgen.project.ownership import is_hand_written

    if fault := name_fault(op):
        raise click.BadParameter(fault, param_hint="OP")
    if like is not None and (fault := like_fault(like)):
        raise click.BadParameter(fault, param_hint="--like")
    with Report() as report:
        project = current_project(report)
        spec = starter_path(op, project, folder)
        texts = starter_files(op, project, spec, like)
        files.write(texts, expected={spec: None})
        for path in texts:
            report.progress(f"wrote {path}")
        report.add(builtin_name_findings(pascal_case(op), Location(spec)))
        list_specs([spec], project, None if project.has_file else Draft.of(STANDALONE, project.root), report)
        report.closing = "Edit the spec, then run 'opgen render'"
        output = project.outputs_of(project.relative(spec)).get("def")
        if output and is_hand_written(project.root / output):
            existing = files.shown(project.root / output)
            report.closing = (
                f"This op has a hand-written def. To start from it, run 'opgen import --force {existing}'. "
                "To replace it, edit the spec and run 'opgen render --force'"
            )
