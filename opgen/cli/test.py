"""`opgen test`."""

from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from opgen.base.findings import Finding, OpgenError, errors
from opgen.base.words import count
from opgen.cli import options
from opgen.cli.report import Report

if TYPE_CHECKING:
    from opgen.model.definition import Definition
    from opgen.project.layout import Project
    from opgen.run.tester import Outcome


@click.command(context_settings=options.SETTINGS)
@options.specs
@click.option(
    "--torch/--no-torch",
    default=None,
    help="Require PyTorch, or do not use it. By default it is used if it is installed.",
)
@options.strict
@options.findings_format
def test(specs: tuple[Path, ...], torch: bool | None, strict: bool, style: str) -> None:
    """Run and check the shape rules and reference functions.

    This is the only command that runs a spec's code, so use it only on specs that you trust.

    It runs each case, and also calls that it generates from the shape rule. It compares the results of the reference
    function with the shape rule, the signatures, the cases and PyTorch.

    \b
    Example:
      opgen test
      opgen test specs/scaled_add.yaml --no-torch
    """
    if missing := [package for package in ("numpy", "ml_dtypes") if find_spec(package) is None]:
        raise click.UsageError(f"'opgen test' needs {' and '.join(missing)}. Run: pip install {' '.join(missing)}")

    from opgen.cli.project import current_project
    from opgen.project import sources
    from opgen.run import pytorch
    from opgen.run.tester import run_tests

    if torch and (problem := pytorch.import_problem()):
        raise click.UsageError(f"{problem}, and --torch needs it.")
    with Report(style, strict=strict) as report:
        project = current_project(report, all_specs=not specs)
        paths = sources.select(specs, project, sources.Search.SPECS)
        passed = not_compared = 0
        without_code: list[Finding] = []
        for path in report.tracked(paths):
            definition = _load(path, project, report)
            if definition is None:
                continue
            has_torch = definition.testing.torch is not None
            use_torch = has_torch and torch is not False and not pytorch.import_problem()
            not_compared += has_torch and not use_torch
            outcome = run_tests(definition, use_torch=use_torch)
            if definition.testing.reference is None and not definition.testing.cases:
                without_code += outcome.findings
                continue
            report.add(outcome.findings)
            report.progress(f"{path}: {_verdict(outcome)} ({', '.join(_figures(outcome))})")
            passed += outcome.passed
        # Many projects have reference functions for only some of their ops, and must still be able to pass.
        report.add(replace(finding, lenient=passed > 0) for finding in without_code)

        report.closing = f"{passed:,} of {count(len(paths), 'spec')} passed"
        if not_compared:
            reason = "Because of --no-torch" if torch is False else f"Because {pytorch.import_problem()}"
            report.closing += f". {reason}, 'torch' was not run in {count(not_compared, 'spec')}"


def _load(path: Path, project: "Project", report: Report) -> "Definition | None":
    """The spec, unless it has errors. Its warnings are left to `opgen lint`."""
    from opgen.project.settings import project_of
    from opgen.project.sources import load_spec
    from opgen.rules import review

    try:
        project = project_of(path, project)
        definition = load_spec(path, project)
    except OpgenError as error:
        report.add(error.findings)
        return None
    mistakes = errors(review(definition, project.extra_socs))
    report.add(mistakes)
    return None if mistakes else definition


def _verdict(outcome: "Outcome") -> str:
    if not outcome.has_run:
        return "nothing ran"
    return "passed" if outcome.passed else "failed"


def _figures(outcome: "Outcome") -> Iterator[str]:
    yield count(outcome.cases, "case")
    yield count(outcome.generated, "generated call")
    if outcome.refused:
        yield f"{outcome.refused:,} rejected"
    yield f"{outcome.signatures_run:,} of {count(outcome.signatures, 'signature')}"
    if outcome.compared is not None:
        yield f"{outcome.compared:,} equal to PyTorch"
    if outcome.refused_by_torch:
        yield f"{outcome.refused_by_torch:,} rejected by PyTorch"
