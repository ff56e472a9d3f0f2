"""Take over the tables of an op's README, by putting region markers around those that opgen can reproduce."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from opgen.adopt.not_adopted import NotAdoptedError, is_other_spec, skip_output
from opgen.adopt.regions import LINE_END
from opgen.base import files
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.regions import find_regions, marker_lines, stamp_imported
from opgen.emit import Kind
from opgen.emit.readme import PARAMETER_REGION, PRODUCT_REGION
from opgen.model.definition import Definition
from opgen.project.layout import Project
from opgen.project.ownership import outputs_of
from opgen.project.readme_claims import TableDiffersError, with_descriptions, with_products
from opgen.siblings.folders import DEF_FOLDERS, op_folder
from opgen.siblings.readme import ParameterTable, ProductTable, parse_readme
from opgen.siblings.readme_tables import Span

_NOUNS = {PRODUCT_REGION: "product table", PARAMETER_REGION: "parameter table"}
_Found = TypeVar("_Found", ProductTable, ParameterTable)


@dataclass
class Readmes:
    """The READMEs of the ops of one file."""

    project: Project
    may_add_markers: bool
    edits: dict[Path, str] = field(default_factory=dict)
    originals: dict[Path, str] = field(default_factory=dict)  # the edited files as they were read
    owners: dict[Path, str] = field(default_factory=dict)  # the op that each README went to

    def adopt(self, definition: Definition, spec: Path) -> Definition:
        """The definition with what its README adds to it, or with `readme` under `skip`."""
        output = outputs_of(definition, self.project.spec_name(spec), self.project).get(Kind.README)
        if output is None:
            return definition
        path = files.shown(self.project.root / output)
        if owner := self._other_def(definition, spec, output) or self.owners.get(path):
            return skip_output(definition, Kind.README, definition.locate(()), f"{path} belongs to the spec of {owner}")
        self.owners[path] = definition.op.type
        try:
            return self._adopt_page(definition, spec, path)
        except NotAdoptedError as error:
            return skip_output(definition, Kind.README, Location(path), str(error))
        except OpgenError as error:
            return skip_output(definition, Kind.README, error.findings[0].location, error.findings[0].message)

    def _other_def(self, definition: Definition, spec: Path, output: str) -> str | None:
        """The def that owns the README, unless it is this one: the def that is named after the folder, or the first."""
        folder = op_folder(definition.path)
        defs = (path for name in DEF_FOLDERS for path in sorted((folder / name).glob("*_def.cpp")))
        paths = sorted(
            defs, key=lambda path: (DEF_FOLDERS.index(path.parent.name), _stem(path) != folder.resolve().name)
        )
        if not paths or files.real(paths[0]) == files.real(definition.path):
            return None
        theirs = self.project.outputs_of(self.project.spec_name(spec.with_name(f"{_stem(paths[0])}.yaml")))
        return paths[0].name if theirs.get(Kind.README) == output else None

    def _adopt_page(self, definition: Definition, spec: Path, path: Path) -> Definition:
        text = files.read_output(path)
        if text is None:
            return definition
        if not self.project.holds(path) or not files.is_in_project(path, self.project.root):
            raise NotAdoptedError("it is outside the project")
        page = _Page(path, text, definition)
        for region in page.regions.values():
            if is_other_spec(region.spec, spec, self.project):
                raise NotAdoptedError(f"{region.spec} writes it")
        if not page.regions and not self.may_add_markers:
            raise NotAdoptedError("it is hand-written, and only 'import --region' takes over its tables")

        if self.may_add_markers or PRODUCT_REGION in page.regions:
            page.take(PRODUCT_REGION, page.readme.product_tables, with_products)
        if self.may_add_markers or PARAMETER_REGION in page.regions:
            page.take(PARAMETER_REGION, page.readme.parameter_tables, with_descriptions)
        if not page.new_regions and page.regions.keys().isdisjoint(_NOUNS):
            reasons = "; ".join(finding.message for finding in page.left_alone)
            raise NotAdoptedError(reasons or "it has no region for a table")
        if page.new_regions:
            self.originals[path] = text
            marked = _with_markers(text, page.new_regions)
            self.edits[path] = stamp_imported(marked, path, CommentStyle.MARKUP, page.new_regions)
        return replace(page.definition, findings=(*page.definition.findings, *page.left_alone))


class _Page:
    """One README, and the result for each of its tables."""

    def __init__(self, path: Path, text: str, definition: Definition) -> None:
        self.readme = parse_readme(text, path, definition.vocabulary)
        self.regions = {region.name: region for region in find_regions(text, path, CommentStyle.MARKUP)}
        self.definition = definition
        self.new_regions: dict[str, Span] = {}
        self.left_alone: list[Finding] = []

    def take(self, name: str, tables: Sequence[_Found], adopt: Callable[[Definition, _Found], Definition]) -> None:
        region = self.regions.get(name)
        if region:
            tables = [found for found in tables if region.start <= found.table.span.start < region.end]
            if not tables:
                return
        try:
            if len(tables) != 1:
                raise TableDiffersError(f"the page has {len(tables) or 'none'} that opgen recognises")
            self.definition = adopt(self.definition, tables[0])
        except TableDiffersError as error:
            if region:  # `render` would replace it
                raise NotAdoptedError(f"opgen cannot reproduce the {_NOUNS[name]} in its region: {error}") from None
            location = self.readme.locate(tables[0].table.span) if tables else Location(self.readme.path)
            message = f"the {_NOUNS[name]} is left unchanged, because {error}"
            self.left_alone.append(Finding("not-adopted", location, message, "keep this table up to date by hand"))
        else:
            if not region:
                self.new_regions[name] = tables[0].table.span


def _stem(def_path: Path) -> str:
    return def_path.stem.removesuffix("_def")


def _with_markers(text: str, tables: Mapping[str, Span]) -> str:
    """No table shares a line with other text. The markers get the table's line ends."""
    for name, span in sorted(tables.items(), key=lambda item: item[1].start, reverse=True):
        begin, end = marker_lines(name, CommentStyle.MARKUP)
        last = LINE_END.search(text, span.end)
        nearest = last or LINE_END.search(text)
        line_end = nearest[0] if nearest else "\n"
        stop = last.start() if last else len(text)
        text = text[: span.start] + line_end.join([begin, text[span.start : stop], end]) + text[stop:]
    return text
