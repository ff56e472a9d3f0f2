"""What a team's template sees. It is plain data, and teams rely on its names: docs/templates.md lists them.

A value that is not known is left out, so that a template which uses it fails and does not write a guess.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from opgen.conventions import aclnn
from opgen.emit.banner import Banner
from opgen.emit.template_text import MarkText, SpecText
from opgen.model.blocked_formats import PLAIN_FORMATS
from opgen.model.cases import Case
from opgen.model.definition import Definition, Port
from opgen.model.registration import json_value, registration
from opgen.model.resolve import DtypeAndFormat
from opgen.model.shape_inference import output_shapes, output_tensors
from opgen.model.supported import Supported, fits, supported_signatures, with_signature
from opgen.model.terms import ParamType, Side
from opgen.model.values import InvalidValueError
from opgen.shapes.budget import shared_budget
from opgen.shapes.call import Call, TensorCase, TensorOrList, members
from opgen.shapes.evaluator import ShapeError


def variables(definition: Definition, banner: Banner, soc: str, used: Collection[str]) -> dict[str, object]:
    """`soc` is empty unless the file is for one chip. The cases are worked out only if their name is `used`."""
    data: dict[str, object] = {
        "op": {"file": banner.spec, **registration(definition)},
        "name": definition.name,
        "brief": definition.prose.brief,
        "docs": _docs(definition),
        "header": banner.header,
        "shapes": definition.shapes.text if definition.shapes else "",
        "binds": definition.binds,
        "aclnn": _aclnn(definition),
    }
    if soc:
        data["soc"] = soc
    if "cases" in used:
        data["cases"] = _cases(definition, soc)
    return {name: _plain(value) for name, value in data.items()} | {"mark": MarkText(banner.mark)}


def _plain(value: object) -> object:
    """A copy in dicts and lists, with none of opgen's own objects. Numbers that JSON lacks are text."""
    if isinstance(value, str | complex) or (isinstance(value, float) and not math.isfinite(value)):
        return SpecText(value)
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, Sequence):
        return [_plain(item) for item in value]
    return value


def _docs(definition: Definition) -> dict[str, dict[str, str]]:
    written = definition.prose.docs
    docs: dict[str, dict[str, str]] = {"inputs": {}, "outputs": {}}
    for port in definition.ports:
        docs[port.side][port.name] = written.get(port.where, "")
    docs["attrs"] = {attr.name: written.get(("attrs", attr.name), "") for attr in definition.op.attrs}
    return docs


def _aclnn(definition: Definition) -> dict[str, object] | None:
    function = aclnn.functions(definition.op)[-1]
    arguments = function.arguments
    if definition.aclnn is False or any(each.type is None for each in arguments):
        return None
    parameters = [
        {"name": each.name, "type": each.type, "group": each.where[0], "key": each.where[1], "optional": each.optional}
        for each in arguments
    ]
    return {"name": function.api, "parameters": parameters}


def _cases(definition: Definition, soc: str) -> list[dict[str, object]]:
    """A chip's file does not get the cases that only other chips can run."""
    signatures = sorted(supported_signatures(definition), key=_blocked_formats)
    cases = []
    with shared_budget():
        for case in definition.testing.cases:
            fitting = [each for each in signatures if fits(each, definition, case.call, case.outputs)]
            on_chip = [
                each for each in fitting if not soc or (soc in each.socs and _is_complete(case, definition, soc))
            ]
            if on_chip or not fitting:
                cases.append(_case(definition, case, on_chip[0] if on_chip else None))
    return cases


def _blocked_formats(signature: Supported) -> int:
    return sum(each.format != "ND" and each.format not in PLAIN_FORMATS for each in signature.types)


def _is_complete(case: Case, definition: Definition, soc: str) -> bool:
    """An input that is optional on one chip may be required on another."""
    inputs = definition.tables[soc].inputs
    return all(each.name in case.call.inputs for each in inputs if each.param_type is ParamType.REQUIRED)


def _case(definition: Definition, case: Case, signature: Supported | None) -> dict[str, object]:
    call = with_signature(case.call, signature, definition) if signature else case.call
    types = signature.tensors if signature else {}
    inferred = {} if case.fails else _inferred(definition, call)
    inputs: dict[str, object] = {}
    for port in definition.ports_of(Side.INPUTS):
        given = call.inputs.get(port.name)
        inputs[port.name] = None if given is None else _tensors(given, types.get(port.where))
    outputs: dict[str, object] = {}
    for port in definition.ports_of(Side.OUTPUTS):
        entry = _output(case.outputs.get(port.name), inferred.get(port.name))
        if _is_absent(port, case, signature, entry):
            outputs[port.name] = None
        elif entry is not None:
            outputs[port.name] = _tensors(entry, types.get(port.where))
        elif not port.is_dynamic:
            outputs[port.name] = types[port.where]._asdict() if port.where in types else {}
    return {
        "name": case.name,
        "fails": case.fails,
        "runnable": case.is_runnable and not case.fails and signature is not None,
        "inputs": inputs,
        "attrs": {attr.name: json_value(attr.registered(call.attrs[attr.name])) for attr in definition.op.attrs},
        "outputs": outputs,
    }


def _inferred(definition: Definition, call: Call) -> dict[str, TensorOrList]:
    if rule := definition.shapes:
        with suppress(ShapeError, InvalidValueError):  # `opgen test` reports a case that the rule rejects
            return output_tensors(rule, output_shapes(rule, definition, call))
    return {}


def _output(stated: TensorOrList | None, inferred: TensorOrList | None) -> TensorOrList | None:
    """What the case states has the values, and can have sizes that depend on the data."""
    if inferred is None or (stated is not None and all(each.has_known_shape for each in members(stated))):
        return stated
    return inferred


def _is_absent(port: Port, case: Case, signature: Supported | None, entry: TensorOrList | None) -> bool:
    if signature and signature.socs and port.where not in signature.tensors:
        return True
    return port.optional and entry is None and bool(case.outputs)


def _tensors(entry: TensorOrList, type_: DtypeAndFormat | None) -> object:
    if not isinstance(entry, TensorCase):
        return [_tensors(tensor, type_) for tensor in entry]
    dtype, format_ = type_ or (entry.dtype, entry.stored_format or entry.format)
    facts = {"shape": entry.shape, "dtype": dtype, "format": format_, "value": entry.value}
    return {key: fact for key, fact in facts.items() if fact is not None}
