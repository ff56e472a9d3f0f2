"""Patterns are matched as `glob` matches them, and a walk leaves out exactly what they cover."""

import glob
from itertools import product
from pathlib import Path

import pytest

from opgen.project.globs import covers, matches
from opgen.project.layout import Project

PATHS = ["/".join([*folders, name]) for depth in range(4) for folders in product("ab", repeat=depth) for name in "xy"]
PATTERNS = ["a", "x", "a/**", "**/b", "**/x", "*/b/*", "a/**/**/y", "[!a]/?", "**/a/**/b", "**", "b/a/b/x", "c/**"]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outer").resolve() / "project"
    for path in PATHS:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).touch()
    return folder


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_pattern_matches_what_glob_finds(root, pattern):
    found = set(glob.glob(pattern, root_dir=root, recursive=True))
    assert {path for path in PATHS if matches([pattern], path)} == found.intersection(PATHS)

    below = {path for path in PATHS if found.intersection(map(str, [path, *Path(path).parents]))}
    assert {path for path in PATHS if covers([pattern], path)} == below


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("start", [".", "..", "a", "b/a"])
def test_a_walk_leaves_out_what_is_excluded(root, pattern, start):
    project, folder = Project(root, exclude=(pattern,)), (root / start).resolve()
    expected = {path for path in PATHS if (root / path).is_relative_to(folder) and not covers([pattern], path)}
    assert set(map(project.relative, project.walk(folder, ("",), nested=True))) == expected
