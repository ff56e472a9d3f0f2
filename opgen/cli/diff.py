"""`opgen diff`."""

import sys
from pathlib import Path

import click

from opgen.base.build_flags import BuildFlags
from opgen.cli import options
from opgen.cli.report import Report


@click.command(context_settings=options.SETTINGS)
@click.argument("paths", nargs=-1, type=options.EXISTING, metavar="[OLD NEW]")
@click.option("--against", "revision", metavar="REF", help="Compare the project with itself at a git revision.")
@click.option(
    "--format", "style", type=click.Choice(["text", "json", "markdown"]), default="text", help="How to print."
)
@options.build_flags
def diff(paths: tuple[Path, ...], revision: str | None, style: str, flags: BuildFlags) -> None:
    """Say what changed in meaning, and fail if it breaks callers.

    OLD and NEW are specs, defs or folders of them, in any mix.

    \b
    Example:
      opgen diff op_host/add_def.cpp specs/add.yaml
      opgen diff --against origin/main --format markdown
    """
    from opgen.cli.project import current_project
    from opgen.diff import formats, versions
    from opgen.diff.revision import RevisionError

    if len(paths) != (2 if revision is None else 0):
        raise click.UsageError("Give either OLD and NEW, or --against REF.")
    with Report() as report:
        project = current_project(report)
        if revision is None:
            changes, findings = versions.between(paths[0], paths[1], project, flags)
        else:
            try:
                changes, findings = versions.since(revision, project, flags)
            except RevisionError as error:
                raise click.BadParameter(f"cannot read '{revision}'; {error}", param_hint="--against") from None
        report.add(findings)
        if changes or style == "json" or not report.failed:
            click.echo(formats.FORMATS[style](changes))
        if any(change.delta.breaking for change in changes):
            sys.exit(1)
