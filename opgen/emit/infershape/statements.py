"""A rule's statements as the body of InferShape."""

from collections import Counter
from collections.abc import Sequence, Set

from opgen.emit.cpp_text import line_comment
from opgen.emit.infershape.code import Lines, braced, indented, string
from opgen.emit.infershape.expressions import ExpressionWriter
from opgen.emit.infershape.scope import Scope, read_variables, set_variables
from opgen.shapes import tree
from opgen.shapes.interface import Arity, DeclaredTensor, Type
from opgen.shapes.tree import Function, Rule, Source, Statement, Variable

_WRITERS = {Arity.REQUIRED: "WriteOutput", Arity.OPTIONAL: "WriteOptionalOutput", Arity.DYNAMIC: "WriteDynamicOutput"}


def infer_shape_body(rule: Rule, needed: set[str]) -> Lines:
    """Adds the helpers that the code uses to `needed`."""
    return _StatementWriter(rule, Scope(rule, needed)).body()


class _StatementWriter:
    def __init__(self, rule: Rule, scope: Scope) -> None:
        self.rule = rule
        self.scope = scope
        self.expressions = ExpressionWriter(scope)
        self.unwritten = dict(zip(rule.results, rule.interface.outputs, strict=True))
        self.declared: set[Variable] = set()
        parts = [node for node in rule.nodes if isinstance(node, tree.PatternItem)]
        self.times_matched = Counter(part.target for part in parts if isinstance(part.target, Variable))

    def body(self) -> Lines:
        lines = self._block(self.rule.body, set(self.rule.results))
        writes: Lines = []
        for variable, output in self.unwritten.items():
            arguments = ("context", str(output.index), string(f"writing {output.name}"), self.scope.variables[variable])
            self.scope.helper("Reject")
            writes += braced(
                f"if (!{self.scope.call(_WRITERS[output.arity], *arguments)})", ["return ge::GRAPH_FAILED;"]
            )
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
            lines += [""] if lines else []
            lines += self._statement(statement, new, used_later={each for each in new if last_use[each] > index})
        self.declared = declared_outside
        return lines

    def _statement(self, statement: Statement, new: list[Variable], used_later: set[Variable]) -> Lines:
        """`new` has the variables that the statement sets and that are not declared yet."""
        if isinstance(statement, tree.If):
            # The other variables belong to one branch, and are declared there.
            shared = self._declare([each for each in new if each in used_later])
            return [*shared, *self._branches(statement.branches, statement.otherwise, "if")]
        match statement:
            case tree.Assign():
                code = self._assign_to_output(statement) or self._assign(statement, used_later)
            case tree.Assert():
                code = self._assert(statement)
            case tree.MatchInput() | tree.MatchList():
                code = self._match(statement, new, used_later)
        return [*line_comment(statement.source.text), *code]

    def _declare(self, variables: list[Variable]) -> Lines:
        """They start as unknown."""
        self.declared.update(variables)
        names_by_type: dict[Type, list[str]] = {}
        for variable in variables:
            names_by_type.setdefault(variable.type, []).append(self.scope.variables[variable])
        return [f"{self.scope.type_name(type_)} {', '.join(names)};" for type_, names in names_by_type.items()]

    def _reject_if(self, test: str, name: str, source: Source, message: str | None = None) -> Lines:
        arguments = ["context", string(" ".join(source.text.split())), f"{name}.state"]
        if message:
            arguments.append(string(message))
        return braced(f"if ({self.scope.call(test, name)})", [f"return {self.scope.call('Reject', *arguments)};"])

    def _assign(self, statement: tree.Assign, used_later: set[Variable]) -> Lines:
        first, *others = statement.targets
        name = self.scope.variables[first]
        lines = [self._set(first, self.expressions.text(statement.value))]
        lines += self._reject_if("Failed", name, statement.source)
        return lines + [self._set(other, name) for other in others if other in self.declared or other in used_later]

    def _set(self, variable: Variable, value: str) -> str:
        name = self.scope.variables[variable]
        if variable in self.declared:
            return f"{name} = {value};"
        self.declared.add(variable)
        return self.scope.declaration(variable.type, name, value)

    def _assign_to_output(self, statement: tree.Assign) -> Lines | None:
        """The last statement builds its list in the output's own shape, which saves a copy."""
        output = self.unwritten.get(statement.targets[0])
        if statement is not self.rule.body[-1] or len(statement.targets) > 1 or not self._is_separate(output):
            return None
        assert output is not None
        match statement.value:
            case tree.ListOf() as display:
                helper, arguments = "AppendAll", self.expressions.parts(display)
            case tree.Call(function=Function.BROADCAST, arguments=(left, right)):
                helper, arguments = "AppendBroadcast", self.expressions.texts([left, right])
            case tree.Call(function=Function.REDUCE) as call:
                helper, arguments = "AppendReduced", self.expressions.texts(call.arguments)
            case _:
                return None
        del self.unwritten[statement.targets[0]]
        name = self.scope.variables[statement.targets[0]]
        return [
            f"auto {name} = {self.scope.call('Output', self.scope.call('OutputShape', 'context', str(output.index)))};",
            f"{self.scope.call(helper, name, *arguments)};",
            f"{name}.Finish();",
            *self._reject_if("Failed", name, statement.source),
        ]

    def _is_separate(self, output: DeclaredTensor | None) -> bool:
        """Whether it is one tensor that is always there and is not also an input."""
        if output is None or output.arity is not Arity.REQUIRED:
            return False
        return all(each.name != output.name for each in self.rule.interface.inputs)

    def _assert(self, statement: tree.Assert) -> Lines:
        lines: Lines = []
        for condition in statement.conditions:
            name = self.scope.names.take("holds")
            lines.append(self.scope.declaration(Type.BOOL, name, self.expressions.text(condition.test)))
            lines += self._reject_if("Violated", name, condition.source, statement.message)
        return lines

    def _branches(self, branches: Sequence[tree.Branch], otherwise: Sequence[Statement], keyword: str) -> Lines:
        """If the condition is unknown, neither branch runs."""
        condition = branches[0].condition
        name = self.scope.names.take("condition")
        lines = line_comment(f"{keyword} {condition.source.text}:")
        lines.append(self.scope.declaration(Type.BOOL, name, self.expressions.text(condition.test)))
        lines += self._reject_if("Failed", name, condition.source)
        lines += braced(f"if ({self.scope.call('IsTrue', name)})", self._block(branches[0].body))
        if len(branches) > 1:
            rest = self._branches(branches[1:], otherwise, "elif")
        elif otherwise:
            rest = ["// else:", *self._block(otherwise)]
        else:
            return lines
        return [*lines[:-1], f"}} else if ({self.scope.call('IsFalse', name)}) {{", *indented(rest), "}"]

    def _match(
        self, statement: tree.MatchInput | tree.MatchList, new: list[Variable], used_later: set[Variable]
    ) -> Lines:
        scope = self.scope
        if isinstance(statement, tree.MatchInput) and statement.input.arity is not Arity.REQUIRED:
            lines = self._declare(new)
            subject = scope.input(statement.input)
            if statement.input.arity is Arity.OPTIONAL:
                heading = f"if ({scope.call('IsFalse', scope.call('IsAbsent', subject))})"
                return lines + braced(heading, self._pattern(statement, subject, set()))
            index, tensor = scope.names.take("i"), scope.names.take("tensor")
            body = [f"auto {tensor} = {subject}[{index}];", *self._pattern(statement, tensor, set())]
            return lines + braced(f"for (size_t {index} = 0; {index} < {subject}.size; ++{index})", body)

        # A new run that is read, and that no other pattern refines, is a view of the matched list.
        read = used_later | read_variables(tree.walk(statement))
        runs = [part.target for part in statement.pattern if part.is_starred]
        views = {each for each in new if each in runs and each in read and self.times_matched[each] == 1}
        lines = self._declare([each for each in new if each not in views])
        if isinstance(statement, tree.MatchInput):
            subject = scope.input(statement.input)
        else:
            subject = self._named(statement.value, "list", lines)
        return lines + self._pattern(statement, subject, views)

    def _named(self, value: tree.Expression, wanted: str, lines: Lines) -> str:
        """A name for the value. If it has none, a declaration is added to `lines`."""
        if isinstance(value, tree.ReadInput | tree.ReadAttribute | tree.ReadVariable):
            return self.expressions.text(value)
        name = self.scope.names.take(wanted)
        lines.append(self.scope.declaration(value.type, name, self.expressions.text(value)))
        return name

    def _pattern(self, statement: tree.MatchInput | tree.MatchList, subject: str, views: set[Variable]) -> Lines:
        scope = self.scope
        pattern = scope.names.take("pattern")
        lines: Lines = []
        runs: list[str] = []
        steps: Lines = []
        for part in statement.pattern:
            target = part.target
            if target is None:
                runs += [scope.call("AnyRun")] if part.is_starred else []
                steps.append(f"{pattern}.TakeRun();" if part.is_starred else f"{pattern}.Skip();")
            elif isinstance(target, Variable) and target in views:
                runs.append(scope.call("AnyRun"))
                steps.append(self._set(target, f"{pattern}.TakeRun()"))
            elif part.is_starred:
                is_variable = isinstance(target, Variable)
                name = scope.variables[target] if isinstance(target, Variable) else self._named(target, "run", lines)
                runs.append(name)
                steps.append(f"{pattern}.BindRun({name});" if is_variable else f"{pattern}.ExpectRun({name});")
            elif isinstance(target, Variable):
                steps.append(f"{pattern}.Bind({scope.variables[target]});")
            else:
                steps.append(f"{pattern}.Expect({self.expressions.text(target)});")
        singles = len(statement.pattern) - len(runs)
        lines.append(f"auto {pattern} = {scope.call('Match', subject, str(singles), *runs)};")
        return [*lines, *steps, *self._reject_if("Failed", pattern, statement.source)]
