"""A project: which files are its specs, and where their outputs go."""

import glob
import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from opgen.base import files
from opgen.base.comments import CommentStyle
from opgen.base.memory import remembered
from opgen.base.selection import LintSettings
from opgen.conventions.torch_binding import BindingSettings
from opgen.emit import BACKENDS, SHARED_KINDS, Backend, Kind
from opgen.model.vocabulary import BUILT_IN, Vocabulary
from opgen.project.globs import covers, matches, may_cover_inside

FILE_NAME = "opgen.yaml"
PLACEHOLDER = re.compile(r"\{(name|spec_dir)\}")
DEFAULT_FILES: Mapping[str, str] = {
    kind: backend.default_path for kind, backend in BACKENDS.items() if backend.on_by_default
}
_BUILT_IN_BACKENDS: Mapping[str, Backend] = {kind.value: backend for kind, backend in BACKENDS.items()}


@dataclass(frozen=True)
class Project:
    root: Path  # absolute, with no symbolic link in it
    specs: tuple[str, ...] = ("specs/**/*.yaml",)
    exclude: tuple[str, ...] = ()
    files: Mapping[str, str] = field(default_factory=lambda: DEFAULT_FILES)  # a path pattern for each kind
    templates: Mapping[str, str] = field(default_factory=dict)  # for the team's own kinds
    header: str = ""
    sets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    vocabulary: Vocabulary = BUILT_IN
    aclnn: bool | None = None  # whether op_build writes the aclnn API; None leaves it to each op's CMakeLists.txt
    binding: BindingSettings | None = None
    lint: LintSettings = field(default_factory=LintSettings)

    @cached_property
    def kinds(self) -> tuple[str, ...]:
        """The names that a spec may use in `skip` and `files`."""
        return (*BACKENDS, *self.templates)

    def backend(self, kind: str) -> Backend:
        """A name means the team's own template if there is one, even if opgen has a kind of that name."""
        if isinstance(kind, Kind) or kind not in self.templates:
            return _BUILT_IN_BACKENDS[kind]
        pattern, template = self.files[kind], self.templates[kind]
        return Backend(
            summary=template, default_path=pattern, comments=CommentStyle.of_file(pattern), template=template
        )

    def glob(self, pattern: str) -> list[Path]:
        """The files that match, as the user would type them. Hidden, excluded and nested ones are left out."""
        paths = (os.path.join(self.root, match) for match in glob.glob(pattern, root_dir=self.root, recursive=True))
        found = (path for path in paths if not os.path.isdir(path) and not self.excludes(path))
        return [files.shown(path) for path in found if not self.is_nested(path)]

    def walk(self, folder: Path, suffixes: tuple[str, ...], *, nested: bool) -> Iterator[Path]:
        """The files below a folder that are not hidden or excluded. `nested` searches other projects too."""
        return map(Path, self.walk_names(folder, suffixes, nested=nested))

    def walk_names(self, folder: Path, suffixes: tuple[str, ...], *, nested: bool) -> Iterator[str]:
        """The same as text. Making a `Path` takes longer than finding the file."""
        for parent, folders, names in os.walk(folder):
            if not nested and FILE_NAME in names and Path(parent) != folder and files.real(parent) != self.root:
                folders.clear()
                continue
            wanted = [name for name in names if name.lower().endswith(suffixes) and name != FILE_NAME]
            searched = self._searched(parent, [*folders, *wanted])
            folders[:] = [name for name in folders if name in searched]
            prefix = os.path.join(parent, "")
            yield from (prefix + name for name in wanted if name in searched)

    def _searched(self, folder: str, names: list[str]) -> set[str]:
        """Those of a folder's entries that are not hidden or excluded."""
        visible = {name for name in names if not name.startswith(".")}
        place = self.relative(folder)
        is_below_root = not place.startswith(".")
        if is_below_root and not may_cover_inside(self.exclude, place):
            return visible
        return {name for name in visible if not self.excludes(os.path.join(folder, name))}

    def excludes(self, path: str | Path) -> bool:
        return bool(self.exclude) and covers(self.exclude, self.relative(path))

    @property
    def has_file(self) -> bool:
        return _has_project_file(str(self.root))

    def holds(self, path: Path) -> bool:
        """Whether a path is below the root and in no other project."""
        return files.real(path).is_relative_to(self.root) and not self.is_nested(path)

    def lists(self, spec: Path) -> bool:
        """Whether `find_specs` finds a spec at this path, which need not exist yet."""
        return matches(self.specs, self.relative(spec)) and not self.excludes(spec) and not self.is_nested(spec)

    def is_nested(self, path: str | Path) -> bool:
        """Whether a file belongs to another project inside this one."""
        root = _nearest_root(os.path.dirname(path))
        return root is not None and root != self.root and files.is_inside(root, self.root)

    def find_specs(self) -> list[Path]:
        found = {path for pattern in self.specs for path in self.glob(pattern)}
        return distinct_specs(found, files.real)

    def relative(self, path: str | Path) -> str:
        """A path from the project's root, the same on every system."""
        return files.relative(path, self.root).replace(os.sep, "/")

    def spec_name(self, spec: Path) -> str:
        """Like `relative`, but the same through whichever link the spec was reached."""
        place = files.real_place(spec)
        if self.relative(place) == self.relative(spec):
            return self.relative(spec)
        for listed in self.find_specs():
            if files.real_place(listed) == place:
                return self.relative(listed)
        return self.relative(place if place.is_relative_to(self.root) else spec)

    def outputs_of(self, spec: str, own_files: Mapping[str, str] | None = None) -> dict[str, str]:
        """The path of each kind of output that a spec with these `files` has to itself, relative to the root."""
        paths = self._paths(spec, own_files)
        return {kind: path for kind, path in paths.items() if kind not in SHARED_KINDS or kind in self.templates}

    def shared_outputs_of(self, spec: str, own_files: Mapping[str, str] | None = None) -> dict[Kind, str]:
        """The same for shared outputs. One that is not listed lies beside the file that includes it."""
        paths = self._paths(spec, own_files)
        listed = {kind: paths[kind] for kind in SHARED_KINDS if kind in paths and kind not in self.templates}
        return _beside_includers(paths) | listed

    def is_usual_shared_output(self, output: str) -> bool:
        """Whether a shared output can have this path without any spec's own `files`, listed or not."""
        for specs in self.specs:
            patterns = [*self.shared_outputs_of(specs).values(), *_beside_includers(self.outputs_of(specs)).values()]
            if matches(patterns, output):
                return True
        return False

    def _paths(self, spec: str, own_files: Mapping[str, str] | None) -> dict[str, str]:
        patterns = dict(self.files)
        for kind, path in (own_files or {}).items():
            patterns[kind] = posixpath.join("{spec_dir}", path.removeprefix("{spec_dir}/"))
        return dict(zip(patterns, _filled(tuple(patterns.values()), spec), strict=True))


