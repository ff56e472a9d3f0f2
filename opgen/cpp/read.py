"""From the text of a hand-written def to a `Definition` for each op that it registers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.words import listing, snake_case
from opgen.cpp import syntax
from opgen.cpp.cann.op_def import CLASSES, AICore, OpDef, lost_configs
from opgen.cpp.cann.parts import Recording
from opgen.cpp.errors import LimitError, UnknownNameError, UnsupportedError
from opgen.cpp.evaluation.interpreter import Global, Interpreter
from opgen.cpp.evaluation.library import global_scope
from opgen.cpp.evaluation.scope import Instance, Lazy, Scope
from opgen.cpp.evaluation.values import read as value_of
from opgen.cpp.lexer import IDENTIFIER
from opgen.cpp.preprocessing.preprocess import ADD_CONFIG, OP_ADD, Read, Unit, preprocess
from opgen.model.definition import CppStyle, Definition, Where


class _Evaluator(Interpreter, Recording):
    """An interpreter that makes recording stand-ins where a def makes CANN's objects."""


class _Place(NamedTuple):
    row: int
    column: int


def read_defs(text: str, path: Path, read: Read, include_dirs: Sequence[Path] = ()) -> list[Definition]:
    unit = preprocess(text, path, read, include_dirs)
    try:
        try:
            definitions = list(_definitions(unit, path))
        except RecursionError:
            raise LimitError("the code is nested too deeply") from None
    except UnsupportedError as error:
        raise OpgenError(_refusal(error, unit, path)) from None
    if not definitions:
        hint = "a def registers its class with OP_ADD(Name)"
        if unit.missing:
            hint += f"; if that is in {listing(unit.missing, 3)}, give the folder with -I"
        raise OpgenError(Finding("unsupported-cpp", Location(path), "the file registers no op", hint))
    return definitions


def _refusal(error: UnsupportedError, unit: Unit, path: Path) -> Finding:
    hint = "say it more plainly, or write the op's spec by hand"
    if isinstance(error, UnknownNameError):
        hint = "check the spelling, and that it is declared before this line"
        if unit.missing:
            hint = f"opgen did not find {listing(unit.missing, 3)}; give the folder with -I"
    return Finding(error.rule, unit.locate(*error.node.start_point) if error.node else Location(path), str(error), hint)


def _definitions(unit: Unit, path: Path) -> Iterator[Definition]:
    code = "\n".join(unit.lines)
    tree = syntax.parse(code)
    evaluator = _Evaluator(unit.undecided)
    evaluator.declare(tree, global_scope(CLASSES))
    added = [item.lazy for item in evaluator.globals if item.name == OP_ADD]
    configs = [item for item in evaluator.globals if item.name == ADD_CONFIG]
    if len(added) + len(configs) != code.count(OP_ADD) + code.count(ADD_CONFIG):
        raise UnsupportedError("opgen cannot parse this, or find the registration in it", syntax.first_error(tree))
    _run_static_initialisers(evaluator)
    for registration in added:
        op_def = _construct(evaluator, registration, configs)
        op = op_def.op()
        remarks = [*evaluator.remarks, *lost_configs(evaluator)]
        findings = tuple(Finding(r.rule, unit.locate(*r.site.start_point), r.message, r.hint) for r in remarks)
        evaluator.remarks, evaluator.configs = [], []
        places = {where: _Place(*node.start_point) for where, node in op_def.all_sites().items()}
        name = snake_case(op.type) if len(added) > 1 else path.stem.removesuffix("_def")
        style = CppStyle(callbacks=op_def.callbacks)
        yield Definition(op, path, name, partial(_locate, unit, places), style, findings=findings)


def _construct(evaluator: _Evaluator, registration: Lazy, configs: list[Global]) -> OpDef:
    try:
        type_ = evaluator.forced(registration)
        evaluator.site = registration.node
        name = syntax.text(syntax.part(registration.node, "type")).strip()  # an alias names the op, not its class
        found = evaluator.construct(type_, [name])
        while isinstance(found, Instance):
            found = found.base
        if not isinstance(found, OpDef):
            raise UnsupportedError(f"{type_} does not derive from OpDef")
        cls = getattr(type_.declared, "node", registration.node)
        found.sites |= {(): cls.child_by_field_name("name") or cls, ("registration",): registration.node}
        for config in configs:
            _add_registered_config(evaluator, found, config.lazy.node, config.scope)
    except UnsupportedError as error:
        error.node = error.node or registration.node
        raise
    return found


def _add_registered_config(evaluator: _Evaluator, op_def: OpDef, node: Node, scope: Scope) -> None:
    evaluator.admit(node)
    op, soc, function = syntax.parts(syntax.part(syntax.part(node, "declarator"), "value"))
    if syntax.text(op)[1:-1] == op_def.so_far.type:
        config = value_of(evaluator.invoke(evaluator.value(function, scope), []))
        AICore(evaluator, node, op_def).add(syntax.text(soc)[1:-1], config, node)


def _run_static_initialisers(evaluator: _Evaluator) -> None:
    """Evaluate, in their order, the globals that read or change variables. The rest can wait until they are used."""
    mutable = {item.name for item in evaluator.globals if not item.is_const} - {ADD_CONFIG}
    if not mutable:
        return
    bodies: dict[str, str] = {}
    for function in evaluator.functions:
        name = function.name.rpartition("::")[2]
        bodies[name] = bodies.get(name, "") + " ".join(syntax.text(overload.node) for overload in function.overloads)
    variables = [item for item in evaluator.globals if item.lazy.node.type == "declaration"]
    for item in (item for item in variables if item.name != ADD_CONFIG):
        written = syntax.text(item.lazy.node)
        reached, pending = set[str](), set(IDENTIFIER.findall(written))
        while pending:
            reached |= pending
            pending = {word for name in pending for word in IDENTIFIER.findall(bodies.get(name, ""))} - reached
        if reached & mutable - {item.name}:
            try:
                evaluator.forced(item.lazy)
            except UnsupportedError:
                if re.search(r"\(|\+\+|--", written):  # one that only reads matters only if it is used
                    raise


def _locate(unit: Unit, places: Mapping[Where, _Place], where: Where) -> Location:
    if where[:1] == ("socs",) and where[2:3] != ("config",) and where[3:] and where[:4] not in places:
        where = where[2:]  # the chip has the op's own tensor
    crossed = (*where[:-1], "_".join([*where[-1:], "list"]))
    candidates = [where, crossed, *(where[:length] for length in reversed(range(len(where))))]
    return unit.locate(*next(places[candidate] for candidate in candidates if candidate in places))
