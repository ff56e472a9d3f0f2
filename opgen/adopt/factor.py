"""From a definition to the data of a spec that a person would want to keep: the inverse of `build`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from opgen.adopt.terse import Terse, Wanted
from opgen.adopt.variables import Naming, Sets, name_sets, name_signatures, rebound, with_sets, written_axes
from opgen.model import grid
from opgen.model.definition import CppStyle, Definition
from opgen.model.op import Attr, Chip, Op, Tensor, Tensors
from opgen.model.registration import tensor_settings
from opgen.model.resolve import follow, override
from opgen.model.terms import SIDES, Side
from opgen.model.vocabulary import CPU_SETTINGS, FLAGS, TENSOR_LISTS, Setting, canonical, kind_of
from opgen.spec.layers import TensorKeys

Data = dict[str, Any]


def factor(definition: Definition, project_sets: Sets, *, plain: bool = False) -> Data:
    """With `plain`, no signatures are factored out and every list is written as it is."""
    op = definition.op
    sets = {name: tuple(map(_spelling, members)) for name, members in project_sets.items()}
    cpu_only = bool(op.cpus) and not op.socs
    naming = Naming() if plain else (name_sets if cpu_only else name_signatures)(op, sets)
    views = {soc: _view(op, chip) for soc, chip in op.socs.items() if chip.inputs or chip.outputs}
    namings = {soc: Naming() if plain else name_signatures(view, sets, naming) for soc, view in views.items()}
    wanted = _wanted(op, naming, sets)
    terse = Terse(cpu_only, _is_crossed(op))
    if wanted:
        terse = terse.with_best_defaults(wanted)
    elif views:  # the op declares its tensors on the chips alone
        soc, view = next(iter(views.items()))
        shared = {slot: word for slot, word in namings[soc].words.items() if kind_of(word)}
        terse = replace(terse, crossed=_is_crossed(view)).with_best_defaults(_wanted(view, Naming([], shared), sets))
    own = terse.all_keys(wanted)

    def entry(soc: str) -> Data:
        stated: Data = {"config": _config(op.socs[soc].config)}
        if soc in views:
            judge = replace(terse, crossed=_is_crossed(views[soc]))
            tensors = _wanted(views[soc], namings[soc], sets).items()
            patches = {slot: judge.keys(slot[0], keys, own.get(slot)) for slot, keys in tensors}
            stated["signatures"] = written_axes(rebound(naming.axes, namings[soc].axes), sets)
            stated |= _sides({slot: keys for slot, keys in patches.items() if keys or slot not in own})
        return _without_empty(stated)

    header, brief = definition.extras.header, definition.extras.brief
    spec: Data = {
        "op": op.type,
        "header": header and header + "\n",  # text that ends in a line break is written as a block
        "brief": brief + "\n" * ("\n" in brief),
        "signatures": written_axes(naming.axes, sets),
        "defaults": dict(terse.defaults),
        **_sides(own),
        "attrs": {attr.name: _attr(attr) for attr in op.attrs},
        "aicore": list(_entries({soc: entry(soc) for soc in op.socs}, sets)),
        **{str(engine): _cpu(config, CPU_SETTINGS[engine]) for engine, config in op.cpus.items()},
        **_op_settings(op),
        "cpp": _cpp(definition.style),
    }
    return {key: value for key, value in spec.items() if value or key in op.cpus}


def _spelling(word: str) -> str:
    return (canonical(kind, word) if (kind := kind_of(word)) else None) or word


def _without_empty(data: Data) -> Data:
    return {key: value for key, value in data.items() if value}


def _view(op: Op, chip: Chip) -> Tensors:
    """The tensors that a spec must mean for a chip, for its overrides to come out as these."""
    followed = follow(op).tensors

    def side(side: Side) -> tuple[Tensor, ...]:
        tensors = {tensor.name: tensor for tensor in op.side(side)}
        for new in chip.side(side):
            old = followed.find(side, new.name)
            tensors[new.name] = override(old, new) if old else new
        return tuple(tensors.values())

    return Tensors(inputs=side(Side.INPUTS), outputs=side(Side.OUTPUTS))


def _is_crossed(tensors: Tensors) -> bool:
    return any(len(words or ()) > 1 for _, t in tensors.tensors() for words in (t.dtype_list, t.format_list))


def _wanted(tensors: Tensors, naming: Naming, sets: Sets) -> Wanted:
    def calls(side: Side, tensor: Tensor) -> TensorKeys:
        named = {key: naming.words.get((side, tensor.name, key)) for key in TENSOR_LISTS}
        keys = _without_empty({key: name or with_sets(getattr(tensor, key) or (), sets) for key, name in named.items()})
        keys |= {"param_type": tensor.param_type.value} if tensor.param_type != "required" else {}
        keys |= tensor_settings(tensor)
        if isinstance(tensor.init_value, tuple):  # JSON spells an infinity as text, and YAML does not
            keys["init_value"] = [item._asdict() for item in tensor.init_value]
        return keys

    return {(side, tensor.name): calls(side, tensor) for side, tensor in tensors.tensors()}


def _sides(tensors: Mapping[tuple[Side, str], Data]) -> Data:
    return {
        side.value: {
            name: keys["dtype"] if _is_short(keys) else keys for (its, name), keys in tensors.items() if its == side
        }
        for side in SIDES
    }


def _is_short(keys: Data) -> bool:
    return list(keys) == ["dtype"] and keys["dtype"] is not None


def _attr(attr: Attr) -> str | Data:
    has_default = attr.default is not None
    keys: Data = {"type": attr.type.value}
    keys |= {"default": attr.default} if has_default else {}
    keys |= {"optional": attr.optional} if attr.optional != has_default else {}
    keys |= {"version": attr.version} if attr.version else {}
    keys |= {"comment": attr.comment} if attr.comment is not None else {}
    return keys if len(keys) > 1 else attr.type.value


def _entries(by_chip: Mapping[str, Data], sets: Sets) -> Iterator[Data]:
    """One entry for all the chips that are set up alike. Their order means nothing, so any set among them is named."""
    texts = {soc: (repr(entry),) for soc, entry in by_chip.items()}
    for socs in grid.tied(texts).values():
        entry = by_chip[socs[0]]
        named = []
        for name, members in sorted(sets.items(), key=lambda item: -len(item[1])):
            if set(members) <= set(socs):
                named.append(name)
                socs = [soc for soc in socs if soc not in members]
        yield {"socs": named + socs, **entry}


def _config(config: Mapping[str, str]) -> Data:
    rest = dict(config)
    keys: Data = {}
    for name, flag in FLAGS.items():
        value = rest.pop(flag.key) == "true" if rest.get(flag.key) in ("true", "false") else None
        if value != flag.default and flag.key not in rest:
            keys[name] = value
    return keys | dict(sorted(rest.items()))


def _cpu(config: Mapping[str, str], settings: Mapping[str, Setting]) -> Data:
    rest = dict(config)
    keys: Data = {}
    for name, setting in settings.items():
        if isinstance(setting.default, str) and setting.key in rest:
            keys[name] = rest.pop(setting.key)
        elif rest.get(setting.key) in ("True", "False"):
            keys[name] = rest.pop(setting.key) == "True"
    return keys | rest


def _op_settings(op: Op) -> Data:
    servers = {soc or "all": server for soc, server in op.hccl_server_types.items()}
    comments: dict[str, list[str]] = {}
    for section, text in op.comments:
        comments.setdefault(section, []).append(text)
    return {
        "mc2": _without_empty({
            "hccl_groups": list(op.hccl_groups),
            "hccl_server_types": servers["all"] if list(servers) == ["all"] else servers,
        }),
        "enable_fall_back": op.enable_fall_back,
        "format_match_mode": op.format_match_mode,
        "launch_with_zero_ele_output_tensors": op.launch_with_zero_ele_output_tensors,
        "comment": {section: texts if len(texts) > 1 else texts[0] for section, texts in comments.items()},
    }  # fmt: skip


def _cpp(style: CppStyle) -> Data:
    return _without_empty({
        "includes": [name.strip('"') for name in style.includes],
        "callbacks": dict(style.callbacks),
        "preamble": style.preamble and style.preamble + "\n",
        "epilogue": style.epilogue and style.epilogue + "\n",
    })  # fmt: skip
