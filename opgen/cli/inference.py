"""`opgen test --cpp`."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from opgen.base.build_flags import BuildFlags
from opgen.base.findings import Finding, Location
from opgen.base.words import count
from opgen.cli.report import Report

if TYPE_CHECKING:
    from opgen.native.runner import OpResult


def test_inference(
    report: Report, paths: Sequence[Path], flags: BuildFlags, calls: int | None, seed: int, timeout: float | None
) -> None:
    from opgen.cli.project import current_project
    from opgen.native.runner import Options, run_targets
    from opgen.native.targets import select_targets
    from opgen.native.toolchain import NoCompiler, toolchain

    with report, ExitStack() as resources:
        project = current_project(report, all_specs=not paths)
        selected = select_targets(paths, project, flags)
        report.add(selected.findings)
        results = []
        if targets := selected.targets:
            report.busy("preparing the compiler")
            try:
                tools = resources.enter_context(toolchain(flags))
            except NoCompiler as error:
                raise click.UsageError(f"--cpp needs a C++ compiler: {error}.") from None
            outcomes = run_targets(targets, project, tools, Options(calls, seed, timeout))
            for result, target in zip(outcomes, targets, strict=True):
                report.add(result.findings)
                report.progress(f"{target.path}: {target.op} {_verdict(result)}")
                results.append(result)

        if not report.failed and not any(result.accepted for result in results):
            place = Location(paths[0] if paths else targets[0].path)
            report.add([Finding("nothing-tested", place, "no op's InferShape was tested")])
        passed = sum(result.passed for result in results)
        report.closing = f"{passed:,} of {count(len(results) + selected.left_out, 'op')} passed"
        if untested := selected.left_out + sum(not result.passed and not result.failed for result in results):
            report.closing += f", {untested:,} not tested"
        if seed or calls:
            report.closing += f", with --seed {seed}" + (f" --calls {calls}" if calls else "")


def _verdict(result: "OpResult") -> str:
    if result.passed or result.failed:
        return f"{'passed' if result.passed else 'failed'} ({', '.join(_figures(result))})"
    return "was tested only in part" if result.accepted else "was not tested"


def _figures(result: "OpResult") -> Iterator[str]:
    yield count(result.calls, "call")
    if result.was_compared_with_rule:
        yield "compared with the rule"
