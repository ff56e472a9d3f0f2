"""The JSON Schema of the project file."""

from opgen.base.catalog import OFF_BY_DEFAULT, WARNINGS
from opgen.emit import BACKENDS
from opgen.yamldoc.schemas import DIALECT, named, record, typed, word_list
from opgen.yamldoc.validate import Schema


def project_schema() -> Schema:
    text = {"type": "string", "minLength": 1}
    keys = {
        "version": typed("integer", "The format of this file and of the specs."),
        "specs": typed(["string", "array"], "Glob patterns for the specs.", items=text, minLength=1),
        "exclude": typed(
            ["string", "array"], "Glob patterns for paths that are not searched.", items=text, minLength=1
        ),
        "files": _files(),
        "header": typed("string", "The licence notice on top of each output."),
        "sets": named("Named lists of dtypes, formats or chips.", word_list((), "Its members.") | {"minItems": 1}),
        "aclnn": typed("boolean", "Whether op_build writes the aclnn API. If left out, each op's CMakeLists.txt says."),
        "extra_socs": typed("array", "Chips that opgen does not know of.", items=text),
        "lint": _lint(),
    }
    return {"$schema": DIALECT, "title": "an opgen project file", **record("An opgen project.", keys)}


def _lint() -> Schema:
    keys = {
        "ignore": word_list(sorted(WARNINGS), "Warnings that are not reported."),
        "enable": word_list(sorted(OFF_BY_DEFAULT), "Rules to turn on, of those that are off by default."),
        "baseline": typed("string", "The file of known findings that `lint --write-baseline` writes.", minLength=1),
    }
    return record("Which findings are reported.", keys)


def _files() -> Schema:
    built_in = {
        kind: typed(["string", "null"], f"The path of {backend.summary}.", minLength=1, examples=[backend.default_path])
        for kind, backend in BACKENDS.items()
    }
    template_keys = {
        "path": typed("string", "The output's path.", minLength=1),
        "template": typed("string", "The Jinja2 template, relative to the project file.", minLength=1),
    }
    own = record("An output from your own template.", template_keys, required=["path", "template"])
    return record("A path pattern for each kind of output.", built_in, additionalProperties=own)
