"""Turn hand-written defs into specs. Each spec is verified before it is written."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

from opgen.adopt.licence import with_project_licence
from opgen.adopt.msopgen import read_msopgen
from opgen.adopt.proof import Proof
from opgen.adopt.readme import Readmes
from opgen.adopt.regions import MarkedFile, as_code, mark_classes
from opgen.adopt.siblings import adopt_siblings, skip_absent
from opgen.adopt.spec_text import spec_text
from opgen.base import files
from opgen.base.build_flags import NO_FLAGS, BuildFlags
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.regions import find_regions
from opgen.base.workers import mapped
from opgen.cpp.carry import carry
from opgen.cpp.read import read_defs
from opgen.model.definition import Definition
from opgen.project import sources
from opgen.project.layout import Project
from opgen.project.settings import project_of
from opgen.rules import review


class Job(NamedTuple):
    source: Path
    folder: Path  # where its specs go


class Outcome(NamedTuple):
    """The result for one op, or for a file that gave no op."""

    status: Literal["written", "refused", "generated"]
    findings: Sequence[Finding] = ()
    spec: Path = Path()
    text: str = ""
    changed: Sequence[Path] = ()  # hand-written files that now have region markers
    absent: Sequence[str] = ()  # the kinds of output that the spec skips because the op has no such file


@dataclass(frozen=True)
class Conversion:
    """The result for one file. It is written completely or not at all."""

    outcomes: Sequence[Outcome]
    edits: Mapping[Path, str] = field(default_factory=dict)  # the new text of hand-written files
    originals: Mapping[Path, str] = field(default_factory=dict)  # those files as they were read


@dataclass(frozen=True)
class Importer:
    project: Project
    flags: BuildFlags = NO_FLAGS
    socs: Sequence[str] = ()  # for msopgen's JSON
    force: bool = False
    region: bool = False

    def jobs(self, paths: Sequence[Path], folder: Path | None) -> list[Job]:
        jobs: dict[Path, Job] = {}
        for path in paths:
            for source in sources.select([path], self.project, sources.Search.DEFS):
                below = source.parent.relative_to(path) if path.is_dir() else Path()
                jobs.setdefault(files.real(source), Job(source, folder / below if folder else source.parent))
        return list(jobs.values())

    def run(self, jobs: Sequence[Job]) -> Iterator[list[Outcome]]:
        """Write the specs, and yield the results for each file's ops."""
        origins: dict[Path, Path] = {}  # the source of each spec that has been written
        for job, conversion in zip(jobs, mapped(self.convert, jobs), strict=True):
            try:
                yield self._write(conversion, job.source, origins)
            except OpgenError as error:
                yield [Outcome("refused", error.findings)]

    def convert(self, job: Job) -> Conversion:
        try:
            # The spec will be read with the sets of the project that it is written into.
            importer = replace(self, project=project_of(job.folder / job.source.name, self.project))
            return importer._convert_file(job)
        except OpgenError as error:
            return Conversion([Outcome("refused", error.findings)])

    def _write(self, conversion: Conversion, source: Path, origins: dict[Path, Path]) -> list[Outcome]:
        refused = [outcome for outcome in conversion.outcomes if outcome.status == "refused"]
        if refused:
            return refused
        specs: dict[Path, str] = {}
        for outcome in conversion.outcomes:
            if outcome.status == "written":
                self._check_free(outcome.spec, source, source if outcome.spec in specs else origins.get(outcome.spec))
                specs[outcome.spec] = outcome.text
        expected: dict[Path, str | None] = {} if self.force else dict.fromkeys(specs)
        expected |= {files.real(path): text for path, text in conversion.originals.items()}
        files.write(specs | {files.real(path): text for path, text in conversion.edits.items()}, expected)
        origins.update(dict.fromkeys(specs, source))
        *others, last = conversion.outcomes
        return [*others, last._replace(changed=tuple(conversion.edits))]

    def _check_free(self, spec: Path, source: Path, origin: Path | None) -> None:
        if origin:
            message = f"{spec} is also the spec of an op in {origin}"
            raise OpgenError(
                Finding("spec-exists", Location(source), message, "import this file with a different -o folder")
            )
        if os.path.lexists(spec) and not self.force:
            hint = f"to replace it with an import of {source}, use --force"
            raise OpgenError(Finding("spec-exists", Location(spec), "this spec already exists", hint))

    def _convert_file(self, job: Job) -> Conversion:
        source = job.source
        if sources.is_spec(source):
            raise OpgenError(
                Finding(
                    "spec-exists", Location(source), "this file is already a spec", "import a hand-written def instead"
                )
            )
        if sources.is_json(source):
            if self.region:
                message = "msopgen's JSON has no class to put region markers around"
                raise OpgenError(Finding("invalid-region", Location(source), message, "import it without --region"))
            text = files.read_text(source)
            definitions = read_msopgen(text, source, self.socs, self.project.sets, self.project.vocabulary)
        else:
            code = files.read_code(source)
            specs = sources.generating_specs(code, source, project_of(source, self.project))
            if specs and all(map(os.path.isfile, specs)):
                return Conversion([Outcome("generated")])
            if self.region:
                return self._convert_in_place(job)
            definitions = carry(code, self._read_defs(code, source), files.read_header, self.flags)
        readmes = Readmes(self.project, may_add_markers=False)
        outcomes = [self._convert_op(definition, job.folder, readmes) for definition in definitions]
        return Conversion(outcomes or [Outcome("generated")])

    def _convert_in_place(self, job: Job) -> Conversion:
        source = job.source
        if not files.real(source).is_relative_to(self.project.root) or self.project.is_nested(source):
            message = "this file is outside the project of its spec, so 'opgen render' could not write its region"
            hint = "run opgen in a folder that contains both the file and the spec"
            raise OpgenError(Finding("output-outside", Location(source), message, hint))
        text = files.read_output(source) or ""
        code = as_code(text)
        marked = mark_classes(text, self._read_defs(code, source))
        regions = find_regions(code, source, CommentStyle.CPP)
        generated = {region.name for region in regions if region.spec and (self.project.root / region.spec).is_file()}
        path = Path(files.relative(files.real_place(source), files.real(job.folder))).as_posix()
        readmes = Readmes(self.project, may_add_markers=True)
        outcomes = []
        for definition in marked.definitions:
            if definition.op.type in generated:
                outcomes.append(Outcome("generated"))
            else:
                rendering = replace(definition.rendering, files={**definition.rendering.files, "def": path})
                outcomes.append(self._convert_op(replace(definition, rendering=rendering), job.folder, readmes, marked))
        edits = {source: marked.text} if marked.text != text else {}
        return Conversion(outcomes, edits | readmes.edits, {source: text} | readmes.originals)

    def _read_defs(self, code: str, source: Path) -> list[Definition]:
        return read_defs(code, source, files.read_header, self.flags, self.project.vocabulary)

    def _convert_op(
        self, original: Definition, folder: Path, readmes: Readmes, marked: MarkedFile | None = None
    ) -> Outcome:
        spec = folder / f"{original.name}.yaml"
        original = readmes.adopt(adopt_siblings(original, spec, self.project), spec)
        skipped = original.rendering.skip
        if not sources.is_json(original.path):  # msopgen's JSON describes a new op, which needs all its files
            original = skip_absent(original, spec, self.project)
        findings = review(sources.with_aclnn(original, self.project), self.project.extra_socs)
        original = with_project_licence(original, self.project.header)
        proof = Proof(original, findings, self.flags, marked)
        for plain in (False, True):
            try:
                text = spec_text(original, self.project.sets, self.project.header, plain=plain)
                mismatch = proof.mismatch(sources.parse_spec(text, spec, self.project))
            except OpgenError as error:
                mismatch = error.findings[0].message
            if mismatch is None:
                return Outcome("written", findings, spec, text, absent=sorted(original.rendering.skip - skipped))
        message = f"opgen cannot write a spec that is equivalent to this def: {mismatch}"
        hint = "fix the other findings for this file and import it again, or write the spec by hand"
        if not marked and (original.style.preamble or original.style.epilogue):
            hint = "use --region, which leaves the other code where it is, or write the spec by hand"
        return Outcome("refused", [*findings, Finding("import-mismatch", original.locate(()), message, hint)])
