"""`opgen import`."""

from pathlib import Path

import click

from opgen.base.build_flags import BuildFlags
from opgen.cli import options
from opgen.cli.report import Report


@click.command("import", context_settings=options.SETTINGS)
@click.argument("paths", nargs=-1, required=True, type=options.EXISTING, metavar="PATH...")
@options.output_folder
@click.option("--force", is_flag=True, help="Overwrite existing specs.")
@click.option(
    "--region",
    is_flag=True,
    help="Keep each class and the README's tables in their files, and put region markers around them.",
)
@click.option(
    "--shapes",
    is_flag=True,
    help="Also translate each op's InferShape into a shape rule. This compiles and runs your C++, with $CXX.",
)
@click.option(
    "--soc",
    "socs",
    multiple=True,
    metavar="CHIP",
    help="A chip or set of chips for ops from msopgen's JSON. Can be given more than once.",
)
@options.build_flags
@options.strict
@options.findings_format
def import_(
    paths: tuple[Path, ...],
    folder: Path | None,
    force: bool,
    region: bool,
    shapes: bool,
    socs: tuple[str, ...],
    flags: BuildFlags,
    strict: bool,
    style: str,
) -> None:
    """Write a spec for each hand-written def.

    A PATH is a def, a folder of defs, or msopgen's JSON file. opgen first generates a def from the new spec, and writes
    the spec only if that def registers the same op as the original. The spec is written next to its def if the project
    searches there, and otherwise in the project's spec folder.

    With --shapes, a PATH can also be a spec, which then gets the rule and keeps all that it has. opgen runs each rule
    against the hand-written InferShape before it keeps the rule, so use --shapes only on C++ that you trust.

    \b
    Example:
      opgen import math/add
      opgen import --shapes math
      opgen import add_custom.json --soc ascend910b -o specs
    """
    from opgen.adopt import Console
    from opgen.adopt.importer import Importer
    from opgen.adopt.workflow import import_ops, import_ops_and_shapes
    from opgen.cli.project import current_project
    from opgen.cli.repeats import folded
    from opgen.native.toolchain import NoCompiler
    from opgen.project.sources import is_json

    if not socs and any(map(is_json, paths)):
        raise click.UsageError("msopgen's JSON does not name any chips. Specify them with --soc.")
    with Report(style, strict=strict) as report:
        importer = Importer(current_project(report), flags, socs, force=force, region=region)
        console = Console(report.progress, lambda findings: report.add(folded(findings, style)))
        run = import_ops_and_shapes if shapes else import_ops
        try:
            report.closing = run(importer, paths, folder, console)
        except NoCompiler as error:
            raise click.UsageError(f"--shapes needs a C++ compiler: {error}.") from None
