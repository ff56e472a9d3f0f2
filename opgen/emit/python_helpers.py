"""Copy helpers from `templates/reference_helpers.py`. The file is parsed and never imported, because it needs NumPy."""

import ast
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib import resources
from typing import NamedTuple

from opgen.emit.python_text import dict_assignment
from opgen.model import vocabulary
from opgen.model.vocabulary import BUILT_IN, Vocabulary

# The template defines these.
_IN_EVERY_FILE = frozenset({"np", "_SIGNATURES"})


class Helper(NamedTuple):
    """A statement that is copied into reference files whole."""

    code: str
    defines: frozenset[str]
    mentions: frozenset[str]  # may include names that no helper defines, such as local variables


@cache
def helper_code(needed: frozenset[str], words: Vocabulary = BUILT_IN) -> tuple[list[str], str]:
    """The imports, and the other statements that define the needed names. Most ops need the same names."""
    statements = [helper.code for helper in select(_all_helpers(words), needed)]
    imports = [code for code in statements if code.startswith(("import ", "from "))]
    others = [code if code.startswith("_") else f"\n\n{code}" for code in statements if code not in imports]
    return imports, "".join(f"{code}\n" for code in others)


def select(helpers: Sequence[Helper], needed: Iterable[str]) -> list[Helper]:
    """The helpers that define the needed names, and all that those use in turn, in their original order."""
    by_name = {name: helper for helper in helpers for name in helper.defines}
    selected: set[Helper] = set()
    pending = list(needed)
    while pending:
        helper = by_name[pending.pop()]
        if helper not in selected:
            selected.add(helper)
            pending.extend(helper.mentions & by_name.keys())
    return [helper for helper in helpers if helper in selected]


@cache
def _all_helpers(words: Vocabulary) -> list[Helper]:
    source = resources.files("opgen.templates").joinpath("reference_helpers.py").read_text(encoding="utf-8")
    return [helper for helper in parse_helpers(source, words) if not helper.defines & _IN_EVERY_FILE]


def parse_helpers(source: str, words: Vocabulary = BUILT_IN) -> list[Helper]:
    """One helper for each top-level statement of a module, apart from its docstring."""
    module = ast.parse(source)
    statements = module.body[1:] if ast.get_docstring(module) else module.body
    lines = source.split("\n")
    helpers: list[Helper] = []
    for statement in statements:
        if isinstance(statement, ast.ImportFrom) and statement.module == vocabulary.__name__:
            helpers.extend(_table(alias, words) for alias in statement.names)
        else:
            mentions = frozenset(node.id for node in ast.walk(statement) if isinstance(node, ast.Name))
            helpers.append(Helper(_code(statement, lines), _defined_names(statement), mentions))
    return helpers


def _table(alias: ast.alias, words: Vocabulary) -> Helper:
    """One of the tables that the helpers may import from opgen."""
    tables: Mapping[str, Mapping[str, int | str]] = {"DTYPES": words.dtypes, "DTYPE_ALIASES": vocabulary.DTYPE_ALIASES}
    name = alias.asname or alias.name
    return Helper(dict_assignment(name, tables[alias.name]), defines=frozenset({name}), mentions=frozenset())


def _code(statement: ast.stmt, lines: list[str]) -> str:
    """A statement as it is written, with its decorators and the comment directly above it."""
    start = statement.lineno - 1
    if isinstance(statement, ast.FunctionDef | ast.ClassDef) and statement.decorator_list:
        start = statement.decorator_list[0].lineno - 1
    while start > 0 and lines[start - 1].startswith("#"):
        start -= 1
    return "\n".join(lines[start : statement.end_lineno])


def _defined_names(statement: ast.stmt) -> frozenset[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return frozenset({name})
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return frozenset({name})
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return frozenset(alias.asname or alias.name.partition(".")[0] for alias in aliases)
    raise ValueError(f"the statement at line {statement.lineno} defines no name, so no reference file could use it")
