"""`opgen test`."""

import math
import os
import shlex
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from opgen.base.build_flags import NO_FLAGS, BuildFlags
from opgen.base.findings import Finding, OpgenError
from opgen.base.words import count
from opgen.cli import options
from opgen.cli.inference import test_inference
from opgen.cli.report import Report

if TYPE_CHECKING:
    from opgen.run.runner import Options, Outcome
    from opgen.run.tester import SpecResult

_DEFAULT_SEED = 0
_DEFAULT_TIMEOUT = 30  # seconds


@click.command(context_settings=options.SETTINGS)
@click.argument("paths", nargs=-1, type=options.EXISTING, metavar="[PATH]...")
@click.option(
    "--cpp",
    is_flag=True,
    help="Compile and run each op's InferShape and InferDataType, instead of its reference function.",
)
@click.option(
    "--torch/--no-torch",
    default=None,
    help="Require PyTorch, or do not use it. By default it is used if it is installed.",
)
@click.option(
    "--calls", type=click.IntRange(min=1), metavar="N", help="Generate N calls for each op. The default is 300."
)
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=_DEFAULT_SEED,
    metavar="N",
    help="Generate other calls. The same N always gives the same calls, and the default is 0.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SECONDS",
    help="Fail an op if its code takes longer for one call. The default is 30, or 0.5 with --cpp.",
)
@options.build_flags
@options.strict
@options.findings_format
def test(
    paths: tuple[Path, ...],
    cpp: bool,
    torch: bool | None,
    calls: int | None,
    seed: int,
    timeout: float | None,
    flags: BuildFlags,
    strict: bool,
    style: str,
) -> None:
    """Run and check shape rules, reference functions, or inference in C++.

    This runs a spec's Python code, and with --cpp it compiles and runs your C++. Use it only on files that you trust.

    A PATH is a spec or a folder. Without a PATH, all specs of the project are tested. It runs each case, and also calls
    that it generates from the shape rule. It compares the results of the reference function with the shape rule, the
    signatures, the cases and PyTorch.

    With --cpp, a PATH can also be a hand-written def or InferShape file. It looks for crashes, unset outputs and
    mishandled unknown shapes, and compares the C++ with the op's rule and cases if it has any. This needs g++ or
    clang++, or the compiler that CXX names. It does not need CANN.

    \b
    Example:
      opgen test
      opgen test specs/scaled_add.yaml --no-torch
      opgen test --calls 2000 --seed 7
      opgen test --cpp math/tile -I common/inc
    """
    if timeout is not None and math.isnan(timeout):
        raise click.BadParameter("nan is not a number of seconds.", param_hint="'--timeout'")
    if cpp and torch:
        raise click.UsageError("--cpp runs no Python code, so it cannot be used with --torch.")
    if not cpp and flags != NO_FLAGS:
        raise click.UsageError("-I, -D and -U are only for --cpp.")
    report = Report(style, strict=strict)
    if cpp:
        test_inference(report, paths, flags, calls, seed, timeout)
    else:
        _test_references(report, paths, torch, calls, seed, timeout or _DEFAULT_TIMEOUT)


def _test_references(
    report: Report, specs: tuple[Path, ...], torch: bool | None, calls: int | None, seed: int, timeout: float
) -> None:
    if missing := [package for package in ("numpy", "ml_dtypes") if find_spec(package) is None]:
        raise click.UsageError(f"'opgen test' needs {' and '.join(missing)}. Run: pip install {' '.join(missing)}")

    # Each core has a worker, so NumPy and PyTorch need no threads. They read this when they are imported.
    os.environ.setdefault("OMP_NUM_THREADS", "1")

    from opgen.cli.project import current_project
    from opgen.project import sources
    from opgen.run import pytorch
    from opgen.run.runner import Options, run_specs

    run_options = Options(allow_torch=torch is not False, calls=calls, seed=seed, timeout=timeout)
    with report:
        if torch:
            report.busy("importing PyTorch")
            if problem := pytorch.import_problem():
                raise click.UsageError(f"{problem}, and --torch needs it.")
        project = current_project(report, all_specs=not specs)
        paths = sources.select(specs, project, sources.Search.SPECS)
        passed = not_compared = 0
        without_tests: list[Finding] = []
        with closing(run_specs(paths, project, run_options)) as outcomes:
            for path, outcome in zip(report.tracked(paths), outcomes, strict=True):
                result = outcome.result
                if isinstance(result, OpgenError):
                    _print(report, path, outcome, run_options)
                    continue
                not_compared += result.skipped_torch
                passed += result.passed
                if result.has_tests:
                    _print(report, path, outcome, run_options)
                else:
                    without_tests += result.findings
        # Many projects have reference functions for only some of their ops, and must still be able to pass.
        report.add(replace(finding, lenient=passed > 0) for finding in without_tests)

        report.closing = f"{passed:,} of {count(len(paths), 'spec')} passed"
        if not_compared:
            reason = "Because of --no-torch" if torch is False else f"Because {pytorch.import_problem()}"
            report.closing += f". {reason}, 'torch' was not run in {count(not_compared, 'spec')}"


def _print(report: Report, path: Path, outcome: "Outcome", run_options: "Options") -> None:
    result = outcome.result
    report.relay(outcome.printed)
    if isinstance(result, OpgenError) and not outcome.was_stopped:  # a mistake in the spec, so no call ran
        report.add(result.findings)
        return
    report.add(_with_command(finding, path, run_options) for finding in result.findings)
    if isinstance(result, OpgenError):
        report.progress(f"{path}: failed (its other calls were not run)")
    else:
        report.progress(f"{path}: {_verdict(result)} ({', '.join(_figures(result))})")


def _with_command(finding: Finding, path: Path, run_options: "Options") -> Finding:
    """Say how to make the same calls again, if a plain run does not make them."""
    flags = [] if run_options.calls is None else ["--calls", str(run_options.calls)]
    if run_options.seed != _DEFAULT_SEED:
        flags += ["--seed", str(run_options.seed)]
    if not flags:
        return finding
    advice = f"to repeat this, run `{shlex.join(['opgen', 'test', str(path), *flags])}`"
    # A case to paste stays at the end of the line.
    return replace(finding, hint=f"{advice}; {finding.hint}" if finding.hint else advice)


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
