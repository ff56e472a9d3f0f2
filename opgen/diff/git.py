"""The git commands that `diff --against` needs. None of them is run once for each file."""

import hashlib
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from enum import Enum
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple

from opgen.base import files

# git sets these for a hook. They describe the outer repository, so they must not reach a submodule. Without
# GIT_WORK_TREE, they also make git take the current folder for the top, which is wrong once the hook has left it.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_REMEMBERED_FILES = 256
_SHA1_DIGITS = 40


class GitError(Exception):
    """git is missing, the folder is in no repository, or the revision is unknown."""


class EntryKind(Enum):
    FILE = "file"
    FOLDER = "folder"
    LINK = "link"
    SUBMODULE = "submodule"


_KINDS_BY_MODE = {"040000": EntryKind.FOLDER, "120000": EntryKind.LINK, "160000": EntryKind.SUBMODULE}


def is_content_of(object_id: str, data: bytes) -> bool:
    """A file's id is a hash of its content, so git need not be asked."""
    algorithm = "sha1" if len(object_id) == _SHA1_DIGITS else "sha256"
    return hashlib.new(algorithm, b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest() == object_id


class _Command(NamedTuple):
    """A git command that runs while opgen does other work. It writes to a file, because a full pipe would stop it."""

    process: "subprocess.Popen[bytes]"
    file: IO[bytes]
    may_find_nothing: bool

    def output(self) -> str:
        _, message = self.process.communicate()
        found_nothing = self.may_find_nothing and self.process.returncode == 1
        if self.process.returncode and not found_nothing:
            raise GitError(f"git reports: {message.decode(errors='replace').strip()}")
        with self.file:
            self.file.seek(0)
            return os.fsdecode(self.file.read())


def _fields(output: str) -> list[str]:
    return output.split("\0")[:-1]


def _entries(listing: _Command) -> Iterator[tuple[str, EntryKind, str]]:
    for line in _fields(listing.output()):
        details, _, path = line.partition("\t")
        mode, _, object_id = details.split()
        yield path, _KINDS_BY_MODE.get(mode, EntryKind.FILE), object_id


def _is_in_working_tree(folder: Path) -> bool:
    return any((place / ".git").exists() for place in (folder, *folder.parents))


class Repository:
    """A working tree. All of its git processes have ended once `processes` is closed.

    For a method that returns an iterator, git starts at once, and the caller waits only when it needs the first item.
    """

    def __init__(self, folder: Path, processes: ExitStack, *, is_submodule: bool = False) -> None:
        self._processes = processes
        self._environment = os.environ | {"LC_ALL": "C"}  # so that a search matches bytes in any encoding
        if is_submodule or ("GIT_WORK_TREE" not in os.environ and _is_in_working_tree(folder)):
            for name in _REPOSITORY_VARIABLES:
                self._environment.pop(name, None)
        self._object_readers: dict[int, subprocess.Popen[bytes]] = {}  # by the id of the process that uses each
        self.read = lru_cache(maxsize=_REMEMBERED_FILES)(self._read)  # several readers look at each file
        self.top = folder
        self.top = files.real(self._run("rev-parse", "--show-toplevel").removesuffix("\n"))

    def tree_of(self, revision: str) -> str:
        """`REF...` is the commit at which HEAD branched off from REF."""
        if revision.endswith("..."):
            revision = self._merge_base(revision.removesuffix("...") or "HEAD")
        return self._run("rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}").strip()

    def _merge_base(self, revision: str) -> str:
        if commit := self._run("merge-base", "--end-of-options", revision, "HEAD", may_find_nothing=True).strip():
            return commit
        raise GitError(f"{revision} and HEAD have no commit in common; in a shallow clone, run 'git fetch --unshallow'")

    def entries(self, tree: str) -> Iterator[tuple[str, EntryKind, str]]:
        """The path, kind and object id of everything in a tree. A folder comes before its contents."""
        return _entries(self._start("ls-tree", "-z", "-r", "-t", tree))

    def changed_since(self, tree: str) -> Iterator[Path]:
        """What was added, edited or deleted, whether or not it is committed. Ignored files are left out."""
        untracked = self._start("ls-files", "-z", "--others", "--exclude-standard")
        tracked = self._start("diff", "-z", "--name-only", "--no-renames", "--ignore-submodules=dirty", tree, "--")
        return (self.top / path for command in (tracked, untracked) for path in _fields(command.output()))

    def search(self, pattern: str, suffixes: tuple[str, ...]) -> Iterator[tuple[str, str]]:
        """The path and the text of each line that matches an extended regular expression, in today's tracked files.

        git finds a plain word about twice as fast as any other pattern.
        """
        options = ["-z", "-a", "-E", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules"]
        names = [f"*{suffix}" for suffix in suffixes]
        return self._matches(self._start("grep", *options, "-e", pattern, "--", *names, may_find_nothing=True))

    def _matches(self, found: _Command) -> Iterator[tuple[str, str]]:
        top = os.path.join(self.top, "")
        for line in found.output().split("\n")[:-1]:
            path, _, text = line.partition("\0")
            yield top + path, text

    def _read(self, object_id: str) -> bytes:
        reader = self._object_reader()
        requests, answers = reader.stdin, reader.stdout
        assert requests is not None
        assert answers is not None
        requests.write(f"{object_id}\n".encode())
        requests.flush()
        size = answers.readline().rpartition(b" ")[2].strip()
        if not size.isdigit():
            raise GitError(f"git does not have the object {object_id}")
        return answers.read(int(size) + 1).removesuffix(b"\n")

    def _object_reader(self) -> "subprocess.Popen[bytes]":
        """A worker that has inherited this object must not talk to its parent's reader."""
        owner = os.getpid()
        if owner not in self._object_readers:
            command, pipe = ["git", "cat-file", "--batch"], subprocess.PIPE
            reader = subprocess.Popen(command, cwd=self.top, env=self._environment, stdin=pipe, stdout=pipe)
            self._object_readers[owner] = self._processes.enter_context(reader)
        return self._object_readers[owner]

    def _start(self, *arguments: str, may_find_nothing: bool = False) -> _Command:
        try:
            file = self._processes.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            process = subprocess.Popen(
                ["git", *arguments], cwd=self.top, env=self._environment, stdout=file, stderr=subprocess.PIPE
            )
        except OSError as error:
            raise GitError(f"cannot run git: {error.strerror}") from None
        return _Command(self._processes.enter_context(process), file, may_find_nothing)

    def _run(self, *arguments: str, may_find_nothing: bool = False) -> str:
        return self._start(*arguments, may_find_nothing=may_find_nothing).output()
