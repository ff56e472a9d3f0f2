"""Translate one op's InferShape, run the rule against it, and decide what its spec gets."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from opgen.adopt.shapes.dtypes import first_dtype_difference
from opgen.adopt.shapes.malformed import checks_malformed_shapes
from opgen.adopt.shapes.replacement import lost_code, render_obstacles
from opgen.adopt.siblings import main_def
from opgen.adopt.spec_edits import Addition, UneditableError, with_additions
from opgen.base import files
from opgen.base.findings import Finding, Location, OpgenError, errors
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.model.dtype_inference import dtype_sources
from opgen.model.terms import Inference
from opgen.native.comparison import compare
from opgen.native.differences import Difference, DifferenceKind
from opgen.native.locate import Sources, find_inference
from opgen.native.rule_calls import valid_calls
from opgen.native.runner import open_subject
from opgen.native.subject import Subject, line_of, placed_interface
from opgen.native.toolchain import Toolchain
from opgen.project.layout import Project
from opgen.project.review import ReviewedSpec, review_definition
from opgen.project.settings import project_of
from opgen.project.sources import parse_spec
from opgen.shapes.call import Call
from opgen.shapes.interface import Interface
from opgen.siblings.translation import Translation, UntranslatableError, translate

_SEED = 0
_RULE = "shapes-not-adopted"
_BY_HAND = "write 'shapes' by hand, and compare it with this code by running 'opgen test --cpp'"
_MALFORMED_CHECK = "InferShape rejects a dimension below -1, and a rule cannot check for one"
_REFUTING = (DifferenceKind.SHAPE, DifferenceKind.CASE)
_ABOUT_UNKNOWNS = {
    DifferenceKind.RULE_KNOWS_MORE: "the generated file will know more about unknown shapes than this one",
    DifferenceKind.CPP_KNOWS_MORE: "the generated file will know less about unknown shapes than this one",
    DifferenceKind.CPP_MISHANDLES_UNKNOWN: "the generated file will handle unknown shapes that this one gets wrong",
}


class ShapeJob(NamedTuple):
    spec: Path
    origin: Path | None = None  # the def that the spec has just been imported from


class Verdict(Enum):
    REPLACES = auto()  # the spec gets a rule, and `render --force` replaces the file
    SKIPS = auto()  # the spec gets a rule, and the file stays
    NO_RULE = auto()
    NO_FUNCTION = auto()
    HAS_RULE = auto()
    SECOND_DEF = auto()  # the inference is left to the spec of the main def
    FAILED = auto()


class Outcome(NamedTuple):
    verdict: Verdict
    findings: Sequence[Finding] = ()
    source: Path | None = None  # the hand-written file
    text: str = ""  # the spec with its rule
    old_text: str = ""


class _NoRuleError(Exception):
    def __init__(self, location: Location, reason: str, hint: str) -> None:
        super().__init__(reason)
        self.location = location
        self.hint = hint


@dataclass(frozen=True)
class _Spec:
    """A spec as it is on disk."""

    path: Path
    text: str
    project: Project

    def edited(self, additions: Mapping[str, Addition], reason_to_skip: str = "") -> str:
        comments = {"skip": f"{Kind.INFERSHAPE}: {reason_to_skip}"} if reason_to_skip else {}
        try:
            return with_additions(self.text, additions, comments)
        except UneditableError:
            hint = "write the spec with one key on each line, and without '...' at its end"
            raise _NoRuleError(Location(self.path), "opgen cannot add keys to this spec", hint) from None

    def reviewed(self, text: str) -> ReviewedSpec:
        definition = parse_spec(files.normalised(text), self.path, self.project)
        return review_definition(definition, self.project, self.project.spec_name(self.path))


@dataclass(frozen=True)
class Takeover:
    project: Project
    toolchain: Toolchain

    def run(self, job: ShapeJob) -> Outcome:
        """Nothing is written."""
        try:
            files.read_text(job.spec)  # reports a missing file, or another encoding
            spec = _Spec(job.spec, files.read_output(job.spec) or "", project_of(job.spec, self.project))
            before = spec.reviewed(spec.text)
            try:
                return self._take_over(job, spec, before)
            except _NoRuleError as error:
                message = f"{before.definition.op.type} gets no shape rule: {error}"
                return Outcome(Verdict.NO_RULE, [Finding(_RULE, error.location, message, error.hint)])
        except OpgenError as error:
            return Outcome(Verdict.FAILED, error.findings)

    def _take_over(self, job: ShapeJob, spec: _Spec, before: ReviewedSpec) -> Outcome:
        definition = before.definition
        if definition.shapes:
            return Outcome(Verdict.HAS_RULE)
        if _is_second_def(before, job.origin):
            return Outcome(Verdict.SECOND_DEF)
        if mistakes := errors(before.about_op):
            hint = "fix the errors that 'opgen lint' reports, and run 'opgen import --shapes' again"
            raise _NoRuleError(mistakes[0].location, f"its spec has an error: {mistakes[0].message}", hint)
        sources = find_inference(definition, spec.project)
        if not sources.files and job.origin:  # with -o, the spec is far from the op's files
            sources = find_inference(replace(definition, path=job.origin, is_spec=False), spec.project)
        places = [functions[Inference.SHAPE] for functions in sources.files.values() if Inference.SHAPE in functions]
        if not places:
            return Outcome(Verdict.NO_FUNCTION)
        if len(places) > 1:
            raise _NoRuleError(places[0], f"{places[1].path} registers its InferShape too", "remove one of the two")
        return _Attempt(self, spec, before, sources, places[0]).outcome()


def _is_second_def(spec: ReviewedSpec, origin: Path | None) -> bool:
    output = spec.project.outputs_of(spec.name, spec.definition.rendering.files).get(Kind.DEF, "")
    own_def = origin or spec.project.root / output
    return own_def.is_file() and main_def(replace(spec.definition, path=own_def)) is not None


@dataclass(frozen=True)
class _Attempt:
    """For an op whose InferShape is registered at `place`."""

    takeover: Takeover
    spec: _Spec
    before: ReviewedSpec
    sources: Sources
    place: Location

    def outcome(self) -> Outcome:
        definition, source = self.before.definition, self.place.path
        interface = placed_interface(definition, self.sources.prototype)
        translation = self._translation(interface)
        sources_of_dtypes = dtype_sources(definition) if translation.infers_dtypes else None
        keys = self._keys(translation, infers_dtypes=bool(sources_of_dtypes))
        after = self._reviewed(keys)
        with self._subject(after.definition) as subject:
            valid = valid_calls(after.definition, _SEED, None)
            differences = self._compared(subject, valid)
            lost_check = _MALFORMED_CHECK if checks_malformed_shapes(subject, valid) else None
            dtype_loss = next((each.message for each in differences if each.kind is DifferenceKind.DTYPE), None)
            if sources_of_dtypes:
                dtype_loss = dtype_loss or first_dtype_difference(subject, interface, sources_of_dtypes)
            elif translation.infers_dtypes:
                dtype_loss = "the signatures do not determine the dtypes that InferDataType gives"
        reason = dtype_loss or next(self._other_losses(translation, differences, after), lost_check)
        if reason is None:
            return Outcome(
                Verdict.REPLACES, list(self._notes(differences)), source, self.spec.edited(keys), self.spec.text
            )

        keys = self._keys(translation, infers_dtypes=translation.infers_dtypes and not dtype_loss)
        if Kind.INFERSHAPE not in definition.rendering.skip:
            keys["skip"] = [Kind.INFERSHAPE.value]
        message = f"{definition.op.type} gets a shape rule, but this file is not replaced: {reason}"
        hint = "the spec lists infershape under 'skip', with the reason"
        finding = Finding(_RULE, self.place, message, hint)
        return Outcome(Verdict.SKIPS, [finding], source, self.spec.edited(keys, reason), self.spec.text)

    def _translation(self, interface: Interface) -> Translation:
        code = files.read_code(self.place.path)
        try:
            return translate(code, self.before.definition.op.type, interface)
        except UntranslatableError as error:
            raise _NoRuleError(line_of(self.place.path, error.line), error.reason, _BY_HAND) from None

    def _keys(self, translation: Translation, *, infers_dtypes: bool) -> dict[str, Addition]:
        """With `files` too if the file stays, so that the user only has to remove `skip` later."""
        keys: dict[str, Addition] = {"shapes": translation.rule.strip() + "\n"}
        if not infers_dtypes:
            keys["infer"] = ["shape"]
        project, own_files = self.spec.project, self.before.definition.rendering.files
        output = project.outputs_of(self.before.name, own_files).get(Kind.INFERSHAPE)
        source = files.real(self.place.path)
        is_in_place = output is not None and files.real(project.root / output) == source
        if not is_in_place and Kind.INFERSHAPE not in own_files:
            path = Path(files.relative(source, files.real(self.spec.path.parent))).as_posix()
            keys["files"] = {Kind.INFERSHAPE.value: path}
        return keys

    def _reviewed(self, keys: Mapping[str, Addition]) -> ReviewedSpec:
        """The spec with the keys, if they bring no finding about the op or its cases."""
        after = self.spec.reviewed(self.spec.edited(keys))
        known = {(finding.rule, finding.message) for finding in self.before.findings}
        for finding in self.spec.project.lint.reported([*after.about_op, *after.about_cases]):
            if (finding.rule, finding.message) not in known:
                raise _NoRuleError(self.place, f"the translation does not fit the spec: {finding.message}", _BY_HAND)
        return after

    @contextmanager
    def _subject(self, definition: Definition) -> Iterator[Subject]:
        try:
            with open_subject(self.takeover.toolchain, definition, self.sources, self.place.path) as subject:
                yield subject
        except OpgenError as error:
            finding = error.findings[0]
            raise _NoRuleError(finding.location, f"it cannot be checked: {finding.message}", finding.hint) from None

    def _compared(self, subject: Subject, valid: Sequence[Call]) -> Sequence[Difference]:
        comparison = compare(subject, seed=_SEED, valid=valid)
        for difference in comparison.differences:
            if difference.kind in _REFUTING:
                reason = f"the translation disagrees with the C++: {difference.message}"
                raise _NoRuleError(self.place, reason, f"the C++ may have a bug; {_BY_HAND}")
        if not comparison.agreed:
            reason = "opgen found no call that both the translation and the C++ accept"
            raise _NoRuleError(
                self.place, reason, "add a valid call under 'cases', and run 'opgen import --shapes' again"
            )
        return comparison.differences

    def _other_losses(
        self, translation: Translation, differences: Sequence[Difference], after: ReviewedSpec
    ) -> Iterator[str]:
        if Kind.INFERSHAPE in self.before.definition.rendering.skip:
            yield "the spec skips it"
        yield from lost_code(translation.losses, self.place.path, self.spec.project)
        yield from (each.message for each in differences if each.kind not in _ABOUT_UNKNOWNS)
        interface = placed_interface(after.definition, self.sources.prototype)
        yield from render_obstacles(after, self.place.path, interface)

    def _notes(self, differences: Sequence[Difference]) -> Iterator[Finding]:
        for difference in differences:
            if hint := _ABOUT_UNKNOWNS.get(difference.kind):
                yield Finding(
                    "infershape-checks-differ",
                    self.place,
                    f"{self.before.definition.op.type}: {difference.message}",
                    hint,
                )
