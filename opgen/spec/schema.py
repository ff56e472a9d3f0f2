"""The JSON Schema of a spec, made from the vocabulary so that it cannot disagree with it.

Words that a project can add to (variables, sets, chips, kinds of output) are `examples`, which editors offer as
completions. They are checked when the op is built.
"""

from collections.abc import Iterable

from opgen.base.catalog import WARNINGS
from opgen.base.words import value_text
from opgen.model import vocabulary as cann
from opgen.model.terms import INFER_WORDS, AttrType, DependScope, FollowType, ParamType, ValueDepend
from opgen.model.tolerance import ALIASES, LEVELS, Standard
from opgen.yamldoc.schemas import DIALECT, END, IDENTIFIER, NAME, named, one_of, record, ref, typed, word_list
from opgen.yamldoc.validate import Schema

_SCALAR = ["string", "number", "boolean"]
_DOTTED = "^[^.].*\\..+"


def _prose(description: str) -> Schema:
    languages = {
        "en": typed("string", "The text in English. If it is omitted, the Chinese text is used."),
        "zh": typed("string", "The text in Chinese. If it is omitted, the English text is used."),
    }
    usage = (
        "It appears in the docs, the README, the prototype and the reference file. Write text, or {en: ..., zh: ...}."
    )
    return record(f"{description} {usage}", languages, minProperties=1) | {"type": ["string", "object"]}


def _header(description: str, *other_types: str) -> Schema:
    item = {"type": ["integer", "string"]}
    years = typed(["integer", "string", "array"], "The copyright years, such as 2026 or 2025-2026.", items=item)
    usage = "Write its text, or {years: ...} for the project's notice with other copyright years."
    schema = record(f"{description} {usage}", {"years": years}, required=["years"])
    return schema | {"type": ["string", "object", *other_types]}


def _tensor_keys() -> Schema:
    def switch(description: str) -> Schema:
        return typed(["boolean", "null"], description)

    forms = "a variable from `signatures`, one {} for all signatures, or a list whose entry i belongs to signature i"
    init_entry = record(
        "The init value for one dtype. Example: {type: int32, value: 1}.",
        {
            "type": typed("string", "The dtype of the init value.", examples=list(cann.INIT_VALUE_TYPES)),
            "value": typed("number", "The number that fills the output."),
        },
        required=["type", "value"],
    )
    return {
        "param_type": one_of(
            ParamType.words(),
            "Whether the caller must pass this tensor. `dynamic` means a list of tensors. Default: required.",
            nullable=True,
        ),
        "dtype": ref("dtypes", f"The tensor's dtype: {forms.format('dtype')}. Example: T."),
        "format": ref(
            "formats",
            f"The tensor's format: {forms.format('format')}. Default: ND. With null, the def does not call Format.",
        ),
        "unknown_shape_format": ref(
            "formats",
            "The tensor's format when shapes are dynamic (UnknownShapeFormat). Write it like `format`. "
            "Default: the same as `format`, or not set if a `dtype_list` or `format_list` has several entries.",
        ),
        "dtype_list": ref(
            "dtypes",
            "Dtypes that are all allowed with every signature (DataTypeList): CANN registers every combination. "
            "Use it instead of `dtype`. Example: [bool, uint8].",
        ),
        "format_list": ref(
            "formats",
            "Formats that are all allowed with every signature (FormatList): CANN registers every combination. "
            "Use it instead of `format`. Example: [ND, NCHW].",
        ),
        "dtype_for_bin_query": ref(
            "dtypes",
            "The dtypes that CANN uses to look up a prebuilt kernel (DataTypeForBinQuery), "
            "so that several dtypes can share one kernel. Give one for each entry of `dtype` or `dtype_list`.",
        ),
        "format_for_bin_query": ref(
            "formats",
            "The formats that CANN uses to look up a prebuilt kernel (FormatForBinQuery), "
            "so that several formats can share one kernel. Give one for each entry of `format` or `format_list`.",
        ),
        "follow": typed(
            ["string", "null"], "The name of an input. This tensor gets the same dtype, format and shape as that input."
        ),
        "follow_type": one_of(
            FollowType.words(), "What this tensor copies from the input in `follow`. Default: all.", nullable=True
        ),
        "value_depend": one_of(
            ValueDepend.words(),
            "Set this if host code, such as tiling, reads the values of this input (ValueDepend).",
            nullable=True,
        ),
        "depend_scope": one_of(
            DependScope.words(),
            "Which host code reads the values of a `value_depend` input: all of it, or only tiling. Default: all.",
            nullable=True,
        ),
        "auto_contiguous": switch("If true, the aclnn API makes this input contiguous before the kernel runs."),
        "ignore_contiguous": switch("If true, the kernel accepts this input even if it is not contiguous."),
        "scalar": switch("If true, the aclnn API takes this input as a scalar instead of a tensor."),
        "scalar_list": switch("If true, the aclnn API takes this input as a list of scalars."),
        "to": typed(
            ["string", "null"],
            "For a scalar input: the dtype to convert it to, or the name of an input whose dtype is used.",
        ),
        "output_shape_depend_on_compute": switch(
            "If true, the shape of this output is known only after the kernel has run, as in NonZero."
        ),
        "init_value": typed(
            ["integer", "array", "null"],
            "The value that fills this output before the kernel runs: 0, or a list such as [{type: int32, value: 1}].",
            items=init_entry,
            minItems=1,
        ),
        "version": ref("version"),
        "comment": ref("comment"),
        "doc": _prose("A description of this tensor."),
        "proto_extra_dtypes": ref(
            "dtypes", "Extra dtypes that only the graph prototype accepts. Groups such as NumberType() are allowed too."
        ),
    }


