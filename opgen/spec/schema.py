"""The JSON Schema of a spec, made from the vocabulary so that it cannot disagree with it.

Words that a project can add to (variables, sets, chips, kinds of output) are `examples`, which editors offer as
completions. They are checked when the op is built.
"""

from collections.abc import Iterable

from opgen.base.catalog import WARNINGS
from opgen.base.words import value_text
from opgen.model import vocabulary as cann
from opgen.model.cases import Standard
from opgen.model.terms import AttrType, DependScope, FollowType, ParamType, ValueDepend
from opgen.yamldoc.schemas import DIALECT, END, IDENTIFIER, NAME, named, one_of, record, ref, typed, word_list
from opgen.yamldoc.validate import Schema

_SCALAR = ["string", "number", "boolean"]
_DOTTED = "^[^.].*\\..+"


def _prose(description: str) -> Schema:
    languages = {"en": typed("string", "The text in English."), "zh": typed("string", "The text in Chinese.")}
    return record(description, languages, minProperties=1) | {"type": ["string", "object"]}


def _tensor_keys() -> Schema:
    def switch(description: str) -> Schema:
        return typed(["boolean", "null"], description)

    forms = "a variable, one {} for every signature, or a list with one entry per signature"
    init_entry = record(
        "The value for one dtype.",
        {
            "type": typed("string", "Its dtype.", examples=list(cann.INIT_VALUE_TYPES)),
            "value": typed("number", "The value."),
        },
        required=["type", "value"],
    )
    return {
        "param_type": one_of(ParamType.words(), "Whether the tensor must be given; dynamic is a list.", nullable=True),
        "dtype": ref("dtypes", f"The dtypes: {forms.format('dtype')}."),
        "format": ref("formats", f"The formats: {forms.format('format')}. ND if left out; null makes no call."),
        "unknown_shape_format": ref("formats", "The formats for dynamic shapes. As `format` if left out."),
        "dtype_list": ref("dtypes", "Dtypes that CANN crosses with everything else, in place of `dtype`."),
        "format_list": ref("formats", "Formats that CANN crosses with everything else, in place of `format`."),
        "dtype_for_bin_query": ref("dtypes", "The dtypes by which a prebuilt kernel is looked up."),
        "format_for_bin_query": ref("formats", "The formats by which a prebuilt kernel is looked up."),
        "follow": typed(["string", "null"], "The input whose dtype, format and shape this tensor takes."),
        "follow_type": one_of(FollowType.words(), "What `follow` takes; all if left out.", nullable=True),
        "value_depend": one_of(ValueDepend.words(), "The host needs this input's values.", nullable=True),
        "depend_scope": one_of(DependScope.words(), "When `value_depend` needs them; all if left out.", nullable=True),
        "auto_contiguous": switch("aclnn makes the input contiguous before the kernel runs."),
        "ignore_contiguous": switch("The kernel takes an input that is not contiguous."),
        "scalar": switch("aclnn takes the input as a scalar."),
        "scalar_list": switch("aclnn takes the input as a list of scalars."),
        "to": typed(["string", "null"], "The dtype that a scalar is converted to, or an input whose dtype it takes."),
        "output_shape_depend_on_compute": switch("The output's shape is known only once the kernel has run."),
        "init_value": typed(
            ["integer", "array", "null"],
            "What the output holds before the kernel runs: 0, or a list of {type, value}.",
            items=init_entry,
            minItems=1,
        ),
        "version": ref("version"),
        "comment": ref("comment"),
        "doc": _prose("Text for the docs, the README, the prototype and the kernel's docstring."),
        "proto_extra_dtypes": ref("dtypes", "More dtypes for the graph prototype, or groups such as NumberType()."),
    }


def _attr() -> Schema:
    type_name = one_of(AttrType.words(), "The attribute's type. A dtype is an Int in the def.")
    keys = {
        "type": type_name,
        "default": typed([*_SCALAR, "array"], "The default in the def. It makes the attribute optional."),
        "optional": typed("boolean", "Whether a caller may leave it out. If left out, whether it has a default."),
        "implied_default": typed([*_SCALAR, "array"], "A default for the kernel, prototype and docs, but not the def."),
        "binds": typed("string", "The variable whose value this dtype attribute picks in the kernel."),
        "version": ref("version"),
        "comment": ref("comment"),
        "doc": _prose("Text for the docs, the README, the prototype and the kernel's docstring."),
    }
    attr = record("An attribute, or just its type for a required one.", keys, required=["type"])
    attr["examples"] = AttrType.words()
    return attr | {"type": ["string", "object"], "if": {"type": "string"}, "then": type_name}


def _signatures() -> Schema:
    every_word = [*cann.DTYPES, *cann.FORMATS]
    cell = word_list(every_word, "A dtype, format or set. A list expands its row, the first cell fastest.")
    row = typed("array", "A row with one cell for each variable.", items=cell, title="a row, such as [int8, float32]")
    return typed(
        "object",
        "Axes that bind variables to dtypes or formats. The signatures are their product, the first axis fastest.",
        propertyNames={"pattern": f"^{NAME}( *, *{NAME})*{END}", "title": "a variable, or several with commas"},
        patternProperties={",": typed("array", "Rows that tie several variables together.", items=row)},
        additionalProperties=word_list(every_word, "The variable's dtypes or formats: one, a list or a set."),
    )


