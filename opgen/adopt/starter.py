"""The files that `opgen new` writes."""

import json
import os
import re
from pathlib import Path

from opgen.adopt.writer import scalar
from opgen.base import files
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.words import is_identifier, pascal_case, snake_case
from opgen.emit import BACKENDS
from opgen.emit.layout import render
from opgen.model.vocabulary import CPP_KEYWORDS, OPDEF_NAMES
from opgen.project.layout import Project
from opgen.spec.schema import spec_schema

SCHEMA_PATH = ".opgen/schema.json"


def name_fault(op: str) -> str | None:
    if not is_identifier(op) or not pascal_case(op)[:1].isalpha():
        return "an op's name is an ASCII identifier, such as ScaledAdd."
    if pascal_case(op) in OPDEF_NAMES | CPP_KEYWORDS:
        return f"'{pascal_case(op)}' already means something to CANN."
    return None


def starter_files(op: str, project: Project, folder: Path | None) -> dict[Path, str]:
    """The spec, and the schema that it points editors at unless that is there and current."""
    name = snake_case(op)
    spec = folder / f"{name}.yaml" if folder else files.shown(project.root / _place(project, name))
    if os.path.lexists(spec):
        raise OpgenError(Finding("spec-exists", Location(spec), "this spec exists", "edit it, or choose another name"))
    schema = files.shown(project.root / SCHEMA_PATH)
    link = Path(os.path.relpath(schema, spec.parent)).as_posix()
    texts = {spec: render("new.yaml.j2", op=scalar(pascal_case(op)), schema=link)}
    text = json.dumps(spec_schema(BACKENDS), indent=2) + "\n"
    if files.normalised(files.read_output(schema) or "") != text:
        texts[schema] = text
    return texts


def _place(project: Project, name: str) -> str:
    """A path that the project's first pattern matches: `ops/*/op_host/*.yaml` gives `ops/add/op_host/add.yaml`."""
    pattern = next((pattern for pattern in project.specs if "*" in pattern), Project.specs[0])
    return re.sub(r"\*+", name, pattern.replace("**/", ""))