@lru_cache(maxsize=256)  # several steps ask for the outputs of a spec
def _filled(patterns: tuple[str, ...], spec: str) -> list[str]:
    folder, file_name = posixpath.split(spec)
    values = {"name": posixpath.splitext(file_name)[0], "spec_dir": folder or "."}
    return [posixpath.normpath(PLACEHOLDER.sub(lambda match: values[match[1]], pattern)) for pattern in patterns]


def _beside_includers(paths: Mapping[str, str]) -> dict[Kind, str]:
    return {
        kind: posixpath.join(posixpath.dirname(paths[includer]), posixpath.basename(BACKENDS[kind].default_path))
        for kind, includer in SHARED_KINDS.items()
        if includer in paths
    }


def distinct_specs(paths: Iterable[Path], real: Callable[[Path], Path]) -> list[Path]:
    """Each spec once. If links give it several paths, the one without a link is used."""
    specs: dict[Path, Path] = {}
    for path in sorted(paths):
        place = real(path.parent) / path.name
        if path.name != FILE_NAME and (place not in specs or files.shown(place) == path):
            specs[place] = path
    return sorted(specs.values())


def find_root(start: Path) -> Path | None:
    """The nearest folder, from `start` upwards, that has a project file."""
    return _nearest_root(str(start))


@remembered
def _nearest_root(start: str) -> Path | None:
    folder = files.real_name(start)
    while not _has_project_file(folder):
        if folder == (parent := os.path.dirname(folder)):
            return None
        folder = parent
    return files.real(folder)


@remembered
def _has_project_file(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, FILE_NAME))
