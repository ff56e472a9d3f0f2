"""The kinds of repo that opgen recognises, and the project that fits each."""

import glob
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath

from opgen.adopt.licence import usual_licence
from opgen.base import files
from opgen.base.findings import OpgenError
from opgen.base.workers import mapped
from opgen.cpp.notes import with_notes
from opgen.emit import Kind
from opgen.project import sources
from opgen.project.layout import DEFAULT_FILES, Project
from opgen.siblings.folders import DEF_FOLDERS

_HEADER_SAMPLE = 40  # defs
_INFERSHAPE_BESIDE_SPEC = "{spec_dir}/{name}_infershape.cpp"
_TESTS_IN_OP_FOLDER: Mapping[str, str] = {
    Kind.REFERENCE: "{spec_dir}/../tests/{name}_ref.py",
    Kind.CASES: "{spec_dir}/../tests/ttk_kernel_{name}_st.csv",
}


@dataclass(frozen=True)
class RepoLayout:
    """Where one kind of repo keeps its files."""

    summary: str
    files: Mapping[str, str]
    specs: tuple[str, ...] = Project.specs
    exclude: tuple[str, ...] = ()  # folders


STANDALONE = RepoLayout("specs in specs/ and outputs in generated/", DEFAULT_FILES)
IN_PLACE = RepoLayout(
    "specs next to their defs",
    {**DEFAULT_FILES, Kind.DEF: "{spec_dir}/{name}_def.cpp", Kind.INFERSHAPE: _INFERSHAPE_BESIDE_SPEC},
    specs=("**/op_host/*.yaml", *Project.specs),
)
MSOPGEN = RepoLayout(
    "an msopgen project",
    {**DEFAULT_FILES, Kind.DEF: "{spec_dir}/{name}.cpp", Kind.INFERSHAPE: _INFERSHAPE_BESIDE_SPEC},
    exclude=("build_out",),
)
HUAWEI = RepoLayout(
    "a repo in the layout of Huawei's ops-math",
    {
        Kind.DEF: "{spec_dir}/{name}_def.cpp",
        Kind.PROTO: "{spec_dir}/../op_graph/{name}_proto.h",
        Kind.INFERSHAPE: "{spec_dir}/../op_host/{name}_infershape.cpp",
        Kind.SHAPE_HELPERS: "common/inc/opgen_shapes.h",
        Kind.REFERENCE: "{spec_dir}/../tests/assets/golden.py",
        Kind.CASES: "{spec_dir}/../tests/st/ttk_kernel_{name}_st.csv",
        Kind.UNIT_TEST: "{spec_dir}/../tests/ut/op_host/test_{name}_infershape.cpp",
        Kind.README: "{spec_dir}/../README.md",
    },
    specs=tuple(f"*/*/{folder}/*.yaml" for folder in DEF_FOLDERS),
    exclude=("build", "build_out", "examples", "scripts", "third_party"),
)


@dataclass(frozen=True)
class Draft:
    """A project whose file is not written yet."""

    layout: RepoLayout
    project: Project

    @classmethod
    def of(cls, layout: RepoLayout, root: Path) -> "Draft":
        exclude = tuple(f"{folder}/**" for folder in layout.exclude)
        return cls(layout, Project(root, layout.specs, exclude, layout.files))

    def with_specs(self, patterns: Iterable[str]) -> "Draft":
        return replace(self, project=replace(self.project, specs=tuple(dict.fromkeys(patterns))))


def recognise(root: Path) -> Draft | None:
    """The project for a folder that has a known layout."""
    if Project(root).find_specs():  # their outputs must stay where they are
        return Draft.of(STANDALONE, root)
    return _huawei_repo(root) or _msopgen_project(root)


