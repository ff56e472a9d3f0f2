"""Find the hand-written inference that the generated one would compete with."""

from collections.abc import Iterator
from pathlib import Path

from opgen.base import files
from opgen.base.findings import Finding, OpgenError
from opgen.base.mark import marked_spec
from opgen.model.definition import Definition
from opgen.project.layout import Project
from opgen.rules import unsilenced
from opgen.rules.inference import review_inference
from opgen.siblings.folders import op_folder
from opgen.siblings.inference import files_of_op_folder, read_registrations, usually_named_files


def inference_findings(definition: Definition, project: Project, spec_name: str, output: str) -> list[Finding]:
    rule = definition.shapes
    assert rule is not None  # the output exists only for a spec with a rule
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
    return unsilenced(definition, findings)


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
