"""The key `cpp`, which affects the text of the def."""

from collections.abc import Mapping

from opgen.base.words import is_identifier
from opgen.model.definition import CppStyle, TableStyle, Where
from opgen.model.op import Column, Op
from opgen.model.vocabulary import CPP_KEYWORDS, ENUMERATORS, GE_NAMES, OPDEF_NAMES, SUPPORT_CHECK_NAMES
from opgen.spec.signatures import VariableGroup
from opgen.spec.support_check import read_bounds, read_constants
from opgen.spec.tensors import View
from opgen.yamldoc.node import Node

_TAKEN = CPP_KEYWORDS | OPDEF_NAMES
_TAKEN_WITH_NAMESPACE_GE = _TAKEN | GE_NAMES | SUPPORT_CHECK_NAMES | set(ENUMERATORS.values())
_TABLE_STYLES: dict[str, TableStyle] = {"inline": "inline", "static": "static", "anonymous": "anonymous"}


def read_style(spec: Node, op: Op, groups: list[VariableGroup], own: View, chips: Mapping[str, View]) -> CppStyle:
    cpp = spec["cpp"]
    tables = _TABLE_STYLES[cpp["tables"].text("inline").lower()]
    table_words, table_names = ({}, {}) if tables == "inline" else _tables(op, own, chips)
    constants = read_constants(spec)
    style = CppStyle(
        tables=tables,
        table_words=table_words,
        table_names=table_names,
        config_name=cpp["config_name"].text(CppStyle.config_name),
        includes=tuple(name if name[0] in '<"' else f'"{name}"' for name in cpp["includes"].texts()),
        preamble=cpp["preamble"].text(),
        epilogue=cpp["epilogue"].text(),
        callbacks={kind: function.text() for kind, function in cpp["callbacks"].entries()},
        constants=constants,
        bounds=read_bounds(spec, op, constants),
    )
    _check_names(spec, op, style, groups)
    return style


def _tables(op: Op, own: View, chips: Mapping[str, View]) -> tuple[dict[str, Column], dict[Where, str]]:
    """A C++ vector for each variable, and another where a chip's overrides need the variable with other values."""
    words = {name: variable.column for name, variable in own.variables.by_name.items()}
    names: dict[Where, str] = {}
    for side, tensor in own.tensors.tensors():
        for key, name in tensor.variables.items():
            names[side, tensor.name, key] = name
    for soc, view in chips.items():
        for side, tensor in view.tensors.tensors():
            if op.socs[soc].find(side, tensor.name):
                for key, name in tensor.variables.items():
                    column = view.variables.by_name[name].column
                    names["socs", soc, side, tensor.name, key] = _add_table(words, name, soc, column)
    return words, names


def _add_table(tables: dict[str, Column], name: str, soc: str, column: Column) -> str:
    """Find or add the table with this column, and return its name."""
    if tables.get(name) != column:
        name += f"_{soc}" if is_identifier(soc) else "_chip"
    while tables.setdefault(name, column) != column:
        name += "_"
    return name


def _check_names(spec: Node, op: Op, style: CppStyle, groups: list[VariableGroup]) -> None:
    """Reject names that would hide or redeclare something in the def."""
    declared = {op.type}

    def declare(name: str, node: Node, taken: frozenset[str], *, at_key: bool) -> None:
        if name in taken or name in declared:
            message = f"'{name}' is already used as a name in the def's C++"
            node.report("reserved-name", message, "choose another name", at_key=at_key)
        declared.add(name)

    if op.type in OPDEF_NAMES:
        spec["op"].report("reserved-name", f"'{op.type}' is a reserved name in CANN or C++", "rename the op")
    declare(style.config_name, spec["cpp"]["config_name"], _TAKEN, at_key=False)
    for name, node in spec["constants"].entries():
        declare(name, node, _TAKEN_WITH_NAMESPACE_GE, at_key=True)
    if style.tables != "inline":
        taken = _TAKEN_WITH_NAMESPACE_GE if style.tables == "anonymous" else _TAKEN
        for group in groups:
            for name in group.kinds:
                declare(name, group.node, taken, at_key=True)
