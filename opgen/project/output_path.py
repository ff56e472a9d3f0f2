"""Refuse a path that no output may have."""

import os
from pathlib import Path

from opgen.base import files
from opgen.base.findings import Finding, Location, OpgenError
from opgen.project import sources
from opgen.project.globs import covers
from opgen.project.layout import FILE_NAME, Project


def checked_path(project: Project, destination: Path, spec: Path, kind: str, output: str) -> Path:
    """The file that `output` names under `destination`, with links followed."""
    if "\0" in output:
        message = f"the path of the {kind} contains a NUL character"
        raise OpgenError(Finding("invalid-value", Location(spec), message, "remove it from 'files'"))
    path = files.real(os.path.join(destination, output))
    hint = f"change 'files' in the spec or in {FILE_NAME}, or move the spec"
    if not files.is_inside(path, destination) or output.startswith("../"):
        message = f"the output {output} is outside {files.shown(destination)}{os.sep}"
        hint += "; a symbolic link to a path outside also counts as outside"
        raise OpgenError(Finding("output-outside", Location(spec), message, hint))
    if _names_git(output) or is_in_git(path, project):
        message = f"the output {output} would be written into .git"
        hint = f"change 'files' in the spec or in {FILE_NAME}, or the folder of -o; a symbolic link also counts"
        raise OpgenError(Finding("output-outside", Location(spec), message, hint))
    if destination == project.root and project.is_nested(path):
        message = f"the output {output} is in another project, which has its own {FILE_NAME}"
        raise OpgenError(Finding("output-outside", Location(spec), message, hint))
    if sources.is_spec(path):
        # A team's own output may be YAML, where it cannot be mistaken for a spec.
        is_input = path.name == FILE_NAME or path == files.real(spec) or covers(project.specs, output)
        if is_input or kind not in project.templates:
            raise OpgenError(clash(spec, output, "the name of a spec"))
    if any(path == files.real(project.root / template) for template in project.templates.values()):
        raise OpgenError(clash(spec, output, "a template"))
    return path


def is_in_git(path: Path, project: Project) -> bool:
    """For a real path. The project's `.git` may itself be a link to a folder with another name."""
    git = files.real_name(f"{project.root}{os.sep}.git")
    return files.is_inside(path, git) or _names_git(files.relative(path, project.root))


def _names_git(path: str) -> bool:
    return ".git" in path.casefold().replace(os.sep, "/").split("/")


def clash(spec: Path, output: str, other: str) -> Finding:
    hint = f"rename a spec, or make the paths differ under 'files' in {FILE_NAME}, with {{name}} and {{spec_dir}}"
    return Finding("output-clash", Location(spec), f"the output {output} is also {other}", hint)
