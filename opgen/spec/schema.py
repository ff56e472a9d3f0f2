"""The JSON Schemas of a spec and of the project file, made from the vocabulary so that they cannot disagree with it.

A choice between shapes is written as a list of types and never as `oneOf`: each mistake then gives one error, at the
value that is wrong. Words that a project can add to (variables, sets, chips) are `examples`, which editors offer as
completions, and are checked when the op is built.
"""

import re
from collections.abc import Iterable
from typing import Any

from opgen.base.catalog import WARNINGS
from opgen.base.words import value_text
from opgen.model import vocabulary as cann
from opgen.yamldoc.validate import Schema

DIALECT = "https://json-schema.org/draft/2020-12/schema"
_NAME = "[A-Za-z_][A-Za-z0-9_]*"
_END = "$(?!\\n)"  # in Python, `$` alone also matches before a final line break
_SCALAR = ["string", "number", "boolean"]
_IDENTIFIER = {"type": "string", "pattern": f"^{_NAME}{_END}", "title": "an ASCII identifier"}
_DOTTED = "^[^.].*\\..+"


def _is(types: str | list[str], description: str, **keywords: Any) -> Schema:
    return {"description": description, "type": types, **keywords}


def _keys(description: str, properties: Schema, **keywords: Any) -> Schema:
    return _is("object", description, properties=properties, additionalProperties=False) | keywords


def _named(description: str, value: Schema) -> Schema:
    return _is("object", description, propertyNames=_IDENTIFIER, additionalProperties=value)


def _ref(name: str, description: str = "") -> Schema:
    return {"$ref": f"#/$defs/{name}"} | ({"description": description} if description else {})


def one_of(words: Iterable[str], description: str, *, nullable: bool = False) -> Schema:
    """One of a few fixed words, in any letter case."""
    words = list(words)
    any_case = re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", "|".join(words))
    choices = [{"enum": [*words, None] if nullable else words}, {"type": "string", "pattern": f"^({any_case}){_END}"}]
    return {"description": description, "anyOf": choices}


def _words(examples: Iterable[str], description: str, *, nullable: bool = False) -> Schema:
    """A word or a list of words."""
    word = {"type": "string", "examples": list(examples)}
    return word | _is(["string", "array", *["null"] * nullable], description, items=word)


def _tensor_keys() -> Schema:
    def switch(description: str) -> Schema:
        return _is(["boolean", "null"], description)

    forms = "a variable, one {} for every signature, or a list with one entry per signature"
    init_entry = _keys(
        "The value for one dtype.",
        {
            "type": _is("string", "Its dtype.", examples=list(cann.INIT_VALUE_TYPES)),
            "value": _is("number", "The value."),
        },
        required=["type", "value"],
    )
    return {
        "param_type": one_of(cann.PARAM_TYPES, "Whether the tensor must be given; dynamic is a list.", nullable=True),
        "dtype": _ref("dtypes", f"The dtypes: {forms.format('dtype')}."),
        "format": _ref("formats", f"The formats: {forms.format('format')}. ND if left out; null makes no call."),
        "unknown_shape_format": _ref("formats", "The formats for dynamic shapes. As `format` if left out."),
        "dtype_list": _ref("dtypes", "Dtypes that CANN crosses with everything else, in place of `dtype`."),
        "format_list": _ref("formats", "Formats that CANN crosses with everything else, in place of `format`."),
        "dtype_for_bin_query": _ref("dtypes", "The dtypes by which a prebuilt kernel is looked up."),
        "format_for_bin_query": _ref("formats", "The formats by which a prebuilt kernel is looked up."),
        "follow": _is(["string", "null"], "The input whose dtype, format and shape this tensor takes."),
        "follow_type": one_of(cann.FOLLOW_TYPES, "What `follow` takes; all if left out.", nullable=True),
        "value_depend": one_of(cann.VALUE_DEPENDS, "The host needs this input's values.", nullable=True),
        "depend_scope": one_of(cann.DEPEND_SCOPES, "When `value_depend` needs them; all if left out.", nullable=True),
        "auto_contiguous": switch("aclnn makes the input contiguous before the kernel runs."),
        "ignore_contiguous": switch("The kernel takes an input that is not contiguous."),
        "scalar": switch("aclnn takes the input as a scalar."),
        "scalar_list": switch("aclnn takes the input as a list of scalars."),
        "to": _is(["string", "null"], "The dtype that a scalar is converted to, or an input whose dtype it takes."),
        "output_shape_depend_on_compute": switch("The output's shape is known only once the kernel has run."),
        "init_value": _is(
            ["integer", "array", "null"],
            "What the output holds before the kernel runs: 0, or a list of {type, value}.",
            items=init_entry,
            minItems=1,
        ),
        "version": _ref("version"),
        "comment": _ref("comment"),
        "doc": _is("string", "Text for the docs, the prototype and the kernel's docstring."),
        "proto_extra_dtypes": _ref("dtypes", "Dtypes that the graph prototype accepts beyond those of the def."),
    }


