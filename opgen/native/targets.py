"""The ops that `opgen test --cpp` runs for the paths that it is given."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from opgen.base import files
from opgen.base.build_flags import BuildFlags
from opgen.base.findings import Finding, Location, OpgenError, errors
from opgen.base.mark import marked_spec
from opgen.base.progress import with_progress
from opgen.base.workers import mapped
from opgen.model.definition import Definition
from opgen.model.op import Attr, Op, Tensor
from opgen.model.prototype import ANY_DTYPE, ProtoTensor, Prototype
from opgen.native.locate import Functions, Sources, find_inference, inference_in, prototype_near
from opgen.project import sources
from opgen.project.layout import FILE_NAME, Project
from opgen.project.settings import project_of
from opgen.rules import review
from opgen.siblings.folders import PROTOTYPE_FOLDERS
from opgen.siblings.prototype import PrototypeFile
from opgen.siblings.registrations import DEF, registered_in

_USUAL_DTYPES = ("float32", "int32", "int64")  # for a tensor that may have any


@dataclass(frozen=True)
class Target:
    """An op to test. A worker process can be sent this, and not a `Definition`."""

    op: str
    path: Path  # its spec or def; for an op with neither, the file of its inference
    sources: Sources
    has_def: bool = True

    def load(self, project: Project, flags: BuildFlags) -> Definition:
        if not self.has_def:
            return _from_prototype(self.sources.prototype, self.path, project)
        return next(each for each in sources.load(self.path, project, flags) if each.op.type == self.op)


@dataclass
class Selected:
    targets: list[Target] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    left_out: int = 0  # the ops, or unreadable files of ops, that the findings are about

    def add(self, other: "Selected") -> None:
        self.targets += other.targets
        self.findings += other.findings
        self.left_out += other.left_out


def select_targets(paths: Sequence[Path], project: Project, flags: BuildFlags) -> Selected:
    """Each op once. Without paths, those of the project's specs."""
    paths = [path for path in paths if path.name != FILE_NAME]  # a shell pattern may match it
    defining: list[Path] = [] if paths else sources.project_specs(project)
    code: list[Path] = []
    for path in paths:
        own = project_of(path, project)
        if os.path.isdir(path):
            defining += (
                _generating_spec(each, own) or each for each in sources.in_folder(path, own, sources.Search.BOTH)
            )
            code += _code_in(path, own)
        elif spec := _generating_spec(path, own):
            defining.append(spec)
        elif _has_only_inference(path):
            code.append(path)
        else:
            defining.append(path)

    selected = Selected()
    read = partial(_targets_of, project=project, flags=flags)
    for each in mapped(read, list({files.real(path): path for path in defining}.values())):
        selected.add(each)
    selected.targets = _distinct(selected.targets)
    for path in with_progress(code):
        _add_other_ops(selected, path, project_of(path, project), flags, is_named=path in paths)
    if not selected.targets and not selected.findings:
        hint = "give a spec, a .cpp file with OP_ADD or IMPL_OP_INFERSHAPE, or a folder that has one"
        raise OpgenError(Finding("no-specs", Location(paths[0]), "no op was found", hint))
    return selected


def _code_in(folder: Path, project: Project) -> Iterator[Path]:
    for path in sorted(project.walk(folder, sources.DEF_SUFFIXES, nested=True)):
        if "tests" not in path.relative_to(folder).parts:
            yield path


def _generating_spec(path: Path, project: Project) -> Path | None:
    """The spec that a generated file comes from. A file that cannot be read is reported when it is loaded."""
    try:
        name = None if sources.is_spec(path) else marked_spec(files.read_code(path))
    except OpgenError:
        return None
    return files.shown(project.root / name) if name and os.path.isfile(project.root / name) else None


def _has_only_inference(path: Path) -> bool:
    try:
        if sources.is_spec(path) or not inference_in(path):
            return False
    except OpgenError:
        return False
    return all(each.what != DEF for each in registered_in(files.read_code(path)))


def _targets_of(path: Path, project: Project, flags: BuildFlags) -> Selected:
    selected = Selected()
    try:
        project = project_of(path, project)
        for definition in sources.load(path, project, flags):
            if definition.is_spec and (mistakes := errors(review(definition))):
                raise OpgenError(*mistakes)
            selected.targets.append(Target(definition.op.type, path, find_inference(definition, project)))
    except OpgenError as error:
        selected.add(Selected(findings=list(error.findings), left_out=1))
    return selected


