"""`opgen import`."""

import sys
import time
from collections import Counter
from pathlib import Path

import click

from opgen.base.build_flags import BuildFlags
from opgen.base.words import count
from opgen.cli import options
from opgen.cli.report import Report

_PROGRESS_EVERY = 2  # seconds


@click.command("import", context_settings=options.SETTINGS)
@click.argument("paths", nargs=-1, required=True, type=options.EXISTING, metavar="PATH...")
@options.output_folder
@click.option("--force", is_flag=True, help="Replace specs that exist.")
@click.option("--region", is_flag=True, help="Leave each class in its file, and put region markers around it.")
@click.option("--soc", "socs", multiple=True, metavar="CHIP", help="A chip or set for msopgen's JSON. May be repeated.")
@options.build_flags
@options.strict
@options.findings_format
def import_(
    paths: tuple[Path, ...],
    folder: Path | None,
    force: bool,
    region: bool,
    socs: tuple[str, ...],
    flags: BuildFlags,
    strict: bool,
    style: str,
) -> None:
    """Write a spec for each hand-written def.

    A PATH is a def, a folder of them, or msopgen's JSON. Each spec is rendered and read back first, and is written
    only if it registers what the original does.

    \b
    Example:
      opgen import math/add
      opgen import add_custom.json --soc ascend910b -o specs
    """
    from opgen.adopt.importer import Importer
    from opgen.cli.project import current_project

    if not socs and any(path.suffix == ".json" for path in paths):
        raise click.UsageError("msopgen's JSON names no chips, so give them with --soc.")
    with Report(style, strict=strict) as report:
        importer = Importer(current_project(report), flags, socs, force=force, region=region)
        jobs = importer.jobs(paths, folder)
        tally: Counter[str] = Counter()
        last_progress = time.monotonic()
        for number, outcomes in enumerate(importer.run(jobs), 1):
            for outcome in outcomes:
                report.add(outcome.findings)
                tally[outcome.status] += 1
                if outcome.status == "written":
                    report.progress(f"wrote {outcome.spec}")
            if time.monotonic() > last_progress + _PROGRESS_EVERY:
                click.echo(f"{number:,} of {count(len(jobs), 'file')} done", file=sys.stderr)
                last_progress = time.monotonic()
        skipped = f", {tally['generated']:,} skipped as generated" if tally["generated"] else ""
        report.closing = f"{count(tally['written'], 'spec')} written, {tally['refused']:,} refused{skipped}"
