"""Mechanical mutants of a spec's shape rule and reference function. Each has one small change on one line."""

import ast
import copy
from dataclasses import dataclass

OPERATORS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.BitOr: ast.BitAnd,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}
FUNCTIONS = {
    "min": "max",
    "max": "min",
    "all": "any",
    "any": "all",
    "sum": "prod",
    "prod": "sum",
    "mean": "sum",
    "var": "std",
    "argmax": "argmin",
    "sqrt": "square",
    "square": "abs",
    "exp": "exp2",
    "tanh": "sin",
    "zeros": "ones",
    "ones": "zeros",
}


@dataclass(frozen=True)
class Mutant:
    spec: str
    key: str  # "shapes" or "reference"
    kind: str
    in_check: bool  # it changes an `assert`, or the condition of a `raise`
    line: str  # after the change
    text: str  # the whole new value of the key

    @property
    def name(self):
        return f"{self.spec} {self.key}: {self.line}"


def mutants_of(name, spec):
    defaults = {
        attr: entry.get("default", entry.get("implied_default")) for attr, entry in spec.get("attrs", {}).items()
    }
    for key in ("shapes", "reference"):
        for node, in_check in _nodes(ast.parse(spec[key])):
            for kind, replacement in _replacements(node, defaults):
                if node.lineno == node.end_lineno:
                    lines = spec[key].split("\n")
                    lines[node.lineno - 1] = line = _replaced(lines[node.lineno - 1], node, replacement)
                    yield Mutant(name, key, kind, in_check, line.strip(), "\n".join(lines))


def _nodes(node, in_check=False):
    """Each node, and whether it is part of a check. Error messages are left out."""
    if isinstance(node, ast.Assert) or (isinstance(node, ast.If) and isinstance(node.body[0], ast.Raise)):
        yield from _nodes(node.test, True)
    elif not isinstance(node, ast.Raise):
        yield node, in_check
        for child in ast.iter_child_nodes(node):
            yield from _nodes(child, in_check)


def _replacements(node, defaults):
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in OPERATORS:
            yield "operator", _with(node, op=OPERATORS[type(op)]())
        case ast.Compare(ops=ops):
            for index, op in enumerate(ops):
                yield "operator", _with(node, ops=[*ops[:index], OPERATORS[type(op)](), *ops[index + 1 :]])
        case ast.UnaryOp(operand=operand):
            yield "operator", operand
        case ast.IfExp(body=body, orelse=orelse):
            yield "operator", _with(node, body=orelse, orelse=body)
        case ast.Constant(value=bool(value)):
            yield "constant", ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield "constant", ast.Constant(value + 1)
        case ast.Name(id=name, ctx=ast.Load()) if defaults.get(name) is not None:
            yield "dropped attribute", ast.parse(repr(defaults[name]), mode="eval").body
        case ast.Call(func=function, keywords=keywords):
            for dropped in keywords:
                yield "dropped keyword", _with(node, keywords=[each for each in keywords if each is not dropped])
            field = "attr" if isinstance(function, ast.Attribute) else "id"
            if other := FUNCTIONS.get(getattr(function, field, None)):
                yield "function", _with(node, func=_with(function, **{field: other}))
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and "axis" in node.id:
        yield "axis", ast.BinOp(node, ast.Sub(), ast.Constant(1))


def _with(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _replaced(line, node, replacement):
    source = ast.unparse(replacement)
    if not isinstance(replacement, ast.stmt | ast.Constant | ast.Name | ast.Call | ast.List):
        source = f"({source})"
    encoded = line.encode()  # a node's columns count bytes
    return encoded[: node.col_offset].decode() + source + encoded[node.end_col_offset :].decode()
