"""Reading text and writing it safely. No other module writes to disk."""

import codecs
import errno
import io
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from opgen.base import limits
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.memory import remembered

_SAVE_AS_UTF8 = "save the file as UTF-8"
_USUAL_BYTES = 64 * 1024  # `read` allocates all that it is asked for, which takes longer than reading a small file
_TEMPORARY = re.compile(r"\.opgen-([1-9]\d{0,8})-\d+\.tmp")  # with the id of the process that wrote it


def read_bytes(path: str | Path, most: int = limits.FILE_BYTES) -> bytes:
    """A file's bytes, or enough of them for `decode` to tell that it is too long."""
    try:
        with io.FileIO(path) as file:  # `open` adds a buffer, which takes longer to make than a small file to read
            data = b""
            while piece := file.read(min(most + 1 - len(data), len(data) + _USUAL_BYTES)):
                data += piece
            return data
    except OSError as error:
        raise _failure("unreadable-file", path, "read", error) from None


def decode(data: bytes, path: Path, errors: str = "strict", most: int = limits.FILE_BYTES) -> str:
    """UTF-8 text without a byte-order mark, with LF for line ends."""
    if len(data) > most:
        message = f"the file is larger than the limit of {most:,} bytes"
        raise OpgenError(Finding("limit-exceeded", Location(path), message, "keep one op in each file"))
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data[:2]:
        raise OpgenError(Finding("unreadable-file", Location(path), "this is UTF-16, not UTF-8", _SAVE_AS_UTF8))
    try:
        return normalised(data.decode(errors=errors))
    except UnicodeDecodeError as error:
        before = data[: error.start].decode("utf-8-sig")
        location = Location.at_offset(path, before, len(before))
        raise OpgenError(Finding("unreadable-file", location, "this is not UTF-8", _SAVE_AS_UTF8)) from None


def read_text(path: Path, most: int = limits.FILE_BYTES) -> str:
    return decode(read_bytes(path, most), path, most=most)


def read_code(path: Path, most: int = limits.FILE_BYTES) -> str:
    """C++, whose comments may be in any encoding."""
    return decode(read_bytes(path, most), path, "replace", most)


def read_header(path: Path) -> str | None:
    """Code that may not exist, such as a file that an `#include` names."""
    return read_code(path) if os.path.isfile(path) else None


def read_output(path: Path) -> str | None:
    """The file at an output's path, if any. `write` gives the same bytes back. Outputs have no size limit."""
    try:
        with io.FileIO(path) as file:
            return file.readall().decode(errors="surrogateescape")
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise _failure("unreadable-file", shown(path), "read", error) from None


def normalised(text: str) -> str:
    """Text without a byte-order mark, with LF for line ends."""
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def is_same_text(first: str, second: str) -> bool:
    """Whether two files differ in nothing but a byte-order mark and line ends."""
    return first == second or normalised(first) == normalised(second)


def write(texts: Mapping[Path, str], expected: Mapping[Path, str | None] | None = None) -> None:
    """Replace each file atomically, and none until all the new texts are on disk.

    `expected` has files as `read_output` gave them earlier. If one has changed since, nothing is replaced.
    """
    remove_leftovers(path.parent for path in texts)
    staged: dict[Path, Path] = {}
    try:
        for number, (path, text) in enumerate(texts.items()):
            # CANN's CMake compiles every *_def*.cpp that it sees, so the temporary name is unrelated to the target's.
            staged[path] = path.with_name(f".opgen-{os.getpid()}-{number}.tmp")
            with _changing(path, "write"):
                if path.is_dir():  # otherwise this would fail after other files have been replaced
                    raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
                path.parent.mkdir(parents=True, exist_ok=True)
                staged[path].write_text(text, encoding="utf-8", errors="surrogateescape", newline="\n")
                if path.exists():
                    shutil.copymode(path, staged[path])
        for path, old in (expected or {}).items():
            now = read_output(path)
            if now not in (old, texts.get(path)):  # another run may have written the same, or deleted it too
                raise OpgenError(changed_meanwhile(path))
        for path, temporary in staged.items():
            with _changing(path, "write"):
                temporary.replace(path)
    finally:
        for temporary in filter(os.path.exists, staged.values()):
            temporary.unlink()


