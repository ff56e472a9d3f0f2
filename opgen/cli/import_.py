"""`opgen import`."""

from collections import Counter
from pathlib import Path

import click

from opgen.base.build_flags import BuildFlags
from opgen.base.findings import Finding, errors
from opgen.base.words import count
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
    socs: tuple[str, ...],
    flags: BuildFlags,
    strict: bool,
    style: str,
) -> None:
    """Write a spec for each hand-written def.

    A PATH is a def, a folder of defs, or msopgen's JSON file. opgen first generates a def from the new spec, and writes
    the spec only if that def registers the same op as the original. The spec is written next to its def if the project
    searches there, and otherwise in the project's spec folder.

    \b
    Example:
      opgen import math/add
      opgen import add_custom.json --soc ascend910b -o specs
    """
    from opgen.adopt.baseline import carry_baselines
    from opgen.adopt.handover import Handover, draft_for_import, placed
    from opgen.adopt.importer import Importer
    from opgen.cli.listing import list_specs
    from opgen.cli.project import current_project
    from opgen.cli.repeats import folded
    from opgen.project.gate import KnownWarnings
    from opgen.project.sources import is_json

    if not socs and any(map(is_json, paths)):
        raise click.UsageError("msopgen's JSON does not name any chips. Specify them with --soc.")
    with Report(style, strict=strict) as report:
        project = current_project(report)
        draft = None
        if not project.has_file:
            draft = draft_for_import(paths, folder, project)
            project = draft.project
        importer = Importer(project, flags, socs, force=force, region=region)
        jobs = importer.jobs(paths, folder)
        if folder is None:
            jobs = [placed(job, project, draft) for job in jobs]
        handover = Handover(project, may_move_defs=folder is None)
        tally: Counter[str] = Counter()
        absent: Counter[str] = Counter()
        known = KnownWarnings(project)
        warnings: list[Finding] = []
        specs = []
        try:
            for job, outcomes in zip(jobs, importer.run(jobs), strict=True):
                for outcome in outcomes:
                    new = [finding for finding in outcome.findings if not known.holds(finding, job.source)]
                    if errors(new):
                        report.add(new)
                    else:
                        warnings += new
                    tally[outcome.status] += 1
                    if outcome.status == "written":
                        specs.append(outcome.spec)
                        absent.update(outcome.absent)
                        report.progress(f"wrote {outcome.spec}")
                        warnings += handover.add(outcome.spec, job.source, is_only_op=len(outcomes) == 1)
                    for path in outcome.changed:
                        report.progress(f"added region markers to {path}")
        finally:  # the specs of an interrupted import need their project file and their baseline too
            report.add(folded(warnings, style))
            list_specs(specs, project, draft, report)
            for baseline, number in carry_baselines(handover.imports, project, flags):
                report.progress(f"updated {baseline}: {count(number, 'known finding')} moved to the specs")
        for kind, number in absent.items():
            report.progress(f"listed {kind} under 'skip' for {count(number, 'op')} without such a file")
        report.closing = f"{count(tally['written'], 'spec')} written, {tally['refused']:,} refused"
        if tally["generated"]:
            report.closing += f", {tally['generated']:,} skipped as generated"
        if next_step := handover.next_step():
            report.closing += f". {next_step}"
