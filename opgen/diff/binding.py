"""Changes to how an op is called from PyTorch. A caller may pass an argument by its position or by its name."""

import ast
from collections.abc import Iterator

from opgen.base.words import value_text
from opgen.conventions.torch_binding import Binding, Computed, FromArgument, NotBound, Source
from opgen.conventions.torch_schema import Parameter, Schema, SchemaType
from opgen.diff.change import Delta

# The other types that accept every Python value of a type.
_ACCEPTED_BY = {
    SchemaType.INT: {SchemaType.SYM_INT, SchemaType.FLOAT, SchemaType.SCALAR},
    SchemaType.SYM_INT: {SchemaType.INT, SchemaType.FLOAT, SchemaType.SCALAR},
    SchemaType.INTS: {SchemaType.SYM_INTS, SchemaType.FLOATS, SchemaType.SCALARS},
    SchemaType.SYM_INTS: {SchemaType.INTS, SchemaType.FLOATS, SchemaType.SCALARS},
    SchemaType.FLOAT: {SchemaType.SCALAR},
    SchemaType.FLOATS: {SchemaType.SCALARS},
}


def binding_changes(old: Binding | NotBound | None, new: Binding | NotBound | None) -> Iterator[Delta]:
    """None means that the project does not ask for a binding."""
    if isinstance(old, Binding) and isinstance(new, Binding):
        if old.python_name != new.python_name:
            yield Delta("binding", f"{old.python_name} renamed to {new.python_name}", breaking=True)
        for delta in (*_argument_changes(old.schema, new.schema), *_result_changes(old, new), *_call_changes(old, new)):
            yield delta._replace(message=f"{new.python_name}: {delta.message}")
    elif isinstance(old, Binding):
        reason = f": {new.reason}" if isinstance(new, NotBound) else ""
        yield Delta("binding", f"{old.python_name} is no longer generated{reason}", breaking=True)
    elif isinstance(new, Binding):
        yield Delta("binding", f"{new.python_name} added")


def _argument_changes(old: Schema, new: Schema) -> Iterator[Delta]:
    before, after = ({argument.name: argument for argument in each.arguments} for each in (old, new))
    old_positions, new_positions = _positions(old), _positions(new)
    for name in before | after:
        if name not in after:
            yield Delta("binding", f"argument {name} removed", breaking=True)
        elif name not in before:
            is_required = after[name].default is None
            yield Delta("binding", f"{'required' if is_required else 'optional'} argument {name} added", is_required)
        else:
            yield from _position_changes(name, old_positions.get(name), new_positions.get(name))
            yield from _type_changes(before[name], after[name])
            yield from _default_changes(before[name], after[name])


def _positions(schema: Schema) -> dict[str, int]:
    return {each.name: position for position, each in enumerate(schema.arguments, 1) if not each.keyword_only}


def _position_changes(name: str, old: int | None, new: int | None) -> Iterator[Delta]:
    if old and new and old != new:
        yield Delta("binding", f"{name} moved from position {old} to {new}", breaking=True)
    elif old and not new:
        yield Delta("binding", f"{name} must now be passed by name", breaking=True)
    elif new and not old:
        yield Delta("binding", f"{name} can now be passed by position")


def _type_changes(old: Parameter, new: Parameter) -> Iterator[Delta]:
    same_writes = bool(old.alias) == bool(new.alias)
    if same_writes and (old.type, old.optional, old.length) == (new.type, new.optional, new.length):
        return
    accepts_old_calls = (
        (new.type is old.type or new.type in _ACCEPTED_BY.get(old.type, ()))
        and (new.optional or not old.optional)
        and old.length in (None, new.length)  # `int[2]` also accepts one number, and repeats it
    )
    message = f"the type of {new.name} changed from {old.type_text} to {new.type_text}"
    yield Delta("binding", message, breaking=not (same_writes and accepts_old_calls))


def _default_changes(old: Parameter, new: Parameter) -> Iterator[Delta]:
    if old.default is None:
        if new.default is not None:
            yield Delta("binding", f"{new.name} now has the default {new.default}")
    elif new.default is None:
        yield Delta("binding", f"{new.name} is now required", breaking=True)
    elif _value(old.default) != _value(new.default):
        yield Delta("binding", f"the default of {new.name} changed from {old.default} to {new.default}", breaking=True)


def _value(default: str) -> object:
    """`1.0` and `1` are the same default, and so are strings in different quotes."""
    try:
        return ast.literal_eval(default)
    except (ValueError, SyntaxError):  # the name of a dtype
        return default


def _result_changes(old: Binding, new: Binding) -> Iterator[Delta]:
    """Python gets a plain tuple, so the names that a schema gives its results do not matter."""

    def results(binding: Binding) -> str:
        pairs = zip(binding.schema.results, binding.returns, strict=True)
        return ", ".join(f"{result.type_text} {output.port.name}" for result, output in pairs)

    if results(old) != results(new):
        message = f"the results changed from ({results(old)}) to ({results(new)})"
        yield Delta("binding", message, breaking=bool(old.returns))


def _call_changes(old: Binding, new: Binding) -> Iterator[Delta]:
    """Callers still run after these changes, but the op may get other values."""
    for where, source in new.sources.items():
        before, after = _source_text(old.sources.get(where, source)), _source_text(source)
        if before.split() != after.split():
            yield Delta("binding", f"what is passed for {where[-1]} changed from {before} to {after}")
    old_outputs = {output.port.name: output for output in old.outputs}
    for output in new.outputs:
        name = output.port.name
        earlier = old_outputs.get(name, output)
        if earlier.zeroed != output.zeroed:
            yield Delta("binding", f"{name} is {'now' if output.zeroed else 'no longer'} zeroed")
        before, after = (each.shape.text if each.shape else "that of the rule" for each in (earlier, output))
        if before.split() != after.split():
            yield Delta("binding", f"the shape of {name} changed from {before} to {after}")


def _source_text(source: Source) -> str:
    if isinstance(source, FromArgument):
        return source.argument.name
    if isinstance(source, Computed):
        return source.text
    return "None" if source.value is None else value_text(source.value)
