"""Where an op runs: the entries of `aicore`, the CPU engines and `mc2`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from opgen.base import limits
from opgen.base.words import listing
from opgen.model.op import SIDES, Chip, Side, Tensors
from opgen.model.vocabulary import CPU_SETTINGS, DEFAULT_CONFIG, FLAGS
from opgen.spec.lexicon import Lexicon
from opgen.spec.overrides import overrides
from opgen.spec.signatures import Axis, multiply, read_axes, rebind
from opgen.spec.tensors import View, ViewReader, origin
from opgen.yamldoc.document import Keys, as_typed


@dataclass
class Chips:
    socs: dict[str, Chip] = field(default_factory=dict)
    places: dict[str, Keys] = field(default_factory=dict)  # where each chip is named: ("aicore", entry, "socs", ...)
    views: dict[str, View] = field(default_factory=dict)  # for the first chip of each entry that changes the tensors


def read_chips(lexicon: Lexicon, axes: list[Axis], own: View) -> Chips:
    document = lexicon.document
    chips = Chips()
    for index, entry in enumerate(document.data.get("aicore", ())):
        socs = lexicon.spelt_out(entry.get("socs", []), ("aicore", index, "socs"))
        if max(index + 1, len(chips.socs) + len(socs)) > limits.CHIPS:
            message = f"the op passes the limit of {limits.CHIPS} chips"
            document.refuse("limit-exceeded", ("aicore", index), message, "name each chip once")
        changed = Tensors()
        if socs and any(entry.get(key) for key in ("signatures", *SIDES)):
            chips.views[socs[0][0]] = view = _view(lexicon, axes, index)
            changed = _overrides(lexicon, index, own, view)
        config = _config(entry.get("config", {}), checks_support=bool(document.data.get("check_support")))
        chip = Chip(config, inputs=changed.inputs, outputs=changed.outputs)
        for soc, place in socs:
            if soc not in chips.socs:
                chips.socs[soc], chips.places[soc] = chip, place
            elif chips.socs[soc] is not chip:  # sets may overlap within one entry
                message = f"{soc} already stands in the entry on line {document.locate(chips.places[soc]).line}"
                document.report("duplicate-soc", place, message, "give each chip one entry, with all its settings")
    return chips


def _view(lexicon: Lexicon, axes: list[Axis], index: int) -> View:
    keys = ("aicore", index, "signatures")
    new = read_axes(lexicon, lexicon.document.data["aicore"][index].get("signatures", {}), keys)
    signatures = multiply(lexicon, rebind(lexicon, axes, new), keys)
    view = ViewReader(lexicon, signatures, index, cpu_only=False).read()
    report_unused(lexicon, new, [view])
    return view


def report_unused(lexicon: Lexicon, axes: list[Axis], views: list[View]) -> None:
    used = {variable for view in views for variable in view.variables.values()}
    for axis in axes:
        if used.isdisjoint(axis.kinds):
            message, hint = f"no tensor uses {listing(axis.kinds)}", "give it to a tensor, or remove the axis"
            lexicon.document.report("unused-axis", axis.keys, message, hint, at_key=True)


def _overrides(lexicon: Lexicon, index: int, own: View, view: View) -> Tensors:
    def inexpressible(side: Side, name: str, key: str, reason: str) -> None:
        place = origin(lexicon.document.data, index, side, name, key)
        message = f"CANN cannot make this change to '{name}' on one chip: {reason}"
        hint = f"take '{key}' off the op's own tensor, and state it on the chips that want it"
        if "follows" in reason:
            hint = "state the follower's dtypes and formats in place of 'follow'"
        lexicon.document.report("inexpressible-patch", place, message, hint)

    return overrides(own.tensors, view.tensors, inexpressible)


def _config(written: Any, *, checks_support: bool) -> dict[str, str]:
    config: dict[str, str | None] = dict(DEFAULT_CONFIG)
    if checks_support:
        config[FLAGS["need_check_support"].key] = "true"
    for key, value in written.items():
        if key in FLAGS:
            config[FLAGS[key].key] = None if value is None else str(value).lower()
        else:
            config[key] = None if value is None else as_typed(written, key)
    return {key: value for key, value in config.items() if value is not None}


def read_cpus(spec: Mapping[str, Any]) -> dict[str, dict[str, str]]:
    cpus: dict[str, dict[str, str]] = {}
    for engine, settings in CPU_SETTINGS.items():
        if engine in spec:
            config = cpus[engine] = {}
            for key, value in spec[engine].items():
                if key in settings and isinstance(value, bool):
                    config[settings[key].key] = str(value)
                elif value is not None:
                    config[settings[key].key if key in settings else key] = as_typed(spec[engine], key)
    return cpus


def read_server_types(lexicon: Lexicon, written: str | Mapping[str, str]) -> dict[str, str]:
    by_chip = {"all": written} if isinstance(written, str) else written
    return {
        "" if soc == "all" else soc: server.lower()
        for key, server in by_chip.items()
        for soc in lexicon.sets.get(key, (key,))
    }
