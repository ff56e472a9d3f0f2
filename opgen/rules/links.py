"""Rules about tensors that take their dtypes from others: `follow` and `to`."""

from opgen.base.selection import Fault
from opgen.base.words import suggest
from opgen.model.definition import Definition
from opgen.model.op import Declared, Op, Tensor, Tensors
from opgen.model.resolve import ListId, follow
from opgen.model.terms import WORD_KINDS, Side, Switch
from opgen.model.vocabulary import DTYPES
from opgen.rules.problem import Problem, Problems


def followers(definition: Definition) -> Problems:
    for declared in definition.op.declared:
        tensor = declared.tensor
        if tensor.follow is None:
            continue
        where = declared.where("follow")
        if declared.soc is not None:
            message = f"'{tensor.name}' follows another tensor in a chip's override, where CANN does not support Follow"
            yield Problem("invalid-follow", where, message, "set its dtypes and formats on this chip")
        elif fault := _follow_fault(definition.op, declared.side, tensor):
            yield Problem("invalid-follow", where, f"'{tensor.name}' follows {fault.message}", fault.hint)
        else:
            yield from _replaced_lists(declared)


def _follow_fault(op: Op, side: Side, tensor: Tensor) -> Fault | None:
    target = op.find(Side.INPUTS, tensor.follow)
    if target is None:
        what = "an output" if op.find(Side.OUTPUTS, tensor.follow) else "not a tensor of the op"
        hint = suggest(tensor.follow or "", (each.name for each in op.inputs))
        return Fault(f"'{tensor.follow}', which is {what}", hint)
    if target is tensor:
        return Fault("itself", "follow another input, or set its dtypes")
    if target.follow is None:
        return None
    if side is Side.INPUTS and op.inputs.index(target) > op.inputs.index(tensor):
        what = f"'{target.name}', which comes later and also follows an input"
        return Fault(what, "follow an input that has its own dtypes")
    if target.follow_type != tensor.follow_type:
        what = (
            f"'{target.name}' with follow type {tensor.follow_type}, "
            f"but '{target.name}' has follow type {target.follow_type}"
        )
        return Fault(what, "use the same follow type for both tensors")
    return None


def _replaced_lists(declared: Declared) -> Problems:
    tensor = declared.tensor
    for kind in filter(tensor.follows, WORD_KINDS):
        for key, words in ((kind, tensor.zipped(kind)), (f"{kind}_list", tensor.crossed(kind))):
            if words:
                message = (
                    f"the {key} of '{tensor.name}' is replaced by the {kind} of '{tensor.follow}', which it follows"
                )
                hint = f"remove it, or choose a follow type that does not include the {kind}"
                yield Problem("ignored-setting", declared.where(key), message, hint)


def stale_followers(definition: Definition) -> Problems:
    if not definition.op.distinct_overrides:
        return
    own = follow(definition.op)
    for soc, overrides in definition.op.distinct_overrides.items():
        for side, tensor in own.tensors.tensors():
            target = overrides.find(Side.INPUTS, tensor.follow)
            if target is None or overrides.find(side, tensor.name):
                continue
            for kind in filter(tensor.follows, WORD_KINDS):
                is_copied_once = ListId(side, tensor.name, kind) not in own.tracking
                if is_copied_once and tensor.zipped(kind) not in (None, target.zipped(kind)):
                    message = f"'{tensor.name}' follows '{target.name}', but keeps the op's {kind}s on {soc}"
                    hint = f"CANN resolves Follow before overrides, so override '{tensor.name}' too"
                    yield Problem("stale-follower", ("socs", soc, Side.INPUTS, target.name, kind), message, hint)
                    break


def scalars(definition: Definition) -> Problems:
    for declared in definition.op.declared:
        tensor = declared.tensor
        if tensor.is_scalar and declared.side is Side.OUTPUTS:
            key = Switch.SCALAR if Switch.SCALAR in tensor.switches else Switch.SCALAR_LIST
            yield Problem("scalar-output", declared.where(key), f"{declared} cannot be a scalar", f"remove {key}")
        elif tensor.to is not None:
            scope = definition.op if declared.soc is None else definition.tables[declared.soc].uncrossed
            if fault := _conversion_fault(tensor, scope):
                message = f"'{tensor.name}' is converted to '{tensor.to}', but {fault.message}"
                yield Problem("invalid-to", declared.where("to"), message, fault.hint)


def _conversion_fault(tensor: Tensor, scope: Tensors) -> Fault | None:
    if not tensor.is_scalar:
        return Fault("it is not a scalar", "make it a scalar first, or remove 'to'")
    if tensor.follow:
        return Fault("it also follows a tensor", "keep one of the two")
    if tensor.to_input is None:
        return None
    target = scope.find(Side.INPUTS, tensor.to_input)
    if target is None:
        what = "an output" if scope.find(Side.OUTPUTS, tensor.to_input) else "neither an input nor a dtype"
        hint = suggest(tensor.to_input, [*(each.name for each in scope.inputs), *DTYPES], "use the name of an input")
        return Fault(f"'{tensor.to_input}' is {what}", hint)
    if target.to:
        return Fault("that input is also converted", "use an input that has its own dtypes")
    return None


RULES = (followers, stale_followers, scalars)