def _attr() -> Schema:
    type_name = one_of(AttrType.words(), "The attribute's type. The type `dtype` becomes Int in the def.")
    keys = {
        "type": type_name,
        "default": typed(
            [*_SCALAR, "array"], "The default value, which is written in the def. It makes the attribute optional."
        ),
        "optional": typed(
            "boolean",
            "Whether the caller can omit this attribute. By default, it is optional only if it has a `default`.",
        ),
        "implied_default": typed(
            [*_SCALAR, "array"],
            "A default value for the reference function, the prototype and the docs. It is not written in the def. "
            "Use it with `optional: true`.",
        ),
        "binds": typed(
            "string",
            "For a dtype attribute: the variable from `signatures` that this attribute chooses. "
            "With `binds: Y`, the outputs that have `dtype: Y` get the attribute's value as their dtype.",
        ),
        "version": ref("version"),
        "comment": ref("comment"),
        "doc": _prose("A description of this attribute."),
    }
    attr = record("An attribute. For a required one, the type alone is enough: `axis: int`.", keys, required=["type"])
    attr["examples"] = AttrType.words()
    return attr | {"type": ["string", "object"], "if": {"type": "string"}, "then": type_name}


def _signatures(vocabulary: cann.Vocabulary) -> Schema:
    every_word = [*vocabulary.dtypes, *cann.FORMATS]
    cell = word_list(
        every_word,
        "A dtype, a format, a set or a list. A list gives one row for each of its entries. "
        "With several lists in a row, every combination is used, and the first list changes fastest.",
    )
    row = typed(
        "array",
        "One allowed combination, with one value for each variable.",
        items=cell,
        title="a row, such as [int8, float32]",
    )
    return typed(
        "object",
        "The allowed combinations of dtypes and formats. Each key defines a variable that tensors can use, as in `T: "
        "[float16, float32]`. With several keys, every combination is a signature, and the first key changes "
        "fastest. To allow only some combinations, list them as rows: `X, Y: [[int8, float16], [int32, float32]]`.",
        propertyNames={"pattern": f"^{NAME}( *, *{NAME})*{END}", "title": "a variable, or several with commas"},
        patternProperties={
            ",": typed(
                "array",
                "The allowed combinations of these variables, one in each row. "
                "Example: [[int8, float16], [int32, float32]].",
                items=row,
            )
        },
        additionalProperties=word_list(
            every_word,
            "The dtypes or formats that this variable can have: one name, a list, or a set from the project file.",
        ),
    )


