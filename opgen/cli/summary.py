"""What CANN will register, as text for a terminal."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from opgen.base.words import count, listing, value_text
from opgen.conventions.torch_binding import Binding, NotBound
from opgen.emit.torch_usage import example_call, schema_text
from opgen.model import grid
from opgen.model.definition import Definition
from opgen.model.op import Attr, Column, Tensor, Tensors
from opgen.model.registration import cpu_config, op_settings, tensor_settings
from opgen.model.resolve import Table, as_sets
from opgen.model.terms import Side

_WIDTH = 116


def summary(definition: Definition, binding: Binding | NotBound | None) -> Iterator[str]:
    op = definition.op
    yield f"{op.type} ({definition.path})"
    for socs, table in definition.shared_tables:
        yield from _section(f"{', '.join(socs)}: {count(len(table.signatures()), 'signature')}", _chip(table))
        configs = grid.tied({soc: tuple(_settings(op.socs[soc].config)) for soc in socs})
        for config, alike in configs.items():
            title = "config" if len(configs) == 1 else f"config of {', '.join(alike)}"
            yield from ["", *_indented([f"{title}:", *_indented(config or ["nothing is set"])])]
    if not op.socs:
        yield from _section("tensors", _tensors(as_sets(op), most=100))
    for engine in op.cpus:
        yield from _section(engine, _settings(cpu_config(op, engine)) or ["CANN's defaults"])
    yield from _section("attributes", _aligned([_attr(attr) for attr in op.attrs]))
    yield from _section("settings", _aligned([[key, value_text(value)] for key, value in op_settings(op).items()]))
    if rule := definition.shapes:
        yield from _section("shapes", rule.text.strip("\n").split("\n"))
    if isinstance(binding, Binding):
        yield from _section("PyTorch", f"{example_call(binding)}\n{schema_text(binding)}".split("\n"))
    elif binding:
        yield from _section("PyTorch", [f"no binding: {binding.reason}"])


def _section(title: str, lines: Sequence[str]) -> list[str]:
    return ["", title, *_indented(lines)] if lines else []


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"  {line}" if line else "" for line in lines]


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _settings(config: Mapping[str, str]) -> list[str]:
    return _aligned(list(config.items()))


def _chip(table: Table) -> list[str]:
    lines = _tensors(table, most=3)
    if rows := _signatures(table):
        lines += ["", *rows]
    return lines


def _tensors(tensors: Tensors, most: int) -> list[str]:
    def row(side: Side, tensor: Tensor) -> list[str]:
        dtypes, formats = (listing(dict.fromkeys(words or "-"), most) for words in (tensor.dtype, tensor.format))
        notes = [_note(key, value) for key, value in tensor_settings(tensor).items()]
        return [side.noun, tensor.name, tensor.param_type, dtypes, formats, " ".join(notes)]

    return _aligned([row(side, tensor) for side, tensor in tensors.tensors()])


def _note(key: str, value: object) -> str:
    if value is True:
        return key
    return f"{key}={value if isinstance(value, str) else value_text(value)}"


def _signatures(table: Table) -> list[str]:
    """One numbered row for each signature. Only what varies has a column, and tensors that agree share one."""
    columns: dict[tuple[Side, str, str], Column] = {}
    for side, tensor in table.tensors():
        for suffix, words in (("", tensor.dtype), (".format", tensor.format)):
            if words and len(set(words)) > 1:
                columns[side, tensor.name, suffix] = words
    groups = grid.tied(columns)
    if not groups:
        return []
    room = _WIDTH // len(groups) - 2
    titles = (", ".join(dict.fromkeys(name + suffix for _, name, suffix in keys)) for keys in groups.values())
    wrapped = [textwrap.wrap(title, max(room, 8), break_long_words=False) for title in titles]
    heads = zip_longest(["#"], *wrapped, fillvalue="")
    body = ([str(number), *row] for number, row in enumerate(zip(*groups, strict=False), 1))
    return _aligned([*heads, *body])


def _attr(attr: Attr) -> list[str]:
    default = attr.default_or_zero if attr.type == "dtype" else value_text(attr.default_or_zero)
    notes = []
    if attr.optional:
        notes.append(f"default {default}")
    if attr.version:
        notes.append(f"version {attr.version}")
    return [attr.name, attr.type, "optional" if attr.optional else "required", ", ".join(notes)]
