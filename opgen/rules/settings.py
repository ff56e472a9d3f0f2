"""Rules about init values, defaults, comments and falling back."""

from opgen.base.selection import Fault
from opgen.base.words import count
from opgen.conventions import aclnn
from opgen.model.definition import Definition
from opgen.model.op import Tensor
from opgen.model.terms import ParamType, Side
from opgen.rules.problem import Problem, Problems


def init_values(definition: Definition) -> Problems:
    for declared in definition.op.declared:
        tensor = declared.tensor
        if tensor.init_value is None:
            continue
        where = declared.where("init_value")
        if fault := _init_fault(tensor):
            yield Problem("invalid-init-value", where, f"'{tensor.name}' has {fault.message}", fault.hint)
        elif declared.side is Side.INPUTS and definition.op.socs:
            message = f"{declared} has an init value, which CANN's build rejects"
            yield Problem("input-init-value", where, message, "remove it; only outputs can have one")
        elif declared.side is Side.INPUTS:
            message = f"{declared} has an init value, which only outputs use"
            yield Problem("ignored-setting", where, message, "remove it")


def _init_fault(tensor: Tensor) -> Fault | None:
    values, dtypes = tensor.init_value, tensor.dtype or tensor.dtype_list
    if not isinstance(values, tuple):
        hint = f"an init value without a type must be 0; give it a type, as in [{{type: int32, value: {values}}}]"
        return Fault(f"the init value {values}", hint) if values else None
    if len(values) == 1 or not dtypes:
        return None
    if len(values) != len(dtypes):
        what = f"{count(len(values), 'init value')} for {count(len(dtypes), 'dtype')}"
        return Fault(what, "give one init value, or one for each dtype")
    first: dict[str, str] = {}
    for dtype, value in zip(dtypes, map(repr, values), strict=True):
        if first.setdefault(dtype, value) != value:
            hint = "give the same value for every occurrence of a dtype"
            return Fault(f"two different init values for {dtype}", hint)
    return None


def required_defaults(definition: Definition) -> Problems:
    for attr in definition.op.attrs:
        if attr.default is not None and not attr.optional:
            message = f"attribute '{attr.name}' is required, so its default is ignored"
            hint = "make it optional, or remove the default"
            yield Problem("required-default", ("attrs", attr.name, "default"), message, hint)


def multiline_defaults(definition: Definition) -> Problems:
    if not definition.op.socs:
        return
    for attr in definition.op.attrs:
        if attr.optional and isinstance(attr.default, str) and ("\n" in attr.default or "\r" in attr.default):
            message = f"the default of '{attr.name}' has a line break, which splits the ini file that CANN generates"
            hint = "keep it on one line; text in a YAML block ends with a line break"
            yield Problem("multiline-default", ("attrs", attr.name, "default"), message, hint)


def fall_back(definition: Definition) -> Problems:
    op = definition.op
    if not op.enable_fall_back:
        return
    obstacles = [f"output '{each.name}' is optional" for each in op.outputs if each.param_type is ParamType.OPTIONAL]
    obstacles += [f"attribute '{attr.name}' is a {attr.type}" for attr in op.attrs if aclnn.attr_type(attr) is None]
    for obstacle in obstacles:
        message = f"the op cannot fall back, because {obstacle}"
        yield Problem("invalid-fall-back", ("enable_fall_back",), message, "change that, or turn off enable_fall_back")


def comments(definition: Definition) -> Problems:
    op = definition.op
    empty = [declared.where("comment") for declared in definition.op.declared if declared.tensor.comment == ""]
    empty += [("attrs", attr.name, "comment") for attr in op.attrs if attr.comment == ""]
    empty += [("comment", section) for section, text in op.comments if not text]
    for where in empty:
        yield Problem("invalid-comment", where, "the comment is empty", "fill it in or remove it")
    if any(section == "category" and " " in text for section, text in op.comments):
        hint = "it is used as a file name, so replace spaces with underscores"
        yield Problem("invalid-comment", ("comment", "category"), "the category contains a space", hint)


RULES = (init_values, required_defaults, multiline_defaults, fall_back, comments)