def _settings(description: str, settings: dict[str, cann.Setting], dotted: Iterable[str]) -> Schema:
    item = typed(
        [*_SCALAR, "null"], "A setting that the def passes to ExtendCfgInfo. The value is kept exactly as you write it."
    )
    keys = {
        name: typed(
            ["boolean", "null"] if isinstance(setting.default, bool) else ["string", "number", "null"],
            f"The value that the def passes to {setting.setter}. Default: {value_text(setting.default)}. "
            "With null, the def does not make this call.",
        )
        for name, setting in settings.items()
    }
    return record(description, keys | dict.fromkeys(dotted, item), patternProperties={_DOTTED: item})


def _chip(vocabulary: cann.Vocabulary) -> Schema:
    keys = {
        "socs": word_list(
            vocabulary.socs, "The chips, or sets of chips, such as [ascend910b]. Each chip can be in only one entry."
        )
        | {"minItems": 1},
        "config": _settings(
            "The OpAICoreConfig of these chips: six flags, and keys with a dot for ExtendCfgInfo. "
            "Example: {dynamic_format: false, opFile.value: add_apt}.",
            cann.FLAGS,
            cann.CONFIG_KEYS,
        ),
        "signatures": ref(
            "signatures",
            "Different values for the op's variables on these chips. It can also add variables. "
            "Example: {T: [float16]}.",
        ),
        "inputs": ref(
            "tensors",
            "Changes to the op's inputs on these chips. Other keys keep their values. Example: {x: {format: NCHW}}.",
        ),
        "outputs": ref(
            "tensors",
            "Changes to the op's outputs on these chips. Other keys keep their values. Example: {y: {format: NCHW}}.",
        ),
    }
    return record("A group of chips that have the same settings.", keys, required=["socs"])


def _cpp() -> Schema:
    function = {"type": "string", "pattern": f"^(::)?{NAME}(::{NAME})*(<[\\w:, ]+>)?{END}", "title": "a C++ name"}
    callbacks = cann.OP_CALLBACKS | cann.AICORE_CALLBACKS
    header = {"type": "string", "pattern": f'^(<[^<>"\\n]+>|"[^<>"\\n]+"|[^<>"\\n]+){END}', "title": "a header name"}
    keys = {
        "tables": one_of(
            ("inline", "static", "anonymous"),
            "Where the def puts its lists of dtypes and formats: in the calls (inline, the default), "
            "in static vectors (static), or in vectors in an anonymous namespace (anonymous).",
        ),
        "config_name": IDENTIFIER | {"description": "The name of the OpAICoreConfig variable. Default: aicoreConfig."},
        "includes": typed("array", "Extra headers that the def includes, such as my_tiling.h or <map>.", items=header),
        "preamble": typed("string", "C++ code that is copied into the def before `namespace ops`."),
        "epilogue": typed("string", "C++ code that is copied into the def after `namespace ops`."),
        "callbacks": record(
            "The C++ functions that the def registers as callbacks. Example: {tiling: optiling::Tiling}.",
            {
                kind: function | {"description": f"The C++ function that the def passes to {setter}."}
                for kind, setter in callbacks.items()
            },
        ),
    }
    return record("Settings for the def's C++ file: layout, headers, callbacks and extra code.", keys)


