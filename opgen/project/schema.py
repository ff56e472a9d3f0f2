"""The JSON Schema of the project file."""

from opgen.base.catalog import OFF_BY_DEFAULT, WARNINGS
from opgen.emit import BACKENDS
from opgen.yamldoc.schemas import DIALECT, named, record, typed, word_list
from opgen.yamldoc.validate import Schema

_PLACEHOLDERS = "{name} is the spec's file name without the extension, and {spec_dir} is its folder."


def project_schema() -> Schema:
    text = {"type": "string", "minLength": 1}
    keys = {
        "version": typed(
            "integer", "The version of the file format, for this file and the specs. The only version is 1."
        ),
        "specs": typed(
            ["string", "array"],
            "Glob patterns that match the spec files, relative to this file. Default: specs/**/*.yaml.",
            items=text,
            minLength=1,
        ),
        "exclude": typed(
            ["string", "array"],
            "Glob patterns for files and folders that opgen does not search, such as third_party/**.",
            items=text,
            minLength=1,
        ),
        "files": _files(),
        "header": typed("string", "The licence notice at the top of each generated file, without comment signs."),
        "sets": named(
            "Named lists of dtypes, formats or chips that all specs can use. Example: {floats: [float16, float32]}.",
            word_list((), "The dtypes, formats or chips in this set. It can include other sets.") | {"minItems": 1},
        ),
        "aclnn": typed(
            "boolean",
            "Whether CANN's op_build generates the aclnn API. If false, the aclnn-* warnings are not reported. "
            "By default, opgen reads this from each op's CMakeLists.txt.",
        ),
        "extra_socs": typed(
            "array",
            "Names of new chips that opgen does not know yet. Specs can then use them under `socs`.",
            items=text,
        ),
        "lint": _lint(),
    }
    return {
        "$schema": DIALECT,
        "title": "an opgen project file",
        **record("An opgen project file. It says where the specs are and where generated files go.", keys),
    }


def _lint() -> Schema:
    keys = {
        "ignore": word_list(sorted(WARNINGS), "Rule ids of warnings that are not reported, such as required-default."),
        "enable": word_list(
            sorted(OFF_BY_DEFAULT),
            "Rule ids of warnings that are off by default and should be reported, such as builtin-name.",
        ),
        "baseline": typed(
            "string",
            "The file of known findings, which `opgen lint` does not report again. "
            "`opgen lint --write-baseline` writes it. Default: opgen-baseline.json.",
            minLength=1,
        ),
    }
    return record("Settings that choose which findings are reported.", keys)


def _files() -> Schema:
    built_in = {
        kind: typed(
            ["string", "null"],
            f"Where to write {backend.summary}. {_PLACEHOLDERS}",
            minLength=1,
            examples=[backend.default_path],
        )
        for kind, backend in BACKENDS.items()
    }
    template_keys = {
        "path": typed("string", f"Where to write the file. {_PLACEHOLDERS}", minLength=1),
        "template": typed("string", "The path of the Jinja2 template, relative to the project file.", minLength=1),
    }
    own = record(
        "A file that is generated from your own Jinja2 template.", template_keys, required=["path", "template"]
    )
    return record(
        "The path of each kind of generated file, relative to this file. A kind that is not listed is not generated. "
        "Example: {def: 'op_host/{name}_def.cpp'}.",
        built_in,
        additionalProperties=own,
    )
