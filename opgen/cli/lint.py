"""`opgen lint`."""

from functools import partial
from pathlib import Path

import click

from opgen.base.build_flags import BuildFlags
from opgen.base.memory import remembering
from opgen.base.selection import Selection, rule_fault
from opgen.base.words import count
from opgen.cli import options
from opgen.cli.report import Report


def _rule_ids(_: click.Context, option: click.Parameter, values: tuple[str, ...]) -> frozenset[str]:
    rules = [rule.strip() for value in values for rule in value.split(",")]
    for rule in rules:
        if fault := rule_fault(rule, errors_too=option.name == "select"):
            raise click.BadParameter(f"{fault.message}; {fault.hint}")
    return frozenset(rules)


_rules_option = partial(click.option, multiple=True, metavar="RULE", callback=_rule_ids)


@click.command(context_settings=options.SETTINGS)
@click.argument("paths", nargs=-1, type=options.EXISTING, metavar="[PATH]...")
@_rules_option("--select", help="Report only this warning, and all errors. Can be given more than once.")
@_rules_option("--ignore", help="Do not report this warning. Can be given more than once.")
@click.option("--statistics", is_flag=True, help="Print the number of findings for each rule instead of the findings.")
@click.option(
    "--write-baseline",
    is_flag=True,
    help="Save the findings in the baseline file, so that later runs report only new ones.",
)
@options.build_flags
@options.strict
@options.findings_format
def lint(
    paths: tuple[Path, ...],
    select: frozenset[str],
    ignore: frozenset[str],
    statistics: bool,
    write_baseline: bool,
    flags: BuildFlags,
    strict: bool,
    style: str,
) -> None:
    """Report mistakes in specs and hand-written defs.

    A PATH is a file or a folder. Without a PATH, all specs of the project are checked. In a CANN op folder, the op is
    also compared with its hand-written prototype, kernel lists, README, CMakeLists.txt and test CSVs.

    \b
    Example:
      opgen lint
      opgen lint math/ -I common/inc --format github
      opgen lint . --write-baseline
    """
    from opgen.cli.project import current_project
    from opgen.project import sources
    from opgen.project.known_findings import BaselineFilter
    from opgen.project.linter import lint_files

    if statistics and style == "github":
        raise click.UsageError("--statistics prints only text or json. It cannot be used with --format github.")
    selection = Selection(select, ignore)
    with Report(style, strict=strict, statistics=statistics) as report, remembering():
        project = current_project(report, all_specs=not paths, selection=selection)
        selected = sources.select(paths, project)
        baselines = BaselineFilter(paths, selection, accept_all=write_baseline)
        report.add(lint_files(selected, project, baselines, flags, in_parallel=True))
        if write_baseline:
            for path in baselines.write_baselines():
                report.progress(f"wrote {path}")
        else:
            report.add(baselines.unused_entries())
        report.closing = f"{count(len(selected), 'file')} checked"
        if baselines.hidden:
            report.closing += f", {count(baselines.hidden, 'known finding')} in the baseline"
