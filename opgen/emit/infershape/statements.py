"""A rule's statements as the body of InferShape."""

import re
from collections import Counter
from collections.abc import Sequence, Set

from typing_extensions import assert_never

from opgen.emit.infershape.code import Lines, braced, call, deferred, indented, string
from opgen.emit.infershape.expressions import ExpressionWriter, is_name
from opgen.emit.infershape.scope import TYPE_NAMES, Scope, declaration, input_getter, read_variables, set_variables
from opgen.shapes import tree
from opgen.shapes.interface import Arity, DeclaredTensor, Type
from opgen.shapes.tree import Function, Rule, Source, Statement, Variable

_WRITERS = {Arity.REQUIRED: "WriteOutput", Arity.OPTIONAL: "WriteOptionalOutput", Arity.DYNAMIC: "WriteDynamicOutput"}
_OPERATOR_WORDS = {"==": "is", "!=": "is_not", "<": "below", "<=": "at_most", ">": "above", ">=": "at_least"}
_LONGEST_CONDITION_NAME = 32


def infer_shape_body(rule: Rule) -> Lines:
    known = {each.index: each.name for each in rule.interface.inputs}  # the prototype may have others too
    names = [string(known.get(index, f"input {index}")) for index in range(max(known, default=-1) + 1)]
    input_names = f"static const char *const kInputNames[] = {{{', '.join([*names, 'nullptr'])}}};"
    return [input_names, *(_plain_copies(rule) or _StatementWriter(rule).body())]


def _plain_copies(rule: Rule) -> Lines | None:
    """The code of a rule that only copies required inputs to required outputs, such as `y = x`."""
    outputs = dict(zip(rule.results, rule.interface.outputs, strict=True))
    required = {variable for variable, output in outputs.items() if output.arity is Arity.REQUIRED}
    lines = [""]
    for statement in rule.body:
        if not isinstance(statement, tree.Assign) or not isinstance(statement.value, tree.ReadInput):
            return None
        if statement.value.input.arity is not Arity.REQUIRED or not required.issuperset(statement.targets):
            return None
        shape = input_getter(statement.value.input, "Shape")
        for target in statement.targets:
            lines.append(_check(call("WriteCopy", "context", str(outputs[target].index), shape), statement.source))
    return lines


def _quoted(source: Source) -> str:
    return string(" ".join(source.text.split()))


def _check(value: str, source: Source) -> str:
    return f"OPGEN_CHECK({value}, {_quoted(source)});"


def _condition_name(source: Source) -> str:
    """`layout_is_BSND` for `layout == "BSND"`, if words alone can say it."""
    words = re.findall(r"[^\s()\"']+", source.text)
    name = "_".join(_OPERATOR_WORDS.get(word, word) for word in words)
    return name if name.isascii() and name.isidentifier() and len(name) <= _LONGEST_CONDITION_NAME else "condition"


