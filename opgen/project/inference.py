"""The findings about a spec's generated inference. They depend on where the project writes it, and on what is there."""

from collections.abc import Iterator
from pathlib import Path

from opgen.base import files
from opgen.base.findings import Finding, OpgenError
from opgen.base.mark import marked_spec
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.project.layout import Project
from opgen.project.ownership import outputs_of
from opgen.project.positions import position_findings
from opgen.rules import unsilenced
from opgen.siblings.folders import op_folder
from opgen.siblings.inference import files_of_op_folder, read_registrations, usually_named_files


def inference_findings(definition: Definition, project: Project, spec_name: str | None = None) -> list[Finding]:
    """There are none unless the spec has a rule and the project renders it."""
    rule = definition.shapes
    if rule is None:
        return []
    spec_name = spec_name or project.spec_name(definition.path)
    output = outputs_of(definition, spec_name, project).get(Kind.INFERSHAPE)
    if output is None or "\0" in output:  # the plan reports such a path
        return []

    from opgen.rules.inference import review_inference  # a spec without a rule does not need this import

    findings = []
    registrations = []
    for path in _other_files(definition, project, project.root / output):
        try:
            source = files.read_code(path)
        except OpgenError as error:
            [reason] = error.findings
            message = f"the file was not searched for inference functions: {reason.message}"
            findings.append(Finding("unreadable-sibling", reason.location, message, reason.hint))
            continue
        if marked_spec(source) != spec_name:
            registrations += read_registrations(source, path, definition.op.type)
    findings += review_inference(definition, rule, registrations)
    return [*unsilenced(definition, findings), *position_findings(definition, project, spec_name)]


def _other_files(definition: Definition, project: Project, output: Path) -> list[Path]:
    """Each file once, without the one that the output replaces."""
    paths = {files.real(path) for path in _candidates(definition, output) if not project.excludes(path)}
    return [files.shown(path) for path in sorted(paths - {files.real(output)})]


def _candidates(definition: Definition, output: Path) -> Iterator[Path]:
    yield from usually_named_files(definition.path, definition.name)
    yield from usually_named_files(output, definition.name)
    yield from files_of_op_folder(op_folder(definition.path))
    # A folder such as generated/ holds the files of every op. Reading it for each of them would take quadratic time.
    if op_folder(output).name == definition.name:
        yield from files_of_op_folder(op_folder(output))
