"""The project file that `init` writes, and that `import` and `new` write when their specs need one."""

import glob
import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from opgen.adopt.repo_layouts import Draft, holds_only_specs
from opgen.base import files
from opgen.base.findings import Finding, Location, OpgenError
from opgen.emit import BACKENDS
from opgen.emit.layout import render
from opgen.project.layout import FILE_NAME, Project
from opgen.project.settings import find_project

# Teams copy the layout and the CMake of Huawei's repos, but not these files of Huawei's own review process.
_HUAWEI_FILES = ("OAT.xml", "classify_rule.yaml")


def init_rules(root: Path) -> list[str]:
    """The rules that `init` enables. Huawei's repos hold the built-in ops themselves."""
    is_huawei_repo = all(os.path.lexists(root / name) for name in _HUAWEI_FILES)
    return [] if is_huawei_repo else ["builtin-name"]


def write_project_file(draft: Draft, enable: Sequence[str] = ()) -> Path:
    project = draft.project
    path = files.shown(project.root / FILE_NAME)
    if os.path.lexists(path):
        hint = "edit it, or delete it to start again"
        raise OpgenError(Finding("spec-exists", Location(path), "this project file already exists", hint))
    text = render(
        "opgen.yaml.j2",
        summary=draft.layout.summary,
        project=project,
        enable=enable,
        backends=BACKENDS,
        quoted=lambda text: json.dumps(text, ensure_ascii=False),
    )
    files.write({path: text}, expected={path: None})
    return path


def check_no_outer_specs(folder: Path) -> None:
    """A new project file would take the specs below it away from the project that they are in now."""
    outer = find_project(folder)
    if outer.root != folder and any(files.real(spec).is_relative_to(folder) for spec in outer.find_specs()):
        location = Location(files.shown(outer.root / FILE_NAME))
        raise OpgenError(
            Finding(
                "spec-exists",
                location,
                "this project already has specs in the current folder",
                "use that project instead of creating a new one",
            )
        )


def with_patterns_for(draft: Draft, specs: Iterable[Path]) -> Draft:
    """The draft, with patterns added for the specs on disk that it does not list."""
    for spec in specs:
        project = draft.project
        if not project.lists(spec) and project.holds(spec):
            draft = draft.with_specs([*project.specs, _widest_pattern(spec, project)])
    return draft


def _widest_pattern(spec: Path, project: Project) -> str:
    """The widest pattern for a spec that matches no other kind of YAML file."""
    exact = PurePosixPath(glob.escape(project.relative(spec)))
    patterns = [str(exact.with_name("*.yaml"))]
    if len(exact.parts) > 1:
        patterns.insert(0, f"{exact.parts[0]}/**/*.yaml")
    for pattern in patterns:
        matches = project.glob(pattern)
        if files.shown(spec) in matches and holds_only_specs(matches):
            return pattern
    return str(exact)
