"""The key `cases`."""

from dataclasses import replace

from opgen.base.words import suggest
from opgen.model.call_reading import read_call, read_tensors
from opgen.model.cases import UNDEFINED_DTYPE, Case
from opgen.model.definition import Definition
from opgen.model.supported import fits, supported_signatures
from opgen.model.terms import AttrType, Side
from opgen.model.values import InvalidValueError
from opgen.shapes.call import TensorOrList
from opgen.yamldoc.node import Node

_RULE = "invalid-case"


def with_cases(definition: Definition, spec: Node) -> Definition:
    """The definition with its cases. Their mistakes are added to the document's findings."""
    signatures = supported_signatures(definition)
    cases = []
    for name, node in spec["cases"].entries():
        try:
            case = _case(name, node, definition)
        except InvalidValueError as error:
            spec.document.report(_RULE, (*node.keys, *error.keys), error.message, error.hint)
            continue
        cases.append(case)
        if (
            signatures
            and not case.fails
            and not any(fits(each, definition, case.call, case.outputs) for each in signatures)
        ):
            message = f"no signature has the dtypes, formats and values of the case '{name}'"
            node.report(_RULE, message, "'opgen show' lists the signatures; if it must be rejected, add 'fails: true'")
    return replace(definition, testing=replace(definition.testing, cases=tuple(cases)))


def _case(name: str, node: Node, definition: Definition) -> Case:
    fails = node["fails"].flag()
    if fails and "outputs" in node:
        raise InvalidValueError(
            ("outputs",), "a case with 'fails: true' cannot have outputs", "remove 'outputs' or 'fails'"
        )
    attrs: dict[str, object] = dict.fromkeys(definition.binds, UNDEFINED_DTYPE)
    strings = {attr.name for attr in definition.op.attrs if attr.type is AttrType.STRING}
    for key, value in node["attrs"].entries():
        is_scalar = not (value.is_list or value.is_mapping)
        attrs[key] = node["attrs"].spelling(key) if key in strings and is_scalar else value.value
    call = read_call(definition, node["inputs"].value if "inputs" in node else {}, attrs)
    return Case(name, call, frozenset(node["attrs"].names()), _outputs(node["outputs"], definition), fails)


def _outputs(node: Node, definition: Definition) -> dict[str, TensorOrList]:
    ports = {port.name: port for port in definition.ports_of(Side.OUTPUTS)}
    outputs = {}
    for name, entry in node.entries():
        if name not in ports:
            raise InvalidValueError(("outputs", name), f"unknown output '{name}'", suggest(name, ports))
        outputs[name] = read_tensors(ports[name], entry.value, ("outputs", name), definition.vocabulary)
        for tensor in entry.items() if ports[name].is_dynamic else [entry]:
            if "range" in tensor:
                keys = tensor["range"].keys[len(node.keys) - 1 :]
                raise InvalidValueError(keys, "an output cannot have a 'range'", "remove 'range'")
    return outputs
