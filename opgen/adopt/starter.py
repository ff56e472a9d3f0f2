"""The files that `opgen new` writes."""

import json
import os
import re
from datetime import date
from importlib import resources
from pathlib import Path

from opgen.adopt import Console
from opgen.adopt.placement import place_spec
from opgen.adopt.project_file import list_specs
from opgen.adopt.repo_layouts import STANDALONE, Draft
from opgen.adopt.writer import scalar
from opgen.base import files
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.licence import years_in
from opgen.base.words import is_identifier, nearest, pascal_case, snake_case
from opgen.emit import BACKENDS, Kind
from opgen.emit.layout import render
from opgen.model.vocabulary import CPP_KEYWORDS, OPDEF_NAMES
from opgen.project.builtin_names import builtin_name_findings
from opgen.project.layout import Project
from opgen.project.ownership import is_hand_written
from opgen.spec.schema import spec_schema

_SCHEMA_PATH = ".opgen/schema.json"
_LIBRARY = "opgen.specs"
_OP_LINE = re.compile("^op: .*", re.MULTILINE)
_HEADER_KEY = re.compile("^header:", re.MULTILINE)


def name_fault(op: str) -> str | None:
    if not is_identifier(op) or not pascal_case(op)[:1].isalpha():
        return "an op's name must be an ASCII identifier, such as ScaledAdd."
    if pascal_case(op) in OPDEF_NAMES | CPP_KEYWORDS:
        return f"'{pascal_case(op)}' is a reserved name in CANN or C++."
    return None


def like_fault(like: str) -> str | None:
    """Why `like` names no spec of the library. Both `rms_norm` and `RmsNorm` name one."""
    entries = resources.files(_LIBRARY).iterdir()
    names = sorted(entry.name.removesuffix(".yaml") for entry in entries if entry.name.endswith(".yaml"))
    if snake_case(like) in names:
        return None
    fault = f"the library has no spec '{like}'."
    if match := nearest(like, names):
        fault += f" Did you mean '{match}'?"
    return f"{fault}\nChoose from {', '.join(names)}."


def create_spec(op: str, like: str | None, folder: Path | None, project: Project, console: Console) -> str:
    """Returns the user's next step."""
    spec = _spec_path(op, project, folder)
    texts = _texts(op, project, spec, like)
    files.write(texts, expected={spec: None})
    for path in texts:
        console.say(f"wrote {path}")
    console.report(list(builtin_name_findings(pascal_case(op), Location(spec))))
    list_specs([spec], project, None if project.has_file else Draft.of(STANDALONE, project.root), console)
    output = project.outputs_of(project.relative(spec)).get(Kind.DEF)
    if output and is_hand_written(project.root / output):
        existing = files.shown(project.root / output)
        return (
            f"This op has a hand-written def. To start from it, run 'opgen import --force {existing}'. "
            "To replace it, edit the spec and run 'opgen render --force'"
        )
    return "Edit the spec, then run 'opgen render'"


def _spec_path(op: str, project: Project, folder: Path | None) -> Path:
    """Where the spec goes. A `folder` that is only the start of a pattern, such as a category, is completed."""
    name = snake_case(op)
    if folder is None:
        return place_spec(name, project) or files.shown(project.root / "specs" / f"{name}.yaml")
    spec = folder / f"{name}.yaml"
    if project.lists(spec) or not project.has_file:
        return spec
    return place_spec(name, project, folder) or spec


def _texts(op: str, project: Project, spec: Path, like: str | None) -> dict[Path, str]:
    """The spec, and also the schema file for editors if that is missing or out of date."""
    if os.path.lexists(spec):
        hint = "edit it, or choose another name"
        raise OpgenError(Finding("spec-exists", Location(spec), "this spec already exists", hint))
    schema = files.shown(project.root / _SCHEMA_PATH)
    link = Path(os.path.relpath(schema, spec.parent)).as_posix()
    body = render("new.yaml.j2", op=scalar(pascal_case(op))) if like is None else _renamed_spec(snake_case(like), op)
    texts = {spec: f"# yaml-language-server: $schema={link}\n{_with_this_year(body, project)}"}
    text = json.dumps(spec_schema(BACKENDS, project.vocabulary), indent=2) + "\n"
    if files.normalised(files.read_output(schema) or "") != text:
        files.check_in_project(schema, project.root, "the schema for editors", "remove the symbolic link")
        texts[schema] = text
    return texts


def _with_this_year(spec_text: str, project: Project) -> str:
    """A project's notice with one year gives the year in which most of its ops were written. This op is new."""
    years = years_in(project.header)
    year = date.today().year
    if len(years) != 1 or not years[0].isdigit() or int(years[0]) >= year or _HEADER_KEY.search(spec_text):
        return spec_text
    return _OP_LINE.sub(rf"\g<0>\nheader: {{years: {year}}}", spec_text, count=1)


def _renamed_spec(name: str, op: str) -> str:
    """The text of the library's spec `name`, for the op `op`.

    Only what identifies the op changes: its type and the file of its device kernel. A `header` credits the source of
    the original, so it keeps the original's name.
    """
    text = resources.files(_LIBRARY).joinpath(f"{name}.yaml").read_text(encoding="utf-8")
    text = _OP_LINE.sub(f"op: {scalar(pascal_case(op))}", text, count=1)
    return text.replace(f"opFile.value: {name}", f"opFile.value: {snake_case(op)}")
