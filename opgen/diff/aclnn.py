"""Changes to the C functions that `op_build` generates for an op.

C has no optional parameters, so a change that is harmless in a graph can break the callers of these functions.
"""

from bisect import bisect_left
from collections.abc import Iterator

from opgen.conventions.aclnn import Function, functions
from opgen.diff.change import Delta
from opgen.diff.parameters import counterparts
from opgen.model.definition import Definition, Where
from opgen.model.op import Op
from opgen.model.terms import SIDES, Side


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
    old_functions, new_functions = functions(old), functions(new)
    new_versions = {function.version for function in new_functions}
    yield from (f"{function.name} removed" for function in old_functions if function.version not in new_versions)

    def first_to_take(version: int) -> Function:
        return old_functions[bisect_left(old_functions, version, key=lambda function: function.version)]

    latest = old_functions[-1]
    old_places = _old_places(old, new)
    new_arguments = new_functions[-1].arguments
    passed = {argument.where for argument in latest.arguments}
    for argument in new_arguments:
        if old_places.get(argument.where) not in passed and argument.optional and argument.version <= latest.version:
            part, name = argument.where
            advice = "" if part == Side.OUTPUTS else f", unless you give it version {latest.version + 1}"
            yield f"{first_to_take(argument.version).name} gets a new parameter for {name}{advice}"

    successors = {old_places.get(argument.where): argument for argument in new_arguments}
    for before in latest.arguments:
        if after := successors.get(before.where):
            name, function = after.where[-1], first_to_take(before.version)
            if after.version > before.version:
                yield f"{function.name} loses the parameter for {name}"
            elif (earlier := first_to_take(after.version)).version < before.version:
                yield f"{earlier.name} gets a new parameter for {name}"
            if before.is_input_array != after.is_input_array:
                passed_as = "an array, not a tensor" if after.is_input_array else "a tensor, not an array"
                yield f"{function.name} now takes {name} as {passed_as}"


def _old_places(old: Op, new: Op) -> dict[Where, Where]:
    """For each tensor and attribute that the new op kept, what it was in the old one."""
    places: dict[Where, Where] = {}
    places |= {("attrs", now.name): ("attrs", was.name) for was, now in counterparts(old.attrs, new.attrs)}
    for side in SIDES:
        places |= {(side, now.name): (side, was.name) for was, now in counterparts(old.side(side), new.side(side))}
    return places
