"""Turn a definition into the text of a readable spec. This is the inverse of `spec.build`."""

from collections.abc import Mapping

from opgen.adopt.licence import header_value
from opgen.adopt.prototype_keys import doc_value, prototype_keys
from opgen.adopt.tensor_keys import TensorWriter
from opgen.adopt.variable_groups import Sets
from opgen.adopt.writer import Data, dump, prose_value, without_empty
from opgen.base.widths import INTEGER_LIMITS
from opgen.model.definition import CppStyle, Definition
from opgen.model.op import Attr, Op
from opgen.model.vocabulary import CPU_SETTINGS, FLAGS, Setting, Vocabulary
from opgen.yamldoc.document import Keys

# A 32-bit limit is short enough to recognise, and is often a coincidence.
_LIMIT_NAMES = {value: name for name, value in INTEGER_LIMITS.items() if name.startswith("INT64")}


def spec_text(definition: Definition, project_sets: Sets, project_header: str, *, plain: bool) -> str:
    """With `plain`, no variables are made and every list is written as it is."""
    op, rendering = definition.op, definition.rendering
    sets = {
        name: tuple(_canonical_word(word, definition.vocabulary) for word in members)
        for name, members in project_sets.items()
    }
    tensors = TensorWriter(definition, sets, plain=plain)
    chips = {
        soc: without_empty({"config": _config(chip.config), **tensors.chip_keys(soc)}) for soc, chip in op.socs.items()
    }
    entries = _alike_chips(chips)
    spec: Data = {"op": op.type}
    if rendering.header is not None and rendering.header != project_header:
        spec["header"] = header_value(rendering.header, project_header)
    spec |= without_empty(
        {
            "brief": prose_value(definition.prose.brief),
            **tensors.op_keys(),
            "attrs": {attr.name: _attr(attr, definition) for attr in op.attrs},
            "aicore": [{"socs": _with_chip_sets(socs, sets), **chips[socs[0]]} for socs in entries],
        }
    )
    for engine, config in op.cpus.items():
        spec[engine] = _cpu_config(config, CPU_SETTINGS[engine])  # even an empty one turns the engine on
    spec |= without_empty(
        {
            "also_on": list(definition.also_on),
            **_op_settings(op),
            "cpp": _cpp(definition.style),
            "prototype": prototype_keys(definition.prototype_settings, project_header, definition.vocabulary),
            "allow": sorted(definition.allow),
            "files": dict(rendering.files),
            "skip": sorted(rendering.skip),
        }
    )
    return dump(spec, _comments(definition, entries))


def _comments(definition: Definition, aicore_entries: list[list[str]]) -> dict[Keys, list[str]]:
    """The lines of each C++ comment, under the keys of the entry that it is about."""
    entry_numbers = {soc: number for number, socs in enumerate(aicore_entries) for soc in socs}
    comments: dict[Keys, list[str]] = {}
    for where, text in definition.remarks.items():
        keys: Keys
        match where:
            case ("socs", soc):
                keys = ("aicore", entry_numbers[soc])
            case ("socs", soc, _, tensor):  # the entry names a tensor only if the chip changes it
                keys, text = ("aicore", entry_numbers[soc]), f"{tensor}: {text}"
            case _:
                keys = where or ("op",)
        comments.setdefault(keys, []).extend(text.split("\n"))
    return comments


def _canonical_word(word: str, vocabulary: Vocabulary) -> str:
    if kind := vocabulary.kind_of(word):
        return vocabulary.canonical(kind, word) or word
    return word


def _attr(attr: Attr, definition: Definition) -> str | Data:
    keys: Data = {}
    if attr.default is not None:
        keys["default"] = _with_named_limits(attr.default)
    if attr.optional != ("default" in keys):
        keys["optional"] = attr.optional
    if attr.name in definition.implied_defaults:
        keys["implied_default"] = _with_named_limits(definition.implied_defaults[attr.name])
    if attr.version:
        keys["version"] = attr.version
    if attr.comment is not None:
        keys["comment"] = attr.comment
    if doc := doc_value(definition.prose, ("attrs", attr.name)):
        keys["doc"] = doc
    return {"type": attr.type.value, **keys} if keys else attr.type.value


def _with_named_limits(value: object) -> object:
    if isinstance(value, tuple):
        return [_with_named_limits(item) for item in value]
    return _LIMIT_NAMES.get(value, value) if isinstance(value, int) else value


def _alike_chips(chips: Mapping[str, Data]) -> list[list[str]]:
    """Chips that have the same settings share an entry of `aicore`."""
    groups: dict[str, list[str]] = {}
    for soc, settings in chips.items():
        groups.setdefault(repr(settings), []).append(soc)
    return list(groups.values())


def _with_chip_sets(socs: list[str], sets: Sets) -> list[str]:
    """The order of chips has no meaning, so a set is used wherever all its members are present."""
    names = []
    for name, members in sorted(sets.items(), key=lambda item: len(item[1]), reverse=True):
        if set(members) <= set(socs):
            names.append(name)
            socs = [soc for soc in socs if soc not in members]
    return names + socs


def _config(config: Mapping[str, str]) -> Data:
    others = dict(config)
    flags: Data = {}
    for name, flag in FLAGS.items():
        if flag.key not in others:
            flags[name] = None
        elif others[flag.key] in ("true", "false"):  # any other value stays under CANN's own key
            value = others.pop(flag.key) == "true"
            if value != flag.default:
                flags[name] = value
    return flags | dict(sorted(others.items()))


def _cpu_config(config: Mapping[str, str], settings: Mapping[str, Setting]) -> Data:
    others = dict(config)
    keys: Data = {}
    for name, setting in settings.items():
        if isinstance(setting.default, str) and setting.key in others:
            keys[name] = others.pop(setting.key)
        elif others.get(setting.key) in ("True", "False"):
            keys[name] = others.pop(setting.key) == "True"
    return keys | others


def _op_settings(op: Op) -> Data:
    servers = {soc or "all": server for soc, server in op.hccl_server_types.items()}
    mc2: Data = {
        "hccl_groups": list(op.hccl_groups),
        "hccl_server_types": servers["all"] if list(servers) == ["all"] else servers,
    }
    comments: dict[str, list[str]] = {}
    for section, text in op.comments:
        comments.setdefault(section, []).append(text)
    return {
        "mc2": without_empty(mc2),
        "enable_fall_back": op.enable_fall_back,
        "format_match_mode": op.format_match_mode,
        "launch_with_zero_ele_output_tensors": op.launch_with_zero_ele_output_tensors,
        "comment": {section: texts if len(texts) > 1 else texts[0] for section, texts in comments.items()},
    }


def _cpp(style: CppStyle) -> Data:
    keys: Data = {
        "includes": [name.strip('"') for name in style.includes],
        "callbacks": dict(style.callbacks),
        "preamble": style.preamble and style.preamble + "\n",  # the line break makes it a `|` block
        "epilogue": style.epilogue and style.epilogue + "\n",
    }
    return without_empty(keys)
