"""Give a translated rule the code's names, and lay it out as a person would."""

import ast
import json
import re
from collections.abc import Collection, Mapping
from keyword import iskeyword

from opgen.base.words import snake_case

_WIDTH = 116  # the spec indents a rule
_WORTH_A_NAME = 24  # characters
_STRING = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


def polished(rule: str, names: Mapping[str, str], taken: Collection[str]) -> str:
    """`names` has the code's names for expressions, and `taken` those of the op."""
    free: dict[str, str] = {}
    for text, written in names.items():
        name = written if written.isupper() else snake_case(written)
        if name.isascii() and not iskeyword(name) and name not in (*taken, *free.values(), "i", "j", "k", "_"):
            free[text] = name
    module = ast.parse(rule)
    _add_names(module, _add_patterns(module, free))
    text = _STRING.sub(lambda found: json.dumps(ast.literal_eval(found[0]), ensure_ascii=False), ast.unparse(module))
    return "\n".join(_wrapped(_without_spare_brackets(line)) for line in text.split("\n"))


def _without_spare_brackets(line: str) -> str:
    """`ast.unparse` puts brackets around a generator in a call, and around the third operand of `and` or `or`."""
    code = _STRING.sub(lambda found: "_" * len(found[0]), line)
    opened, spare = [], []
    for position, character in enumerate(code):
        if character == "(":
            opened.append(position)
        elif character == ")":
            start = opened.pop()
            inside = code[start + 1 : position]
            is_generator = code[:start].endswith("all(") and code[position + 1 :].startswith(")")
            is_operand = code[:start].endswith((" and ", " or ")) and not re.search(r" (and|or|if) ", inside)
            if is_generator or (is_operand and re.match(r"$|[,:)]| (and|or|for|else) ", code[position + 1 :])):
                spare += [start, position]
    return "".join(character for position, character in enumerate(line) if position not in spare)


def _wrapped(line: str) -> str:
    """A long assert has its message on a line of its own."""
    found = re.fullmatch(r'( *)(assert .*), ("(?:[^"\\]|\\.)*")', line)
    if not found or len(line) <= _WIDTH:
        return line
    indent, check, message = found.groups()
    return f"{indent}{check}, (\n{indent}    {message}\n{indent})"


class _Renamer(ast.NodeTransformer):
    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names

    def visit(self, node: ast.AST) -> ast.AST:
        name = self._names.get(ast.unparse(node)) if isinstance(node, ast.expr) else None
        return ast.Name(name) if name else self.generic_visit(node)


def _uses(statements: list[ast.stmt]) -> list[str]:
    return [ast.unparse(node) for each in statements for node in ast.walk(each) if isinstance(node, ast.expr)]


def _add_patterns(module: ast.Module, names: Mapping[str, str]) -> Mapping[str, str]:
    """A check of an input's rank becomes a pattern, if the code has names for the dimensions that it uses.

    Returns the names of the expressions as they are written afterwards.
    """
    for position, statement in enumerate(module.body):
        found = re.fullmatch(r"assert rank\((\w+)\) == ([1-8])(, .*)?", ast.unparse(statement))
        if not found:
            continue
        later = module.body[position + 1 :]
        sizes = [f"{found[1]}[{axis}]" for axis in range(int(found[2]))]
        used = {size: names.get(size, "") for size in sizes if size in _uses(later)}
        if used and all(used.values()):
            pattern = ", ".join(used.get(size, "_") for size in sizes)
            module.body[position] = ast.parse(f"{found[1]}: [{pattern}]").body[0]
            for each in later:
                _Renamer(used).visit(each)
            names = {ast.unparse(_Renamer(used).visit(ast.parse(text))): name for text, name in names.items()}
    return names


def _add_names(module: ast.Module, names: Mapping[str, str]) -> None:
    """A long expression that is used several times keeps its name from the code."""
    for text in sorted(names, key=len, reverse=True):
        if len(text) < _WORTH_A_NAME or _uses(module.body).count(text) < 2:
            continue
        position = next(place for place, each in enumerate(module.body) if text in _uses([each]))
        if re.search(r"\b(if|and|or|for)\b", ast.unparse(module.body[position]).partition(text)[0]):
            continue  # computing it earlier might reject a call
        _Renamer({text: names[text]}).visit(module)
        module.body.insert(position, ast.parse(f"{names[text]} = {text}").body[0])
