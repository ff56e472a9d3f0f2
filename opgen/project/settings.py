"""Find and read the project file."""

import keyword
import os
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from opgen.base import files, limits
from opgen.base.findings import OpgenError
from opgen.base.selection import LintSettings, rule_fault
from opgen.base.words import plain_spaces, suggest
from opgen.conventions.torch_binding import BindingSettings
from opgen.emit import Kind
from opgen.model.vocabulary import CPP_KEYWORDS, DTYPE_NAMES, SOCS, ExtraSoc, Vocabulary, kind_of
from opgen.project.layout import DEFAULT_FILES, FILE_NAME, PLACEHOLDER, Project, find_root
from opgen.project.schema import SOC, project_schema
from opgen.yamldoc.document import Document, Keys
from opgen.yamldoc.parser import parse
from opgen.yamldoc.validate import Validator

VERSION = 1

# PyTorch's own namespaces, its wildcard, and the other members of `torch.ops`.
_TORCH_NAMESPACES = frozenset({
    "aten", "prim", "prims", "_", "higher_order", "import_module", "load_library", "loaded_libraries",
})  # fmt: skip

# An entry of `files`: a path pattern, a mapping of `path` and `template`, or null.
_Entry = str | dict[str, str] | None


def find_project(start: Path = Path()) -> Project:
    root = find_root(start)
    if root is None:
        return Project(files.real(start))
    return parse_project(files.read_text(files.shown(root / FILE_NAME)), root)


def project_of(path: Path, current: Project | None = None) -> Project:
    """The project nearest to a file or folder. One that is in no project belongs to the current folder's."""
    root = find_root(path if os.path.isdir(path) else path.parent)
    if current is None:
        return find_project(root or Path())
    # A spec that the current project lists is its own, unless a project inside the current one holds it.
    if root is None or root == current.root or _is_listed_from_outside(path, root, current):
        return current
    return find_project(root)


def _is_listed_from_outside(path: Path, root: Path, current: Project) -> bool:
    return not root.is_relative_to(current.root) and files.shown(path) in current.find_specs()


@lru_cache(maxsize=16)
def parse_project(text: str, root: Path) -> Project:
    document = parse(text, files.shown(root / FILE_NAME))
    if document.data is None:
        return Project(root)
    if isinstance(document.data, dict):
        version = document.data.get("version", VERSION)
        if isinstance(version, int | float) and version != VERSION:  # the schema reports any other type
            message = f"this version of opgen reads only version {VERSION} of the file format"
            document.refuse("invalid-value", ("version",), message, f"upgrade opgen, or write 'version: {VERSION}'")
        _report_unknown_kinds(document)
    Validator(project_schema())(document)
    data = document.data if isinstance(document.data, dict) else {}
    entries = data.get("files", DEFAULT_FILES)
    vocabulary = Vocabulary(
        _extra_dtypes(document, data.get("extra_dtypes", {})), _extra_socs(data.get("extra_socs", []))
    )
    project = Project(
        root,
        specs=_as_tuple(data.get("specs", Project.specs)),
        exclude=_as_tuple(data.get("exclude", ())),
        files=_patterns(document, entries),
        templates={kind: entry.get("template", "") for kind, entry in entries.items() if isinstance(entry, dict)},
        header=plain_spaces(data.get("header", "")),
        sets=_sets(document, data.get("sets", {}), vocabulary),
        vocabulary=vocabulary,
        aclnn=data.get("aclnn"),
        binding=_binding_settings(document, data.get("binding", {})),
        lint=_lint_settings(document, data.get("lint", {})),
    )
    if "binding" not in data and Kind.BINDING in project.files.keys() - project.templates.keys():
        hint = "add 'binding: {namespace: my_ops}', to call the ops as torch.ops.my_ops"
        document.report("missing-key", ("files", Kind.BINDING), "a binding needs a namespace", hint, at_key=True)
    if document.findings:
        raise OpgenError(*document.findings)
    return project


def _as_tuple(value: str | list[str]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)


def _extra_dtypes(document: Document, written: Mapping[str, int]) -> tuple[tuple[str, int], ...]:
    """An entry that repeats a dtype of opgen's is accepted, so that the file stays valid when opgen learns it."""
    names = dict(DTYPE_NAMES)
    dtypes = []
    for name, number in written.items():
        keys: Keys = ("extra_dtypes", name)
        if name.startswith("dt_"):
            hint = f"write '{name.removeprefix('dt_')}'"
            document.report("invalid-name", keys, "the name of a dtype does not start with 'dt_'", hint, at_key=True)
        elif names.get(number, name) != name:
            message = f"{number} is already the number of {names[number]}"
            document.report("invalid-value", keys, message, "use the number that CANN's graph/c_types.h gives it")
        elif number not in names and (kind := kind_of(name)):
            message = f"'{name}' is already the name of a {kind}"
            document.report("reserved-name", keys, message, "remove the entry", at_key=True)
        else:
            names[number] = name
            dtypes.append((name, int(number)))
    return tuple(dtypes)


