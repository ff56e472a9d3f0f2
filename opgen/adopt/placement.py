"""Choose a place for a new spec where the project's patterns find it."""

import glob
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from opgen.base import files
from opgen.project.layout import Project

_FIRST_CATEGORY = "ops"  # for a project that has no category yet


class _Place(NamedTuple):
    spec: Path
    is_op_folder: bool  # whether the op already has this folder
    neighbours: int  # how many folders the same pattern matches


def place_spec(name: str, project: Project, below: Path | None = None) -> Path | None:
    """A path for the spec `name` that the project lists, if there is one.

    In `*/*/op_host/*.yaml`, the last wildcard folder is the op's, and those before it are categories. The op's own
    folder is used if it exists. Otherwise the op goes into the largest category.
    """
    start = PurePosixPath(project.relative(below)).parts if below else ()
    places = []
    for pattern in project.specs:
        for layout in _at_fixed_depths(PurePosixPath(pattern).parent.parts, project):
            folders = _starting_with(start, layout)
            if folders is not None:
                places.append(_place_in(folders, name, project))
    listed = [place for place in places if project.lists(place.spec) and files.is_in_project(place.spec, project.root)]
    if not listed:
        return None
    return max(listed, key=lambda place: (place.is_op_folder, place.neighbours)).spec


def _at_fixed_depths(folders: Sequence[str], project: Project) -> list[list[str]]:
    """A pattern's folders without `**`, once for each depth at which the project has such folders.

    So `**/op_host` gives `*/*/op_host` if there is a `math/abs/op_host`. Otherwise `**` stands for no folder.
    """
    fixed = [folder for folder in folders if folder != "**"]
    if "**" not in folders or folders[-1] == "**":
        return [fixed]
    found = project.glob("/".join([*folders, "*"]))
    depths = Counter(len(PurePosixPath(project.relative(path)).parent.parts) - len(fixed) for path in found)
    if depths[0] == max(depths.values(), default=0):  # the ops share one folder
        return [fixed]
    index = folders.index("**")
    return [[*fixed[:index], *["*"] * depth, *fixed[index:]] for depth in sorted(depths)]


def _starting_with(start: Sequence[str], folders: Sequence[str]) -> list[str] | None:
    """A pattern's folders, narrowed to those below `start`."""
    if len(start) > len(folders) or not all(map(fnmatchcase, start, folders)):
        return None
    return [*map(glob.escape, start), *folders[len(start) :]]


def _place_in(folders: Sequence[str], name: str, project: Project) -> _Place:
    wildcards = [index for index, folder in enumerate(folders) if "*" in folder]
    if not wildcards:
        return _Place(files.shown(project.root.joinpath(*folders, f"{name}.yaml")), False, 0)
    op_level = wildcards[-1]
    op_folder = folders[op_level].replace("*", name)
    siblings = _existing(folders, project)
    own = _existing([*folders[:op_level], op_folder], project)
    if own:
        category = own[0][:op_level]
    elif siblings:
        [(category, _)] = Counter(sibling[:op_level] for sibling in siblings).most_common(1)
    else:
        category = tuple(folder.replace("*", _FIRST_CATEGORY) for folder in folders[:op_level])
    spec = project.root.joinpath(*category, op_folder, *folders[op_level + 1 :], f"{name}.yaml")
    return _Place(files.shown(spec), bool(own), len(siblings))


def _existing(folders: Sequence[str], project: Project) -> list[tuple[str, ...]]:
    """The parts of each folder that matches."""
    matches = sorted(glob.glob("/".join(folders) + "/", root_dir=project.root))
    return [Path(match).parts for match in matches if not project.excludes(project.root / match)]
