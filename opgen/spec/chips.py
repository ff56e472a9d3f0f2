"""The entries of `aicore`: each chip's config and its changes to the op's tensors."""

from dataclasses import dataclass, field
from typing import NamedTuple

from opgen.base import limits
from opgen.base.words import listing, suggest
from opgen.model.op import Chip, Tensors
from opgen.model.terms import SIDES
from opgen.model.vocabulary import DEFAULT_CONFIG, FLAGS
from opgen.spec.lexicon import Lexicon
from opgen.spec.overrides import Overrides
from opgen.spec.signatures import VariableGroup, multiply, read_groups, rebind
from opgen.spec.tensors import View, ViewReader, find_key
from opgen.yamldoc.node import Node


class ChipSource(NamedTuple):
    entry: Node
    name: Node  # the chip's name, or that of a set which contains it


@dataclass
class Chips:
    socs: dict[str, Chip] = field(default_factory=dict)
    sources: dict[str, ChipSource] = field(default_factory=dict)
    views: dict[str, View] = field(default_factory=dict)  # for the first chip of each entry that changes the tensors


def read_chips(spec: Node, lexicon: Lexicon, groups: list[VariableGroup], own: View) -> Chips:
    chips = Chips()
    for number, entry in enumerate(spec["aicore"].items(), 1):
        socs = lexicon.words(entry["socs"])
        if max(number, len(chips.socs) + len(socs)) > limits.CHIPS:
            entry.refuse(
                "limit-exceeded", f"the op exceeds the limit of {limits.CHIPS} chips", "list each chip only once"
            )

        overrides = Tensors()
        if socs and any(not entry[key].is_empty for key in ("signatures", *SIDES)):
            view = _read_view(spec, lexicon, groups, entry)
            chips.views[socs[0].text] = view
            overrides = _overrides(spec, entry, own, view)
        config = _config(entry["config"], has_support_check=not spec["check_support"].is_empty)
        chip = Chip(config, inputs=overrides.inputs, outputs=overrides.outputs)

        for soc, name in socs:
            if soc not in chips.socs:
                chips.socs[soc] = chip
                chips.sources[soc] = ChipSource(entry, name)
            elif chips.socs[soc] is not chip:  # sets may overlap within one entry
                message = f"{soc} is already in the entry on line {chips.sources[soc].name.locate().line}"
                name.report("duplicate-soc", message, "give each chip one entry, with all its settings")
    return chips


def read_other_chips(lexicon: Lexicon, also_on: Node) -> tuple[str, ...]:
    words = lexicon.words(also_on)
    for soc, node in words:
        if soc not in lexicon.vocabulary.socs:
            node.report("unknown-soc", f"unknown chip '{soc}'", suggest(soc, [*lexicon.vocabulary.socs, *lexicon.sets]))
    return tuple(dict.fromkeys(word.text for word in words))


def report_unused_groups(groups: list[VariableGroup], views: list[View]) -> None:
    tensors = [tensor for view in views for _, tensor in view.tensors.tensors()]
    used = {name for tensor in tensors for name in tensor.variables.values()}
    for group in groups:
        if used.isdisjoint(group.kinds):
            hint = "use it for a tensor, or remove it from 'signatures'"
            group.node.report("unused-axis", f"no tensor uses {listing(group.kinds)}", hint, at_key=True)


def _read_view(spec: Node, lexicon: Lexicon, groups: list[VariableGroup], entry: Node) -> View:
    new_groups = read_groups(lexicon, entry["signatures"])
    variables = multiply(rebind(groups, new_groups), entry["signatures"], for_chip=True)
    view = ViewReader(spec, lexicon, variables, entry).read()
    report_unused_groups(new_groups, [view])
    return view


def _overrides(spec: Node, entry: Node, own: View, view: View) -> Tensors:
    overrides = Overrides(own.tensors, view.tensors)
    for change in overrides.impossible:
        message = f"CANN cannot make this change to '{change.tensor}' on one chip: {change.reason}"
        node = find_key(spec, entry, change.side, change.tensor, change.key)
        node.report("inexpressible-patch", message, change.hint)
    return overrides.tensors


def _config(written: Node, *, has_support_check: bool) -> dict[str, str]:
    config = dict(DEFAULT_CONFIG)
    if has_support_check:
        config[FLAGS["need_check_support"].key] = "true"
    for key, node in written.entries():
        cann_key = FLAGS[key].key if key in FLAGS else key
        if node.value is None:
            config.pop(cann_key, None)
        elif key in FLAGS:
            config[cann_key] = "true" if node.flag() else "false"
        else:
            config[cann_key] = written.spelling(key)
    return config
