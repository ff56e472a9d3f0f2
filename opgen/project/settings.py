"""The project file: where the specs are, where their outputs go, and the words that they share."""

import glob
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from opgen.base import files, limits
from opgen.base.findings import OpgenError
from opgen.base.words import plain_spaces, suggest
from opgen.model.vocabulary import SOCS, WORDS, kind_of
from opgen.spec.schema import project_schema
from opgen.yamldoc.document import Document, Keys
from opgen.yamldoc.parser import parse
from opgen.yamldoc.validate import Validator

FILE_NAME = "opgen.yaml"
VERSION = 1
DEFAULT_FILES = {"def": "generated/op_host/{name}_def.cpp", "reference": "generated/reference/{name}_ref.py"}
PLACEHOLDER = re.compile(r"\{(name|spec_dir)\}")


@dataclass(frozen=True)
class Project:
    root: Path  # absolute
    specs: tuple[str, ...] = ("specs/**/*.yaml",)
    files: Mapping[str, str] = field(default_factory=lambda: DEFAULT_FILES)
    header: str = ""
    sets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    extra_socs: tuple[str, ...] = ()

    def glob(self, pattern: str) -> list[Path]:
        """The files that match, as the user would type them. Hidden folders are not searched."""
        matches = (self.root / match for match in glob.glob(pattern, root_dir=self.root, recursive=True))  # noqa: PTH207
        return [files.shown(path) for path in matches if not path.is_dir()]

    def find_specs(self) -> list[Path]:
        return sorted({path for pattern in self.specs for path in self.glob(pattern) if path.name != FILE_NAME})

    def relative(self, path: Path) -> str:
        """A path from the project's root, the same on every system."""
        return files.relative(path, self.root).replace(os.sep, "/")

    def outputs_of(self, spec: str) -> dict[str, str]:
        """The path of each kind of output for a spec. All are relative to the root."""
        values = {"name": Path(spec).stem, "spec_dir": spec.rpartition("/")[0] or "."}
        return {
            kind: os.path.normpath(PLACEHOLDER.sub(lambda match: values[match[1]], pattern))
            for kind, pattern in self.files.items()
        }


def find_root(start: Path) -> Path | None:
    """The nearest folder, from `start` upwards, that has a project file."""
    start = start.resolve()
    return next((folder for folder in (start, *start.parents) if os.path.isfile(folder / FILE_NAME)), None)  # noqa: PTH113


def find_project(start: Path = Path()) -> Project:
    root = find_root(start)
    return parse_project(files.read_text(files.shown(root / FILE_NAME)), root) if root else Project(start.resolve())


def parse_project(text: str, root: Path) -> Project:
    document = parse(text, files.shown(root / FILE_NAME))
    if document.data is None:
        return Project(root)
    if isinstance(document.data, dict) and document.data.get("version", VERSION) != VERSION:
        message = f"this opgen reads version {VERSION} of the format"
        document.refuse("invalid-value", ("version",), message, f"upgrade opgen, or write 'version: {VERSION}'")
    Validator(project_schema())(document)
    data = document.data if isinstance(document.data, dict) else {}
    specs = data.get("specs", Project.specs)
    project = Project(
        root,
        specs=(specs,) if isinstance(specs, str) else tuple(specs),
        files=_patterns(document, data.get("files", DEFAULT_FILES)),
        header=plain_spaces(data.get("header", "")),
        sets=_sets(document, data.get("sets", {})),
        extra_socs=tuple(data.get("extra_socs", ())),
    )
    if document.findings:
        raise OpgenError(*document.findings)
    return project


def _patterns(document: Document, patterns: Mapping[str, str | None]) -> dict[str, str]:
    for kind, pattern in patterns.items():
        if unknown := re.search(r"\{[^{}]*\}?|\}", PLACEHOLDER.sub("", pattern or "")):
            hint = suggest(unknown[0], ("{name}", "{spec_dir}"))
            document.report("invalid-value", ("files", kind), f"unknown placeholder '{unknown[0]}'", hint)
    return {kind: pattern for kind, pattern in patterns.items() if pattern}


def _sets(document: Document, written: Mapping[str, str | list[str]]) -> dict[str, tuple[str, ...]]:
    """Each set's members, with the sets inside it spelt out."""
    sets: dict[str, tuple[str, ...]] = {}

    def members(name: str, within: tuple[str, ...]) -> tuple[str, ...]:
        keys: Keys = ("sets", name)
        if name in within or len(within) > limits.NESTING:
            message = f"the set '{name}' holds itself, or lies more than {limits.NESTING} sets deep"
            document.refuse("invalid-value", keys, message, "list its members")
        if name not in sets:
            value = written[name]
            found: list[str] = []
            for word in [value] if isinstance(value, str) else value:
                found += members(word, (*within, name)) if word in written else [word]
                if len(found) > limits.SIGNATURES:
                    message = f"the set passes the limit of {limits.SIGNATURES:,} entries"
                    document.refuse("limit-exceeded", keys, message, "shorten it")
            sets[name] = tuple(found)
        return sets[name]

    for name, value in written.items():
        if kind_of(name) or name in SOCS:
            message = f"'{name}' already names a {kind_of(name) or 'chip'}"
            document.report("reserved-name", ("sets", name), message, "rename the set", at_key=True)
        elif kind := next(filter(None, map(kind_of, members(name, ()))), None):
            for index, word in enumerate([value] if isinstance(value, str) else value):
                if word not in written and kind_of(word) != kind:
                    hint = suggest(word, [*WORDS[kind], *written], f"a set of {kind}s holds nothing else")
                    document.report(f"unknown-{kind}", ("sets", name, index), f"unknown {kind} '{word}'", hint)
    return sets
