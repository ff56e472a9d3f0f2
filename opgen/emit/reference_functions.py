"""The statements of the reference file's public functions: convert the arguments, compute, cast the results."""

import re

from opgen.conventions import python
from opgen.conventions.python import Argument, Function, InputArgument, Result
from opgen.emit import reference_storage as storage
from opgen.emit.layout import WIDTH
from opgen.emit.python_text import INDENT, statement, string
from opgen.emit.reference_body import Body, listed
from opgen.model.op import Column
from opgen.model.terms import AttrType, ParamType

# The pieces of a message, between which its line may end. A long chain of tied names has several.
_MESSAGE_PIECE = re.compile(r".{1,80}?(?:, |\. | for |\\n|$)|.+?(?:=|, |\. | for |$)")


def reference(function: Function, code: str) -> Body:
    body = Body(function, code)
    body.assign({each.name: _converted(body, each, each.name) for each in function.inputs})
    _convert_attrs(body, "_numpy_dtype", from_kit=False)
    _define_format_of(body, python.formats_keyword(function.names))

    known = {result.name: _checked_dtype(result) for result in function.results}
    if _has_plain_signature(function):
        _check_plain_signature(body)
    else:
        target = "" if all(known.values()) else f"{body.local('signatures')} = "
        body.add(target, body.call("_check_dtypes", string(function.op), *_dtype_arguments(body)))
    _compute(body, "_compute")

    values = []
    for result in function.results:
        item = _item(body, result)
        dtype = known[result.name] or body.call("_pick_dtype", string(result.name), item, body.local("signatures"))
        values.append(_unless_none(body, result, body.call(_cast_helper(function), item, dtype)))
    body.finish(values or ["()"], "", "")
    return body


def golden(function: Function, code: str) -> Body:
    body = Body(function, code)
    _inputs_from_kit(body)
    _convert_attrs(body, "_numpy_dtype", from_kit=True)
    _define_format_of(body, None)
    _compute(body, "_compute")
    stand_ins = storage.stand_ins(body)
    body.assign(stand_ins)

    values = []
    dtypes = _kit_dtypes(body, are_arrays=not stand_ins)
    for index, (result, dtype) in enumerate(zip(function.results, dtypes, strict=True)):
        cast = storage.cast_for_kit(body, result.source, _item(body, result), dtype, _cast_helper(function))
        value = _unless_none(body, result, cast, "[None]" if result.source.is_dynamic else "None")
        value = storage.to_blocks(body, result.source, value, index)
        if result.source.is_dynamic:
            body.add(f"{result.name} = ", value)
            value = f"*{result.name}"
        values.append(value)
    body.finish(values, "[", "]")
    return body


def prepare(function: Function, code: str) -> Body:
    body = Body(function, code)
    body.assign({each.name: _converted(body, each, each.name) for each in function.inputs})
    _convert_attrs(body, "_numpy_dtype", from_kit=False)
    _define_format_of(body, python.formats_keyword(function.names))
    inputs = [f"{each.name}={each.name}" for each in function.inputs]
    body.add("return ", body.call("_prepared", _body_call(body, "_prepare"), *inputs))
    return body


def customize_inputs(function: Function, code: str) -> Body:
    body = Body(function, code)
    names, stored = [each.name for each in function.inputs], body.local("stored")
    body.add(f"{stored} = ", f"[{listed(_from_kit(function, each) for each in function.inputs)}]")
    _inputs_from_kit(body)
    keywords = [f"{attr.name}={_from_kit(function, attr)}" for attr in function.attrs]
    if body.reads_formats:
        formats = body.call("_kit_formats", "kwargs", *(string(each.source.name) for each in function.inputs))
        keywords.append(f"{python.formats_keyword(function.names)}={formats}")
    body.unpack(names, body.call("prepare", *names, *keywords))
    for index, each in enumerate(function.inputs):
        if storage.has_own_dtype(each.source):
            dtype = body.call("_entry", 'kwargs.get("input_dtypes")', str(index), "0")
            cast = storage.cast_for_kit(body, each.source, _item(body, each), dtype, "_cast")
            body.add(f"{each.name} = ", _unless_none(body, each, cast))
        if storage.has_blocks(each.source):
            blocks = body.call("_back_to_blocks", each.name, f"{stored}[{index}]", "kwargs", str(index))
            body.add(f"{each.name} = ", blocks)
    body.add("return ", body.call("_shaped_like", f"[{listed(names)}]", stored))
    return body


