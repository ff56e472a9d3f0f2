"""The git commands that `diff --against` needs. None of them is run once for each file."""

import os
import subprocess
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from enum import Enum
from functools import cached_property, lru_cache
from pathlib import Path

from opgen.base import files

# git sets these for a hook. They describe the outer repository, so they must not reach a submodule. Without
# GIT_WORK_TREE, they also make git take the current folder for the top, which is wrong once the hook has left it.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_REMEMBERED_FILES = 256


class GitError(Exception):
    """git is missing, the folder is in no repository, or the revision is unknown."""


class EntryKind(Enum):
    FILE = "file"
    FOLDER = "folder"
    LINK = "link"
    SUBMODULE = "submodule"


_KINDS_BY_MODE = {"040000": EntryKind.FOLDER, "120000": EntryKind.LINK, "160000": EntryKind.SUBMODULE}


def _fields(output: str) -> list[str]:
    return output.split("\0")[:-1]


def _entries(listing: "Future[str]") -> Iterator[tuple[str, EntryKind, str]]:
    for line in _fields(listing.result()):
        details, _, path = line.partition("\t")
        mode, _, object_id = details.split()
        yield path, _KINDS_BY_MODE.get(mode, EntryKind.FILE), object_id


def _is_in_working_tree(folder: Path) -> bool:
    return any((place / ".git").exists() for place in (folder, *folder.parents))


class Repository:
    """A working tree. The process that reads its objects runs until `processes` is closed.

    For a method that returns an iterator, git starts at once, and the caller waits only when it needs the first item.
    """

    def __init__(self, folder: Path, processes: ExitStack, *, is_submodule: bool = False) -> None:
        self._processes = processes
        self._environment = os.environ | {"LC_ALL": "C"}  # so that a search matches bytes in any encoding
        if is_submodule or ("GIT_WORK_TREE" not in os.environ and _is_in_working_tree(folder)):
            for name in _REPOSITORY_VARIABLES:
                self._environment.pop(name, None)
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

    def changed_since(self, tree: str) -> set[Path]:
        """What was added, edited or deleted, whether or not it is committed. Ignored files are left out."""
        untracked = self._start("ls-files", "-z", "--others", "--exclude-standard")
        tracked = self._run("diff", "-z", "--name-only", "--no-renames", "--ignore-submodules=dirty", tree, "--")
        return {self.top / path for path in _fields(tracked + untracked.result())}

    def search(self, pattern: str, suffixes: tuple[str, ...]) -> Iterator[tuple[str, str]]:
        """Each match of an extended regular expression in the tracked files of the working tree, after its file."""
        options = ["-z", "-o", "-a", "-E", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules"]
        names = [f"*{suffix}" for suffix in suffixes]
        return self._matches(self._start("grep", *options, "-e", pattern, "--", *names, may_find_nothing=True))

    def _matches(self, found: "Future[str]") -> Iterator[tuple[str, str]]:
        top = os.path.join(self.top, "")
        for line in found.result().split("\n")[:-1]:
            path, _, text = line.partition("\0")
            yield top + path, text

    def _read(self, object_id: str) -> bytes:
        requests, answers = self._object_reader.stdin, self._object_reader.stdout
        assert requests is not None
        assert answers is not None
        requests.write(f"{object_id}\n".encode())
        requests.flush()
        size = answers.readline().rpartition(b" ")[2].strip()
        if not size.isdigit():
            raise GitError(f"git does not have the object {object_id}")
        return answers.read(int(size) + 1).removesuffix(b"\n")

    @cached_property
    def _object_reader(self) -> "subprocess.Popen[bytes]":
        command = ["git", "cat-file", "--batch"]
        return self._processes.enter_context(
            subprocess.Popen(
                command, cwd=self.top, env=self._environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
        )

    def _start(self, *arguments: str, may_find_nothing: bool = False) -> "Future[str]":
        thread = ThreadPoolExecutor(1)
        output = thread.submit(self._run, *arguments, may_find_nothing=may_find_nothing)
        thread.shutdown(wait=False)
        return output

    def _run(self, *arguments: str, may_find_nothing: bool = False) -> str:
        try:
            done = subprocess.run(
                ["git", *arguments], cwd=self.top, env=self._environment, capture_output=True, check=False
            )
        except OSError as error:
            raise GitError(f"cannot run git: {error.strerror}") from None
        found_nothing = may_find_nothing and done.returncode == 1
        if done.returncode and not found_nothing:
            raise GitError(f"git reports: {done.stderr.decode(errors='replace').strip()}")
        return os.fsdecode(done.stdout)
