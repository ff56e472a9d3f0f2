"""`lint`, `show` and `diff`, which take specs and hand-written defs alike."""

import json
import sys
from functools import partial
from pathlib import Path

import click

from opgen.base.findings import OpgenError
from opgen.base.words import count, visible
from opgen.cli import options
from opgen.cli.report import Report


@click.command(context_settings=options.SETTINGS)
@click.argument("paths", nargs=-1, type=options.EXISTING, metavar="[PATH]...")
@options.include_dirs
@options.strict
@options.findings_format
def lint(paths: tuple[Path, ...], include_dirs: tuple[Path, ...], strict: bool, style: str) -> None:
    """Report mistakes in specs and hand-written defs.

    A PATH is a file or a folder; without one, the project's specs are read. In a CANN op folder, the hand-kept
    prototype and kernel lists are compared with the op too.

    \b
    Example:
      opgen lint
      opgen lint math/ -I common/inc --format github
    """
    from opgen.base.workers import mapped
    from opgen.project import sources
    from opgen.project.linter import lint_file
    from opgen.project.settings import find_project

    with Report(style, strict=strict) as report:
        project = find_project()
        selected = sources.select(paths, project)
        for findings in mapped(partial(lint_file, project=project, include_dirs=include_dirs), selected):
            report.add(findings)
        report.closing = f"{count(len(selected), 'file')} checked"


@click.command(context_settings=options.SETTINGS)
@click.argument("paths", nargs=-1, required=True, type=options.EXISTING, metavar="PATH...")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each op.")
@options.include_dirs
def show(paths: tuple[Path, ...], as_json: bool, include_dirs: tuple[Path, ...]) -> None:
    """Print what CANN will register.

    A PATH is a spec, a def or a folder of them.

    \b
    Example:
      opgen show specs/scaled_add.yaml
      opgen show --json op_host/add_def.cpp
    """
    from opgen.base.findings import errors
    from opgen.cli.summary import summary
    from opgen.model.registration import registration
    from opgen.project import sources
    from opgen.project.settings import find_project
    from opgen.rules import review

    with Report() as report:
        project = find_project()
        gap = ""
        for path in sources.select(paths, project):
            try:
                for definition in sources.load(path, project, include_dirs):
                    broken = errors(review(definition, project.extra_socs))
                    report.add(broken)
                    if broken and definition.is_spec:  # it renders nothing, whereas CANN runs a def as it is
                        continue
                    if as_json:
                        click.echo(json.dumps({"file": str(path), **registration(definition)}))
                    else:
                        click.echo(gap + "\n".join(map(visible, summary(definition))))
                        gap = "\n"
            except OpgenError as error:
                report.add(error.findings)


@click.command(context_settings=options.SETTINGS)
@click.argument("paths", nargs=-1, type=options.EXISTING, metavar="[OLD NEW]")
@click.option("--against", "revision", metavar="REF", help="Compare the project with itself at a git revision.")
@click.option(
    "--format", "style", type=click.Choice(["text", "json", "markdown"]), default="text", help="How to print."
)
@options.include_dirs
def diff(paths: tuple[Path, ...], revision: str | None, style: str, include_dirs: tuple[Path, ...]) -> None:
    """Say what changed in meaning, and fail if it breaks callers.

    OLD and NEW are specs, defs or folders of them, in any mix.

    \b
    Example:
      opgen diff op_host/add_def.cpp specs/add.yaml
      opgen diff --against origin/main --format markdown
    """
    from opgen.diff import formats, versions
    from opgen.diff.revision import RevisionError
    from opgen.project.settings import find_project

    if len(paths) != (2 if revision is None else 0):
        raise click.UsageError("Give either OLD and NEW, or --against REF.")
    with Report() as report:
        project = find_project()
        if revision is None:
            changes, findings = versions.between(paths[0], paths[1], project, include_dirs)
        else:
            try:
                changes, findings = versions.since(revision, project, include_dirs)
            except RevisionError as error:
                raise click.BadParameter(f"cannot read '{revision}'; {error}", param_hint="--against") from None
        report.add(findings)
        if changes or style == "json" or not report.failed:
            click.echo(formats.FORMATS[style](changes))
        if any(change.delta.breaking for change in changes):
            sys.exit(1)
