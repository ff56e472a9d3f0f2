"""A rule's statements as C++ on `SymInt`."""

from collections.abc import Sequence, Set

from typing_extensions import assert_never

from opgen.emit.infershape.code import Lines, braced, call, deferred, indented, string
from opgen.emit.infershape.scope import read_variables, set_variables
from opgen.emit.symint.effects import can_reject, needed_variables, optional_variables
from opgen.emit.symint.expressions import TYPE_NAMES, ExpressionWriter
from opgen.shapes import tree
from opgen.shapes.interface import Arity
from opgen.shapes.tree import Expression, Rule, Statement, Variable


def evaluated(expression: Expression, code: str, text: str) -> str:
    """The code of an expression, with the text that an error quotes if it can reject the call."""
    return call("OPGEN_TORCH_VALUE", string(text), code) if can_reject(expression) else code


class StatementWriter:
    def __init__(self, rule: Rule, expressions: ExpressionWriter) -> None:
        self.rule = rule
        self.expressions = expressions
        self.variables = expressions.variables
        self.optional = expressions.optional
        self.optional |= optional_variables(rule.body)
        self.declared: set[Variable] = set()
        self.assigned: set[Variable] = set()  # on the path to the current statement
        self.used = read_variables(rule.nodes) | set(rule.results)

        suffixes = {
            result: "_shapes" if output.arity is Arity.DYNAMIC else "_shape"
            for result, output in zip(rule.results, rule.interface.outputs, strict=True)
        }
        for variable in set_variables(rule.nodes):
            self.variables[variable] = expressions.names.take(variable.name + suffixes.get(variable, ""))

    def body(self) -> Lines:
        return self._block(self.rule.body, set(self.rule.results))

    def _block(self, statements: Sequence[Statement], used_after: Set[Variable] = frozenset()) -> Lines:
        nodes = [tree.walk(statement) for statement in statements]
        last_use = {node: index for index, own in enumerate(nodes) for node in own if isinstance(node, Variable)}
        last_use |= dict.fromkeys(used_after, len(statements))

        declared_outside, assigned_outside = set(self.declared), set(self.assigned)
        lines: Lines = []
        for index, statement in enumerate(statements):
            variables = set_variables(nodes[index])
            may_be_skipped = not self.optional.isdisjoint(needed_variables(statement))
            if may_be_skipped or isinstance(statement, tree.If):
                lines += self._declare([each for each in variables if last_use[each] > index])
            if may_be_skipped and not isinstance(statement, tree.Assert):
                lines += _skippable(self._statement(statement))
            else:
                lines += self._statement(statement)
            self.assigned.update(variables)
        self.declared, self.assigned = declared_outside, assigned_outside
        return lines

    def _statement(self, statement: Statement) -> Lines:
        match statement:
            case tree.Assign():
                return self._assign(statement)
            case tree.Assert(conditions=conditions, message=message):
                return [line for condition in conditions for line in self._assert(condition, message)]
            case tree.If():
                return self._branches(statement)
            case tree.MatchInput():
                return self._declare(set_variables(tree.walk(statement))) + self._match_input(statement)
            case tree.MatchList(value=value):
                declarations = self._declare(set_variables(tree.walk(statement)))
                return [*declarations, self._match(statement, self.expressions.text(value))]
            case _:
                assert_never(statement)

    def _type(self, variable: Variable) -> str:
        name = TYPE_NAMES[variable.type]
        return f"std::optional<{name}>" if variable in self.optional else name

    def _declare(self, variables: Sequence[Variable]) -> Lines:
        names_by_type: dict[str, list[str]] = {}
        for variable in variables:
            if variable not in self.declared:
                names_by_type.setdefault(self._type(variable), []).append(self.variables[variable])
        self.declared.update(variables)
        return [f"{type_} {', '.join(names)};" for type_, names in names_by_type.items()]

    def _assign(self, statement: tree.Assign) -> Lines:
        value = evaluated(statement.value, self.expressions.text(statement.value), statement.source.on_one_line)
        lines: Lines = []
        for target in statement.targets:
            name = self.variables[target]
            if target in self.declared:
                lines.append(f"{name} = {value};")
            else:
                unused = "" if target in self.used else "[[maybe_unused]] "
                lines.append(f"{unused}const {self._type(target)} {name} = {value};")
                self.declared.add(target)
            value = f"*{name}" if target in self.optional else name
        return lines

    def _assert(self, condition: tree.Condition, message: str | None) -> Lines:
        arguments = [string(condition.source.on_one_line), self.expressions.checked(condition.test)]
        line = call("OPGEN_TORCH_ASSERT", *arguments, *([string(message)] if message else [])) + ";"
        return _skippable([line]) if self.optional & read_variables(tree.walk(condition)) else [line]

    def _branches(self, statement: tree.If) -> Lines:
        lines: Lines = []
        for branch in statement.branches:
            test, source = branch.condition.test, branch.condition.source
            condition = evaluated(test, self.expressions.code(test).decided().text, source.on_one_line)
            lines += [f"{'} else ' if lines else ''}if ({condition}) {{", *indented(self._block(branch.body))]
        if statement.otherwise:
            lines += ["} else {", *indented(self._block(statement.otherwise))]
        return [*lines, "}"]

    def _match_input(self, statement: tree.MatchInput) -> Lines:
        name = self.expressions.arguments[statement.input.name]
        match statement.input.arity:
            case Arity.REQUIRED:
                return [self._match(statement, call("Shape", name))]
            case Arity.OPTIONAL:
                return braced(f"if (!IsAbsent({name}))", [self._match(statement, call("Shape", name))])
            case Arity.DYNAMIC:
                tensor = self.expressions.names.take("tensor")
                body = [self._match(statement, call("Shape", tensor))]
                self.expressions.names.release(tensor)
                return braced(f"for (const auto &{tensor} : {name})", body)
            case _:
                assert_never(statement.input.arity)

    def _match(self, statement: tree.MatchInput | tree.MatchList, subject: str) -> str:
        """`Match` takes its parts by reference, so a name that an earlier part sets needs no function."""
        set_here: set[Variable] = set()
        parts = []
        for item in statement.pattern:
            target = item.target
            if target is None:
                part = "Skip()"
            elif isinstance(target, Variable):
                is_new = target not in self.assigned and target not in set_here
                part = ("&" if is_new or target in self.optional else "") + self.variables[target]
                if is_new:
                    set_here.add(target)
            else:
                part = self.expressions.text(target)
                if not item.is_starred and (set_here | self.optional) & read_variables(tree.walk(target)):
                    part = deferred(part)
            parts.append(call("Star", part) if item.is_starred else part)
        return call("OPGEN_TORCH_MATCH", string(statement.source.on_one_line), subject, *parts) + ";"


def _skippable(lines: Lines) -> Lines:
    return [
        "try {",
        *indented(lines),
        "} catch (const NoValue &) { // it reads a name that an absent input would set",
        "}",
    ]
