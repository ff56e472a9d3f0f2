"""The Python API. Nothing here writes a file, prints or starts a process."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from opgen.base.build_flags import BuildFlags
from opgen.base.findings import Finding, OpgenError, errors
from opgen.base.memory import remembering
from opgen.base.selection import NO_SELECTION
from opgen.model.call_reading import read_call
from opgen.model.registration import registration
from opgen.model.shape_inference import output_shapes
from opgen.project import sources
from opgen.project.known_findings import BaselineFilter
from opgen.project.linter import lint_files
from opgen.project.plan import plan_for_spec
from opgen.project.review import SpecFile, review_specs
from opgen.project.settings import project_of
from opgen.shapes.evaluator import ShapeError

__all__ = ["ShapeError", "Spec", "infer_shapes", "lint", "load", "render"]


class Spec:
    """A spec without errors, as `load` returns it."""

    def __init__(self, path: Path) -> None:
        [spec] = review_specs([SpecFile.given(path)])
        if isinstance(spec, OpgenError):
            raise spec
        self._reviewed = spec
        self._definition = spec.definition
        # An error in the inference concerns only that output, and `render` raises it.
        for findings in (spec.about_op, spec.about_cases):
            if errors(findings):
                raise OpgenError(*findings)
        self.path = path
        self.op = spec.definition.op.type
        reported = spec.project.lint.reported(spec.findings)
        self.warnings = tuple(finding for finding in reported if finding.severity == "warning")

    def registration(self) -> dict[str, Any]:
        """What CANN will register, as `opgen show --json` prints it."""
        return {"file": str(self.path), **registration(self._definition)}

    def __repr__(self) -> str:
        return f"<opgen.Spec {self.op} from {self.path}>"


def load(path: str | PathLike[str]) -> Spec:
    """Read a spec, with the project file nearest to it. Raises `OpgenError` if either has errors."""
    return Spec(Path(path))


def render(spec: Spec) -> dict[str, str]:
    """The text of each output, under its path from the project's root.

    Raises `OpgenError` if `opgen render` could not write them, as when two outputs clash. A hand-written file at an
    output's path is not an error here, because nothing is written.
    """
    plan = plan_for_spec(spec._reviewed)
    if found := [finding for finding in errors(plan.findings) if finding.rule != "foreign-file"]:
        raise OpgenError(*found)
    return {output.name: output.text for output in [*plan.outputs, *plan.blocked]}


def infer_shapes(spec: Spec, inputs: Mapping[str, object], attrs: Mapping[str, object] | None = None) -> dict[str, Any]:
    """Run the spec's shape rule, and return each output's shape, or a list of shapes for a dynamic output.

    A tensor is a shape, or a mapping with `shape`, `value`, `range`, `dtype`, `format`, `origin_shape` and
    `origin_format`. A dynamic input is a list of tensors. A dimension of -1 is unknown, and the shape [-2] has an
    unknown rank. The results are origin shapes. A dynamic output is None if the number of its tensors is unknown.

    Raises `ShapeError` if the rule rejects the call, and another `ValueError` if the spec has no rule or the arguments
    do not describe a call of the op. Raises `OpgenError` if the rule exceeds the limit on its work.
    """
    rule = spec._definition.shapes
    if rule is None:
        raise ValueError(f"{spec.path} has no shape rule; add one under 'shapes'")
    return output_shapes(rule, spec._definition, read_call(spec._definition, inputs, {} if attrs is None else attrs))


@remembering()
def lint(
    path: str | PathLike[str],
    *,
    include_dirs: Iterable[str | PathLike[str]] = (),
    defines: Iterable[str] = (),
    undefines: Iterable[str] = (),
) -> list[Finding]:
    """What `opgen lint` reports for a spec, a def or a folder of them. A file that cannot be read is a finding too."""
    flags = BuildFlags.parse(map(Path, include_dirs), defines, undefines)
    paths = [Path(path)]
    baselines = BaselineFilter(paths, NO_SELECTION)
    try:
        project = project_of(Path(path))
        findings = lint_files(sources.select(paths, project), project, baselines, flags, in_parallel=False)
        return [*findings, *baselines.unused_entries()]
    except OpgenError as error:
        return list(error.findings)
