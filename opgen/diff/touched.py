"""Which files may define an op differently than at a revision. Reading only these keeps `--against` fast."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path

from opgen.base import files
from opgen.diff.revision import Revision
from opgen.project import sources
from opgen.project.layout import FILE_NAME, Project
from opgen.project.sources import DEF_SUFFIXES
from opgen.siblings.folders import op_folder

CPP_SUFFIXES = (*DEF_SUFFIXES, ".h", ".hh", ".hpp", ".hxx", ".inc", ".inl")
_INCLUDED_NAME = re.compile(r'#\s*include\s*["<](?:[^">]*/)?([^">]+)')


class Touched:
    def __init__(self, revision: Revision, project: Project) -> None:
        self._revision = revision
        self._project = project
        self._includes = revision.search_today("include", ("",)) if revision.changed else iter(())
        self._changed = set(self._changed_files())
        self._op_folders = set()
        for path in self._changed:
            if path.parent.name == "op_graph" and path.match("*_proto*.h"):
                self._op_folders.add(path.parent.parent)
            elif path.name == "CMakeLists.txt":
                self._op_folders.add(op_folder(path))

    def has_changed_siblings(self, source: Path) -> bool:
        """Whether a file beside a spec or a def changed that says something about its op."""
        return bool(self._op_folders) and files.real(op_folder(source)) in self._op_folders

    def cpp_files(self) -> list[Path]:
        """The project's C++ files that changed, or whose headers or related files did."""
        found = set(self._affected)
        if self._op_folders:
            found.update(path for path in self._files_with_ops if self.has_changed_siblings(path))
        return self._in_project(found)

    def changed_code(self) -> list[Path]:
        """The project's C++ files and headers that changed themselves."""
        return self._in_project(self._changed, CPP_SUFFIXES)

    def code_with(self, macros: str, ops: set[str]) -> list[Path]:
        """The project's C++ files and headers that may call some macros, given as a pattern, for any of the ops."""
        names = ops | {""}  # the op's name may be on the next line
        first_argument = re.compile(rf"(?:{macros})\s*\(\s*(\w*)", re.ASCII)
        lines = self._revision.search_today(macros, CPP_SUFFIXES)
        found = {Path(path) for path, line in lines if not names.isdisjoint(first_argument.findall(line))}
        return self._in_project(found, CPP_SUFFIXES)

    def other_specs(self, listed: Iterable[Path]) -> set[Path]:
        """The real paths of the changed files that look like specs, and are not listed."""
        known = set(map(files.real, listed))
        paths = (path for path in self._changed - known if sources.is_spec(path) and path.name != FILE_NAME)
        present = (path for path in paths if os.path.isfile(path) and is_searched(path, self._project))
        return {files.real(path) for path in present if sources.may_be_spec(path)} - known

    def nested_projects(self) -> list[Path]:
        """The folders of other projects inside this one, in either version, whose ops may have changed."""
        folders: set[str] = set()
        for path in self._affected:
            may_matter = sources.is_spec(path) or path.suffix.lower() in CPP_SUFFIXES or path.name == "CMakeLists.txt"
            if may_matter and _is_visible(path, self._project):
                folder = os.path.dirname(path)
                while folder not in folders and folder != str(self._project.root):
                    folders.add(folder)
                    folder = os.path.dirname(folder)
        changed = {str(path.parent) for path in self._changed if path.name == FILE_NAME}
        found = (folder for folder in folders if folder in changed or os.path.isfile(os.path.join(folder, FILE_NAME)))
        return sorted(map(files.shown, found))

    @cached_property
    def all_defs(self) -> list[Path]:
        """The project's C++ files that may register an op in either version."""
        return self._in_project(self._changed | self._files_with_ops)

    @cached_property
    def _files_with_ops(self) -> set[Path]:
        return {Path(path) for path, _ in self._revision.search_today("OP_ADD", DEF_SUFFIXES)}

    def _changed_files(self) -> Iterator[Path]:
        """git lists a link or a new submodule as one path, so add the files that were or are behind it."""
        for path in self._revision.changed:
            yield path
            if os.path.isdir(path):
                yield from self._project.walk(path, ("",), nested=True)
        for link in self._revision.changed.intersection(self._revision.links):
            yield from self._revision.glob(link, "**")

    @cached_property
    def _affected(self) -> set[Path]:
        """The changed files and their includers, direct or not. Only names are compared, so there may be more."""
        names = {path.name for path in self._changed}  # a file with any suffix can be included
        includers: defaultdict[str, list[str]] = defaultdict(list)
        names_in = cache(_INCLUDED_NAME.findall)  # most lines are in many files
        for path, line in self._includes:
            for name in names_in(line):
                includers[name].append(path)
        found = set()
        while names:
            for path in includers.pop(names.pop(), []):
                found.add(path)
                names.add(os.path.basename(path))
        return self._changed | set(map(Path, found))

    def _in_project(self, paths: set[Path], suffixes: tuple[str, ...] = DEF_SUFFIXES) -> list[Path]:
        """The C++ source files among the paths that are below the project's root, or that it links to."""
        project = self._project
        links = {files.real(link): link for link in self._revision.links if link.is_relative_to(project.root)}
        found = set()
        for path in paths:
            if path.suffix.lower() not in suffixes:
                continue
            if files.is_inside(path, project.root):
                found.add(path)
            elif target := next((place for place in (path, *path.parents) if place in links), None):
                found.add(links[target] / path.relative_to(target))
        return sorted(files.shown(path) for path in found if is_searched(path, project))


def is_searched(path: Path, project: Project) -> bool:
    """Whether a search of the project's root would reach a path."""
    return _is_visible(path, project) and not project.is_nested(path)


def _is_visible(path: Path, project: Project) -> bool:
    if not files.is_inside(os.path.abspath(path), project.root):
        return False
    is_hidden = any(part.startswith(".") for part in project.relative(path).split("/"))
    return not is_hidden and not project.excludes(path)