def _distinct(targets: Sequence[Target]) -> list[Target]:
    """An op may have a spec, a def, and another def for the CPU. They share its inference, and the first says most."""

    def rank(target: Target) -> tuple[bool, bool]:
        return not sources.is_spec(target.path), "aicpu" in target.path.name or "aicpu" in target.path.parent.name

    best: dict[object, Target] = {}
    for target in targets:
        key = (target.op, frozenset(target.sources.files) or _op_folder(target.path))
        best[key] = min(best.get(key, target), target, key=rank)
    return list(best.values())


def _add_other_ops(selected: Selected, path: Path, project: Project, flags: BuildFlags, *, is_named: bool) -> None:
    """See to it that all that a file registers is run, or reported."""
    path = files.shown(files.real(path))
    try:
        registered = inference_in(path)
    except OpgenError as error:
        selected.findings += error.findings
        return
    for op, functions in registered.items():
        namesakes = [target for target in selected.targets if target.op == op]
        if any(path in target.sources.files for target in namesakes):
            continue
        known = next((each for each in namesakes if is_named or _op_folder(each.path) == _op_folder(path)), None)
        target = known or _target_near(path, op, project, flags)
        if target is None:
            selected.add(Selected(findings=[_no_def(op, functions)], left_out=1))
            continue
        found = target.sources._replace(files={**target.sources.files, path: functions})
        if known and not known.sources.files and (file := _prototype_of(path, op, project)):
            found = found._replace(prototype=file.prototype)  # the spec is not beside the op's files
        if known:
            selected.targets[selected.targets.index(known)] = replace(known, sources=found)
        else:
            selected.targets.append(replace(target, sources=found))


def _target_near(code: Path, op: str, project: Project, flags: BuildFlags) -> Target | None:
    """From a spec or a def in the op's folder or a spec of the project, or else from the op's prototype."""
    folder = files.shown(_op_folder(code))
    for path in (
        *sorted(sources.in_folder(folder, project, sources.Search.BOTH), key=_specs_first),
        *project.find_specs(),
    ):
        if op in (files.read_header(path) or ""):
            for target in _targets_of(path, project, flags).targets:
                if target.op == op and (code in target.sources.files or _op_folder(path) == _op_folder(code)):
                    return target
    file = _prototype_of(code, op, project)
    return Target(op, code, Sources(file.prototype, {}), has_def=False) if file else None


def _prototype_of(code: Path, op: str, project: Project) -> PrototypeFile | None:
    return prototype_near(files.shown(_op_folder(code)) / "op_host" / code.name, op, project)


def _specs_first(path: Path) -> bool:
    return not sources.is_spec(path)


def _op_folder(path: Path) -> Path:
    real = files.real(path)
    hosts = (folder for folder in real.parents[:3] if folder.name in (*PROTOTYPE_FOLDERS, "op_kernel_aicpu"))
    return next(hosts, real).parent


def _no_def(op: str, functions: Functions) -> Finding:
    message = f"{op} was not tested: it has no spec, def or prototype that says what its inputs are"
    return Finding("not-tested", min(functions.values()), message, "give the op's def or spec as a path too")


def _from_prototype(prototype: Prototype, path: Path, project: Project) -> Definition:
    def tensor(declared: ProtoTensor) -> Tensor:
        dtypes = declared.type.dtypes if declared.type else ()
        usual = tuple(dtype for dtype in _USUAL_DTYPES if dtype in dtypes or dtypes in ((), (ANY_DTYPE,)))
        return Tensor(declared.name, declared.param_type, dtype=usual or dtypes, format=("ND",))

    attrs = tuple(
        Attr(
            attr.name,
            attr.type,
            attr.optional,
            None if attr.default is None else attr.stated_default,
            vocabulary=project.vocabulary,
        )
        for attr in prototype.attrs
        if attr.type
    )
    inputs, outputs = tuple(map(tensor, prototype.inputs)), tuple(map(tensor, prototype.outputs))
    op = Op(prototype.op, attrs, inputs=inputs, outputs=outputs)
    name = path.stem.removesuffix("_infershape")
    return Definition(op, path, name, lambda _: Location(path), vocabulary=project.vocabulary)
