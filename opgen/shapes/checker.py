"""Check a rule's statements, and build its typed tree."""

import ast
from collections.abc import Iterator, Sequence

from opgen.base.words import nearest, suggest
from opgen.shapes import tree
from opgen.shapes.expressions import ExpressionChecker
from opgen.shapes.interface import Arity, DeclaredTensor, Interface, Type
from opgen.shapes.parsing import InvalidRuleError, Mistake, RuleText, parse
from opgen.shapes.scope import Scope, given_names, rule_name
from opgen.shapes.tree import Expression, Rule, Statement, Variable
from opgen.shapes.unsupported import advice_for


def check_rule(text: str, interface: Interface) -> Rule:
    """Raises `InvalidRuleError` with the first mistake of each statement."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    checker = _RuleChecker(RuleText(text), interface)
    body = checker.body(parse(text))
    return Rule(text, interface, body, tuple(checker.outputs.values()))


class _RuleChecker:
    def __init__(self, text: RuleText, interface: Interface) -> None:
        self.text = text
        self.expressions = ExpressionChecker(text, interface)
        self.given = given_names(interface)
        inputs = {each.name: each for each in interface.inputs}
        self.outputs: dict[str, Variable] = {}
        self.in_place: dict[str, DeclaredTensor] = {}  # the input that each in-place output defaults to
        for output in interface.outputs:
            name = rule_name(output.name)
            while name in self.outputs:
                name += "_"
            self.outputs[name] = Variable(name, output.type)
            if output.name in inputs and inputs[output.name].type is output.type:
                self.in_place[name] = inputs[output.name]
        self.variables = dict(self.outputs)  # a name is one variable, in whichever branch it is set

    def body(self, nodes: list[ast.stmt]) -> tuple[Statement, ...]:
        scope = Scope(self.given)
        statements: list[Statement] = []
        mistakes: list[Mistake] = []
        spoiled: set[str] = set()  # names that a statement with a mistake may have set
        for node in nodes:
            if spoiled and not spoiled.isdisjoint(_names_in(node)):
                spoiled |= _names_in(node) - scope.given.keys()
                continue
            try:
                statements += self.block([node], scope, is_conditional=False)
            except InvalidRuleError as error:
                mistakes += error.mistakes
                spoiled |= _names_in(node) - set(scope.names())
                if error.mistakes[0].is_limit:
                    break
        if not mistakes:
            statements += self._in_place_defaults(list(self.in_place), scope)
            mistakes += self._unset_outputs(nodes, scope)
        if mistakes:
            raise InvalidRuleError(mistakes)
        return tuple(statements)

    def _unset_outputs(self, nodes: list[ast.stmt], scope: Scope) -> Iterator[Mistake]:
        for name in self.outputs:
            if name in scope.partly_set:
                source = self.text.source(next(node for node in nodes if name in _names_in(node)))
                message = f"the output '{name}' is not set in every branch"
                yield Mistake(source.line, source.column, message, "set it in the other branches too, including 'else'")
            elif name not in scope.variables:
                hint = f"add '{name} = ...'"
                if misspelt := nearest(name, scope.variables.keys() - self.outputs.keys(), cutoff=0.6):
                    hint = f"did you mean '{name}' instead of '{misspelt}'?"
                yield Mistake(1, 1, f"the output '{name}' is never set", hint)

    def block(self, nodes: Sequence[ast.stmt], scope: Scope, *, is_conditional: bool = True) -> list[Statement]:
        statements: list[Statement] = []
        for node in nodes:
            match node:
                case ast.AnnAssign(value=None):
                    statements.append(self._match_input(node, scope))
                case ast.Assign([ast.List(elements) | ast.Tuple(elements)]):
                    statements.append(self._match_list(node, elements, scope))
                case ast.Assign():
                    statements.append(self._assign(node, scope, is_conditional=is_conditional))
                case ast.Assert():
                    statements.append(self._assert(node, scope))
                case ast.If():
                    statements.append(self._if(node, scope))
                case ast.Pass():
                    pass
                case _:
                    self.text.fail(node, *advice_for(node))
        return statements

    def _assign(self, node: ast.Assign, scope: Scope, *, is_conditional: bool) -> tree.Assign:
        value = self.expressions.check(node.value, scope)
        if is_conditional:
            self.expressions.require_computable(node.value, value)
        names = []
        for target in node.targets:
            if not isinstance(target, ast.Name):
                hint = "use 'replace(x, axis, n)' to change a dimension, and put a pattern in its own statement"
                self.text.fail(target, "only a name can be set here", hint)
            names.append(target)
            if target.id in self.variables:
                value = self.expressions.convert(node.value, value, self.variables[target.id].type)
        targets = tuple(self._set(name, value.type, scope) for name in names)
        for variable in targets:
            self.expressions.precisions.note(variable, value)
        return tree.Assign(self.text.source(node), targets, value)

    def _set(self, node: ast.Name, type_: Type, scope: Scope) -> Variable:
        name = node.id
        if name in self.given and name not in self.outputs:
            self.text.fail(
                node, f"'{name}' is an input, an attribute or a constant, and cannot be set", "use a new name"
            )
        if scope.is_set(name):
            self.text.fail(node, f"'{name}' may already be set", "a name can be set only once, so use a new name")
        variable = self.variables.setdefault(name, Variable(name, type_))
        if variable.type is not type_:
            message = f"'{name}' is {type_} here, but {variable.type} elsewhere"
            self.text.fail(node, message, "give it the same type in all branches")
        scope.variables[name] = variable
        return variable

    def _match_list(self, node: ast.Assign, elements: list[ast.expr], scope: Scope) -> tree.MatchList:
        value = self.expressions.expect_list(node.value, scope)
        precisions = self.expressions.precisions
        pattern = []
        for item in self._pattern(elements, value.type, scope):
            target = item.target
            if isinstance(target, Variable):
                precisions.note(target, value)
            elif target is not None:
                target = precisions.as_compared(target, value)
            pattern.append(tree.PatternItem(target, item.is_starred))
        return tree.MatchList(self.text.source(node), value, tuple(pattern))

    def _match_input(self, node: ast.AnnAssign, scope: Scope) -> tree.MatchInput:
        name = self.text.source(node.target).text
        subject = self.given.get(name)
        if not isinstance(subject, tree.ReadInput):
            if name in self.outputs or subject:
                hint = f"write '{name} = ...' to set an output, or '[a, b] = {name}' to match a list"
            else:
                hint = suggest(name, [key for key, value in self.given.items() if isinstance(value, tree.ReadInput)])
            self.text.fail(node.target, f"'{name}' is not an input", hint)
        if isinstance(node.annotation, ast.List | ast.Tuple):
            pattern = self._pattern(node.annotation.elts, Type.INTS, scope)
        else:
            pattern = (self._whole_shape(node.annotation, scope),)
        return tree.MatchInput(self.text.source(node), subject.input, pattern)

    def _whole_shape(self, node: ast.expr, scope: Scope) -> tree.PatternItem:
        """`x: shape` is `x: [*shape]`, except that a new name is treated as a misspelt input."""
        if isinstance(node, ast.Name) and node.id in scope.from_patterns:
            return self._pattern_item(node, Type.INTS, scope, is_starred=True)
        return tree.PatternItem(self.expressions.expect(node, scope, Type.INTS), is_starred=True)

    def _pattern(self, elements: list[ast.expr], list_type: Type, scope: Scope) -> tree.Pattern:
        assert list_type.item
        # The length of each run is needed before any item is matched, so a run cannot use this pattern's new names.
        outer_scope = scope.for_branch()
        new_runs = [each for each in elements if isinstance(each, ast.Starred) and _is_new(each.value, outer_scope)]
        if len(new_runs) > 1:
            self.text.fail(
                new_runs[1], "a pattern can have only one new '*name'", "set the other one in an earlier pattern"
            )
        items = []
        for element in elements:
            if not isinstance(element, ast.Starred):
                items.append(self._pattern_item(element, list_type.item, scope, is_starred=False))
            else:
                run_scope = scope if element in new_runs else outer_scope
                items.append(self._pattern_item(element.value, list_type, run_scope, is_starred=True))
        return tuple(items)

    def _pattern_item(self, node: ast.expr, type_: Type, scope: Scope, *, is_starred: bool) -> tree.PatternItem:
        if not isinstance(node, ast.Name):
            return tree.PatternItem(self.expressions.expect(node, scope, type_), is_starred)
        if node.id == "_":
            return tree.PatternItem(None, is_starred)
        if _is_new(node, scope):
            self._set(node, type_, scope)
            scope.from_patterns.add(node.id)
        value = self.expressions.expect(node, scope, type_)
        return tree.PatternItem(scope.variables[node.id] if node.id in scope.from_patterns else value, is_starred)

    def _assert(self, node: ast.Assert, scope: Scope) -> tree.Assert:
        conditions = tuple(self._condition(test, scope) for test in _conjuncts(node.test))
        message = None
        if node.msg is not None:
            if not (isinstance(node.msg, ast.Constant) and isinstance(node.msg.value, str)):
                hint = "use plain text in quotes; the shapes are logged automatically when a call is rejected"
                self.text.fail(node.msg, "the message must be a string", hint)
            message = self.expressions.string(node.msg, node.msg.value)
        return tree.Assert(self.text.source(node), conditions, message)

    def _condition(self, node: ast.expr, scope: Scope) -> tree.Condition:
        return tree.Condition(self.text.source(node), self.expressions.expect(node, scope, Type.BOOL))

    def _if(self, node: ast.If, scope: Scope) -> tree.If:
        chain = [node]
        while len(chain[-1].orelse) == 1 and isinstance(chain[-1].orelse[0], ast.If):
            chain.append(chain[-1].orelse[0])
        conditions = [self._condition(link.test, scope) for link in chain]
        blocks = [*(link.body for link in chain), chain[-1].orelse]
        scopes = [scope.for_branch() for _ in blocks]
        bodies = [self.block(block, branch_scope) for block, branch_scope in zip(blocks, scopes, strict=True)]

        set_in_place = [name for name in self.in_place if any(each.is_set(name) for each in scopes)]
        for body, branch_scope in zip(bodies, scopes, strict=True):
            body += self._in_place_defaults(set_in_place, branch_scope)
        scope.merge(scopes)

        *branch_bodies, otherwise = map(tuple, bodies)
        branches = tuple(map(tree.Branch, conditions, branch_bodies))
        return tree.If(self.text.source(node), branches, otherwise)

    def _in_place_defaults(self, names: list[str], scope: Scope) -> list[Statement]:
        """Give the in-place outputs that are not set yet the shapes of their inputs."""
        statements: list[Statement] = []
        for name in names:
            if scope.is_set(name):
                continue
            declared = self.in_place[name]
            value: Expression = tree.ReadInput(declared.type, declared)
            if declared.arity is Arity.OPTIONAL:  # leaving it out must not reject the call
                value = tree.Choice(Type.INTS, tree.IsAbsent(Type.BOOL, declared), tree.ListOf(Type.INTS, ()), value)
            scope.variables[name] = self.outputs[name]
            statements.append(tree.Assign(tree.Source(f"{name} = {name}", 1, 1), (self.outputs[name],), value))
        return statements


def _is_new(node: ast.expr, scope: Scope) -> bool:
    return isinstance(node, ast.Name) and (node.id == "_" or scope.lookup(node.id) is None)


def _conjuncts(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        return [part for value in node.values for part in _conjuncts(value)]
    return [node]


def _names_in(node: ast.stmt) -> set[str]:
    """The names of values in a statement, without those of functions."""
    parts = list(ast.walk(node))
    functions = {part.func for part in parts if isinstance(part, ast.Call)}
    return {part.id for part in parts if isinstance(part, ast.Name) and part not in functions}