def torch_reference(function: Function, code: str) -> Body:
    body = Body(function, code)
    torch, item = body.local("torch"), body.local("each")
    body.lines += [f"{INDENT}import torch" + ("" if torch == "torch" else f" as {torch}"), ""]
    # The test kit times this code, so the data is not copied. A new object lets `format_of` identify each input.
    inputs = {}
    for each in function.inputs:
        value, convert = _from_kit(function, each), f"convert={torch}.as_tensor"
        if each.source.is_dynamic:
            inputs[each.name] = f"[{item}.detach() for {item} in {_converted(body, each, value, convert)}]"
        else:
            inputs[each.name] = _converted(body, each, value, convert) + ".detach()"
    body.assign(inputs)
    _convert_attrs(body, "_torch_dtype", from_kit=True)
    _define_format_of(body, None)
    _compute(body, "_compute_torch")

    values = []
    for result, dtype in zip(function.results, _kit_dtypes(body, are_arrays=True), strict=True):
        cast = f"{torch}.as_tensor({_item(body, result)}).detach().to({body.call('_torch_dtype', dtype)})"
        values.append(_unless_none(body, result, cast))
    body.finish(values, "[", "]")
    return body


def _inputs_from_kit(body: Body) -> None:
    """Give each input the shape and the dtype that `reference` would get."""
    values = [_from_kit(body.function, each) for each in body.function.inputs]
    if not values:
        return
    body.add(f"{body.local('shapes')} = ", 'kwargs.get("input_ori_shapes")')
    values = storage.read_inputs(body, values)
    body.assign(
        {
            each.name: _converted(body, each, values[index], body.call("_entry", body.local("shapes"), str(index)))
            for index, each in enumerate(body.function.inputs)
        }
    )


def _from_kit(function: Function, argument: Argument) -> str:
    """The test kit passes a keyword under the spec's name, even if that is a Python keyword."""
    if argument.source.name in function.names:
        return argument.name
    return f"kwargs.get({string(argument.source.name)}, {argument.name})"


def _converted(body: Body, argument: InputArgument, value: str, *options: str) -> str:
    port = argument.source
    converted = body.call("_input_list" if port.is_dynamic else "_input", string(port.name), value, *options)
    return f"None if {value} is None else {converted}" if port.optional else converted


def _convert_attrs(body: Body, find_dtype: str, *, from_kit: bool) -> None:
    for attr in body.function.attrs:
        value = _from_kit(body.function, attr) if from_kit else attr.name
        if attr.source.type is AttrType.DTYPE:
            targets = f"{attr.name}, {body.local(f'{attr.name}_name')} = "
            body.add(targets, body.call("_dtype_attr", value, body.use(find_dtype)))
        elif value != attr.name:
            body.add(f"{attr.name} = ", value)


def _define_format_of(body: Body, keyword: str | None) -> None:
    """`keyword` is the parameter with the formats. Without it, they come from the test kit."""
    if not body.reads_formats:
        return
    names = {string(each.source.name): each for each in body.function.inputs}
    formats = {name: storage.origin_formats(each.source) for name, each in names.items()}
    inputs = listed(f"{name}: {each.name}" for name, each in names.items())
    only = listed(f"{name}: {string(choices[0])}" for name, choices in formats.items() if len(choices) == 1)
    stated = keyword or body.call("_kit_formats", "kwargs", *names)
    finder = body.call("_format_finder", string(body.function.op), f"{{{inputs}}}", stated, f"{{{only}}}")
    body.add(f"{body.local(python.FORMAT_OF)} = ", finder)


def _body_call(body: Body, name: str) -> str:
    """The call of a function whose body is in the spec."""
    function = body.function
    # The body gets its own lists, so that the dtypes of the inputs can be read afterwards.
    values = [f"{each.name}.copy()" if each.source.is_dynamic else each.name for each in function.inputs]
    values += [body.call("_list_attr", each.name) if each.source.type.item else each.name for each in function.attrs]
    if body.reads_formats:
        values.append(body.local(python.FORMAT_OF))
    return body.call(name, *values)


def _compute(body: Body, name: str) -> None:
    returned = _body_call(body, name)
    match body.function.results:
        case []:
            body.add("", returned)
        case [only] if only.source.is_dynamic:
            body.add(f"{only.name} = ", returned)
        case results:
            if len(results) > 2:  # one statement would be hard to read
                body.add(f"{body.local('returned')} = ", returned)
                returned = body.local("returned")
            checked = body.call("_results", returned, *(string(result.source.name) for result in results))
            body.unpack([result.name for result in results], checked)


def _dtype_arguments(body: Body) -> list[str]:
    return [f"{each.name}={_dtype_source(body, each)}" for each in body.function.typed_arguments]


def _dtype_source(body: Body, argument: Argument) -> str:
    return argument.name if isinstance(argument, InputArgument) else body.local(f"{argument.name}_name")


def _is_one_array(argument: Argument) -> bool:
    return isinstance(argument, InputArgument) and argument.source.caller_param_type is ParamType.REQUIRED


def _checked_dtype(result: Result) -> str | None:
    """The dtype of an output in a call that matches a signature, unless that depends on which one it matches."""
    for argument in result.tied_to:
        if _is_one_array(argument):
            return f"{argument.name}.dtype"
    return string(result.source.dtypes[0]) if len(result.source.dtypes) == 1 else None


