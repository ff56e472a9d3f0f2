"""Rules about tensors that take their dtypes from others: `follow` and `to`."""

from opgen.base.words import suggest
from opgen.model.definition import Definition
from opgen.model.op import Op, Tensor
from opgen.model.resolve import follow
from opgen.model.terms import Side, Switch
from opgen.model.vocabulary import DTYPES, WORDS
from opgen.rules.problem import Problem, Problems, distinct_overrides, each_declared


def followers(definition: Definition) -> Problems:
    op = definition.op
    for where, side, tensor in each_declared(definition):
        if tensor.follow is None:
            continue
        if where[0] == "socs":
            message = f"'{tensor.name}' follows another tensor on one chip, where CANN does not resolve it"
            yield Problem("invalid-follow", (*where, "follow"), message, "state its dtypes and formats on this chip")
        elif fault := _follow_fault(op, side, tensor):
            yield Problem("invalid-follow", (*where, "follow"), f"'{tensor.name}' follows {fault[0]}", fault[1])
        else:
            for key in (key for kind in filter(tensor.follows, WORDS) for key in (kind, f"{kind}_list")):
                if getattr(tensor, key):
                    message = f"the {key} of '{tensor.name}' is replaced by that of '{tensor.follow}', which it follows"
                    yield Problem("ignored-setting", (*where, key), message, "remove it, or narrow the follow type")


def _follow_fault(op: Op, side: Side, tensor: Tensor) -> tuple[str, str] | None:
    target = op.find(Side.INPUTS, tensor.follow)
    if target is None:
        what = "an output" if op.find(Side.OUTPUTS, tensor.follow) else "not a tensor of the op"
        return f"'{tensor.follow}', which is {what}", suggest(tensor.follow or "", (t.name for t in op.inputs))
    if target is tensor:
        return "itself", "follow another input, or state its dtypes"
    if target.follow is None:
        return None
    if side == "inputs" and op.inputs.index(target) > op.inputs.index(tensor):
        return f"'{target.name}', a follower that comes later", "follow an input that states its own dtypes"
    if target.follow_type != tensor.follow_type:
        message = f"'{target.name}' for {tensor.follow_type}, which itself follows for {target.follow_type}"
        return message, "use one follow type along a chain"
    return None


def stale_followers(definition: Definition) -> Problems:
    for soc, chip in distinct_overrides(definition):
        own = follow(definition.op)
        for side, tensor in own.tensors.tensors():
            target = chip.find(Side.INPUTS, tensor.follow)
            if target is None or chip.find(side, tensor.name):
                continue
            kinds = (kind for kind in filter(tensor.follows, WORDS) if (side, tensor.name, kind) not in own.tracking)
            if kind := next((k for k in kinds if getattr(tensor, k) not in (None, getattr(target, k))), None):
                message = f"'{tensor.name}' follows '{target.name}', but keeps the op's {kind}s on {soc}"
                hint = f"CANN resolves Follow before overrides, so override '{tensor.name}' too"
                yield Problem("stale-follower", ("socs", soc, "inputs", target.name, kind), message, hint)


def scalars(definition: Definition) -> Problems:
    op = definition.op
    for where, side, tensor in each_declared(definition):
        if tensor.is_scalar and side == "outputs":
            key = "scalar" if Switch.SCALAR in tensor.switches else "scalar_list"
            yield Problem("scalar-output", (*where, key), f"output '{tensor.name}' is a scalar", f"remove {key}")
        elif tensor.to is not None:
            scope = definition.tables[where[1]].uncrossed if where[0] == "socs" else op
            target = scope.find(Side.INPUTS, tensor.to_input)
            if not tensor.is_scalar:
                fault = "it is not a scalar", "make it a scalar first, or remove 'to'"
            elif tensor.follow:
                fault = "it also follows a tensor", "keep one of the two"
            elif tensor.to_input is not None and target is None:
                what = "an output" if scope.find(Side.OUTPUTS, tensor.to) else "neither an input nor a dtype"
                fault = (
                    f"that is {what}",
                    suggest(tensor.to, [*(t.name for t in scope.inputs), *DTYPES], "name an input"),
                )
            elif target and target.to:
                fault = "that is converted too", "name an input that states its own dtypes"
            else:
                continue
            message = f"'{tensor.name}' is converted to '{tensor.to}', but {fault[0]}"
            yield Problem("invalid-to", (*where, "to"), message, fault[1])


RULES = (followers, stale_followers, scalars)
