"""`opgen show`."""

import json
from pathlib import Path

import click

from opgen.base.build_flags import BuildFlags
from opgen.base.findings import OpgenError, errors
from opgen.base.words import visible
from opgen.cli import options
from opgen.cli.report import Report


@click.command(context_settings=options.SETTINGS)
@click.argument("paths", nargs=-1, required=True, type=options.EXISTING, metavar="PATH...")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each op.")
@options.build_flags
def show(paths: tuple[Path, ...], as_json: bool, flags: BuildFlags) -> None:
    """Print what CANN will register for each op.

    A PATH is a spec, a def or a folder.

    \b
    Example:
      opgen show specs/scaled_add.yaml
      opgen show --json op_host/add_def.cpp
    """
    from opgen.cli.project import current_project
    from opgen.cli.summary import summary
    from opgen.model.registration import registration
    from opgen.project import sources
    from opgen.project.bindings import binding_for
    from opgen.project.settings import project_of
    from opgen.rules import review

    with Report() as report:
        current = current_project(report)
        gap = ""
        for path in report.tracked(sources.select(paths, current)):
            try:
                project = project_of(path, current)
                for definition in sources.load(path, project, flags):
                    broken = errors(review(definition))
                    report.add(broken)
                    if broken and definition.is_spec:  # it generates nothing, but CANN runs a def with errors
                        continue
                    if as_json:
                        report.output(json.dumps({"file": str(path), **registration(definition)}))
                    else:
                        name = project.relative(path)
                        binding = binding_for(definition, project, name) if definition.is_spec else None
                        report.output(gap + "\n".join(map(visible, summary(definition, binding))))
                        gap = "\n"
            except OpgenError as error:
                report.add(error.findings)
