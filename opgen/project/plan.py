"""What the outputs should be, set against what is on disk. `render` carries the plan out and `check` reports it."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.findings import Finding, Location, OpgenError, errors
from opgen.base.mark import marked_spec
from opgen.base.workers import mapped
from opgen.project import sources
from opgen.project.outputs import emit
from opgen.project.settings import FILE_NAME, Project, find_root
from opgen.rules import review


class Change(NamedTuple):
    """An output that is missing or stale."""

    path: Path
    spec: Path
    text: str


@dataclass
class Plan:
    findings: list[Finding] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    outputs: dict[str, Path] = field(default_factory=dict)  # from the root, each with its spec
    orphans: list[Path] = field(default_factory=list)
    broken: set[str] = field(default_factory=set)  # specs whose outputs are not known


def make_plan(project: Project, paths: Sequence[Path], folder: Path | None = None, *, force: bool = False) -> Plan:
    """The plan for some specs, or for all of them. `folder` takes the place of the root as the outputs' home."""
    root = project.root if folder is None else folder.resolve()
    plan = Plan()
    owners: dict[str, Path] = {}
    specs = sources.select(paths, project, defs=False)
    for part in mapped(partial(_plan_spec, project, root, force, bool(paths)), specs):
        plan.findings += part.findings
        plan.changes += part.changes
        plan.broken |= part.broken
        plan.outputs |= part.outputs
        for output, spec in part.outputs.items():
            if (other := owners.setdefault(output.casefold(), spec)) != spec:  # some file systems ignore case
                plan.findings.append(_clash(spec, output, f"for {other}"))
    if not paths:
        plan.orphans = sorted(set(_orphans(replace(project, root=root), plan)))
    return plan


def _plan_spec(project: Project, root: Path, force: bool, is_alone: bool, spec: Path) -> Plan:
    plan = Plan()
    name = project.relative(spec)
    try:
        definition = sources.load_spec(spec, project)
        plan.findings = review(definition, project.extra_socs)
        if errors(plan.findings):
            plan.broken.add(name)
            return plan
        paths = project.outputs_of(name)
        for kind, text in emit(definition, project).items():
            output = paths[kind]
            _check_place(root, output, spec, plan)
            plan.outputs[output] = spec
            if (old := files.read_output(root / output)) != text:
                path = files.shown(root / output)
                if old is not None and not force:
                    _check_owner(project, path, marked_spec(old), spec, is_alone=is_alone)
                plan.changes.append(Change(path, spec, text))
    except OpgenError as error:
        plan.findings += error.findings
        plan.broken.add(name)
    return plan


def _check_place(root: Path, output: str, spec: Path, plan: Plan) -> None:
    if not _is_inside(str(root), os.path.dirname(output)) or output.startswith(".."):  # noqa: PTH120
        message = f"the output {output} lies outside {files.shown(root)}{os.sep}"
        hint = f"change 'files' in {FILE_NAME}, or move the spec; a link that leads out counts as outside"
        raise OpgenError(Finding("output-outside", Location(spec), message, hint))
    if output in plan.outputs:
        raise OpgenError(_clash(spec, output, "for another kind of output"))
    if output.endswith(sources.SPEC_SUFFIXES):
        raise OpgenError(_clash(spec, output, "the name of a spec"))


@lru_cache(maxsize=256)
def _is_inside(root: str, folder: str) -> bool:
    return Path(root, folder).resolve().is_relative_to(root)


def _check_owner(project: Project, path: Path, owner: str | None, spec: Path, *, is_alone: bool) -> None:
    if owner is None:
        message = f"{spec} would replace this file, which opgen did not write"
        hint = "to hand it over, run 'opgen render --force'; to keep it, list its kind under 'skip' in the spec"
        raise OpgenError(Finding("foreign-file", Location(path), message, hint))
    # A run on all specs sees every clash. One on a few has only the mark to go by.
    output, other = project.relative(path), files.shown(project.root / owner)
    if (
        is_alone
        and owner != project.relative(spec)
        and other.is_file()
        and output in project.outputs_of(owner).values()
    ):
        raise OpgenError(_clash(spec, output, f"for {other}"))


def _clash(spec: Path, output: str, other: str) -> Finding:
    hint = f"rename a spec, or tell the paths apart under 'files' in {FILE_NAME} with {{name}} and {{spec_dir}}"
    return Finding("output-clash", Location(spec), f"the output {output} is also {other}", hint)


def _orphans(project: Project, plan: Plan) -> Iterator[Path]:
    for pattern in project.files.values():
        wild = glob.escape(pattern).replace("{name}", "*")
        for path in project.glob(re.sub(r"\{spec_dir\}(/\.\.)*", "**", wild)):
            output = project.relative(path)
            if output in plan.outputs or not _is_inside(str(project.root), os.path.dirname(output)):  # noqa: PTH120
                continue
            owner = marked_spec(files.read_output(path) or "")
            home = find_root(path.parent)
            in_nested_project = home is not None and project.root in home.parents
            if owner is not None and owner not in plan.broken and not in_nested_project:
                yield path
