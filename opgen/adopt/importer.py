"""Turn hand-written defs into specs. Each spec is verified before it is written."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from opgen.adopt.licence import with_project_licence
from opgen.adopt.msopgen import read_msopgen
from opgen.adopt.proof import Proof
from opgen.adopt.readme import Readmes
from opgen.adopt.regions import MarkedFile, as_code, mark_classes
from opgen.adopt.siblings import adopt_siblings, skip_absent
from opgen.adopt.spec_text import spec_text
from opgen.base import files
from opgen.base.build_flags import BuildFlags
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.regions import find_regions
from opgen.base.workers import mapped
from opgen.cpp.carry import carry
from opgen.cpp.read import read_defs
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.project import sources
from opgen.project.layout import Project
from opgen.project.settings import project_of
from opgen.rules import review


class Job(NamedTuple):
    source: Path
    folder: Path  # where its specs go


class NewSpec(NamedTuple):
    path: Path
    text: str
    findings: Sequence[Finding]
    absent: Sequence[str]  # the kinds of output that it skips because the op has no such file
    op: str


class Refusal(NamedTuple):
    findings: Sequence[Finding]


class AlreadyGenerated(NamedTuple):
    """The op has a spec, which writes its def."""

    specs: Sequence[Path] = ()


OpResult = NewSpec | Refusal | AlreadyGenerated


@dataclass(frozen=True)
class Conversion:
    """The result for one file. It is written completely or not at all."""

    results: Sequence[OpResult]  # for each op, or one for a file that gave no op
    edits: Mapping[Path, str] = field(default_factory=dict)  # the new text of hand-written files
    originals: Mapping[Path, str] = field(default_factory=dict)  # those files as they were read


@dataclass(frozen=True)
class Importer:
    project: Project
    flags: BuildFlags
    socs: Sequence[str]  # for msopgen's JSON
    force: bool
    region: bool
    keeps_specs: bool = False  # whether an op that has a spec is no mistake, because `--shapes` adds to the spec

    def run(self, jobs: Sequence[Job]) -> Iterator[Conversion]:
        """Write the specs, and yield what was done for each job."""
        origins: dict[Path, Path] = {}  # the source of each spec that has been written
        for job, conversion in zip(jobs, mapped(self.convert, jobs), strict=True):
            try:
                yield self._write(conversion, job.source, origins)
            except OpgenError as error:
                yield Conversion([Refusal(error.findings)])

    def convert(self, job: Job) -> Conversion:
        try:
            # The spec will be read with the sets of the project that it is written into.
            importer = replace(self, project=project_of(job.folder / job.source.name, self.project))
            return importer._convert_file(job)
        except OpgenError as error:
            return Conversion([Refusal(error.findings)])

    def _write(self, conversion: Conversion, source: Path, origins: dict[Path, Path]) -> Conversion:
        if refusals := [result for result in conversion.results if isinstance(result, Refusal)]:
            return Conversion(refusals)
        new = [result for result in conversion.results if isinstance(result, NewSpec)]
        if new and all(spec.path not in origins and self._is_kept(spec) for spec in new):
            return Conversion([AlreadyGenerated([spec.path]) for spec in new])
        specs: dict[Path, str] = {}
        for result in conversion.results:
            if isinstance(result, NewSpec):
                self._check_free(result.path, source, source if result.path in specs else origins.get(result.path))
                specs[result.path] = result.text
        expected: dict[Path, str | None] = {} if self.force else dict.fromkeys(specs)
        expected |= {files.real(path): text for path, text in conversion.originals.items()}
        files.write(specs | {files.real(path): text for path, text in conversion.edits.items()}, expected)
        origins.update(dict.fromkeys(specs, source))
        return conversion

    def _is_kept(self, spec: NewSpec) -> bool:
        if not self.keeps_specs or self.force or not os.path.isfile(spec.path):
            return False
        return sources.load_spec(spec.path, project_of(spec.path, self.project)).op.type == spec.op

    def _check_free(self, spec: Path, source: Path, origin: Path | None) -> None:
        if origin:
            message = f"{spec} is also the spec of an op in {origin}"
            hint = "import this file with a different -o folder"
            raise OpgenError(Finding("spec-exists", Location(source), message, hint))
        if os.path.lexists(spec) and not self.force:
            hint = f"to replace it with an import of {source}, use --force"
            raise OpgenError(Finding("spec-exists", Location(spec), "this spec already exists", hint))

    def _convert_file(self, job: Job) -> Conversion:
        source = job.source
        if sources.is_spec(source):
            if self.keeps_specs:
                return Conversion([AlreadyGenerated([source])])
            hint = "import a hand-written def instead"
            raise OpgenError(Finding("spec-exists", Location(source), "this file is already a spec", hint))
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
                return Conversion([AlreadyGenerated([files.shown(spec) for spec in specs])])
            if self.region:
                return self._convert_in_place(job)
            definitions = carry(code, self._read_defs(code, source), files.read_header, self.flags)
        readmes = Readmes(self.project, may_add_markers=False)
        results = [self._convert_op(definition, job.folder, readmes) for definition in definitions]
        return Conversion(results or [AlreadyGenerated()])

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
        named = {region.name: files.shown(self.project.root / region.spec) for region in regions if region.spec}
        generated = {op: spec for op, spec in named.items() if spec.is_file()}
        path = Path(files.relative(files.real_place(source), files.real(job.folder))).as_posix()
        readmes = Readmes(self.project, may_add_markers=True)
        results: list[OpResult] = []
        for definition in marked.definitions:
            if definition.op.type in generated:
                results.append(AlreadyGenerated([generated[definition.op.type]]))
            else:
                rendering = replace(definition.rendering, files={**definition.rendering.files, Kind.DEF: path})
                results.append(self._convert_op(replace(definition, rendering=rendering), job.folder, readmes, marked))
        edits = {source: marked.text} if marked.text != text else {}
        return Conversion(results, edits | readmes.edits, {source: text} | readmes.originals)

    def _read_defs(self, code: str, source: Path) -> list[Definition]:
        return read_defs(code, source, files.read_header, self.flags, self.project.vocabulary)

    def _convert_op(
        self, original: Definition, folder: Path, readmes: Readmes, marked: MarkedFile | None = None
    ) -> NewSpec | Refusal:
        spec = folder / f"{original.name}.yaml"
        original = readmes.adopt(adopt_siblings(original, spec, self.project), spec)
        skipped = original.rendering.skip
        if not sources.is_json(original.path):  # msopgen's JSON describes a new op, which needs all its files
            original = skip_absent(original, spec, self.project)
        findings = review(sources.with_aclnn(original, self.project))
        original = with_project_licence(original, self.project.header)
        proof = Proof(original, findings, self.flags, marked)
        for plain in (False, True):
            try:
                text = spec_text(original, self.project.sets, self.project.header, plain=plain)
                mismatch = proof.mismatch(sources.parse_spec(text, spec, self.project))
            except OpgenError as error:
                mismatch = error.findings[0].message
            if mismatch is None:
                return NewSpec(spec, text, findings, sorted(original.rendering.skip - skipped), original.op.type)
        message = f"opgen cannot write a spec that is equivalent to this def: {mismatch}"
        hint = "fix the other findings for this file and import it again, or write the spec by hand"
        if not marked and (original.style.preamble or original.style.epilogue):
            hint = "use --region, which leaves the other code where it is, or write the spec by hand"
        return Refusal([*findings, Finding("import-mismatch", original.locate(()), message, hint)])
