"""The def: the C++ that registers an op with CANN."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from opgen.base.widths import integer_range
from opgen.base.words import pascal_case, unique
from opgen.base.wrapping import display_width
from opgen.emit.banner import Banner
from opgen.emit.cpp_text import comment, literal, needs_limits, number
from opgen.emit.def_lists import Lists
from opgen.emit.layout import WIDTH, Atoms, bracketed, enclose, fill, render
from opgen.model import vocabulary as cann
from opgen.model.definition import Bound, CppStyle, Definition, Where
from opgen.model.op import Attr, Chip, InitValue, Op, Tensor, Tensors
from opgen.model.terms import AttrType, DependScope, FollowType

_STATEMENT = 8  # the indentation in the constructor
_CHAINED = 12
_INCLUDED_BY_EVERY_DEF = ('"register/op_def_registry.h"', "<vector>")
_DEFAULT_CHIP = Chip(cann.DEFAULT_CONFIG)


class _Constant(NamedTuple):
    type: str
    name: str
    value: str


class _Table(NamedTuple):
    element_type: str
    name: str
    elements: str


class _Check(NamedTuple):
    attr: str
    variable: str
    type: str
    out_of_range: str


def emit(definition: Definition, banner: Banner) -> str:
    op, style = definition.op, definition.style
    lists = Lists(op, style, table_indent=4, table_scope="" if style.tables == "anonymous" else "ge::")
    return render(
        "def.cpp.j2",
        banner=banner,
        header=comment(banner.header),
        about=comment(f"\\file {banner.file_name}") + comment(f"\\brief {definition.prose.brief or op.type}", " " * 7),
        includes=_includes(op, style),
        style=style,
        **_class_context(op, style, lists),
    )


def emit_regions(definition: Definition, _text: str = "") -> dict[str, str]:
    """The class alone, for a place inside `namespace ops`.

    Tables and the support check go inside the class, where their names cannot clash with the rest of the file.
    """
    op, style = definition.op, definition.style
    lists = Lists(op, style, table_indent=_CHAINED)
    text = render(
        "def_region.cpp.j2",
        includes=[include for include in _includes(op, style) if include not in _INCLUDED_BY_EVERY_DEF],
        **_class_context(op, style, lists),
    )
    return {op.type: text}


def _class_context(op: Op, style: CppStyle, lists: Lists) -> dict[str, object]:
    """What the templates of a whole def and of a region both need."""
    taken = {op.type, *style.constants, *style.table_words}
    return {
        "op": op.type,
        "preamble": style.preamble.strip("\n"),
        "epilogue": style.epilogue.strip("\n"),
        "constants": [_Constant(_number_type(value), name, number(value)) for name, value in style.constants.items()],
        "tables": _tables(style, lists),
        "checks": [_check(op, style, bound, taken) for bound in style.bounds],
        "blocks": [block for block in _constructor(op, style, lists, taken) if block],
    }


def _includes(op: Op, style: CppStyle) -> list[str]:
    tensors = [tensor for holder in (op, *op.socs.values()) for _, tensor in holder.tensors()]
    ends = [end for bound in style.bounds for end in (bound.min, bound.max)]
    values = [*(attr.default for attr in op.attrs), *(t.init_value for t in tensors), *style.constants.values(), *ends]
    wanted = {
        "<limits>": needs_limits(values),
        "<vector>": style.tables == "anonymous",
        '"register/op_def_registry.h"': not _preamble_includes_registry(style),
        '"graph/operator.h"': bool(style.bounds),
    }
    return list(dict.fromkeys([*filter(wanted.get, wanted), *style.includes]))


def _preamble_includes_registry(style: CppStyle) -> bool:
    """Then the macros that the preamble defines first must reach the header, so the def does not include it earlier."""
    if style.tables == "anonymous" or style.constants or style.bounds:  # these come before the preamble
        return False
    before, found, _ = style.preamble.partition('\n#include "register/op_def_registry.h"')
    return bool(found) and "#define" in before and "#if" not in before and "/*" not in before


def _tables(style: CppStyle, lists: Lists) -> list[_Table]:
    return [
        _Table("Format" if words[0] in cann.FORMATS else "DataType", name, lists.table_entries(words) + "}")
        for name, words in style.table_words.items()
    ]


def _number_type(*values: float) -> str:
    if any(isinstance(value, float) for value in values):
        return "float"
    return "int32_t" if all(value in integer_range("int32") for value in values) else "int64_t"


def _check(op: Op, style: CppStyle, bound: Bound, taken: set[str]) -> _Check:
    variable = unique(f"attr{pascal_case(bound.attr)}", taken)
    ends = {sign: end for sign, end in (("<", bound.min), (">", bound.max)) if end is not None}
    is_float = any(attr.name == bound.attr and attr.type is AttrType.FLOAT for attr in op.attrs)
    values = [style.constants[end] if isinstance(end, str) else end for end in ends.values()]
    tests = (f"{variable} {sign} {end if isinstance(end, str) else number(end)}" for sign, end in ends.items())
    return _Check(bound.attr, variable, "float" if is_float else _number_type(*values), " || ".join(tests))


def _constructor(op: Op, style: CppStyle, lists: Lists, taken: set[str]) -> Iterator[list[str]]:
    """Its statements, in blocks that are separated by blank lines."""
    yield list(_tensors("this->", op, lists, ()))
    yield [_chain(f"this->{_call('Attr', literal(attr.name))}", list(_attr_calls(attr))) for attr in op.attrs]
    functions = dict(style.callbacks)
    if style.bounds:
        functions["check_support"] = "CheckIfAICoreSupported"
    yield [
        f"this->{owner}{setter}({functions[kind]})"
        for owner, setters in (("", cann.OP_CALLBACKS), ("AICore().", cann.AICORE_CALLBACKS))
        for kind, setter in setters.items()
        if kind in functions
    ]
    yield from _configs(op, style, lists, taken)
    yield [*_cpus(op), *_mc2(op), *_op_settings(op)]


def _call(name: str, *arguments: Atoms) -> str:
    return bracketed(f"{name}(", arguments, ")", _CHAINED + 1)


def _chain(subject: str, calls: list[str]) -> str:
    """A statement on one line if it fits, or else with each call on its own line."""
    line = ".".join([subject, *calls])
    if "\n" not in line and _STATEMENT + display_width(line) < WIDTH:
        return line
    return f"\n{' ' * _CHAINED}.".join([subject, *calls])


def _tensors(owner: str, tensors: Tensors, lists: Lists, where: Where) -> Iterator[str]:
    for side, tensor in tensors.tensors():
        calls = [f"ParamType({tensor.param_type.upper()})"]
        place = (*where, side, tensor.name)
        calls += [lists.call(place, key, words) for key, words in tensor.lists.items()]
        yield _chain(owner + _call(side.noun.title(), literal(tensor.name)), [*calls, *_tensor_settings(tensor)])


def _tensor_settings(tensor: Tensor) -> Iterator[str]:
    if tensor.follow is not None:
        how = [] if tensor.follow_type is FollowType.ALL else [[f"FollowType::{tensor.follow_type.upper()}"]]
        yield _call("Follow", literal(tensor.follow), *how)
    if tensor.value_depend:
        scope = "" if tensor.depend_scope is DependScope.ALL else f", DependScope::{tensor.depend_scope.upper()}"
        yield f"ValueDepend({tensor.value_depend.upper()}{scope})"
    for switch in tensor.switched_on:
        yield f"{switch.setter}()"
    if tensor.to is not None:
        yield _call("To", [f"ge::{cann.enumerator(tensor.to)}"] if tensor.to_dtype else literal(tensor.to))
    if isinstance(tensor.init_value, tuple):
        scalars = [_scalar(item) for item in tensor.init_value]
        yield _call("InitValue", scalars[0] if len(scalars) == 1 else enclose("{", scalars, "}"))
    elif tensor.init_value is not None:
        yield f"InitValue({tensor.init_value})"
    yield from _version_and_comment(tensor)


def _scalar(item: InitValue) -> Atoms:
    return [f"ScalarVar(ScalarType::{item.type.upper()}, {number(item.value)})"]


def _version_and_comment(part: Tensor | Attr) -> Iterator[str]:
    if part.version:
        yield f"Version({part.version})"
    if part.comment is not None:
        yield _call("Comment", literal(part.comment))


def _attr_calls(attr: Attr) -> Iterator[str]:
    yield f"AttrType({'OPTIONAL' if attr.optional else 'REQUIRED'})"
    if attr.default is None:
        yield f"{attr.type.setter}()"
    elif attr.type is AttrType.DTYPE:
        yield f"Int(ge::{cann.enumerator(str(attr.default))})"
    else:
        yield _call(attr.type.setter, literal(attr.default))
    yield from _version_and_comment(attr)


def _configs(op: Op, style: CppStyle, lists: Lists, taken: set[str]) -> Iterator[list[str]]:
    """Neighbouring chips that have the same settings share one config."""
    runs: list[tuple[Chip, list[str]]] = []
    for soc, chip in op.socs.items():
        if not runs or runs[-1][0] != chip:
            runs.append((chip, []))
        runs[-1][1].append(soc)
    for chip, socs in runs:
        if chip == _DEFAULT_CHIP:
            yield [f'this->AICore().AddConfig("{soc}")' for soc in socs]
            continue
        name = unique(style.config_name, taken)
        statements = [f"OpAICoreConfig {name}", *_tensors(f"{name}.", chip, lists, ("socs", socs[0]))]
        if calls := _setting_calls(chip.config, cann.FLAGS, {"true": "true", "false": "false"}):
            statements.append(_chain(f"{name}.{calls[0]}", calls[1:]) if "\n" not in calls[0] else _chain(name, calls))
        yield [*statements, *(f'this->AICore().AddConfig("{soc}", {name})' for soc in socs)]


def _setting_calls(config: Mapping[str, str], own: Mapping[str, cann.Setting], bools: Mapping[str, str]) -> list[str]:
    """A key's own setter where it has one that can give the value, and `ExtendCfgInfo` for the rest."""
    calls = {}
    for key, setter, default in own.values():
        if key in config and isinstance(default, str):
            calls[key] = _call(setter, literal(config[key]))
        elif config.get(key) in bools:
            calls[key] = f"{setter}({bools[config[key]]})"
    rest = (_call("ExtendCfgInfo", literal(key), literal(value)) for key, value in config.items() if key not in calls)
    return [*calls.values(), *rest]


