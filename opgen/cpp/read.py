"""From the text of a hand-written def to a `Definition` for each op that it registers."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from tree_sitter import Node

from opgen.base.build_flags import NO_FLAGS, BuildFlags
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.words import listing, snake_case
from opgen.cpp import syntax
from opgen.cpp.allow import ReadOp, with_allowed_rules
from opgen.cpp.cann.config import unused_configs
from opgen.cpp.cann.op_def import CLASSES, AICore, OpDef
from opgen.cpp.cann.stand_in import UnknownDtypeError
from opgen.cpp.errors import LimitError, UnknownNameError, UnsupportedError
from opgen.cpp.evaluation import values
from opgen.cpp.evaluation.calls import invoke
from opgen.cpp.evaluation.conversion import construct
from opgen.cpp.evaluation.declarations import declare
from opgen.cpp.evaluation.expressions import value_of
from opgen.cpp.evaluation.interpreter import Global, Interpreter
from opgen.cpp.evaluation.library import global_scope
from opgen.cpp.evaluation.scope import Class, Instance, Lazy, Scope
from opgen.cpp.evaluation.startup import Startup
from opgen.cpp.evaluation.values import Type, mismatch
from opgen.cpp.preprocessing.preprocess import ADD_CONFIG, OP_ADD, Read, preprocess
from opgen.cpp.preprocessing.unit import Unit
from opgen.model.definition import CppStyle, Definition, Where
from opgen.model.vocabulary import BUILT_IN, Vocabulary

_DTYPE = re.compile(r"\bDT_\w")


def read_defs(
    text: str, path: Path, read: Read, flags: BuildFlags = NO_FLAGS, vocabulary: Vocabulary = BUILT_IN
) -> list[Definition]:
    unit = preprocess(text, path, read, flags)
    try:
        try:
            ops = list(_ops(unit, path, vocabulary))
        except RecursionError:
            raise LimitError("the code is nested too deeply") from None
    except UnsupportedError as error:
        raise OpgenError(_to_finding(error, unit, path)) from None
    if not ops:
        hint = "a def registers its class with OP_ADD(Name)"
        if unit.missing:
            hint += f"; if that is in {listing(unit.missing, 3)}, pass the folder with -I"
        raise OpgenError(Finding("unsupported-cpp", Location(path), "the file registers no op", hint))
    return with_allowed_rules(text, path, ops)


def _to_finding(error: UnsupportedError, unit: Unit, path: Path) -> Finding:
    hint = "simplify this code, or write the op's spec by hand"
    if isinstance(error, UnknownNameError):
        hint = "check the spelling, and that it is declared before this line"
        if unit.missing:
            hint = f"opgen did not find {listing(unit.missing, 3)}; pass the folder with -I"
        if error.node:
            hint = unit.hint_for(error.node.start_point.row, error.node.end_point.row) or hint
    if isinstance(error, UnknownDtypeError) or (isinstance(error, UnknownNameError) and _DTYPE.search(str(error))):
        hint += "; if this is a new dtype, add it to extra_dtypes in opgen.yaml"
    location = unit.locate(*error.node.start_point) if error.node else Location(path)
    return Finding(error.rule, location, str(error), hint)


def _ops(unit: Unit, path: Path, vocabulary: Vocabulary) -> Iterator[ReadOp]:
    code = "\n".join(unit.lines)
    tree = syntax.parse(code)
    interpreter = Interpreter(unit.undecided, vocabulary, has_flags=bool(unit.flags or unit.left_out))
    declare(interpreter, tree, global_scope(CLASSES, vocabulary))
    registrations = [item.lazy for item in interpreter.globals if item.name == OP_ADD]
    configs = [item for item in interpreter.globals if item.name == ADD_CONFIG]
    if len(registrations) + len(configs) != code.count(OP_ADD) + code.count(ADD_CONFIG):
        raise UnsupportedError("opgen cannot parse this, or find the registration in it", syntax.first_error(tree))
    Startup(interpreter, tree, ignored=(OP_ADD, ADD_CONFIG)).run(unit.left_out)
    for registration in registrations:
        op_def = _construct(interpreter, registration, configs)
        op = op_def.finish()
        findings = tuple(
            Finding(rule, unit.locate(*site.start_point), message, hint)
            for rule, site, message, hint in (*interpreter.findings, *unused_configs(interpreter))
        )
        findings += tuple(unit.warnings_for(set().union(*interpreter.rows)))
        interpreter.rows.clear()
        interpreter.findings.clear()
        interpreter.configs.clear()
        places = {where: node.start_point for where, node in op_def.all_sites().items()}
        name = snake_case(op.type) if len(registrations) > 1 else path.stem.removesuffix("_def")
        style = CppStyle(callbacks=op_def.callbacks)
        definition = Definition(
            op, path, name, partial(_locate, unit, places), style, findings=findings, vocabulary=vocabulary
        )
        class_name = op_def.sites[()]
        yield ReadOp(definition, list(_extents([class_name.parent or class_name, registration.node], unit, path)))


def _extents(nodes: list[Node], unit: Unit, path: Path) -> Iterator[range]:
    """The lines of each node that is in the def's own file."""
    for node in nodes:
        first, last = unit.locate(*node.start_point), unit.locate(node.end_point.row, 0)
        if first.path == last.path == path:
            yield range(first.line, last.line + 1)


def _construct(interpreter: Interpreter, registration: Lazy, configs: list[Global]) -> OpDef:
    try:
        type_ = interpreter.force(registration)
        if not isinstance(type_, Type):
            raise mismatch(values.read(type_), "a class")
        interpreter.site = registration.node
        name = syntax.text(syntax.part(registration.node, "type")).strip()  # an alias names the op, not its class
        found = construct(interpreter, type_, [name])
        while isinstance(found, Instance):
            found = found.base
        if not isinstance(found, OpDef):
            raise UnsupportedError(f"{type_} does not derive from OpDef")
        cls = type_.declared.node if isinstance(type_.declared, Class) else registration.node
        found.sites |= {(): cls.child_by_field_name("name") or cls, ("registration",): registration.node}
        for config in configs:
            _add_registered_config(interpreter, found, config.lazy.node, config.scope)
    except UnsupportedError as error:
        error.node = error.node or registration.node
        raise
    return found


def _add_registered_config(interpreter: Interpreter, op_def: OpDef, node: Node, scope: Scope) -> None:
    interpreter.require_complete(node)
    op, soc, function = syntax.parts(syntax.part(syntax.part(node, "declarator"), "value"))
    if syntax.text(op)[1:-1] == op_def.op.type:
        config = values.read(invoke(interpreter, value_of(interpreter, function, scope), []))
        AICore(interpreter, node, op_def).add(syntax.text(soc)[1:-1], config, node)


def _locate(unit: Unit, places: Mapping[Where, tuple[int, ...]], where: Where) -> Location:
    """The call that sets a part of the op, or else the call that makes the closest part around it."""
    match where:
        case ("socs", _, part, _, *_) if part != "config" and where[:4] not in places:
            where = where[2:]  # the chip does not override this tensor
    if where and where not in places:
        as_list = (*where[:-1], f"{where[-1]}_list")  # dtypes and formats may come from DataTypeList or FormatList
        if as_list in places:
            where = as_list
    while where not in places:
        where = where[:-1]
    return unit.locate(*places[where])