def best_fit(root: Path) -> Draft:
    """The project for any folder."""
    if draft := recognise(root):
        return draft
    draft = Draft.of(IN_PLACE, root)
    defs = _defs_in([root], draft.project)
    if not defs:
        return Draft.of(STANDALONE, root)
    folders = sorted({path.parent for path in defs if Path(draft.project.relative(path)).parent.name != "op_host"})
    patterns = [_pattern_for(folder, draft.project) for folder in folders if holds_only_specs(folder.glob("*.yaml"))]
    if not folders:  # each op has a folder of its own, above op_host
        draft = replace(draft, project=replace(draft.project, files={**IN_PLACE.files, **_TESTS_IN_OP_FOLDER}))
    if len(defs) > 1:  # one def does not show what is usual
        draft = replace(draft, project=replace(draft.project, header=_usual_header(defs, draft.project)))
    top = Path(os.path.commonpath([path.parent.absolute() for path in defs]))
    return _with_common_headers(draft, top).with_specs([*patterns, *IN_PLACE.specs])


def draft_for_import(paths: Sequence[Path], folder: Path | None, default: Project) -> Draft:
    """The project to import into where there is no project file. With -o, the outputs keep their default paths."""
    if folder is None:
        if draft := recognise(default.root):
            return draft
        if any(default.holds(path) and not sources.is_json(path) for path in paths):
            return Draft.of(IN_PLACE, default.root)
    return Draft.of(STANDALONE, default.root)


def holds_only_specs(paths: Iterable[Path]) -> bool:
    return all(map(sources.may_be_spec, paths))


def _huawei_repo(root: Path) -> Draft | None:
    """Ops are in <category>/<op>, and one level deeper below some folders, such as experimental/."""
    draft = Draft.of(HUAWEI, root)
    defs = [path for folder in DEF_FOLDERS for path in draft.project.glob(f"*/*/{folder}/*_def.cpp")]
    if not defs:
        return None
    deeper = [path for folder in DEF_FOLDERS for path in draft.project.glob(f"*/*/*/{folder}/*_def.cpp")]
    tops = sorted({PurePosixPath(draft.project.relative(path)).parts[0] for path in deeper})
    patterns = [*HUAWEI.specs, *(f"{glob.escape(top)}/{pattern}" for top in tops for pattern in HUAWEI.specs)]
    draft = Draft(HUAWEI, replace(draft.project, header=_usual_header(defs, draft.project)))
    return _with_common_headers(draft, root).with_specs(patterns)


def _with_common_headers(draft: Draft, top: Path) -> Draft:
    """Put the shared header with the common headers of the ops below `top`, if they have a folder for those."""
    for folder in (top / "common/inc", top / "common/include"):
        if folder.is_dir():
            paths = {**draft.project.files, Kind.SHAPE_HELPERS: draft.project.relative(folder / "opgen_shapes.h")}
            return replace(draft, project=replace(draft.project, files=paths))
    return draft


def _msopgen_project(root: Path) -> Draft | None:
    """CMake compiles every file in op_host. The project may be one level down, beside its JSON."""
    draft = Draft.of(MSOPGEN, root)
    lists = draft.project.glob("op_host/CMakeLists.txt") or draft.project.glob("*/op_host/CMakeLists.txt")
    if not lists:
        return None
    folders = sorted(path.parent for path in lists)
    # Where a def is called add_def.cpp, add.cpp is its tiling code.
    if any(path.stem.endswith("_def") for path in _defs_in(folders, draft.project)):
        draft = Draft(MSOPGEN, replace(draft.project, files={**MSOPGEN.files, Kind.DEF: IN_PLACE.files[Kind.DEF]}))
    return draft.with_specs(_pattern_for(folder, draft.project) for folder in folders)


def _pattern_for(folder: Path, project: Project) -> str:
    return glob.escape(project.relative(folder / "_")).removesuffix("_") + "*.yaml"


def _defs_in(folders: Iterable[Path], project: Project) -> list[Path]:
    return [path for folder in folders for path in sources.in_folder(folder, project, sources.Search.DEFS)]


def _usual_header(defs: Sequence[Path], project: Project) -> str:
    """The most common licence notice in an even sample of the defs."""
    sample = sorted(defs)[:: len(defs) // _HEADER_SAMPLE + 1]
    headers = mapped(partial(_headers_in, project=project), sample)
    return usual_licence(Counter(chain.from_iterable(headers)))


def _headers_in(path: Path, project: Project) -> list[str]:
    try:
        definitions = with_notes(files.read_code(path), sources.load(path, project), ())
    except OpgenError:
        return []  # importing the def reports it
    return [definition.rendering.header or "" for definition in definitions]
