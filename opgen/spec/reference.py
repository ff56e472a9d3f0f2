"""The keys `reference`, `torch` and `prepare`. Their code is parsed and compiled, and never run."""

import ast
import builtins
import re
import warnings
from types import CodeType

from opgen.base.findings import Finding
from opgen.base.words import suggest
from opgen.conventions.python import FORMAT_OF, argument_names, global_names
from opgen.model.definition import Testing
from opgen.yamldoc.node import Node

_OLDEST_PYTHON = (3, 8)
_NOT_AFTER_DOT = re.compile(r"(?<![\w.])\w+")


def read_testing(spec: Node, names: list[str]) -> Testing:
    """The Python code, which sees the inputs and attributes in `names`. Cases need the finished op, and come later."""
    for key, module in (("reference", "np"), ("torch", "torch"), ("prepare", "np")):
        if key in spec:
            _check_body(spec[key], argument_names(names), module)
    return Testing(
        reference=spec["reference"].text_or_none(),
        torch=spec["torch"].text_or_none(),
        prepare=spec["prepare"].text_or_none(),
    )


def _check_body(body: Node, parameters: list[str], module: str) -> None:
    """`module` is the name under which the body sees NumPy or PyTorch."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            function = _as_function(parameters, body.text())
            # Some mistakes, such as a `break` outside a loop, are only found by compiling.
            code = compile(function, "reference", "exec", dont_inherit=True)
        undefined = _possible_globals(code, body.text()) - {module, FORMAT_OF} - vars(builtins).keys()
        if undefined:
            undefined &= global_names(body.text(), parameters)
    except SyntaxError as error:
        hint = f"write the body of a function in Python 3.8, as a block after '{body.keys[-1]}: |'"
        place = body.locate_in_text(error.lineno or 1, error.offset or 1)
        body.document.findings.append(Finding("invalid-reference", place, error.msg, hint))
    except (RecursionError, MemoryError, ValueError):
        body.report("invalid-reference", "Python cannot compile the function body", "reduce the nesting")
    else:
        if undefined:
            _report_undefined(body, function, undefined, [module, *parameters])


def _as_function(parameters: list[str], body: str) -> ast.Module:
    """A function with this body, whose statements keep their own line numbers."""
    statements = ast.parse(body, feature_version=_OLDEST_PYTHON).body
    if not statements:
        raise SyntaxError("the function body has no statement")
    arguments = ast.arguments(
        posonlyargs=[],
        args=[ast.arg(name, lineno=1, col_offset=0) for name in parameters],
        kwonlyargs=[],
        kw_defaults=[],
        defaults=[],
    )
    function = ast.FunctionDef("_", arguments, statements, decorator_list=[], lineno=1, col_offset=0)
    return ast.Module([function], type_ignores=[])


def _possible_globals(module: CodeType, body: str) -> set[str]:
    """All the global names of a function, and rarely others. The exact answer needs a second parse."""
    names: set[str] = set()
    pending = [module]
    while pending:
        inner = [constant for constant in pending.pop().co_consts if isinstance(constant, CodeType)]
        names.update(*(code.co_names for code in inner))  # these include attributes
        pending += inner
    return names.intersection(_NOT_AFTER_DOT.findall(body)) if body.isascii() else names


def _report_undefined(body: Node, module: ast.Module, names: set[str], parameters: list[str]) -> None:
    uses = [node for node in ast.walk(module) if isinstance(node, ast.Name) and node.id in names]
    first_uses: dict[str, ast.Name] = {}
    for use in sorted(uses, key=lambda use: (use.lineno, use.col_offset)):
        first_uses.setdefault(use.id, use)
    for name, use in first_uses.items():
        message = f"'{body.keys[-1]}' uses the name '{name}', which is not defined"
        hint = suggest(name, parameters, f"the function body can use {', '.join(parameters)}")
        place = body.locate_in_text(use.lineno, use.col_offset + 1)
        body.document.findings.append(Finding("undefined-name", place, message, hint))
