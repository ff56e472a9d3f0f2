"""Find the `raise` statements of a reference that check what the shape rule could check too.

If one of them rejects a call that the rule accepts, the two disagree about which calls are valid.
"""

import ast
from collections.abc import Iterator, Set

from opgen.conventions import python
from opgen.model.definition import Definition
from opgen.model.terms import Side
from opgen.shapes import tree

_SHAPE_PROPERTIES = ("shape", "ndim", "size")


def lines_that_check_shapes(definition: Definition) -> set[int]:
    """The lines are those of the spec. A rule without `assert` leaves it to the reference to say what is valid."""
    rule, text = definition.shapes, definition.testing.reference
    if not rule or not text or rule.has_data_dependent_dimension:
        return set()
    if not any(isinstance(node, tree.Assert) for node in rule.nodes):
        return set()
    body = ast.parse(text)
    hidden = _derived_names(body, _hidden_parameters(definition, rule))
    raises = _raises(body, hidden, is_guarded=False)
    return {definition.locate_in_text("reference", node.lineno, node.col_offset + 1).line for node in raises}


def _hidden_parameters(definition: Definition, rule: tree.Rule) -> set[str]:
    """The inputs and attributes whose values the rule does not read."""
    inputs = {each.name for each in rule.value_inputs}
    attributes = {node.attribute.name for node in rule.nodes if isinstance(node, tree.ReadAttribute)}
    are_read = [port.name in inputs for port in definition.ports_of(Side.INPUTS)]
    are_read += [attr.name in attributes for attr in definition.op.attrs]
    return {each.name for each, is_read in zip(python.arguments(definition), are_read, strict=True) if not is_read}


def _derived_names(body: ast.Module, hidden: set[str]) -> set[str]:
    """The hidden names, and all that get a value from them. A function may depend on anything."""
    sources: list[tuple[ast.expr, ast.AST]] = []
    for node in ast.walk(body):
        match node:
            case ast.Assign():
                sources += [(target, node.value) for target in node.targets]
            case ast.AugAssign() | ast.AnnAssign() | ast.NamedExpr():
                sources.append((node.target, node))
            case ast.For() | ast.comprehension():
                sources.append((node.target, node.iter))
            case ast.If():
                stored = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
                sources += [(name, node.test) for name in stored if isinstance(name.ctx, ast.Store)]
            case ast.FunctionDef():
                hidden = hidden | {node.name}
    while True:
        targets = [target for target, source in sources if _reads(source, hidden)]
        names = {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)}
        if names <= hidden:
            return hidden
        hidden = hidden | names


def _reads(node: ast.AST, hidden: Set[str]) -> bool:
    """Whether it needs more of a hidden name than its shape, or whether it is absent."""
    match node:
        case ast.Attribute(value=ast.Name(), attr=name) if name in _SHAPE_PROPERTIES:
            return False
        case ast.Compare(left=ast.Name(), ops=[ast.Is() | ast.IsNot()]):
            return False
        case ast.Attribute(attr="dtype" | "itemsize"):
            return True
        case ast.Name(id=name):
            return name in hidden or name == "format_of"
    return any(_reads(child, hidden) for child in ast.iter_child_nodes(node))


def _raises(node: ast.AST, hidden: Set[str], *, is_guarded: bool) -> Iterator[ast.Raise]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Raise) and is_guarded:
            yield child
        elif isinstance(child, ast.If) and not _reads(child.test, hidden):
            yield from _raises(child, hidden, is_guarded=True)
        elif isinstance(child, ast.For) and not _reads(child.iter, hidden):
            yield from _raises(child, hidden, is_guarded=is_guarded)
