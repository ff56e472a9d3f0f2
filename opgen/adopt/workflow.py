"""The whole of `opgen import`: choose where the specs go, write them, and make the project ready for `render`."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from typing_extensions import assert_never

from opgen.adopt import Console
from opgen.adopt.baseline import carry_baselines
from opgen.adopt.importer import AlreadyGenerated, Conversion, Importer, Job, NewSpec, Refusal
from opgen.adopt.msopgen import read_msopgen
from opgen.adopt.next_render import NextRender
from opgen.adopt.placement import place_spec
from opgen.adopt.project_file import list_specs
from opgen.adopt.repo_layouts import IN_PLACE, STANDALONE, Draft, draft_for_import
from opgen.base import files
from opgen.base.findings import Finding, OpgenError, errors
from opgen.base.words import count
from opgen.native.toolchain import toolchain
from opgen.project import sources
from opgen.project.known_findings import KnownWarnings
from opgen.project.layout import Project
from opgen.project.settings import project_of


def import_ops(importer: Importer, paths: Sequence[Path], folder: Path | None, console: Console) -> str:
    """Returns a summary, with the user's next step."""
    return _import_defs(importer, paths, folder, console).summary()


def import_ops_and_shapes(importer: Importer, paths: Sequence[Path], folder: Path | None, console: Console) -> str:
    """Like `import_ops`, and then each spec gets its rule. Without a compiler, nothing is written."""
    from opgen.adopt.shapes.takeover import ShapeJob, Takeover  # the plain import needs none of this
    from opgen.adopt.shapes.workflow import import_shapes

    with toolchain(importer.flags) as tools:
        log = _import_defs(replace(importer, keeps_specs=True), paths, folder, console)
        jobs = {files.real(spec): ShapeJob(spec) for spec in log.existing}
        jobs |= {files.real(each.spec): ShapeJob(each.spec, each.source) for each in log.next_render.imports}
        takeover = Takeover(log.next_render.current, tools)
        shapes = import_shapes(takeover, list(jobs.values()), console)
    log.next_render.needs_force |= bool(shapes.replaced)
    defs = [log.counts()] if log.specs or log.refused else []
    return ". ".join(filter(None, [*defs, shapes.summary(), log.next_render.advice()]))


def _import_defs(importer: Importer, paths: Sequence[Path], folder: Path | None, console: Console) -> "_ImportLog":
    draft = None if importer.project.has_file else draft_for_import(paths, folder, importer.project)
    project = draft.project if draft else importer.project
    jobs = _jobs(paths, folder, project, draft, sources.Search.BOTH if importer.keeps_specs else sources.Search.DEFS)
    next_render = NextRender(project, may_move_defs=folder is None)
    log = _ImportLog(console, KnownWarnings(project), next_render)
    try:
        for job, conversion in zip(jobs, replace(importer, project=project).run(jobs), strict=True):
            log.add(job.source, conversion)
    finally:  # the specs of an interrupted import need their project file and their baseline too
        console.report(log.warnings)
        list_specs([spec.path for spec in log.specs], project, draft, console)
        for baseline, number in carry_baselines(next_render.imports, project, importer.flags):
            console.say(f"updated {baseline}: {count(number, 'known finding')} moved to the specs")
    for kind, number in Counter(kind for spec in log.specs for kind in spec.absent).items():
        console.say(f"listed {kind} under 'skip' for {count(number, 'op')} without such a file")
    return log


class _ImportLog:
    """What has been imported so far. Errors are reported at once, and warnings are kept for the end."""

    def __init__(self, console: Console, known: KnownWarnings, next_render: NextRender) -> None:
        self.console = console
        self.known = known
        self.next_render = next_render
        self.specs: list[NewSpec] = []
        self.existing: list[Path] = []  # the specs of the ops that had one
        self.warnings: list[Finding] = []
        self.refused = self.generated = 0

    def add(self, source: Path, conversion: Conversion) -> None:
        for result in conversion.results:
            match result:
                case NewSpec():
                    self._add_findings(result.findings, source)
                    self.specs.append(result)
                    self.console.say(f"wrote {result.path}")
                    self.warnings += self.next_render.add(result.path, source, is_only_op=len(conversion.results) == 1)
                case Refusal():
                    self._add_findings(result.findings, source)
                    self.refused += 1
                case AlreadyGenerated():
                    self.generated += 1
                    self.existing += result.specs
                case _:
                    assert_never(result)
        for path in conversion.edits:
            self.console.say(f"added region markers to {path}")

    def _add_findings(self, findings: Sequence[Finding], source: Path) -> None:
        new = [finding for finding in findings if not self.known.holds(finding, source)]
        if errors(new):
            self.console.report(new)
        else:
            self.warnings += new

    def counts(self) -> str:
        return f"{count(len(self.specs), 'spec')} written, {self.refused:,} refused"

    def summary(self) -> str:
        summary = self.counts()
        if self.generated:
            summary += f", {self.generated:,} skipped as generated"
        if advice := self.next_render.advice():
            summary += f". {advice}"
        return summary


def _jobs(
    paths: Sequence[Path], folder: Path | None, project: Project, draft: Draft | None, search: sources.Search
) -> list[Job]:
    jobs: dict[Path, Job] = {}
    for path in paths:
        for source in sources.select([path], project, search):
            below = source.parent.relative_to(path) if path.is_dir() else Path()
            spec_folder = folder / below if folder else _spec_folder(source, project, draft)
            jobs.setdefault(files.real(source), Job(source, spec_folder))
    return list(jobs.values())


def _spec_folder(source: Path, current: Project, draft: Draft | None) -> Path:
    """The source's own folder, or the project's spec folder if the project does not search there."""
    try:
        project = project_of(source, current)
    except OpgenError:
        return source.parent  # the import reports it
    name = _spec_name(source, project)
    beside = source.parent / f"{name}.yaml"
    if project.lists(beside) or project.excludes(beside):
        return source.parent
    if draft and draft.layout in (STANDALONE, IN_PLACE) and project.root == current.root and project.holds(beside):
        return source.parent  # the new project file gets a pattern for it
    return (place_spec(name, project) or beside).parent


def _spec_name(source: Path, project: Project) -> str:
    if sources.is_json(source):
        with suppress(OpgenError):  # the import reports it
            return read_msopgen(files.read_text(source), source, (), {}, project.vocabulary)[0].name
    return source.stem.removesuffix("_def")
