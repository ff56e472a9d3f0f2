"""The project file that `init` writes, and that `import` and `new` write when their specs need one."""

import glob
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from opgen.adopt import Console
from opgen.adopt.repo_layouts import STANDALONE, Draft, best_fit, holds_only_specs
from opgen.base import files
from opgen.base.findings import Finding, Location, OpgenError
from opgen.emit import BACKENDS
from opgen.emit.layout import render
from opgen.project.layout import FILE_NAME, Project
from opgen.project.settings import find_project, project_of

# Teams copy the layout and the CMake of Huawei's repos, but not these files of Huawei's own review process.
_HUAWEI_FILES = ("OAT.xml", "classify_rule.yaml")


def create_project(folder: Path, console: Console) -> str:
    """`opgen init`. Returns a summary, with the user's next step."""
    root = files.real(folder)
    _check_no_outer_specs(root)
    draft = best_fit(root)
    holds_built_in_ops = all(os.path.lexists(root / name) for name in _HUAWEI_FILES)
    _write(draft, console, enable=[] if holds_built_in_ops else ["builtin-name"])
    return f"Set up for {draft.layout.summary}. Next, run 'opgen import' or 'opgen new'"


def list_specs(specs: Sequence[Path], project: Project, draft: Draft | None, console: Console) -> None:
    """Write the `draft` of a project file if the specs need it, and warn about those that are still not found."""
    if draft and any(map(project.holds, specs)):
        draft = _with_patterns_for(draft, specs)
        project = draft.project
        if draft != Draft.of(STANDALONE, project.root):  # the defaults need no file
            _write(draft, console)
    console.report(list(_unlisted(specs, project)))


def _write(draft: Draft, console: Console, enable: Sequence[str] = ()) -> None:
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
    console.say(f"wrote {path}")


def _check_no_outer_specs(folder: Path) -> None:
    """A new project file would take the specs below it away from the project that they are in now."""
    outer = find_project(folder)
    if outer.root != folder and any(files.real(spec).is_relative_to(folder) for spec in outer.find_specs()):
        message = "this project already has specs in the current folder"
        hint = "use that project instead of creating a new one"
        raise OpgenError(Finding("spec-exists", Location(files.shown(outer.root / FILE_NAME)), message, hint))


def _with_patterns_for(draft: Draft, specs: Iterable[Path]) -> Draft:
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


def _unlisted(specs: Iterable[Path], current: Project) -> Iterator[Finding]:
    """A warning for each spec that `render` does not find in the project nearest to it."""
    for spec in specs:
        project = project_of(spec, current)
        if project.lists(spec):
            continue
        project_file = files.shown(project.root / FILE_NAME)
        if project.excludes(spec):
            reason = f"it matches 'exclude' in {project_file}"
        else:
            reason = f"it does not match {', '.join(project.specs)}"
        message = f"'opgen render' does not find this spec, because {reason}"
        yield Finding("unlisted-spec", Location(spec), message, f"move the spec, or change {project_file}")