def _has_plain_signature(function: Function) -> bool:
    """Whether one condition can check the dtypes, so that the file needs no table of signatures."""
    return (
        len(function.signatures) == 1
        and bool(function.inputs)
        and function.typed_arguments == function.inputs
        and all(map(_is_one_array, function.inputs))
        and not storage.changes_dtypes(function)
        and all(map(_checked_dtype, function.results))
    )


def _input_groups(function: Function) -> list[tuple[list[str], Column]]:
    """The inputs that share a dtype in the only signature, with the dtypes that they can have."""
    groups = [([name for name in key if name in function.names], cell) for key, cell in function.signatures[0].items()]
    return [(names, dtypes) for names, dtypes in groups if names]


def _mismatch(body: Body) -> str:
    """The condition that the inputs do not match the only signature."""
    conditions = []
    for names, dtypes in _input_groups(body.function):
        allowed = body.local(f"{names[0]}_dtypes")
        body.add(f"{allowed} = ", f"[{listed(map(string, sorted(dtypes)))}]")
        dtype, *other_dtypes = (body.call("_cann_name", f"{name}.dtype") for name in names)
        conditions.append(f"{dtype} not in {allowed}")
        conditions += [f"{other} != {dtype}" for other in other_dtypes]
    return " or ".join(conditions)


def _check_plain_signature(body: Body) -> None:
    function, condition = body.function, _mismatch(body)
    body.lines.append(statement("if ", condition, hang=2) + ":")
    given = listed(f"{each.name}={{{each.name}.dtype.name}}" for each in function.inputs)
    accepted = [[*names, f"{{'|'.join({body.local(f'{names[0]}_dtypes')})}}"] for names, _ in _input_groups(function)]
    message = f"{function.op} has no signature for {given}. It accepts:\\n  {listed(map('='.join, accepted))}"
    start = f"{2 * INDENT}raise {body.use('TypeError')}("
    lines = [f'{start}f"']
    for piece in _MESSAGE_PIECE.findall(message):
        if len(f'{lines[-1]}{piece}")') > WIDTH:
            lines.append(" " * len(start) + 'f"')
        lines[-1] += piece
    body.lines.append('"\n'.join(lines) + '")')


def _needs_inference(result: Result) -> bool:
    """Whether the dtype of an output depends on whether the test kit has widened the inputs, or on the signature."""
    return not any(map(_is_one_array, result.tied_to)) and not python.is_one_integer_dtype(result.source.dtypes)


def _kit_dtypes(body: Body, *, are_arrays: bool) -> list[str]:
    """Variables with the dtypes that the test kit asks for, or else those of tied arguments, or of the signatures."""

    def dtype_of(*arguments: Argument) -> str:
        if are_arrays and _is_one_array(arguments[0]):
            return f"{arguments[0].name}.dtype"
        if not any(isinstance(argument, InputArgument) for argument in arguments):
            return " or ".join(_dtype_source(body, argument) for argument in arguments)
        return body.call("_first_dtype", *(_dtype_source(body, argument) for argument in arguments))

    is_plain = _has_plain_signature(body.function)
    if is_plain and any(map(_needs_inference, body.function.results)):
        body.add(f"{body.local('is_widened')} = ", _mismatch(body))
    defaults = []
    for result in body.function.results:
        choices = [dtype_of(*result.tied_to)] if result.tied_to else []
        if _needs_inference(result) and is_plain:
            choices.append(f"None if {body.local('is_widened')} else {_checked_dtype(result)}")
        elif _needs_inference(result):
            choices.append(body.call("_infer_dtype", string(result.name), *_dtype_arguments(body)))
        elif not any(map(_is_one_array, result.tied_to)):
            choices.append(string(result.source.dtypes[0]))
        defaults.append(" or ".join(choices))
    names = [body.local(f"{result.name}_dtype") for result in body.function.results]
    if names:
        inputs = f"inputs=[{listed(map(dtype_of, body.function.inputs))}]"
        body.unpack(names, body.call("_kit_dtypes", "kwargs", inputs, f"defaults=[{listed(defaults)}]"))
    return names


def _cast_helper(function: Function) -> str:
    has_integers = any("int" in dtype for result in function.results for dtype in result.source.dtypes)
    return "_cast_saturating" if has_integers else "_cast"


def _item(body: Body, result: Result | InputArgument) -> str:
    """The variable that holds an array of an input or an output."""
    return body.local("each") if result.source.is_dynamic else result.name


def _unless_none(body: Body, result: Result | InputArgument, cast: str, otherwise: str = "None") -> str:
    if result.source.is_dynamic:
        cast = f"[{cast} for {_item(body, result)} in {result.name}]"
    return f"{otherwise} if {result.name} is None else {cast}"