class _StatementWriter:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.scope = Scope(rule)
        self.expressions = ExpressionWriter(self.scope)
        self.unwritten = dict(zip(rule.results, rule.interface.outputs, strict=True))
        self.declared: set[Variable] = set()
        parts = [node for node in rule.nodes if isinstance(node, tree.PatternItem)]
        self.times_matched = Counter(part.target for part in parts if isinstance(part.target, Variable))

    def body(self) -> Lines:
        lines = self._block(self.rule.body, set(self.rule.results))
        writes: Lines = []
        for variable, output in self.unwritten.items():
            write = call(_WRITERS[output.arity], "context", str(output.index), self.scope.variables[variable])
            writes.append(f"OPGEN_CHECK({write}, {string(f'writing {output.name}')});")
        return [*self.scope.declarations(), "", *lines, *([""] if writes else []), *writes]

    def _block(self, statements: Sequence[Statement], used_after: Set[Variable] = frozenset()) -> Lines:
        nodes = [tree.walk(statement) for statement in statements]
        last_use: dict[Variable, int] = {}
        for index, own_nodes in enumerate(nodes):
            last_use.update((node, index) for node in own_nodes if isinstance(node, Variable))
        last_use |= dict.fromkeys(used_after, len(statements))

        declared_outside = set(self.declared)
        lines: Lines = []
        for index, statement in enumerate(statements):
            new = [each for each in set_variables(nodes[index]) if each not in self.declared]
            code = self._statement(statement, new, used_later={each for each in new if last_use[each] > index})
            if lines and not (lines[-1].startswith("OPGEN_") and code[0].startswith("OPGEN_")):
                lines.append("")  # but checks in a row are one paragraph
            lines += code
        self.declared = declared_outside
        return lines

    def _statement(self, statement: Statement, new: list[Variable], used_later: set[Variable]) -> Lines:
        """`new` has the variables that the statement sets and that are not declared yet."""
        match statement:
            case tree.If():
                # The other variables belong to one branch, and are declared there.
                shared = self._declare([each for each in new if each in used_later])
                return shared + self._branches(statement.branches, statement.otherwise)
            case tree.Assign():
                return self._assign_to_output(statement) or self._assign(statement, used_later)
            case tree.Assert():
                return self._assert(statement)
            case tree.MatchInput(input=tensor) if tensor.arity is not Arity.REQUIRED:
                return self._declare(new) + self._match_each_tensor(statement)
            case tree.MatchInput() | tree.MatchList():
                return self._match(statement, new)
            case _:
                assert_never(statement)

    def _declare(self, variables: list[Variable]) -> Lines:
        """They start as unknown."""
        self.declared.update(variables)
        names_by_type: dict[Type, list[str]] = {}
        for variable in variables:
            names_by_type.setdefault(variable.type, []).append(self.scope.variables[variable])
        return [f"{TYPE_NAMES[type_]} {', '.join(names)};" for type_, names in names_by_type.items()]

    def _assign(self, statement: tree.Assign, used_later: set[Variable]) -> Lines:
        first, *others = statement.targets
        name = self.scope.variables[first]
        lines = [self._set(first, self.expressions.text(statement.value))]
        # A variable was checked when it was set, and an output is checked again when it is written.
        if not (isinstance(statement.value, tree.ReadVariable) and first in self.unwritten):
            lines.append(_check(name, statement.source))
        return lines + [self._set(other, name) for other in others if other in self.declared or other in used_later]

    def _set(self, variable: Variable, value: str) -> str:
        name = self.scope.variables[variable]
        if variable in self.declared:
            return f"{name} = {value};"
        self.declared.add(variable)
        return declaration(variable.type, name, value)

    def _assign_to_output(self, statement: tree.Assign) -> Lines | None:
        """The last statement builds its list in the output's own shape, which saves a copy."""
        output = self.unwritten.get(statement.targets[0])
        is_last = statement is self.rule.body[-1] and len(statement.targets) == 1
        if not is_last or output is None or not self._is_separate(output):
            return None
        match statement.value:
            case tree.ListOf() as display:
                writer, arguments = "WriteList", self.expressions.parts(display)
            case tree.FunctionCall(function=Function.BROADCAST, arguments=(left, right)):
                writer, arguments = "WriteBroadcast", self.expressions.texts([left, right])
            case tree.FunctionCall(function=Function.REDUCE) as reduction:
                writer, arguments = "WriteReduced", self.expressions.texts(reduction.arguments)
            case _:
                return None
        del self.unwritten[statement.targets[0]]
        return [_check(call(writer, "context", str(output.index), *arguments), statement.source)]

    def _is_separate(self, output: DeclaredTensor) -> bool:
        """Whether it is one tensor that is always there and is not also an input."""
        return output.arity is Arity.REQUIRED and all(each.name != output.name for each in self.rule.interface.inputs)

    def _assert(self, statement: tree.Assert) -> Lines:
        message = [string(statement.message)] if statement.message else []
        return [
            call("OPGEN_ASSERT", self.expressions.text(condition.test), _quoted(condition.source), *message) + ";"
            for condition in statement.conditions
        ]

    def _branches(self, branches: Sequence[tree.Branch], otherwise: Sequence[Statement]) -> Lines:
        """If the condition is unknown, neither branch runs."""
        condition = branches[0].condition
        lines: Lines = []
        name = self._named(condition.test, _condition_name(condition.source), lines)
        lines.append(_check(name, condition.source))
        lines += braced(f"if (IsTrue({name}))", self._block(branches[0].body))
        rest = self._branches(branches[1:], otherwise) if len(branches) > 1 else self._block(otherwise)
        return [*lines[:-1], f"}} else if (IsFalse({name})) {{", *indented(rest), "}"] if rest else lines

    def _named(self, value: tree.Expression, wanted: str, lines: Lines) -> str:
        """A name for the value. If it has none, a declaration is added to `lines`."""
        if is_name(value):
            return self.expressions.text(value)
        name = self.scope.names.take(wanted)
        lines.append(declaration(value.type, name, self.expressions.text(value)))
        return name

    def _match_each_tensor(self, statement: tree.MatchInput) -> Lines:
        name = self.scope.input(statement.input)
        if statement.input.arity is Arity.OPTIONAL:
            return braced(f"if (IsPresent({name}))", [self._pattern(statement, name)])
        index = self.scope.names.take_counter()
        body = [self._pattern(statement, f"{name}[{index}]")]
        self.scope.names.release(index)
        return braced(f"for (size_t {index} = 0; {index} < {name}.size; ++{index})", body)

    def _match(self, statement: tree.MatchInput | tree.MatchList, new: list[Variable]) -> Lines:
        # A new run that no other pattern refines is a view of the matched list.
        runs = [part.target for part in statement.pattern if part.is_starred]
        views = [each for each in new if each in runs and self.times_matched[each] == 1]
        lines = self._declare([each for each in new if each not in views])
        if isinstance(statement, tree.MatchInput):
            subject = self.scope.input(statement.input)
        elif views:
            subject = self._named(statement.value, "list", lines)
        else:
            subject = self.expressions.text(statement.value)
        lines += [self._set(view, call("PartOf", subject)) for view in views]
        return [*lines, self._pattern(statement, subject)]

    def _pattern(self, statement: tree.MatchInput | tree.MatchList, subject: str) -> str:
        bound: set[Variable] = set()
        parts = []
        for item in statement.pattern:
            if item.target is None:
                part = "Skip()"
            elif isinstance(item.target, Variable):
                bound.add(item.target)
                part = f"&{self.scope.variables[item.target]}"
            else:
                part = self.expressions.text(item.target)
                if not item.is_starred and bound & read_variables(tree.walk(item.target)):
                    part = call("Later", deferred(part))
            parts.append(call("Star", part) if item.is_starred else part)
        return _check(call("Match", subject, *parts), statement.source)
