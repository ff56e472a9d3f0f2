"""`opgen test`."""

from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from opgen.base.findings import Finding, OpgenError
from opgen.base.words import count
from opgen.cli import options
from opgen.cli.report import Report

if TYPE_CHECKING:
    from opgen.run.tester import SpecResult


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
        without_tests: list[Finding] = []
        for path in report.tracked(paths):
            try:
                result = run_tests(path, project, allow_torch=torch is not False)
            except OpgenError as error:
                report.add(error.findings)
                continue
            not_compared += result.skipped_torch
            if not result.has_tests:
                without_tests += result.findings
                continue
            report.add(result.findings)
            report.progress(f"{path}: {_verdict(result)} ({', '.join(_figures(result))})")
            passed += result.passed
        # Many projects have reference functions for only some of their ops, and must still be able to pass.
        report.add(replace(finding, lenient=passed > 0) for finding in without_tests)

        report.closing = f"{passed:,} of {count(len(paths), 'spec')} passed"
        if not_compared:
            reason = "Because of --no-torch" if torch is False else f"Because {pytorch.import_problem()}"
            report.closing += f". {reason}, 'torch' was not run in {count(not_compared, 'spec')}"


def _verdict(result: "SpecResult") -> str:
    if not result.has_run:
        return "nothing ran"
    return "passed" if result.passed else "failed"


def _figures(result: "SpecResult") -> Iterator[str]:
    yield count(result.cases, "case")
    yield count(result.generated, "generated call")
    if result.refused:
        yield f"{result.refused:,} rejected"
    yield f"{result.signatures_run:,} of {count(result.signatures, 'signature')}"
    if result.compared is not None:
        yield f"{result.compared:,} equal to PyTorch"
    if result.refused_by_torch:
        yield f"{result.refused_by_torch:,} rejected by PyTorch"
