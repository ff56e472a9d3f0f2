"""Turn hand-written defs into specs, each of which proves itself before it is written."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from opgen.adopt.msopgen import read_msopgen
from opgen.adopt.siblings import adopt_siblings, siblings_mismatch
from opgen.adopt.spec_text import spec_text
from opgen.base import files
from opgen.base.build_flags import NO_FLAGS, BuildFlags
from opgen.base.findings import Finding, Location, OpgenError, errors
from opgen.base.workers import mapped
from opgen.cpp.carry import carry
from opgen.cpp.read import read_defs
from opgen.emit import op_def
from opgen.emit.banner import Banner
from opgen.model.definition import Definition
from opgen.model.registration import registration, tensor_json
from opgen.project import sources
from opgen.project.layout import Project
from opgen.project.settings import project_of
from opgen.rules import review


class Job(NamedTuple):
    source: Path
    folder: Path  # where its specs go


class Outcome(NamedTuple):
    status: Literal["written", "refused", "generated"]
    findings: Sequence[Finding] = ()
    spec: Path = Path()
    text: str = ""


@dataclass(frozen=True)
class Importer:
    project: Project
    flags: BuildFlags = NO_FLAGS
    socs: Sequence[str] = ()  # for msopgen's JSON
    force: bool = False
    region: bool = False

    def jobs(self, paths: Sequence[Path], folder: Path | None) -> list[Job]:
        jobs: dict[str, Job] = {}
        for path in paths:
            for source in sources.select([path], self.project, sources.Search.DEFS):
                below = source.parent.relative_to(path) if path.is_dir() else Path()
                jobs.setdefault(os.path.realpath(source), Job(source, folder / below if folder else source.parent))
        return list(jobs.values())

    def run(self, jobs: Sequence[Job]) -> Iterator[list[Outcome]]:
        """Write the specs, and yield what became of each file's ops."""
        origins: dict[Path, Path] = {}
        for job, outcomes in zip(jobs, mapped(self.convert, jobs), strict=True):
            yield [self._write(each, job.source, origins) if each.text else each for each in outcomes]

    def _write(self, outcome: Outcome, source: Path, origins: dict[Path, Path]) -> Outcome:
        spec = outcome.spec
        try:
            if spec in origins:
                message = f"{spec} has just been written from {origins[spec]}"
                raise OpgenError(Finding("spec-exists", Location(source), message, "import this file with another -o"))
            if os.path.lexists(spec) and not self.force:
                hint = f"to replace it with an import of {source}, give --force"
                raise OpgenError(Finding("spec-exists", Location(spec), "this spec exists", hint))
            files.write({spec: outcome.text})
        except OpgenError as error:
            return Outcome("refused", error.findings)
        origins[spec] = source
        return outcome

    def convert(self, job: Job) -> list[Outcome]:
        """The specs for one file, as text."""
        try:
            # The spec will be read with the sets of the project that it is written into.
            importer = replace(self, project=project_of(job.folder / job.source.name, self.project))
            definitions = importer._read(job.source)
        except OpgenError as error:
            return [Outcome("refused", error.findings)]
        return [importer._convert(definition, job.folder) for definition in definitions] or [Outcome("generated")]

    def _read(self, source: Path) -> list[Definition]:
        if sources.is_spec(source):
            raise OpgenError(Finding("spec-exists", Location(source), "this is a spec already", "import a def"))
        if sources.is_json(source):
            return read_msopgen(files.read_text(source), source, self.socs, self.project.sets)
        text = files.read_code(source)
        specs = sources.generating_specs(text, source, project_of(source, self.project))
        if specs and all(map(os.path.isfile, specs)):
            return []
        return carry(text, read_defs(text, source, files.read_header, self.flags))

    def _convert(self, original: Definition, folder: Path) -> Outcome:
        spec = folder / f"{original.name}.yaml"
        original = adopt_siblings(original, spec, self.project, self.flags)
        findings = review(original, self.project.extra_socs)
        if original.extras.header == self.project.header:
            original = replace(original, extras=replace(original.extras, header=None))
        known = {finding.rule for finding in findings}
        for plain in (False, True):
            try:
                text = spec_text(original, self.project.sets, plain=plain)
                fault = self._mismatch(original, known, text, spec)
            except OpgenError as error:
                fault = error.findings[0].message
            if fault is None:
                return Outcome("written", findings, spec, text)
        message = f"no spec says what this def does: {fault}"
        hint = "fix what else is reported here and import it again, or write the spec by hand"
        return Outcome("refused", [*findings, Finding("import-mismatch", original.locate(()), message, hint)])

    def _mismatch(self, original: Definition, known: set[str], text: str, spec: Path) -> str | None:
        """Why the spec, rendered and read back, is not the original, which breaks the rules in `known`."""
        built = sources.parse_spec(text, spec, self.project)
        if new := [f for f in errors(review(built)) if f.rule not in known or f in built.findings]:
            return new[0].message
        rendered = op_def.emit(built, Banner(built.extras.header or "", spec.name, original.path.name))
        again, *more = read_defs(rendered, original.path, files.read_header, self.flags)
        if more:
            return f"the code that is carried over registers {more[0].op.type} too"
        return next(_differences(_meaning(original), _meaning(again), ()), None) or siblings_mismatch(original, built)


def _meaning(definition: Definition) -> dict[str, Any]:
    """The registration, and what it leaves out: functions' names, comments, and the lists of a broken chip."""
    broken = {soc: table.uncrossed for soc, table in definition.tables.items() if not table.signatures()}
    return registration(definition) | {
        "functions": dict(definition.style.callbacks),
        "comments": definition.op.comments,
        "lists": {soc: [tensor_json(tensor) for _, tensor in tensors.tensors()] for soc, tensors in broken.items()},
    }


def _differences(old: Any, new: Any, where: tuple[str, ...]) -> Iterator[str]:
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(old.get(key), new.get(key), (*where, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new) and isinstance(old[0], dict):
        for before, after in zip(old, new, strict=True):
            yield from _differences(before, after, (*where, str(before.get("name", "item"))))
    else:
        yield f"{'.'.join(where)} would be {str(new)[:60]}, not {str(old)[:60]}"
