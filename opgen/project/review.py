"""Read a spec, and find what is wrong with it in its project. `lint`, the plan and the API all start here."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from opgen.base import files
from opgen.base.findings import Finding, OpgenError, errors
from opgen.base.mark import marked_spec
from opgen.conventions.torch_binding import Binding
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.project.bindings import binding_findings, binding_for
from opgen.project.layout import Project
from opgen.project.ownership import outputs_of
from opgen.project.positions import for_inference
from opgen.project.sources import load_spec
from opgen.rules import review, unsilenced
from opgen.rules.inference import review_inference
from opgen.siblings.folders import op_folder
from opgen.siblings.inference import files_of_op_folder, read_registrations, usually_named_files


@dataclass
class ReviewedSpec:
    definition: Definition
    project: Project
    name: str  # relative to the project's root
    about_op: list[Finding]  # if there is an error among these, nothing else is reviewed
    about_inference: list[Finding] = field(default_factory=list)
    about_cases: list[Finding] = field(default_factory=list)
    about_binding: list[Finding] = field(default_factory=list)
    binding: Binding | None = None  # if it is written
    # What the inference and the unit tests are written from, by kind. Both follow the prototype.
    sources: dict[str, Definition] = field(default_factory=dict)

    @property
    def findings(self) -> list[Finding]:
        return [*self.about_op, *self.about_inference, *self.about_cases, *self.about_binding]


def review_spec(path: Path, project: Project, name: str) -> ReviewedSpec:
    """Raises `OpgenError` if the file cannot be read as a spec at all."""
    return review_definition(load_spec(path, project), project, name)


def review_definition(definition: Definition, project: Project, name: str) -> ReviewedSpec:
    spec = ReviewedSpec(definition, project, name, review(definition))
    if errors(spec.about_op):
        return spec
    outputs = outputs_of(definition, name, project)
    if Kind.INFERSHAPE in outputs and "\0" not in outputs[Kind.INFERSHAPE]:  # the plan reports such a path
        spec.about_inference = _inference_findings(definition, project, name, outputs[Kind.INFERSHAPE])
        try:
            spec.sources[Kind.INFERSHAPE] = for_inference(definition, project, name)
        except OpgenError as error:
            spec.about_inference += error.findings
    if Kind.CASES in outputs:
        spec.about_cases = _cases_findings(definition)
    if Kind.UNIT_TEST in outputs and Kind.UNIT_TEST not in project.templates:
        _review_unit_tests(spec)
    binding = binding_for(definition, project, name)
    spec.about_binding = binding_findings(definition, binding)
    spec.binding = binding if isinstance(binding, Binding) else None
    return spec


def _cases_findings(definition: Definition) -> list[Finding]:
    from opgen.rules.cases import review_cases  # a spec without cases does not need this import

    try:
        return unsilenced(definition, review_cases(definition))
    except OpgenError as error:  # the shape rule takes too many steps
        return list(error.findings)


def _review_unit_tests(spec: ReviewedSpec) -> None:
    from opgen.project.unit_tests import for_unit_tests  # a spec without cases does not need this import

    try:
        spec.sources[Kind.UNIT_TEST], findings = for_unit_tests(spec.definition, spec.project, spec.name)
    except OpgenError as error:  # the shape rule takes too many steps
        spec.about_cases += [finding for finding in error.findings if finding not in spec.about_cases]
    else:
        spec.about_cases += unsilenced(spec.definition, findings)


def _inference_findings(definition: Definition, project: Project, spec_name: str, output: str) -> list[Finding]:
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