def _prototype(vocabulary: cann.Vocabulary) -> Schema:
    def tensors(param_types: list[str]) -> Schema:
        keys = {
            "name": IDENTIFIER | {"description": "The tensor's name in the prototype, if it differs from the def."},
            "param_type": one_of(
                param_types, "Whether a graph must pass this tensor. `dynamic` means a list of tensors."
            ),
            "without_dtypes": word_list(
                vocabulary.dtypes, "Dtypes that the def accepts for this tensor, but the prototype does not."
            ),
        }
        return named(
            "Tensors that are different in the prototype. Use their names from the def. Example: {x: {name: data}}.",
            record("How this tensor differs from the def.", keys),
        )

    attr_keys = {
        "type": one_of(
            AttrType.words(), "The attribute's type in the prototype. The type `dtype` becomes CANN's Type."
        ),
        "default": typed([*_SCALAR, "array"], "The default value in the prototype. It makes the attribute optional."),
        "optional": typed("boolean", "Whether a graph can omit this attribute."),
    }
    attr = record("How this attribute differs from the def. With null, the prototype does not have it.", attr_keys) | {
        "type": ["object", "null"]
    }
    keys = {
        "ties": named(
            "For each DATATYPE symbol, the tensors that must have the same dtype. Example: {T: [x, y]}.",
            word_list((), "The tensors that must have the same dtype."),
        ),
        "inputs": tensors(["required", "optional", "dynamic"]),
        "outputs": tensors(["required", "dynamic"]),
        "attrs": named("Attributes that are different in the prototype, or that only the prototype has.", attr),
        "doc": typed("string", "Doxygen text for the comment above REG_OP."),
        "notes": typed("string", "Text for the comment at the top of the prototype's file."),
        "header": _header(
            "The prototype's licence notice, if it differs from the other generated files. "
            "With null, the project's notice is used.",
            "null",
        ),
    }
    return record("The differences between the graph prototype (REG_OP) and the def.", keys)


def _binding() -> Schema:
    keys = {
        "name": IDENTIFIER
        | {"description": "The function's name in torch.ops. Default: the project's prefix and the op in snake case."},
        "schema": typed(
            "string",
            "The function's PyTorch schema. Its arguments match the def's inputs and attributes by name. "
            "Example: scaled_add(Tensor x1, Tensor x2, float alpha=1.0) -> Tensor.",
        ),
        "pass": named(
            "What to pass for the inputs and attributes that the schema does not have under the same name. "
            "For an output, the argument that receives it, or its shape. "
            'Example: {rows: x, row_stride: "stride(cache, 0)"}.',
            typed(
                [*_SCALAR, "array", "null"],
                "An expression over the schema's arguments, in the language of `shapes`. "
                "It can also use stride(t, axis), or be None.",
                items={"type": _SCALAR},
            ),
        ),
        "returns": word_list((), "The outputs that the function returns, in order. Default: all that it allocates."),
        "zeros": word_list((), "The outputs that are filled with zeros before the kernel runs."),
    }
    return record("How the op's PyTorch binding differs from the default one.", keys)


def _mc2() -> Schema:
    server = one_of(cann.HCCL_SERVER_TYPES, "The engine that runs the HCCL communication.")
    keys = {
        "hccl_groups": word_list((), "The string attributes that contain the names of HCCL communication groups."),
        "hccl_server_types": typed(
            ["string", "object"],
            "The engine that runs the HCCL communication: one for all chips, or one for each chip or set. "
            "The key `all` covers the other chips. Example: {all: aicpu, ascend950: ccu}.",
            additionalProperties=server,
            **{"if": {"type": "string"}, "then": server},
        ),
    }
    return record("Settings for an MC2 op, which combines computation with communication between devices.", keys)


def _case() -> Schema:
    # `model.call_reading` checks the tensors, as it does for the Python API.
    tensors = (
        "a shape such as [2, 3], or a mapping with the keys shape, value, range, dtype, format, "
        "origin_shape and origin_format"
    )
    keys = {
        "inputs": typed(
            "object",
            f"The inputs by name. Each is {tensors}. A shape alone means random data. You can omit an optional input.",
        ),
        "attrs": typed("object", "The attribute values by name. An attribute that is omitted has its default value."),
        "outputs": typed(
            "object", f"The expected outputs by name. Each is {tensors}. You do not have to list all outputs."
        ),
        "fails": typed("boolean", "If true, the op must reject this call."),
    }
    return record("One test case: the inputs and attributes of a call, and the expected result.", keys)