def delete(paths: Iterable[Path]) -> None:
    for path in paths:
        with _changing(path, "delete"):
            path.unlink(missing_ok=True)


def changed_meanwhile(path: Path) -> Finding:
    message = "this file changed while opgen was running, so it was left as it is"
    return Finding("unwritable-file", Location(shown(path)), message, "run the command again")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other process has locked the folder.

    Some file systems have no locks. There, `write` still refuses a file that another process has changed.
    """
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def remove_leftovers(folders: Iterable[Path]) -> None:
    """Delete the temporary files of runs that were killed."""
    for folder in set(folders):
        with suppress(OSError):  # the folder may be read-only
            for path in folder.glob(".opgen-*.tmp"):
                match = _TEMPORARY.fullmatch(path.name)
                if match and not _is_other_process(int(match[1])):
                    path.unlink(missing_ok=True)


def _is_other_process(process: int) -> bool:
    if process == os.getpid():  # in a container, every run may get the same id
        return False
    if sys.platform == "win32":  # there, `kill` cannot be used to ask
        return True
    try:
        os.kill(process, 0)
    except OSError as error:
        return error.errno != errno.ESRCH
    return True


def is_in_project(path: Path, root: Path) -> bool:
    """Whether a path, with links followed, is below a project's root and not in `.git`."""
    place = real(path)
    return is_inside(place, root) and ".git" not in map(str.casefold, place.relative_to(root).parts)


def check_in_project(path: Path, root: Path, what: str, hint: str) -> None:
    """For a file that is about to be written, and whose path the user did not give on the command line."""
    if not is_in_project(path, root):
        where = "in .git" if is_inside(real(path), root) else "outside the project"
        raise OpgenError(Finding("output-outside", Location(shown(path)), f"{what} would be written {where}", hint))


def real(path: str | Path) -> Path:
    """An absolute path without symbolic links. Unlike `Path.resolve`, it does not raise on a loop of links."""
    return Path(real_name(os.fspath(path)))


@remembered
def real_name(path: str) -> str:
    """The same as text. Paths share most of their folders, and each of those is looked at once."""
    folder, name = os.path.split(path)
    is_plain = name not in ("", ".", "..") and sys.platform != "win32"  # Windows has other kinds of links too
    if is_plain and folder.count(os.sep) < limits.NESTING and not os.path.islink(path):
        return os.path.join(real_name(folder), name)
    return os.path.realpath(path)


def real_place(path: Path) -> Path:
    """Like `real`, but a file that is itself a link is not followed."""
    return real(path.parent) / path.name


def is_inside(path: str | Path, folder: str | Path) -> bool:
    """Like `Path.is_relative_to` for absolute, normalised paths, and several times quicker."""
    return f"{path}{os.sep}".startswith(str(folder).removesuffix(os.sep) + os.sep)


def shown(path: str | Path) -> Path:
    """A path as the user would type it from the current folder."""
    return _shown(os.fspath(path))


@remembered
def _shown(path: str) -> Path:
    return Path(relative(path, os.getcwd()))


def relative(path: str | Path, folder: str | Path) -> str:
    """Like `os.path.relpath` from an absolute folder, and quick for a path inside it."""
    absolute, prefix = os.path.abspath(path), f"{folder}{os.sep}"
    return absolute[len(prefix) :] if absolute.startswith(prefix) else os.path.relpath(absolute, folder)


@contextmanager
def _changing(path: Path, verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _failure("unwritable-file", path, verb, error) from None


def _failure(rule: str, path: str | Path, verb: str, error: OSError) -> OpgenError:
    message = f"cannot {verb} the file: {error.strerror}"
    return OpgenError(Finding(rule, Location(Path(path)), message, "check the path and its permissions"))