def _attr() -> Schema:
    type_name = one_of(cann.ATTR_SETTERS, "The attribute's type. A dtype is an Int in the def.")
    keys = {
        "type": type_name,
        "default": _is([*_SCALAR, "array"], "The default in the def. It makes the attribute optional."),
        "optional": _is("boolean", "Whether a caller may leave it out. If left out, whether it has a default."),
        "implied_default": _is([*_SCALAR, "array"], "A default for the kernel, prototype and docs, but not the def."),
        "binds": _is("string", "The variable whose value this dtype attribute picks in the kernel."),
        "version": _ref("version"),
        "comment": _ref("comment"),
        "doc": _is("string", "Text for the docs, the prototype and the kernel's docstring."),
    }
    attr = _keys("An attribute, or just its type for a required one.", keys, required=["type"])
    attr["examples"] = list(cann.ATTR_SETTERS)
    return attr | {"type": ["string", "object"], "if": {"type": "string"}, "then": type_name}


def _signatures() -> Schema:
    every_word = [*cann.DTYPES, *cann.FORMATS]
    cell = _words(every_word, "A dtype, format or set. A list expands its row, the first cell fastest.")
    row = _is("array", "A row with one cell for each variable.", items=cell, title="a row, such as [int8, float32]")
    return _is(
        "object",
        "Axes that bind variables to dtypes or formats. The signatures are their product, the first axis fastest.",
        propertyNames={"pattern": f"^{_NAME}( *, *{_NAME})*{_END}", "title": "a variable, or several with commas"},
        patternProperties={",": _is("array", "Rows that tie several variables together.", items=row)},
        additionalProperties=_words(every_word, "The variable's dtypes or formats: one, a list or a set."),
    )


def _settings(description: str, settings: dict[str, cann.Setting], dotted: Iterable[str]) -> Schema:
    item = _is([*_SCALAR, "null"], "An ExtendCfgInfo item. The value keeps its text as typed.")
    keys = {
        name: _is(
            ["boolean", "null"] if isinstance(setting.default, bool) else ["string", "number", "null"],
            f"{setting.setter}; {value_text(setting.default)} if left out. null makes no call.",
        )
        for name, setting in settings.items()
    }
    return _keys(description, keys | dict.fromkeys(dotted, item), patternProperties={_DOTTED: item})


def _chip() -> Schema:
    keys = {
        "socs": _words(cann.SOCS, "Chips or sets of chips. A chip stands in one entry only.") | {"minItems": 1},
        "config": _settings("The six flags, and ExtendCfgInfo items under dotted keys.", cann.FLAGS, cann.CONFIG_KEYS),
        "signatures": _ref("signatures", "Axes that rebind variables for these chips."),
        "inputs": _ref("tensors", "Changes to the op's inputs on these chips, key by key."),
        "outputs": _ref("tensors", "Changes to the op's outputs on these chips, key by key."),
    }
    return _keys("Chips that share their settings.", keys, required=["socs"])


def _cpp() -> Schema:
    function = {"type": "string", "pattern": f"^(::)?{_NAME}(::{_NAME})*(<[\\w:, ]+>)?{_END}", "title": "a C++ name"}
    callbacks = cann.OP_CALLBACKS | cann.AICORE_CALLBACKS
    header = {"type": "string", "pattern": f'^(<[^<>"\\n]+>|"[^<>"\\n]+"|[^<>"\\n]+){_END}', "title": "a header's name"}
    keys = {
        "tables": one_of(("inline", "static", "anonymous"), "Whether lists stand in the calls or in named vectors."),
        "config_name": _IDENTIFIER | {"description": "The config variable; aicoreConfig if left out."},
        "includes": _is("array", "More headers, such as my_tiling.h or <map>.", items=header),
        "preamble": _is("string", "Verbatim C++ before namespace ops."),
        "epilogue": _is("string", "Verbatim C++ after namespace ops."),
        "callbacks": _keys(
            "The function for each kind of callback.",
            {kind: function | {"description": f"The function for {setter}."} for kind, setter in callbacks.items()},
        ),
    }
    return _keys("What only concerns the C++ text.", keys)