def _settings(description: str, settings: dict[str, cann.Setting], dotted: Iterable[str]) -> Schema:
    item = typed([*_SCALAR, "null"], "An ExtendCfgInfo item. The value keeps its text as typed.")
    keys = {
        name: typed(
            ["boolean", "null"] if isinstance(setting.default, bool) else ["string", "number", "null"],
            f"{setting.setter}; {value_text(setting.default)} if left out. null makes no call.",
        )
        for name, setting in settings.items()
    }
    return record(description, keys | dict.fromkeys(dotted, item), patternProperties={_DOTTED: item})


def _chip() -> Schema:
    keys = {
        "socs": word_list(cann.SOCS, "Chips or sets of chips. A chip stands in one entry only.") | {"minItems": 1},
        "config": _settings("The six flags, and ExtendCfgInfo items under dotted keys.", cann.FLAGS, cann.CONFIG_KEYS),
        "signatures": ref("signatures", "Axes that rebind variables for these chips."),
        "inputs": ref("tensors", "Changes to the op's inputs on these chips, key by key."),
        "outputs": ref("tensors", "Changes to the op's outputs on these chips, key by key."),
    }
    return record("Chips that share their settings.", keys, required=["socs"])


def _cpp() -> Schema:
    function = {"type": "string", "pattern": f"^(::)?{NAME}(::{NAME})*(<[\\w:, ]+>)?{END}", "title": "a C++ name"}
    callbacks = cann.OP_CALLBACKS | cann.AICORE_CALLBACKS
    header = {"type": "string", "pattern": f'^(<[^<>"\\n]+>|"[^<>"\\n]+"|[^<>"\\n]+){END}', "title": "a header's name"}
    keys = {
        "tables": one_of(("inline", "static", "anonymous"), "Whether lists stand in the calls or in named vectors."),
        "config_name": IDENTIFIER | {"description": "The config variable; aicoreConfig if left out."},
        "includes": typed("array", "More headers, such as my_tiling.h or <map>.", items=header),
        "preamble": typed("string", "Verbatim C++ before namespace ops."),
        "epilogue": typed("string", "Verbatim C++ after namespace ops."),
        "callbacks": record(
            "The function for each kind of callback.",
            {kind: function | {"description": f"The function for {setter}."} for kind, setter in callbacks.items()},
        ),
    }
    return record("What only concerns the C++ text.", keys)


def _prototype() -> Schema:
    def tensors(param_types: list[str]) -> Schema:
        keys = {
            "name": IDENTIFIER | {"description": "Its name in the prototype."},
            "param_type": one_of(param_types, "Whether a graph must give it; dynamic is a list."),
            "without_dtypes": word_list(cann.DTYPES, "Dtypes of the def that the prototype does not accept."),
        }
        return named("Tensors that differ from the def's, by their names in the def.", record("What differs.", keys))

    attr_keys = {
        "type": one_of(AttrType.words(), "The type in the prototype. A dtype is CANN's Type."),
        "default": typed([*_SCALAR, "array"], "The default in the prototype. It makes the attribute optional."),
        "optional": typed("boolean", "Whether a graph may leave it out."),
    }
    attr = record("What differs. null leaves the attribute out.", attr_keys) | {"type": ["object", "null"]}
    keys = {
        "ties": named("DATATYPE symbols.", word_list((), "The tensors that must have the same dtype.")),
        "inputs": tensors(["required", "optional", "dynamic"]),
        "outputs": tensors(["required", "dynamic"]),
        "attrs": named("Attributes that differ from the def's, or that the def does not have.", attr),
        "doc": typed("string", "Doxygen text for the comment above REG_OP."),
        "notes": typed("string", "Text for the comment about the file."),
        "header": typed(
            ["string", "null"], "The licence notice, if not that of the other outputs. null is the project's."
        ),
    }
    return record("What the graph prototype says that the def does not.", keys)


def _mc2() -> Schema:
    server = one_of(cann.HCCL_SERVER_TYPES, "The engine that runs the communication.")
    keys = {
        "hccl_groups": word_list((), "The string attributes that name communication groups."),
        "hccl_server_types": typed(
            ["string", "object"],
            "The communication engine: one for all chips, or one for each chip or set, with `all` for the rest.",
            additionalProperties=server,
            **{"if": {"type": "string"}, "then": server},
        ),
    }
    return record("Settings of an op that computes and communicates.", keys)


