"""Check the body of a reference kernel. It is parsed and compiled, and never run."""

import ast
import builtins
import symtable
import warnings
from collections.abc import Iterator

from opgen.base.findings import Finding, Location
from opgen.base.words import suggest
from opgen.yamldoc.document import Document

_OLDEST_PYTHON = (3, 8)


def check_reference(document: Document, parameters: list[str]) -> None:
    body: str = document.data["reference"]
    head = f"def _({', '.join(parameters)}):\n"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            statements = ast.parse(body, feature_version=_OLDEST_PYTHON).body
            if not statements:
                raise SyntaxError("the body has no statement")
            # What may not stand in a function, such as a stray `break`, is only found by compiling one.
            module = ast.parse(head + " pass")
            assert isinstance(module.body[0], ast.FunctionDef)
            module.body[0].body = statements
            compile(module, "reference", "exec", dont_inherit=True)
            scope = symtable.symtable(head + " " + body.replace("\n", "\n "), "reference", "exec")
    except SyntaxError as error:
        hint = "write the body of a function in Python 3.8, as a block after 'reference: |'"
        place = _place(document, error.lineno or 1, error.offset or 1)
        document.findings.append(Finding("invalid-reference", place, error.msg, hint))
    except (RecursionError, MemoryError, ValueError):
        document.report("invalid-reference", ("reference",), "Python cannot compile the body", "nest it less deeply")
    else:
        if undefined := {name for name in _globals(scope) if name != "np" and not hasattr(builtins, name)}:
            document.findings += _undefined(document, module, undefined, parameters)


def _globals(scope: symtable.SymbolTable) -> Iterator[str]:
    for child in scope.get_children():
        if isinstance(child, symtable.Function):
            yield from child.get_globals()
        yield from _globals(child)


def _undefined(document: Document, module: ast.AST, names: set[str], parameters: list[str]) -> Iterator[Finding]:
    uses = [node for node in ast.walk(module) if isinstance(node, ast.Name) and node.id in names]
    first_uses = {node.id: node for node in sorted(uses, key=lambda node: (-node.lineno, -node.col_offset))}
    for name, node in first_uses.items():
        hint = suggest(name, parameters, f"the body sees {', '.join(['np', *parameters])}")
        place = _place(document, node.lineno, node.col_offset + 1)
        yield Finding("undefined-name", place, f"the kernel uses '{name}', which nothing defines", hint)


def _place(document: Document, line: int, column: int) -> Location:
    """A place in the body as a place in the spec. Only a literal block keeps its lines."""
    event = document.data.events["reference"][1]
    lines = event.value.split("\n")
    if event.style != "|":
        return document.locate(("reference",))
    line = max(min(line, len(lines) - 1), 1)
    start = document.at(event.start_mark.line + line, 0)
    return document.at(start.line - 1, max(len(start.source) - len(lines[line - 1]), 0) + column - 1)
