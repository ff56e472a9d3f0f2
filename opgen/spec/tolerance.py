"""The key `tolerance`, and the combinations that the test kit would refuse or ignore."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from opgen.base.words import listing
from opgen.model.blocked_formats import PLAIN_FORMATS
from opgen.model.definition import Definition
from opgen.model.supported import Supported, fits, supported_signatures
from opgen.model.terms import Side
from opgen.model.tolerance import (
    ALIASES,
    DTYPES_WITHOUT_TENSOR,
    LEVELS,
    Standard,
    Tolerance,
    default_standard,
    is_always_exact,
    is_float,
    is_widened,
)
from opgen.spec.lexicon import Lexicon
from opgen.yamldoc.node import Node

_RULE = "unusable-tolerance"


class _Entry(NamedTuple):
    tolerance: Tolerance
    word: Node  # the name of the standard


def with_tolerance(definition: Definition, spec: Node, lexicon: Lexicon) -> Definition:
    """The definition with its tolerances. Their mistakes are added to the document's findings."""
    node = spec["tolerance"]
    outputs = list(dict.fromkeys(dtype for port in definition.ports_of(Side.OUTPUTS) for dtype in port.dtypes))
    own_keys = {"standard", "level"}.difference(lexicon.sets)  # a project's set keeps its meaning
    has_one_for_all = node.exists and (not node.is_mapping or not own_keys.isdisjoint(node.names()))
    entries = _for_all_dtypes(node, outputs) if has_one_for_all else {}
    for key, value in node.entries():
        if key not in own_keys:
            entries |= _for_named_dtypes(key, value, outputs, lexicon)
    usable = {
        dtype: entry
        for dtype, entry in entries.items()
        if dtype in outputs and entry.tolerance.standard.applies_to(dtype)
    }
    _check_cross_check(usable, definition)
    _check_quant_inputs(usable, definition)
    for dtype in outputs:
        if dtype == "hifloat8":  # whatever the spec says, the kit compares its bits
            _check_widening(dtype, node if node.exists else spec["op"], usable, definition)
        elif dtype in _with_standard(usable, Standard.BINARY_EQUAL) and not is_always_exact(dtype):
            _check_widening(dtype, usable[dtype].word, usable, definition)
    if not entries:
        return definition
    tolerance = {dtype: entry.tolerance for dtype, entry in entries.items()}
    return replace(definition, testing=replace(definition.testing, tolerance=tolerance))


def _for_all_dtypes(node: Node, outputs: list[str]) -> dict[str, _Entry]:
    """A standard without a dtype is for the outputs that can have it."""
    if node.is_mapping and "standard" not in node:
        node["level"].report("missing-key", "'level' has no 'standard'", "add 'standard: cross_check'", at_key=True)
        return {}
    entry = _entry(node)
    standard = entry.tolerance.standard
    dtypes = [dtype for dtype in outputs if standard.applies_to(dtype)]
    if outputs and not dtypes:
        _report_inapplicable(entry, outputs, "any output of this op")
    # The kit comes close to exact for hifloat8, and `opgen test` compares every dtype exactly.
    return dict.fromkeys(outputs if standard is Standard.BINARY_EQUAL else dtypes, entry)


def _for_named_dtypes(key: str, node: Node, outputs: list[str], lexicon: Lexicon) -> dict[str, _Entry]:
    entry = _entry(node)
    dtypes = [
        dtype for dtype in lexicon.column("dtype", node.with_value(key)) if lexicon.vocabulary.canonical("dtype", dtype)
    ]
    inapplicable = [dtype for dtype in dtypes if not entry.tolerance.standard.applies_to(dtype)]
    for dtype in inapplicable:
        _report_inapplicable(entry, [dtype], dtype)
    if outputs and dtypes and not inapplicable and set(dtypes).isdisjoint(outputs):
        message = f"the test kit ignores the tolerance for {key}, because no output has that dtype"
        node.report(_RULE, message, f"the outputs have {listing(outputs)}", at_key=True)
    return dict.fromkeys(dtypes, entry)


def _entry(node: Node) -> _Entry:
    word = node["standard"] if node.is_mapping else node
    name = word.text().lower()
    tolerance = Tolerance(Standard(ALIASES.get(name, name)), node["level"].text_or_none())
    if tolerance.level and tolerance.level not in LEVELS:
        node["level"].report("invalid-value", f"'{tolerance.level}' is not a level", f"choose from {listing(LEVELS)}")
    elif tolerance.level and tolerance.standard is not Standard.CROSS_CHECK:
        message = f"the test kit ignores the level of {word.text()}"
        node["level"].report(_RULE, message, "remove 'level', which is only for cross_check", at_key=True)
    return _Entry(tolerance, word)


