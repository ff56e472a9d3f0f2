"""Rules about chips, their configs and their overrides."""

from collections.abc import Mapping

from opgen.base.words import is_identifier, listing, plural, suggest
from opgen.model.definition import Definition, Where
from opgen.model.op import Tensor
from opgen.model.terms import Side
from opgen.model.vocabulary import CONFIG_KEYS, CPU_KEYS, CPU_SETTINGS, DEFAULT_CONFIG
from opgen.rules.problem import Problem, Problems

_CHIP_KEYS = (*DEFAULT_CONFIG, *CONFIG_KEYS)
_CPU_KEYS = (*(setting.key for setting in CPU_SETTINGS["aicpu"].values()), *CPU_KEYS)
_AMBIGUOUS_910B = (
    "a def calls the second generation (Atlas A2) 'ascend910b'; "
    "hardware tools print 'Ascend910B' for a first-generation chip, which a def calls 'ascend910'"
)


def unknown_socs(definition: Definition) -> Problems:
    op, known = definition.op, definition.vocabulary.socs
    places: dict[str, Where] = {soc: ("hccl_server_types", soc) for soc in op.hccl_server_types if soc}
    places |= {soc: ("socs", soc) for soc in op.socs}
    for soc, where in places.items():
        if not is_identifier(f"_{soc}") or not soc:
            hint = "a chip name has only letters, digits and underscores; write several chips as [a, b]"
            yield Problem("invalid-name", where, f"'{soc}' cannot be the name of a chip", hint)
        elif soc not in known:
            near = suggest(soc, known, "check the spelling.")
            hint = (
                _AMBIGUOUS_910B
                if soc == "Ascend910B"
                else f"{near} If this is a new chip, add it to extra_socs in opgen.yaml"
            )
            yield Problem("unknown-soc", where, f"unknown chip '{soc}'", hint)
        elif soc not in op.socs:
            message = f"an HCCL server type is set for {soc}, which is not a chip of the op"
            yield Problem("ignored-setting", where, message, "add the chip, or remove the setting")


def engines(definition: Definition) -> Problems:
    if not (definition.op.socs or definition.op.cpus):
        yield Problem("no-engine", ("op",), "the op has no chip or CPU to run on", "add a chip, or settings for AI CPU")


def configs(definition: Definition) -> Problems:
    for soc, chip in definition.op.socs.items():
        if DEFAULT_CONFIG.keys().isdisjoint(chip.config):
            hint = (
                "an OpAICoreConfig that is created without arguments sets none of the six flags that AddConfig(soc) "
                "sets; set those that you need"
            )
            yield Problem("empty-config", ("socs", soc, "config"), f"the config of {soc} has no flag set", hint)
        yield from _unknown_keys(("socs", soc, "config"), chip.config, _CHIP_KEYS)
    for engine, config in definition.op.cpus.items():
        yield from _unknown_keys((engine,), config, _CPU_KEYS)


def _unknown_keys(where: Where, config: Mapping[str, str], known: tuple[str, ...]) -> Problems:
    for key in config:
        if key not in known:
            hint = suggest(key, known, "CANN accepts any key without checking it, so check the spelling")
            yield Problem("unknown-config-key", (*where, key), f"unknown config key '{key}'", hint)


def overrides(definition: Definition) -> Problems:
    """In a spec, a patch says what it changes. In C++, an override resets whatever it does not repeat."""
    op = definition.op
    if definition.is_spec or not (op.inputs or op.outputs):
        return
    for soc, chip in definition.op.distinct_overrides.items():
        losers: dict[tuple[str, ...], list[tuple[Side, str]]] = {}  # the tensors that lose each group of settings
        for side, tensor in chip.tensors():
            where = ("socs", soc, side, tensor.name)
            own = op.find(side, tensor.name)
            if own is None:
                message = f"the op has no {side.noun} '{tensor.name}', so this adds one on {soc}"
                hint = suggest(tensor.name, (each.name for each in op.side(side)), "declare it on the op too")
                yield Problem("override-adds-tensor", where, message, hint)
                continue
            if lost := _lost_settings(own, tensor):
                losers.setdefault(lost, []).append((side, tensor.name))
        for lost, tensors in losers.items():
            names = listing(f"'{name}'" for _, name in tensors)
            verb = "loses" if len(tensors) == 1 else "lose"
            message = f"the {plural('override', len(tensors))} of {names} on {soc} {verb} {listing(lost)}"
            hint = "an override resets the tensor, so repeat the call"
            yield Problem("override-drops-setting", ("socs", soc, *tensors[0]), message, hint)


def _lost_settings(own: Tensor, override: Tensor) -> tuple[str, ...]:
    lost = [switch.setter for switch in own.switched_on if switch not in override.switches]
    if own.init_value is not None and override.init_value is None:
        lost.append("InitValue")
    return tuple(lost)


RULES = (engines, configs, overrides, unknown_socs)
