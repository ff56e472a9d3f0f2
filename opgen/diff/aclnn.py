"""Changes to the C functions that `op_build` generates for an op.

C has no optional parameters, so a change that is harmless in a graph can break the callers of these functions. There is
one function for version 0 and one for each `version` in the op. Each takes the parameters up to its own version.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import TypeVar

from opgen.diff.change import Delta
from opgen.diff.parameters import counterparts
from opgen.model.definition import Definition
from opgen.model.op import Attr, Op, Tensor

_Parameter = TypeVar("_Parameter", Tensor, Attr)


def aclnn_changes(old: Definition, new: Definition) -> Iterator[Delta]:
    """Leaves out the changes that break every caller, such as a removed input. Those are reported anyway."""
    if not old.op.socs or not new.op.socs:
        return
    if old.aclnn is True and new.aclnn is False:
        yield Delta("aclnn", "the aclnn API is no longer generated", breaking=True)
    if old.aclnn is False or new.aclnn is False:
        return
    for message in _function_changes(old.op, new.op):
        if old.aclnn or new.aclnn:
            yield Delta("aclnn", message, breaking=True)
        else:
            yield Delta("aclnn", f"{message} (breaking if the aclnn API is generated)")


def _function_changes(old: Op, new: Op) -> Iterator[str]:
    versions = _versions(old)
    for version in sorted(set(versions) - set(_versions(new))):
        yield f"{_function(old, version)} removed"

    optional_inputs = [tensor for tensor in _added(old.inputs, new.inputs) if tensor.param_type.is_optional]
    optional_attrs = [attr for attr in _added(old.attrs, new.attrs) if attr.optional]
    added: list[Tensor | Attr] = [*optional_inputs, *optional_attrs]
    for parameter in added:
        if parameter.version <= versions[-1]:
            function = _function(old, _first_to_take(parameter, versions))
            yield f"{function} gets a new parameter for {parameter.name}, unless you give it version {versions[-1] + 1}"

    input_names = {tensor.name for tensor in new.inputs}
    for output in _added(old.outputs, new.outputs):
        # An output that is named after an input is written in place, through the input's parameter.
        if output.param_type.is_optional and output.name not in input_names:
            yield f"{_function(old, 0)} gets a new parameter for {output.name}"

    for before, after in counterparts(old.inputs, new.inputs):
        yield from _version_change(old, versions, before, after)
        if bool(before.value_depend) != bool(after.value_depend):
            passed_as = "an array, not a tensor" if after.value_depend else "a tensor, not an array"
            yield f"{_function(old, before.version)} now takes {after.name} as {passed_as}"
    for old_attr, new_attr in counterparts(old.attrs, new.attrs):
        yield from _version_change(old, versions, old_attr, new_attr)


def _version_change(op: Op, versions: list[int], before: _Parameter, after: _Parameter) -> Iterator[str]:
    if after.version > before.version:
        yield f"{_function(op, before.version)} loses the parameter for {after.name}"
    elif _first_to_take(after, versions) < before.version:
        yield f"{_function(op, _first_to_take(after, versions))} gets a new parameter for {after.name}"


def _versions(op: Op) -> list[int]:
    """The versions that have a function, in ascending order."""
    return sorted({0} | {tensor.version for tensor in op.inputs} | {attr.version for attr in op.attrs})


def _first_to_take(parameter: Tensor | Attr, versions: list[int]) -> int:
    """The lowest of the versions whose function takes the parameter. There must be one."""
    return versions[bisect_left(versions, parameter.version)]


def _added(old: Sequence[_Parameter], new: Sequence[_Parameter]) -> list[_Parameter]:
    kept = {after.name for _, after in counterparts(old, new)}
    return [parameter for parameter in new if parameter.name not in kept]


def _function(op: Op, version: int) -> str:
    suffix = f"V{version}" if version else ""
    return f"aclnn{op.type}{suffix}GetWorkspaceSize"
