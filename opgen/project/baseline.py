"""The baseline file, which lists the findings that are known in a project and not fixed yet."""

import json
import os
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, NoReturn

from opgen.base import files, limits
from opgen.base.findings import Finding, Location, OpgenError
from opgen.project.layout import FILE_NAME, Project

_VERSION = 1
_LINE_NUMBER = re.compile(r"(\blines? |\.[a-z]+:)\d+(?:(?::|, | and )\d+)*")
_ENTRY_START = re.compile(r'"file"\s*:')
_REPAIR = "fix the file, or delete it and run 'opgen lint --write-baseline' on all the paths that it covered"


class Entry(NamedTuple):
    """What identifies a finding even if its line moves. Paths start at the baseline's root."""

    file: str  # the spec or def that was linted
    rule: str
    message: str
    other_file: str = ""  # such as the prototype that disagrees with it


class BaselineFile(NamedTuple):
    """Where a baseline is, and the folder at which the paths in it start."""

    path: Path
    root: Path

    @classmethod
    def of(cls, linted: Path, project: Project) -> "BaselineFile":
        """If there is no project file, the folder of the nearest baseline is the root."""
        name = project.lint.baseline
        root = project.root
        if not project.has_file:
            start = files.real(linted)
            folders = (folder for folder in (start, *start.parents) if os.path.isfile(folder / name))
            root = next(folders, root)
        return cls(files.real(root / name), root)

    def check_writable(self) -> None:
        files.check_in_project(self.path, self.root, "the baseline", f"change 'lint.baseline' in {FILE_NAME}")

    def name_of(self, path: Path) -> str:
        return files.relative(files.real(path), self.root).replace(os.sep, "/")

    def entry_for(self, finding: Finding, linted: Path) -> Entry:
        paths = [place.path for place in (finding.location, finding.related) if place]
        message = finding.message
        for path in (*paths, linted):  # how a path is written depends on the current folder
            message = message.replace(str(path), path.name)
        file = self.name_of(linted)
        other_file = next((name for name in map(self.name_of, paths) if name != file), "")
        return Entry(file, finding.rule, _LINE_NUMBER.sub(r"\1N", message), other_file)


@dataclass(frozen=True)
class Baseline:
    counts: Counter[Entry] = field(default_factory=Counter)
    places: dict[Entry, Location] = field(default_factory=dict)


def baseline_text(counts: Counter[Entry]) -> str:
    """The entries are sorted, so the same findings always give the same file."""
    findings = []
    for entry, number in sorted(counts.items()):
        written: dict[str, str | int] = {"file": entry.file, "rule": entry.rule, "message": entry.message}
        if entry.other_file:
            written["other_file"] = entry.other_file
        if number > 1:
            written["count"] = number
        findings.append(written)
    return json.dumps({"version": _VERSION, "findings": findings}, indent=2, ensure_ascii=False) + "\n"


def read_baseline(path: Path) -> Baseline:
    """A file that does not exist is an empty baseline."""
    if not os.path.exists(path):
        return Baseline()
    data = files.read_bytes(path, limits.DATA_FILE_BYTES)
    text = files.decode(data, path, "surrogateescape", limits.DATA_FILE_BYTES)  # a file's name may not be UTF-8
    items = _items(text, path)
    lines = enumerate(text.split("\n"), 1)
    starts = [Location(path, number) for number, line in lines for _ in _ENTRY_START.finditer(line)]
    baseline = Baseline()
    for index, item in enumerate(items):
        place = starts[index] if len(starts) == len(items) else Location(path)
        match {"other_file": "", "count": 1, **item} if isinstance(item, dict) else item:
            case {
                "file": str(file),
                "rule": str(rule),
                "message": str(message),
                "other_file": str(other_file),
                "count": int(number),
            } if number > 0 and "\0" not in file + other_file:
                entry = Entry(file, rule, message, other_file)
                baseline.counts[entry] += number
                baseline.places[entry] = place
            case _:
                _refuse(place, f"entry {index + 1} needs a 'file', a 'rule' and a 'message', and a 'count' above 0")
    return baseline


def _items(text: str, path: Path) -> list[object]:
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        _refuse(Location.at_offset(path, text, error.pos), f"it is not JSON: {error.msg}")
    except (RecursionError, ValueError):
        _refuse(Location(path), "it is nested too deeply, or has a number that is too long")
    if not isinstance(data, dict) or data.get("version") != _VERSION or not isinstance(data.get("findings"), list):
        _refuse(Location(path), f"it needs 'version': {_VERSION} and a list of 'findings'")
    return list(data["findings"])


def _refuse(location: Location, reason: str) -> NoReturn:
    raise OpgenError(Finding("unreadable-file", location, f"cannot read the baseline: {reason}", _REPAIR))
