"""The licence notices of an imported op, stated as briefly as the project's notice allows."""

from collections import Counter
from dataclasses import replace

from opgen.adopt.writer import prose_value
from opgen.base.licence import with_years, wording, years_in
from opgen.model.definition import Definition


def usual_licence(notices: Counter[str]) -> str:
    """The most common notice. Those that differ only in years or punctuation count together."""
    groups = Counter(map(_without_years, notices.elements()))
    return max(notices, key=lambda notice: (groups[_without_years(notice)], notices[notice]), default="")


def with_project_licence(definition: Definition, project_header: str) -> Definition:
    """Give the def's and the prototype's notice the project's punctuation, and drop each where it is implied."""
    rendering, settings = definition.rendering, definition.prototype_settings
    header = _like_project(project_header if rendering.header is None else rendering.header, project_header)
    in_prototype = _like_project(settings.header or header, project_header)
    if wording(in_prototype) == wording(header):
        settings = replace(settings, header=None)
    elif in_prototype == project_header:
        settings = replace(settings, header=None, has_project_header=True)
    else:
        settings = replace(settings, header=in_prototype)
    rendering = replace(rendering, header=None if header == project_header else header)
    return replace(definition, rendering=rendering, prototype_settings=settings)


def header_value(notice: str, project_header: str) -> object:
    """The value of a `header` key."""
    if years := _other_years(notice, project_header):
        items = [int(each) if each.isdigit() else each for each in years]
        return {"years": items if len(items) > 1 else items[0]}
    return prose_value(notice)


def _like_project(notice: str, project_header: str) -> str:
    if wording(notice) == wording(project_header):
        return project_header
    years = _other_years(notice, project_header)
    return with_years(project_header, years) if years else notice


def _other_years(notice: str, project_header: str) -> list[str]:
    """The years that turn the project's notice into this one, if there are such."""
    years = years_in(notice)
    if len(years) == len(years_in(project_header)) and wording(with_years(project_header, years)) == wording(notice):
        return years
    return []


def _without_years(notice: str) -> tuple[str, ...]:
    return wording(with_years(notice, [""] * len(years_in(notice))))
