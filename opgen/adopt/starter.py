"""The files that `opgen new` writes."""

import json
import os
from pathlib import Path

from opgen.adopt.library import library_names, renamed_spec
from opgen.adopt.placement import place_spec
from opgen.adopt.writer import scalar
from opgen.base import files
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.words import is_identifier, nearest, pascal_case, snake_case
from opgen.emit import BACKENDS
from opgen.emit.layout import render
from opgen.model.vocabulary import CPP_KEYWORDS, OPDEF_NAMES
from opgen.project.layout import Project
from opgen.spec.schema import spec_schema

SCHEMA_PATH = ".opgen/schema.json"


def name_fault(op: str) -> str | None:
    if not is_identifier(op) or not pascal_case(op)[:1].isalpha():
        return "an op's name must be an ASCII identifier, such as ScaledAdd."
    if pascal_case(op) in OPDEF_NAMES | CPP_KEYWORDS:
        return f"'{pascal_case(op)}' is a reserved name in CANN or C++."
    return None


def like_fault(like: str) -> str | None:
    """Why `like` names no spec of the library. Both `rms_norm` and `RmsNorm` name one."""
    names = library_names()
    if snake_case(like) in names:
        return None
    fault = f"the library has no spec '{like}'."
    if match := nearest(like, names):
        fault += f" Did you mean '{match}'?"
    return f"{fault}\nChoose from {', '.join(names)}."


def starter_path(op: str, project: Project, folder: Path | None) -> Path:
    """Where the spec goes. A `folder` that is only the start of a pattern, such as a category, is completed."""
    name = snake_case(op)
    if folder is None:
        return place_spec(name, project) or files.shown(project.root / "specs" / f"{name}.yaml")
    spec = folder / f"{name}.yaml"
    if project.lists(spec) or not project.has_file:
        return spec
    return place_spec(name, project, folder) or spec


def starter_files(op: str, project: Project, spec: Path, like: str | None) -> dict[Path, str]:
    """The spec, and also the schema file for editors if that is missing or out of date."""
    if os.path.lexists(spec):
        raise OpgenError(
            Finding("spec-exists", Location(spec), "this spec already exists", "edit it, or choose another name")
        )
    schema = files.shown(project.root / SCHEMA_PATH)
    link = Path(os.path.relpath(schema, spec.parent)).as_posix()
    body = render("new.yaml.j2", op=scalar(pascal_case(op))) if like is None else renamed_spec(snake_case(like), op)
    texts = {spec: f"# yaml-language-server: $schema={link}\n{body}"}
    text = json.dumps(spec_schema(BACKENDS, project.vocabulary), indent=2) + "\n"
    if files.normalised(files.read_output(schema) or "") != text:
        files.check_in_project(schema, project.root, "the schema for editors", "remove the symbolic link")
        texts[schema] = text
    return texts
