"""Read a spec, and find what is wrong with it in its project. `lint`, the plan and the API all start here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.findings import Finding, OpgenError, errors
from opgen.base.workers import each_attempted
from opgen.conventions.torch_binding import Binding
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.project.bindings import binding_findings, binding_for
from opgen.project.layout import Project
from opgen.project.ownership import outputs_of
from opgen.project.settings import project_of
from opgen.project.sources import with_aclnn
from opgen.rules import review, unsilenced
from opgen.spec.build import LATER_STEPS, Draft, first_draft, validated
from opgen.yamldoc.node import Node


@dataclass
class ReviewedSpec:
    definition: Definition
    project: Project
    name: str  # relative to the project's root
    about_op: list[Finding]  # if there is an error among these, nothing else is reviewed
    outputs: Mapping[str, str]  # the path of each kind of output that it has to itself
    about_inference: list[Finding] = field(default_factory=list)
    about_cases: list[Finding] = field(default_factory=list)
    about_binding: list[Finding] = field(default_factory=list)
    binding: Binding | None = None  # if it is written
    # What the inference and the unit tests are written from, by kind. Both follow the prototype.
    sources: dict[str, Definition] = field(default_factory=dict)

    @property
    def findings(self) -> list[Finding]:
        return [*self.about_op, *self.about_inference, *self.about_cases, *self.about_binding]

    def writes(self, kind: Kind) -> bool:
        return kind in self.outputs and not errors(self.about_op)


class SpecFile(NamedTuple):
    path: Path
    project: Project
    name: str  # relative to the project's root

    @classmethod
    def given(cls, path: Path, current: Project | None = None) -> "SpecFile":
        """A spec that the user gave may be in another project, or be reached through a link."""
        project = project_of(path, current)
        return cls(path, project, project.spec_name(path))


def review_specs(specs: Sequence[SpecFile | OpgenError]) -> list[ReviewedSpec | OpgenError]:
    """A batch of specs. The result is an error for a file that cannot be read as a spec at all."""
    drafts = each_attempted(_drafted, each_attempted(_parsed, specs))
    for reading in LATER_STEPS:
        drafts = each_attempted(partial(_read_further, reading), drafts)
    reviewed = each_attempted(_with_op_reviewed, each_attempted(_built, drafts))
    for step in _REVIEWS_OF_OUTPUTS:
        reviewed = each_attempted(step, reviewed)
    return reviewed


def review_definition(definition: Definition, project: Project, name: str) -> ReviewedSpec:
    spec = _with_op_reviewed((SpecFile(definition.path, project, name), definition))
    for step in _REVIEWS_OF_OUTPUTS:
        step(spec)
    return spec


def _parsed(spec: SpecFile) -> tuple[SpecFile, Node]:
    return spec, validated(files.read_text(spec.path), spec.path)


def _drafted(parsed: tuple[SpecFile, Node]) -> tuple[SpecFile, Draft]:
    spec, document = parsed
    project = spec.project
    return spec, first_draft(document, project.sets, project.kinds, project.header, project.vocabulary)


def _read_further(step: Callable[[Draft], Draft], drafted: tuple[SpecFile, Draft]) -> tuple[SpecFile, Draft]:
    spec, draft = drafted
    return spec, step(draft)


def _built(drafted: tuple[SpecFile, Draft]) -> tuple[SpecFile, Definition]:
    spec, draft = drafted
    return spec, with_aclnn(draft.definition, spec.project)


def _with_op_reviewed(built: tuple[SpecFile, Definition]) -> ReviewedSpec:
    (_, project, name), definition = built
    return ReviewedSpec(definition, project, name, review(definition), outputs_of(definition, name, project))


# Each of these imports its code only for a spec that has the output.


def _review_inference(spec: ReviewedSpec) -> ReviewedSpec:
    if not spec.writes(Kind.INFERSHAPE) or "\0" in spec.outputs[Kind.INFERSHAPE]:  # the plan reports such a path
        return spec

    from opgen.project.inference import inference_findings
    from opgen.project.positions import for_inference

    spec.about_inference = inference_findings(spec.definition, spec.project, spec.name, spec.outputs[Kind.INFERSHAPE])
    try:
        spec.sources[Kind.INFERSHAPE] = for_inference(spec.definition, spec.project, spec.name)
    except OpgenError as error:
        spec.about_inference += error.findings
    return spec


def _review_cases(spec: ReviewedSpec) -> ReviewedSpec:
    if not spec.writes(Kind.CASES):
        return spec

    from opgen.rules.cases import review_cases

    try:
        spec.about_cases = unsilenced(spec.definition, review_cases(spec.definition))
    except OpgenError as error:  # the shape rule takes too many steps
        spec.about_cases = list(error.findings)
    return spec


def _review_unit_tests(spec: ReviewedSpec) -> ReviewedSpec:
    if not spec.writes(Kind.UNIT_TEST) or Kind.UNIT_TEST in spec.project.templates:
        return spec

    from opgen.project.unit_tests import for_unit_tests

    definition = spec.definition
    if not spec.writes(Kind.INFERSHAPE) or Kind.INFERSHAPE in spec.project.templates:
        definition = replace(definition, infer=frozenset())  # the team's own code need not have an InferDataType
    try:
        spec.sources[Kind.UNIT_TEST], findings = for_unit_tests(definition, spec.project, spec.name)
    except OpgenError as error:  # the shape rule takes too many steps
        spec.about_cases += [finding for finding in error.findings if finding not in spec.about_cases]
    else:
        spec.about_cases += unsilenced(spec.definition, findings)
    return spec


def _review_binding(spec: ReviewedSpec) -> ReviewedSpec:
    if spec.writes(Kind.BINDING):
        binding = binding_for(spec.definition, spec.project, spec.name)
        spec.about_binding = binding_findings(spec.definition, binding)
        spec.binding = binding if isinstance(binding, Binding) else None
    return spec


_REVIEWS_OF_OUTPUTS = (_review_inference, _review_cases, _review_unit_tests, _review_binding)