def _cpus(op: Op) -> Iterator[str]:
    for engine, config in op.cpus.items():
        calls = _setting_calls(config, cann.CPU_SETTINGS[engine], {"True": "true", "False": "false"})
        yield _chain(f"this->{cann.CPU_ACCESSORS[engine]}()", calls)


def _mc2(op: Op) -> Iterator[str]:
    if op.hccl_groups:
        yield _chain("this->MC2()", [_call("HcclGroup", literal(op.hccl_groups))])
    for soc, server in op.hccl_server_types.items():
        chip = f', "{soc}"' if soc else ""
        yield f"this->MC2().HcclServerType(HcclServerType::{server.upper()}{chip})"


def _op_settings(op: Op) -> Iterator[str]:
    if op.launch_with_zero_ele_output_tensors:
        yield "this->AICore().LaunchWithZeroEleOutputTensors(true)"
    if op.format_match_mode:
        yield f"this->FormatMatchMode(FormatCheckOption::{op.format_match_mode.upper()})"
    if op.enable_fall_back:
        yield "this->EnableFallBack()"
    for section, text in op.comments:
        arguments = [f"CommentSection::{cann.COMMENT_SECTIONS[section]}"], literal(text)
        yield fill(enclose("this->Comment(", arguments, ")"), _STATEMENT, 4)