def _extra_socs(written: list[str] | dict[str, dict[str, str]]) -> tuple[ExtraSoc, ...]:
    entries = written if isinstance(written, dict) else {soc: {} for soc in written}
    return tuple(
        ExtraSoc(soc, **{key: plain_spaces(name).strip() for key, name in names.items()})
        for soc, names in entries.items()
    )


def _binding_settings(document: Document, written: Mapping[str, str | list[str]]) -> BindingSettings | None:
    if "namespace" not in written:  # the schema reports one that is missing or invalid
        return None
    settings = BindingSettings(
        namespace=str(written["namespace"]),
        prefix=str(written.get("prefix", BindingSettings.prefix)),
        includes=_as_tuple(written.get("include", list(BindingSettings.includes))),
        macro=str(written.get("macro", BindingSettings.macro)),
    )
    if keyword.iskeyword(settings.namespace) or settings.namespace in _TORCH_NAMESPACES:
        message = f"'{settings.namespace}' already has a meaning in Python or PyTorch"
        document.report("reserved-name", ("binding", "namespace"), message, "choose a name of your own, such as my_ops")
    if settings.macro in CPP_KEYWORDS:
        message = f"'{settings.macro}' is a C++ keyword"
        document.report(
            "reserved-name", ("binding", "macro"), message, "give the name of a macro, such as EXEC_NPU_CMD"
        )
    return settings


def _lint_settings(document: Document, written: Mapping[str, str | list[str]]) -> LintSettings:
    def rules(key: str) -> frozenset[str]:
        listed = _as_tuple(written.get(key, []))
        for index, rule in enumerate(listed):
            if fault := rule_fault(rule):
                document.report("invalid-value", ("lint", key, index), fault.message, fault.hint)
        return frozenset(listed)

    baseline = str(written.get("baseline", LintSettings.baseline))
    if "\0" in baseline:
        document.report("invalid-value", ("lint", "baseline"), "a path cannot contain a NUL character", "remove it")
    return LintSettings(rules("ignore"), rules("enable"), baseline)


def _report_unknown_kinds(document: Document) -> None:
    """An unknown kind without a template is most likely a typing mistake, which the schema cannot say."""
    entries = document.data.get("files")
    if not isinstance(entries, dict):
        return
    for kind, entry in list(entries.items()):
        if kind not in Kind.words() and not isinstance(entry, dict):
            hint = suggest(kind, Kind, f"choose from {', '.join(Kind)}, or give it a 'path' and a 'template'")
            document.report("unknown-key", ("files", kind), f"unknown kind of output '{kind}'", hint, at_key=True)
            del entries[kind]


def _patterns(document: Document, entries: Mapping[str, _Entry]) -> dict[str, str]:
    patterns = {}
    for kind, entry in entries.items():
        pattern = entry.get("path") if isinstance(entry, dict) else entry
        if not pattern:
            continue
        if unknown := re.search(r"\{[^{}]*\}?|\}", PLACEHOLDER.sub("", pattern).replace(SOC, "")):
            hint = suggest(unknown[0], ("{name}", "{spec_dir}", SOC))
            document.report("invalid-value", ("files", kind), f"unknown placeholder '{unknown[0]}'", hint)
        elif SOC in pattern and not isinstance(entry, dict):
            hint = f"remove it: the {kind} is one file for all chips"
            document.report("invalid-value", ("files", kind), f"only a template's path can have {SOC}", hint)
        patterns[kind] = pattern
    return patterns


def _sets(
    document: Document, written: Mapping[str, str | list[str]], vocabulary: Vocabulary
) -> dict[str, tuple[str, ...]]:
    """Each set's members, with the sets inside it spelt out."""
    sets: dict[str, tuple[str, ...]] = {}

    def members(name: str, within: tuple[str, ...]) -> tuple[str, ...]:
        keys: Keys = ("sets", name)
        if name in within or len(within) > limits.NESTING:
            message = f"the set '{name}' contains itself, or is nested more than {limits.NESTING} sets deep"
            document.refuse("invalid-value", keys, message, "list its members directly")
        if name not in sets:
            found: list[str] = []
            for word in _as_tuple(written[name]):
                found += members(word, (*within, name)) if word in written else [word]
                if len(found) > limits.SIGNATURES:
                    message = f"the set exceeds the limit of {limits.SIGNATURES:,} entries"
                    document.refuse("limit-exceeded", keys, message, "shorten it")
            sets[name] = tuple(found)
        return sets[name]

    for name, value in written.items():
        if vocabulary.kind_of(name) or name in SOCS:
            message = f"'{name}' is already the name of a {vocabulary.kind_of(name) or 'chip'}"
            document.report("reserved-name", ("sets", name), message, "rename the set", at_key=True)
        elif kind := next(filter(None, map(vocabulary.kind_of, members(name, ()))), None):
            for index, word in enumerate(_as_tuple(value)):
                if word not in written and vocabulary.kind_of(word) != kind:
                    hint = suggest(
                        word, [*vocabulary.words(kind), *written], f"a set of {kind}s can contain only {kind}s"
                    )
                    document.report(f"unknown-{kind}", ("sets", name, index), f"unknown {kind} '{word}'", hint)
    return sets