def _report_inapplicable(entry: _Entry, dtypes: list[str], subject: str) -> None:
    standard = entry.tolerance.standard
    is_error = standard is Standard.QUANT or (standard is Standard.CROSS_CHECK and dtypes == ["double"])
    usable = [each.value for each in Standard if any(each.applies_to(dtype) for dtype in dtypes)]
    entry.word.report(
        "invalid-value" if is_error else _RULE,
        f"CANN's test kit cannot use {entry.word.text()} for {subject}",
        f"use one of these: {', '.join(usable)}"
        if usable
        else "remove it; the test kit has its own standard for hifloat8",
    )


def _with_standard(entries: dict[str, _Entry], standard: Standard) -> dict[str, _Entry]:
    return {dtype: entry for dtype, entry in entries.items() if entry.tolerance.standard is standard}


def _check_cross_check(entries: dict[str, _Entry], definition: Definition) -> None:
    reported = set()
    for dtype, entry in _with_standard(entries, Standard.CROSS_CHECK).items():
        obstacle = next(_cross_check_obstacles(dtype, definition), None)
        if obstacle and obstacle not in reported:
            reported.add(obstacle)
            hint = (
                "use stat_rel_err or mix_tolerance" if definition.testing.torch else "add 'torch', or use stat_rel_err"
            )
            entry.word.report(_RULE, f"cross_check compares the kernel with PyTorch, but {obstacle}", hint)


def _cross_check_obstacles(dtype: str, definition: Definition) -> Iterator[str]:
    if not definition.testing.torch:
        yield "the spec has no 'torch'"
    for signature in _signatures_with_output(dtype, definition):
        for (side, name), type_ in signature.tensors.items():
            if side == Side.INPUTS and type_.dtype in DTYPES_WITHOUT_TENSOR:
                yield f"the test kit cannot make a PyTorch tensor of {type_.dtype} for '{name}'"
            elif side == Side.OUTPUTS and type_.dtype == dtype and type_.format not in PLAIN_FORMATS:
                yield f"the test kit does not convert PyTorch's '{name}' to {type_.format}"


def _check_quant_inputs(entries: dict[str, _Entry], definition: Definition) -> None:
    for dtype, entry in _with_standard(entries, Standard.QUANT).items():
        for inputs in _input_dtypes_for(dtype, definition):
            if inputs and not any(map(is_float, inputs)):
                message = f"the test kit refuses quant for {dtype} when no input is a float, as with {listing(inputs)}"
                entry.word.report(_RULE, message, "use exact, which is the default for integers")
                break


def _input_dtypes_for(output_dtype: str, definition: Definition) -> Iterator[list[str]]:
    """The dtypes of the inputs of each signature with such an output, and of its cases, which may omit inputs."""
    for signature in _signatures_with_output(output_dtype, definition):
        inputs = _dtypes(signature, Side.INPUTS)
        yield list(dict.fromkeys(inputs.values()))
        for case in definition.testing.runnable_cases:
            if fits(signature, definition, case.call, case.outputs):
                yield list(dict.fromkeys(dtype for name, dtype in inputs.items() if name in case.call.inputs))


def _check_widening(dtype: str, place: Node, entries: dict[str, _Entry], definition: Definition) -> None:
    """The kit cannot compare the bits of an output with a golden that has a wider dtype."""
    if not is_widened(dtype):
        return
    if len(definition.ports_of(Side.OUTPUTS)) == 1:  # the cause is always another output
        return
    for signature in _signatures_with_output(dtype, definition):
        if cause := _widening_cause(signature, entries):
            other, standard = cause
            origin = "" if other in entries else ", the default"
            message = (
                f"the test kit cannot compare the bits of {dtype}, because it widens the whole golden "
                f"for the {other} output ({standard.value}{origin})"
            )
            place.report(_RULE, message, f"in 'tolerance', use stat_rel_err, isclose or exact for {other}")
            return


def _widening_cause(signature: Supported, entries: dict[str, _Entry]) -> tuple[str, Standard] | None:
    """The dtype and the standard of an output that makes the kit widen the golden."""
    if not any(map(is_widened, _dtypes(signature, Side.INPUTS).values())):
        return None
    for dtype in _dtypes(signature, Side.OUTPUTS).values():
        standard = entries[dtype].tolerance.standard if dtype in entries else default_standard(dtype)
        if standard and standard.widens_golden:
            return dtype, standard
    return None


def _signatures_with_output(dtype: str, definition: Definition) -> list[Supported]:
    return [each for each in supported_signatures(definition) if dtype in _dtypes(each, Side.OUTPUTS).values()]


def _dtypes(signature: Supported, side: Side) -> dict[str, str]:
    return {where[-1]: type_.dtype for where, type_ in signature.tensors.items() if where[0] == side}
