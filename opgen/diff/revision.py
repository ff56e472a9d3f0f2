"""Files as they were at a git revision."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from opgen.base import files


class RevisionError(Exception):
    """git is missing, the folder is in no repository, or the revision is unknown."""


class Revision:
    def __init__(self, name: str, root: Path) -> None:
        self.root = root
        self.tree = self._git("rev-parse", "--verify", "--end-of-options", f"{name}^{{tree}}").decode().strip()

    def glob(self, patterns: Iterable[str]) -> set[Path]:
        """The files that match, as `Project.glob` would give them."""
        found = set()
        for pattern in patterns:
            listed = self._git(
                "grep", "-zl", "--no-color", "--no-full-name", "-e", "", self.tree, "--", f":(glob){pattern}"
            )
            for entry in filter(None, listed.split(b"\0")):
                path = Path(os.fsdecode(entry).removeprefix(f"{self.tree}:"))
                if all(part in pattern for part in path.parts if part.startswith(".")):
                    found.add(files.shown(self.root / path))
        return found

    def read_all(self, paths: Iterable[Path]) -> dict[Path, bytes]:
        """The contents of those of the files that were there."""
        paths = [path for path in paths if "\n" not in str(path)]
        names = (f"{self.tree}:./{Path(os.path.relpath(path, self.root)).as_posix()}\n" for path in paths)
        answers = self._git("cat-file", "--batch", given=os.fsencode("".join(names)))
        contents, start = {}, 0
        for path in paths:
            end = answers.index(b"\n", start)
            *_, kind, size = answers[start:end].split()
            start = end + 1
            if size.isdigit():
                if kind == b"blob":
                    contents[path] = answers[start : start + int(size)]
                start += int(size) + 1
        return contents

    def read_code(self, path: Path) -> str | None:
        """Like `files.read_header`. One outside the project has no other version than today's."""
        if not files.real(path).is_relative_to(self.root):
            return files.read_header(path)
        data = self.read_all([path]).get(path)
        return None if data is None else files.decode(data, path, "replace")

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        try:
            done = subprocess.run(["git", *arguments], cwd=self.root, input=given, capture_output=True, check=False)
        except OSError as error:
            raise RevisionError(f"cannot run git: {error.strerror}") from None
        if done.returncode > 1:  # 1 is how grep says that it found nothing
            raise RevisionError(f"git says: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout
