"""The JSON Schema of the project file."""

from opgen.base.catalog import OFF_BY_DEFAULT, WARNINGS
from opgen.emit import BACKENDS, Kind
from opgen.yamldoc.schemas import DIALECT, END, IDENTIFIER, NAME, named, record, typed, word_list
from opgen.yamldoc.validate import Schema

SOC = "{soc}"  # in the path of a template's output, it gives one file for each chip
_PLACEHOLDERS = "{name} is the spec's file name without the extension, and {spec_dir} is its folder."
# No template has ever had one of these names. A team may have used the name of any kind that opgen adds.
_RESERVED_KINDS = (Kind.DEF, Kind.REFERENCE, Kind.PROTO, Kind.INFERSHAPE, Kind.CASES, Kind.DOCS, Kind.README)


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
        "extra_dtypes": _extra_dtypes(),
        "extra_socs": _extra_socs(),
        "binding": _binding(),
        "lint": _lint(),
    }
    return {
        "$schema": DIALECT,
        "title": "an opgen project file",
        **record("An opgen project file. It says where the specs are and where generated files go.", keys),
    }


def _extra_dtypes() -> Schema:
    return typed(
        "object",
        "New dtypes that opgen does not know yet, each with its number. For `DT_INT6 = 44`, write {int6: 44}.",
        propertyNames={
            "type": "string",
            "pattern": f"^[a-z][a-z0-9_]*{END}",
            "title": "a name in lower case, such as int6",
        },
        # CANN uses the numbers from 1000 up to state a size in bits.
        additionalProperties=typed("integer", "The dtype's number in ge::DataType.", minimum=0, maximum=999),
    )


def _extra_socs() -> Schema:
    names = {
        "product": typed(
            "string",
            "The chip's name in the product table of a README.",
            pattern=f"^[^\\n\\r]*\\S[^\\n\\r]*{END}",
            title="one line of text",
        ),
        "test_kit": IDENTIFIER | {"description": "The chip's name in CANN's test kit, which is its Short_SoC_version."},
    }
    return typed(
        ["array", "object"],
        "New chips that opgen does not know yet. Specs can then use them under `socs`. "
        "Write a list of chips, or give each its other names: {ascend970: {test_kit: Ascend970}}.",
        items={"type": "string", "minLength": 1},
        propertyNames=IDENTIFIER,
        additionalProperties=record("The chip's other names.", names),
    )


def _binding() -> Schema:
    header = {
        "pattern": rf"^(?!.*//)[A-Za-z0-9_./+-]*[A-Za-z0-9_+-]{END}",
        "title": "the path of a header without quotes or spaces, such as utils/op_api_common.h",
    }
    keys = {
        "namespace": IDENTIFIER | {"description": "The NAME in torch.ops.NAME."},
        "prefix": typed(
            "string",
            "What comes before the op's name in snake case, such as npu_. Default: none.",
            pattern=f"^({NAME})?{END}",
            title="the start of an ASCII identifier",
        ),
        "include": typed(
            ["string", "array"],
            "The headers that define the macro. Default: npu_cpp_extension.h, from torch-npu.",
            items={"type": "string"} | header,
            **header,
        ),
        "macro": IDENTIFIER | {"description": "The macro that calls an aclnn function. Default: EXEC_NPU_CMD_EXT."},
    }
    return record("Settings for the PyTorch bindings, which `files` turns on.", keys, required=["namespace"])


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
    template_keys = {
        "path": typed(
            "string", f"Where to write the file. {_PLACEHOLDERS} With {SOC}, each chip has a file.", minLength=1
        ),
        "template": typed("string", "The path of the Jinja2 template, relative to the project file.", minLength=1),
    }
    own = record(
        "A file that is generated from your own Jinja2 template.", template_keys, required=["path", "template"]
    )
    built_in: Schema = {}
    for kind, backend in BACKENDS.items():
        description = f"Where to write {backend.summary}. {_PLACEHOLDERS}"
        if backend.included_by:
            description = f"Where to write {backend.summary}. Default: beside the {backend.included_by} file."
        path = typed(["string", "null"], description, minLength=1, examples=[backend.default_path])
        built_in[kind] = path if kind in _RESERVED_KINDS else own | path | {"type": ["string", "null", "object"]}
    return record(
        "The path of each kind of generated file, relative to this file. A kind that is not listed is not generated. "
        "Example: {def: 'op_host/{name}_def.cpp'}.",
        built_in,
        additionalProperties=own,
    )