def _tolerance() -> Schema:
    names = [*ALIASES, *(each.value for each in Standard)]
    standard = one_of(names, "How CANN's test kit compares the device's output with the reference.")
    keys = {
        "standard": standard,
        "level": one_of(LEVELS, "How strict cross_check is: L0, L1 (the default) or L2 (the strictest)."),
    }
    or_standard = {"type": ["string", "object"], "if": {"type": "string"}, "then": standard}
    for_dtype = record("The standard for outputs of this dtype, with or without a level.", keys, required=["standard"])
    tolerance = record(
        "How CANN's test kit compares the device's output with the reference: one standard for all dtypes, "
        "or one for each dtype. Example: exact, {standard: cross_check, level: L2}, or {float32: stat_rel_err}.",
        # `level` can also be the name of a project's set of dtypes.
        keys | {"level": one_of([*LEVELS, *names], keys["level"]["description"])},
        additionalProperties=for_dtype | or_standard,
    )
    return tolerance | or_standard


def spec_schema(kinds: Iterable[str] = (), vocabulary: cann.Vocabulary = cann.BUILT_IN) -> Schema:
    """`kinds` are the kinds of output that editors offer in `skip` and `files`."""
    kind = {"type": "string", "examples": list(kinds)}
    tensor_keys = _tensor_keys()
    end = ["number", "string"]
    bound = record(
        "The values of this attribute for which the op runs on AI Core. Both `min` and `max` are included.",
        {
            "min": typed(end, "The smallest supported value: a number, or a name from `constants`."),
            "max": typed(end, "The largest supported value: a number, or a name from `constants`."),
        },
        minProperties=1,
    )
    sections = {
        name: word_list((), f"Text that the def passes to Comment(CommentSection::{cpp}, ...).")
        for name, cpp in cann.COMMENT_SECTIONS.items()
    }
    keys = {
        "op": IDENTIFIER
        | {"description": "The op's type name, such as ScaledAdd. Generated files are named after the spec file."},
        "header": _header("The licence notice at the top of each generated file. It overrides the project's `header`."),
        "brief": _prose("A short description of what the op does."),
        "formula": typed(
            "string", "The op's formula in LaTeX, for the docs and the README. Do not put it in double quotes."
        ),
        "signatures": ref("signatures", _signatures(vocabulary)["description"]),
        "defaults": record(
            "Default keys for all inputs and outputs. A tensor's own keys override them. Example: {dtype: T}.",
            tensor_keys,
        ),
        "inputs": ref("tensors", "The op's inputs by name, in order. `x: T` is short for `x: {dtype: T}`."),
        "outputs": ref(
            "tensors",
            "The op's outputs by name, in order. An output with the same name as an input is written in place.",
        ),
        "attrs": named(
            "The op's attributes by name, in order. Example: {alpha: {type: float, default: 1.0}}.", ref("attr")
        ),
        "aicore": typed(
            "array",
            "The chips on which the op runs on AI Core, with one entry for each group of chips that have the same "
            "settings. Example: [{socs: [ascend910b]}].",
            items=ref("chip"),
        ),
        "also_on": word_list(
            vocabulary.socs,
            "Other chips that support the op, with kernels that are delivered separately. "
            "The README and the docs list them, but the def does not.",
        ),
        "aicpu": _settings("Settings for running the op on AI CPU.", cann.CPU_SETTINGS["aicpu"], cann.CPU_KEYS),
        "hostcpu": _settings(
            "Settings for running the op on the host CPU.", cann.CPU_SETTINGS["hostcpu"], cann.CPU_KEYS
        ),
        "mc2": _mc2(),
        "enable_fall_back": typed(
            "boolean", "If true, a graph can fall back to calling the op's aclnn API (EnableFallBack)."
        ),
        "format_match_mode": one_of(
            cann.FORMAT_MATCH_MODES,
            "How strictly the aclnn API checks the formats of tensors (FormatMatchMode).",
            nullable=True,
        ),
        "launch_with_zero_ele_output_tensors": typed(
            "boolean", "If true, the kernel is launched even when the outputs are empty."
        ),
        "comment": record(
            "Comments by section. CANN's own generator copies them into the prototype that it writes.", sections
        ),
        "constants": named(
            "Named numbers that `check_support` and `shapes` can use. Example: {MAX_LISTS: 64}.",
            typed("number", "The constant's value."),
        ),
        "check_support": named(
            "The range of each attribute that the AI Core kernel supports. "
            "Outside these ranges, CANN does not run the op on AI Core. Example: {N: {min: 1, max: 64}}.",
            bound,
        ),
        "cpp": _cpp(),
        "prototype": _prototype(vocabulary),
        "shapes": typed(
            "string",
            "The shape rule. It checks the input shapes and computes the output shapes, "
            "and opgen generates InferShape from it. A tensor's name means its shape. Example: y = broadcast(x1, x2).",
        ),
        "infer": typed(
            "array",
            "The functions that the generated inference registers. It needs `shapes`. Default: [shape, dtype].",
            items=one_of(INFER_WORDS, "shape is InferShape, dtype is InferDataType, and range is InferShapeRange."),
        ),
        "binding": _binding(),
        "reference": typed(
            "string",
            "The reference function: the body of a Python function that computes the outputs with NumPy. "
            "It can use `np`, the inputs and the attributes. Example: return x1 + alpha * x2.",
        ),
        "torch": typed(
            "string",
            "The same computation in PyTorch, which `opgen test` compares with the reference function. "
            "It is the body of a Python function that can use `torch`, the inputs and the attributes.",
        ),
        "prepare": typed(
            "string",
            "Makes random inputs valid, for `opgen test` and the test kit. It is the body of a Python function that "
            "can use `np`, the inputs and the attributes, and returns all inputs. Example: return np.abs(x).",
        ),
        "tolerance": _tolerance(),
        "cases": typed(
            "object",
            "Test cases by name, for `opgen test` and CANN's test kit. Example: {small: {inputs: {x: [2, 3]}}}.",
            additionalProperties=_case(),
        ),
        "aclnn": typed(
            "boolean",
            "Whether CANN's op_build generates the aclnn API for this op. It overrides the project's `aclnn`.",
        ),
        "allow": typed(
            "array",
            "Rule ids of warnings that are not reported for this op, such as required-default.",
            items={"type": "string", "examples": sorted(WARNINGS)},
        ),
        "skip": typed(
            "array",
            "Kinds of file that opgen does not generate for this op, so that you can write them by hand. "
            "Example: [proto].",
            items=kind,
        ),
        "files": typed(
            "object",
            "The paths of generated files by kind, relative to this spec. They override the project's `files`. "
            "Example: {def: add_custom.cpp}.",
            propertyNames=kind,
            additionalProperties=typed(
                "string", "Where to write this kind of file, relative to the spec.", minLength=1
            ),
        ),
    }
    dtypes = word_list(
        vocabulary.dtypes,
        "A variable from `signatures`, a dtype, a set from the project file, or a list of dtypes.",
        nullable=True,
    )
    tensor = (
        dtypes
        | record("An input or an output. The dtype alone is enough: `x: T` is short for `x: {dtype: T}`.", tensor_keys)
        | {"type": ["string", "array", "object"]}
    )
    definitions = {
        "signatures": _signatures(vocabulary),
        "tensors": named("Tensors by name.", ref("tensor")),
        "tensor": tensor,
        "dtypes": dtypes,
        "formats": word_list(
            cann.FORMATS,
            "A variable from `signatures`, a format, a set from the project file, or a list of formats.",
            nullable=True,
        ),
        "attr": _attr(),
        "chip": _chip(vocabulary),
        "version": typed(
            ["integer", "null"],
            "The version of the aclnn API that adds this optional parameter. Older versions do not have it.",
            minimum=0,
            maximum=2**32 - 1,
        ),
        "comment": typed(
            ["string", "null"], "A comment that CANN's own generator copies into the prototype that it writes."
        ),
    }
    spec = record("An opgen spec, which describes one CANN operator.", keys, required=["op"])
    return {"$schema": DIALECT, "title": "an opgen spec", **spec, "$defs": definitions}