def _case() -> Schema:
    # `model.call_reading` checks the tensors, as it does for the Python API.
    tensors = "a shape, or a mapping with shape, value, range, dtype and format"
    keys = {
        "inputs": typed("object", f"Each input: {tensors}. Leave out an absent one."),
        "attrs": typed("object", "The attributes. Those that are left out have their defaults."),
        "outputs": typed("object", f"What to expect of some outputs: {tensors}."),
        "fails": typed("boolean", "Whether the op must reject this call."),
    }
    return record("One call of the op.", keys)


def _tolerance() -> Schema:
    standard = one_of(["exact", *(each.value for each in Standard)], "How CANN's test kit compares a result.")
    tolerance = typed(["string", "object"], "One standard, or one for each dtype.", additionalProperties=standard)
    return tolerance | {"if": {"type": "string"}, "then": standard}


def spec_schema(kinds: Iterable[str] = ()) -> Schema:
    """`kinds` are the kinds of output that editors offer in `skip` and `files`."""
    kind = {"type": "string", "examples": list(kinds)}
    tensor_keys = _tensor_keys()
    end = ["number", "string"]
    bound = record(
        "The range that runs on AI Core, ends included.",
        {"min": typed(end, "The least value: a number or a constant."), "max": typed(end, "The greatest value.")},
        minProperties=1,
    )
    sections = {name: word_list((), f"Text for CommentSection::{cpp}.") for name, cpp in cann.COMMENT_SECTIONS.items()}
    keys = {
        "op": IDENTIFIER | {"description": "The op's type, such as ScaledAdd. The file's stem names the outputs."},
        "header": typed("string", "The licence notice on top of each output, in place of the project's."),
        "brief": _prose("What the op does, for the docs, the README, the prototype and the kernel's docstring."),
        "formula": typed("string", "What the op computes, in LaTeX, for the docs and the README."),
        "signatures": ref("signatures", _signatures()["description"]),
        "defaults": record("Keys for every tensor that does not state them.", tensor_keys),
        "inputs": ref("tensors", "The inputs, in order."),
        "outputs": ref("tensors", "The outputs, in order. One that shares an input's name works in place."),
        "attrs": named("The attributes, in order.", ref("attr")),
        "aicore": typed("array", "The chips on whose AI Core the op runs.", items=ref("chip")),
        "also_on": word_list(cann.SOCS, "Chips whose kernels ship elsewhere. Only the README and the docs list them."),
        "aicpu": _settings("Settings for AI CPU.", cann.CPU_SETTINGS["aicpu"], cann.CPU_KEYS),
        "hostcpu": _settings("Settings for the host's CPU.", cann.CPU_SETTINGS["hostcpu"], cann.CPU_KEYS),
        "mc2": _mc2(),
        "enable_fall_back": typed("boolean", "A graph may fall back to the op's aclnn API."),
        "format_match_mode": one_of(cann.FORMAT_MATCH_MODES, "How strictly aclnn matches formats.", nullable=True),
        "launch_with_zero_ele_output_tensors": typed("boolean", "Launch the kernel even when the outputs are empty."),
        "comment": record("Comments that CANN copies into the prototype that it generates.", sections),
        "constants": named("Named numbers for `check_support` and `shapes`.", typed("number", "The constant's value.")),
        "check_support": named("Attribute ranges outside which the op leaves AI Core.", bound),
        "cpp": _cpp(),
        "prototype": _prototype(),
        "shapes": typed("string", "A rule that checks the inputs' shapes and gives the outputs', as in y = x."),
        "reference": typed("string", "The body of a Python function that sees np, the inputs and the attributes."),
        "torch": typed("string", "The same computation in PyTorch: a function body that sees torch."),
        "tolerance": _tolerance(),
        "cases": typed("object", "Test cases by name.", additionalProperties=_case()),
        "aclnn": typed("boolean", "Whether op_build writes this op's aclnn API, in place of the project's setting."),
        "allow": typed("array", "Warnings to silence.", items={"type": "string", "examples": sorted(WARNINGS)}),
        "skip": typed("array", "Kinds of output to leave to people.", items=kind),
        "files": typed(
            "object",
            "Paths for kinds of output, relative to this spec. They override the project's.",
            propertyNames=kind,
            additionalProperties=typed("string", "The output's path.", minLength=1),
        ),
    }
    dtypes = word_list(cann.DTYPES, "A variable, a dtype, a set or a list.", nullable=True)
    tensor = dtypes | record("A tensor, or just its dtype.", tensor_keys) | {"type": ["string", "array", "object"]}
    definitions = {
        "signatures": _signatures(),
        "tensors": named("Tensors by name.", ref("tensor")),
        "tensor": tensor,
        "dtypes": dtypes,
        "formats": word_list(cann.FORMATS, "A variable, a format, a set or a list.", nullable=True),
        "attr": _attr(),
        "chip": _chip(),
        "version": typed(["integer", "null"], "The aclnn API version that adds it.", minimum=0, maximum=2**32 - 1),
        "comment": typed(["string", "null"], "A comment that CANN copies into the prototype that it generates."),
    }
    spec = record("One CANN operator.", keys, required=["op"])
    return {"$schema": DIALECT, "title": "an opgen spec", **spec, "$defs": definitions}
