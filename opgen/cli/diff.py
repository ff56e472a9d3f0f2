"""`opgen diff`."""

import sys
from pathlib import Path

import click

from opgen.base.build_flags import BuildFlags
from opgen.base.memory import remembering
from opgen.cli import options
from opgen.cli.report import Report


@click.command(context_settings=options.SETTINGS)
@click.argument("paths", nargs=-1, type=options.EXISTING, metavar="[OLD NEW]")
@click.option(
    "--against",
    "revision",
    metavar="REF",
    help="Compare the project with its version at a git revision. REF... is the merge base of REF and HEAD.",
)
@click.option(
    "--format", "style", type=click.Choice(["text", "json", "markdown"]), default="text", help="The output format."
)
@options.strict
@options.build_flags
def diff(paths: tuple[Path, ...], revision: str | None, style: str, strict: bool, flags: BuildFlags) -> None:
    """Compare two versions of ops, and fail if a change breaks callers.

    OLD and NEW can each be a spec, a def or a folder. Differences that do not change the meaning, such as layout, are
    ignored.

    \b
    Example:
      opgen diff op_host/add_def.cpp specs/add.yaml
      opgen diff --against origin/main... --strict --format markdown
    """
    from opgen.cli.project import current_project
    from opgen.diff.comparison import between
    from opgen.diff.formats import FORMATS
    from opgen.diff.git import GitError
    from opgen.diff.history import since

    if len(paths) != (2 if revision is None else 0):
        raise click.UsageError("Give either OLD and NEW, or --against REF.")
    with Report(strict=strict) as report, remembering():
        project = current_project(report)
        if revision is None:
            comparison = between(paths[0], paths[1], project, flags)
        else:
            try:
                comparison = since(revision, project, flags)
            except GitError as error:
                raise click.BadParameter(f"cannot read '{revision}'; {error}", param_hint="--against") from None
        report.add(comparison.left_out)
        report.output(FORMATS[style](comparison))
        if comparison.failures or comparison.is_breaking:
            sys.exit(1)