def _mc2() -> Schema:
    server = one_of(cann.HCCL_SERVER_TYPES, "The engine that runs the communication.")
    keys = {
        "hccl_groups": _words((), "The string attributes that name communication groups."),
        "hccl_server_types": _is(
            ["string", "object"],
            "The communication engine: one for all chips, or one for each chip or set, with `all` for the rest.",
            additionalProperties=server,
            **{"if": {"type": "string"}, "then": server},
        ),
    }
    return _keys("Settings of an op that computes and communicates.", keys)


def spec_schema() -> Schema:
    tensor_keys = _tensor_keys()
    end = ["number", "string"]
    bound = _keys(
        "The range that runs on AI Core, ends included.",
        {"min": _is(end, "The least value: a number or a constant."), "max": _is(end, "The greatest value.")},
        minProperties=1,
    )
    sections = {name: _words((), f"Text for CommentSection::{cpp}.") for name, cpp in cann.COMMENT_SECTIONS.items()}
    keys = {
        "op": _IDENTIFIER | {"description": "The op's type, such as ScaledAdd. The file's stem names the outputs."},
        "header": _is("string", "The licence notice on top of each output, in place of the project's."),
        "brief": _is("string", "What the op does, for the docs, the prototype and the kernel's docstring."),
        "signatures": _ref("signatures", _signatures()["description"]),
        "defaults": _keys("Keys for every tensor that does not state them.", tensor_keys),
        "inputs": _ref("tensors", "The inputs, in order."),
        "outputs": _ref("tensors", "The outputs, in order. One that shares an input's name works in place."),
        "attrs": _named("The attributes, in order.", _ref("attr")),
        "aicore": _is("array", "The chips on whose AI Core the op runs.", items=_ref("chip")),
        "aicpu": _settings("Settings for AI CPU.", cann.CPU_SETTINGS["aicpu"], cann.CPU_KEYS),
        "hostcpu": _settings("Settings for the host's CPU.", cann.CPU_SETTINGS["hostcpu"], cann.CPU_KEYS),
        "mc2": _mc2(),
        "enable_fall_back": _is("boolean", "A graph may fall back to the op's aclnn API."),
        "format_match_mode": one_of(cann.FORMAT_MATCH_MODES, "How strictly aclnn matches formats.", nullable=True),
        "launch_with_zero_ele_output_tensors": _is("boolean", "Launch the kernel even when the outputs are empty."),
        "comment": _keys("Comments that CANN copies into the prototype that it generates.", sections),
        "constants": _named("Named numbers for `check_support`.", _is("number", "The constant's value.")),
        "check_support": _named("Attribute ranges outside which the op leaves AI Core.", bound),
        "cpp": _cpp(),
        "reference": _is("string", "The body of a Python function that sees np, the inputs and the attributes."),
        "allow": _is("array", "Warnings to silence.", items={"type": "string", "examples": sorted(WARNINGS)}),
        "skip": _is("array", "Kinds of file to leave to people.", items=one_of(cann.OUTPUT_KINDS, "A kind of file.")),
    }
    dtypes = _words(cann.DTYPES, "A variable, a dtype, a set or a list.", nullable=True)
    tensor = dtypes | _keys("A tensor, or just its dtype.", tensor_keys) | {"type": ["string", "array", "object"]}
    definitions = {
        "signatures": _signatures(),
        "tensors": _named("Tensors by name.", _ref("tensor")),
        "tensor": tensor,
        "dtypes": dtypes,
        "formats": _words(cann.FORMATS, "A variable, a format, a set or a list.", nullable=True),
        "attr": _attr(),
        "chip": _chip(),
        "version": _is(["integer", "null"], "The aclnn API version that adds it.", minimum=0, maximum=2**32 - 1),
        "comment": _is(["string", "null"], "A comment that CANN copies into the prototype that it generates."),
    }
    spec = _keys("One CANN operator.", keys, required=["op"])
    return {"$schema": DIALECT, "title": "an opgen spec", **spec, "$defs": definitions}


def project_schema() -> Schema:
    text = {"type": "string", "minLength": 1}
    files = {kind: _is(["string", "null"], f"Where each op's {kind} goes.", minLength=1) for kind in cann.OUTPUT_KINDS}
    keys = {
        "version": _is("integer", "The format of this file and of the specs."),
        "specs": _is(["string", "array"], "Glob patterns for the specs.", items=text, minLength=1),
        "files": _keys("A path pattern for each kind of output.", files),
        "header": _is("string", "The licence notice on top of each output."),
        "sets": _named("Named lists of dtypes, formats or chips.", _words((), "Its members.") | {"minItems": 1}),
        "extra_socs": _is("array", "Chips that opgen does not know of.", items=text),
    }
    return {"$schema": DIALECT, "title": "an opgen project file", **_keys("An opgen project.", keys)}
