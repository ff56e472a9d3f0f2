"""Files as they were at a git revision, with the links and submodules of that time."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from glob import has_magic
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.findings import Finding, Location
from opgen.base.memory import remembered
from opgen.diff.git import EntryKind, GitError, Repository, is_content_of

_MOST_LINKS = 40  # in one path, as on Linux; more means a loop


class UnknownPastError(Exception):
    """git cannot say what was at a path. This is not the same as knowing that nothing was there."""

    def __init__(self, path: Path, reason: str, hint: str) -> None:
        super().__init__(reason)
        self.path = path
        self.finding = Finding("not-compared", Location(files.shown(path)), f"not compared because {reason}", hint)


@dataclass(slots=True)
class _Node:
    kind: EntryKind  # a submodule that could be read is a folder
    repository: Repository
    object_id: str
    children: dict[str, "_Node"] = field(default_factory=dict)


class _Found(NamedTuple):
    path: Path  # absolute, with no link in it
    node: _Node


@remembered
def absolute(path: Path) -> Path:
    """An absolute path without `..`. Links in the working tree are not followed."""
    return Path(os.path.abspath(path))


class Revision:
    """The paths that it returns are absolute."""

    def __init__(self, name: str, folder: Path, processes: ExitStack) -> None:
        self.name = name
        self.changed: set[Path] = set()  # what differs now; a link is listed, but not its target
        self.links: list[Path] = []
        self.missing_submodules: list[Path] = []
        self._processes = processes
        self._repositories: list[Repository] = []
        repository = Repository(folder, processes)
        self._top = repository.top
        self._root = self._add_repository(repository, name)

    def read(self, path: Path) -> bytes | None:
        """None if the file was not there. Raises `UnknownPastError`."""
        found = self._find(absolute(path))
        if found is None:
            self.require_known(path)
            return None
        return found.node.repository.read(found.node.object_id) if found.node.kind is EntryKind.FILE else None

    def had(self, path: Path, data: bytes) -> bool:
        """Whether a file had exactly this content. This is faster than reading it."""
        found = self._find_if_known(absolute(path))
        return found is not None and is_content_of(found.node.object_id, data)

    def require_known(self, path: Path) -> None:
        """Raise `UnknownPastError` unless git knows what was at the path."""
        if self._find(absolute(path)) is None and self._is_ignored(path):
            raise UnknownPastError(path, "git ignores this file", "add it to git")

    def real(self, path: Path) -> Path:
        """Like `files.real`. A path that led nowhere is left as it is."""
        found = self._find_if_known(absolute(path))
        return found.path if found else absolute(path)

    def glob(self, folder: Path, pattern: str) -> list[Path]:
        """The files that `glob.glob` would have found. A folder that links give several paths is searched once."""
        return list(self._glob(folder, Path(pattern).parts, set()))

    def search_today(self, pattern: str, suffixes: tuple[str, ...]) -> Iterator[tuple[str, str]]:
        """The path and the text of each line that matches a regular expression, in the files that are tracked now."""
        return chain.from_iterable([repository.search(pattern, suffixes) for repository in self._repositories])

    def _add_repository(self, repository: Repository, revision: str) -> _Node:
        tree = repository.tree_of(revision)
        self._repositories.append(repository)
        entries = repository.entries(tree)
        changed = repository.changed_since(tree)
        submodules = []
        folders = {"": _Node(EntryKind.FOLDER, repository, tree)}
        for path, kind, object_id in entries:
            node = _Node(kind, repository, object_id)
            if kind is EntryKind.FOLDER:
                folders[path] = node
            elif kind is EntryKind.LINK:
                self.links.append(repository.top / path)
            elif kind is EntryKind.SUBMODULE:
                submodules.append((path, node))
            parent, _, name = path.rpartition("/")
            folders[parent].children[name] = node
        self.changed.update(changed)
        for path, node in submodules:
            parent, _, name = path.rpartition("/")
            folders[parent].children[name] = self._add_submodule(repository.top / path, node)
        return folders[""]

    def _add_submodule(self, path: Path, node: _Node) -> _Node:
        if (path / ".git").exists():
            try:
                self.changed.discard(path)  # its files are listed instead
                return self._add_repository(Repository(path, self._processes, is_submodule=True), node.object_id)
            except GitError:
                self.missing_submodules.append(path)
        elif path in self.changed:  # otherwise it is not checked out, and still has the same commit
            self.missing_submodules.append(path)
        return node

    def _find(self, path: Path, links_followed: int = 0) -> _Found | None:
        if path.parts[: len(self._top.parts)] != self._top.parts:
            if not files.real(path).is_relative_to(self._top):
                raise UnknownPastError(path, "this file is outside the git repository", "move it into the repository")
            path = files.real(path)
        node = self._root
        parts = path.parts[len(self._top.parts) :]
        for index, part in enumerate(parts):
            if part == "..":
                return self._find(
                    self._top.joinpath(*parts[:index]).parent.joinpath(*parts[index + 1 :]), links_followed
                )
            if part not in node.children:
                return None
            node = node.children[part]
            if node.kind is EntryKind.LINK:
                if links_followed == _MOST_LINKS:
                    return None
                target = os.fsdecode(node.repository.read(node.object_id))
                return self._find(self._top.joinpath(*parts[:index], target, *parts[index + 1 :]), links_followed + 1)
            if (
                node.kind is EntryKind.SUBMODULE
                and (here := self._top.joinpath(*parts[: index + 1])) in self.missing_submodules
            ):
                reason = f"the commit that this submodule had at {self.name} is not available locally"
                hint = "check out the submodule with its history, or list it under 'exclude'"
                raise UnknownPastError(here, reason, hint)
        return _Found(path, node)

    def _find_if_known(self, path: Path) -> _Found | None:
        try:
            return self._find(path)
        except UnknownPastError:
            return None

    def _is_ignored(self, path: Path) -> bool:
        """Whether a file exists now that git reports neither as old nor as new."""
        real = files.real(path)
        if not os.path.isfile(real) or self._find_if_known(real):
            return False
        return self.changed.isdisjoint([real, *real.parents, absolute(path), *absolute(path).parents])

    def _glob(self, path: Path, pattern: tuple[str, ...], seen: set[tuple[Path, int]]) -> Iterator[Path]:
        if pattern and not has_magic(pattern[0]):
            yield from self._glob(path / pattern[0], pattern[1:], seen)
            return
        found = self._find_if_known(path)
        if found is None:
            return
        if not pattern:
            if found.node.kind is EntryKind.FILE:
                yield path
            return
        if (found.path, len(pattern)) in seen:
            return
        seen.add((found.path, len(pattern)))

        piece, rest = pattern[0], pattern[1:]
        if piece == "**":
            yield from self._glob(path, rest or ("*",), seen)
            rest = pattern
        for name, child in found.node.children.items():
            is_hidden = name.startswith(".") and not piece.startswith(".")
            is_dead_end = child.kind is EntryKind.FILE and bool(rest)
            if not is_hidden and not is_dead_end and fnmatchcase(name, piece):
                yield from self._glob(path / name, rest, seen)
