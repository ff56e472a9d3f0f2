"""Rules about the names of the op, its tensors and its attributes."""

from opgen.base.words import is_identifier, pascal_case
from opgen.model.definition import Definition, Where
from opgen.model.vocabulary import CPP_KEYWORDS
from opgen.rules.problem import Problem, Problems, each_declared


def identifiers(definition: Definition) -> Problems:
    op = definition.op
    names: list[tuple[Where, str]] = [(("op",), op.type)]
    names += [(declared.where(), declared.tensor.name) for declared in each_declared(definition)]
    names += [(("attrs", attr.name), attr.name) for attr in op.attrs]
    for where, name in names:
        if not is_identifier(name):
            hint = "use letters, digits and underscores, and do not start with a digit"
            yield Problem("invalid-name", where, f"'{name}' is not an ASCII identifier", hint)
        elif name in CPP_KEYWORDS:
            hint = f"CANN writes it into C++ as it is, so rename it, for example to '{name}_value'"
            yield Problem("invalid-name", where, f"'{name}' is a C++ keyword", hint)


def op_name(definition: Definition) -> Problems:
    name = definition.op.type
    if name[:1].islower() or "_" in name:
        hint = f"CANN derives file and function names from it; write '{pascal_case(name)}'"
        yield Problem("op-name-style", ("op",), f"'{name}' is not in PascalCase", hint)


RULES = (identifiers, op_name)
