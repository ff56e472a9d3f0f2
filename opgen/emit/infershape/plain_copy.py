"""InferShape for a rule that only copies shapes, such as `y = x`. It needs almost no boilerplate."""

from opgen.emit.cpp_text import line_comment
from opgen.emit.infershape.code import Lines, braced, string
from opgen.emit.infershape.names import Names
from opgen.emit.infershape.scope import input_getter
from opgen.shapes import tree
from opgen.shapes.interface import Arity, DeclaredTensor
from opgen.shapes.tree import Rule


def is_plain_copy(rule: Rule) -> bool:
    """Whether each statement copies a required input to required outputs."""
    required = {
        variable
        for variable, output in zip(rule.results, rule.interface.outputs, strict=True)
        if output.arity is Arity.REQUIRED
    }
    for statement in rule.body:
        match statement:
            case tree.Assign(targets=targets, value=tree.ReadInput(input=DeclaredTensor(arity=Arity.REQUIRED))):
                if not required.issuperset(targets):
                    return False
            case _:
                return False
    return bool(rule.body)


def plain_copy_body(rule: Rule, needed: set[str]) -> Lines:
    """Adds the helpers that the code uses to `needed`."""
    needed.update(["Fail", "OutputShape"])
    outputs = dict(zip(rule.results, rule.interface.outputs, strict=True))
    names = Names()
    inputs: dict[DeclaredTensor, str] = {}
    lines: Lines = []
    for statement in rule.body:
        assert isinstance(statement, tree.Assign) and isinstance(statement.value, tree.ReadInput)
        copied = statement.value.input
        lines += ["", *line_comment(statement.source.text)]
        if copied not in inputs:
            inputs[copied] = names.take(copied.name)
            lines.append(f"const gert::Shape *{inputs[copied]} = {input_getter(copied, 'Shape')};")
        targets = {names.take(target.name): outputs[target] for target in statement.targets}
        lines += [f"gert::Shape *{name} = OutputShape(context, {output.index});" for name, output in targets.items()]
        is_missing = " || ".join(f"{name} == nullptr" for name in [inputs[copied], *targets])
        what = string(" ".join(statement.source.text.split()))
        lines += braced(f"if ({is_missing})", [f'return Fail(context, {what}, "a tensor is absent");'])
        lines += [f"*{name} = *{inputs[copied]};" for name in targets]
    return lines
