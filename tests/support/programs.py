"""Random small C++ programs that are free of undefined and unspecified behaviour.

Expressions have no side effects, so their order does not matter. Signed arithmetic is done on operands that are too
small to overflow, divisors are odd, shifts are short, and no container becomes empty.
"""

import random
from contextlib import contextmanager
from dataclasses import dataclass, field

INTEGERS = ("bool", "int8_t", "uint8_t", "short", "uint16_t", "int", "unsigned", "int64_t", "size_t", "long long")
LITERALS = ("0", "1", "2", "7", "-1", "-100", "255", "300u", "70000", "0xFFFFFFFF", "5000000000", "-3L", "9ULL", "true")


@dataclass
class Names:
    """What the code at one point can use."""

    places: list[str] = field(default_factory=list)  # integers that can be assigned to
    constants: list[str] = field(default_factory=list)
    vectors: list[str] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)  # each takes one integer and has no side effects

    def copy(self):
        return Names([*self.places], [*self.constants], [*self.vectors], [*self.functions])


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = Names()
        self.count = 0
        self.counters = []  # functions that take one integer and change a static variable
        self.structs = []

    def text(self):
        declarations = (
            self.constant, self.enum, self.function, self.overloads, self.template, self.counter, self.struct,
            self.global_object,
        )  # fmt: skip
        before = [self.pick(declarations)() for _ in range(5)]
        body = self.statements(9, depth=2)
        results = "".join(f"out.push_back({place}); " for place in self.names.places)
        return "\n".join([*before, f"V run() {{ V out;\n{body}\n{results}return out; }}"])

    def pick(self, choices):
        return self.random.choice(choices)

    def type(self):
        return self.pick(INTEGERS)

    def new_name(self):
        self.count += 1
        return f"n{self.count}"

    @contextmanager
    def scope(self, *constants):
        outer, self.names = self.names, self.names.copy()
        self.names.constants += constants
        yield
        self.names = outer

    # Expressions

    def expression(self, depth=2):
        if depth == 0:
            return self.pick(self.pick([LITERALS, self.names.places, self.names.constants]) or LITERALS)
        a, b, c = (self.expression(self.random.randrange(depth)) for _ in range(3))
        forms = [
            f"({a} {self.pick(['&', '|', '^', '<', '>=', '==', '!=', '&&', '||'])} {b})",
            f"({a} % 1000 {self.pick('+-*')} (uint8_t){b})",
            f"((unsigned){a} {self.pick('+-*')} ({b} % 1000))",
            f"({a} {self.pick('/%')} ((uint8_t){b} | 1))",
            f"({a} >> ({b} & 7))",
            f"((uint16_t){a} << ({b} & 7))",
            f"({self.pick('~!+')}({a}))",
            f"({a} ? {b} : {c})",
            f"({a} ? {b} : {c})",
            f"static_cast<{self.type()}>({a})",
            f"std::{self.pick(['min', 'max'])}<{self.type()}>({a}, {b})",
            f"(int)((int8_t){a} / {self.pick(['2.0', '3.0f'])} * 5)",
        ]
        if self.names.functions:
            forms += [f"{self.pick(self.names.functions)}({a})" for _ in range(4)]
        if self.names.vectors:
            vector = self.pick(self.names.vectors)
            forms += [f"(+{vector}[(size_t){a} % {vector}.size()])", f"{vector}.size()", f"(+{vector}.back())"]
        return self.pick(forms)

    def returning(self, parameter):
        with self.scope(parameter, parameter):
            return f"{{ return {self.expression()}; }}"

    # Declarations outside functions

    def constant(self):
        name, value = self.new_name(), self.expression()
        self.names.constants.append(name)
        return f"const {self.type()} {name} = {value};"

    def enum(self):
        first, second = self.new_name(), self.new_name()
        self.names.constants += [first, second]
        base = self.pick(["", ": uint8_t", ": unsigned", ": int64_t"])
        return f"enum {self.new_name()} {base} {{ {first} = {self.random.randrange(200)}, {second} }};"

    def function(self):
        name, body = self.new_name(), self.returning("x")
        self.names.functions.append(name)
        return f"{self.pick([*INTEGERS, 'auto'])} {name}({self.type()} x) {body}"

    def overloads(self):
        """The template takes whatever the others do not take exactly, so no call is ambiguous."""
        name, result = self.new_name(), self.type()
        parameters = self.random.sample(["int8_t", "uint16_t", "short", "unsigned", "bool"], 2)
        lines = [f"{result} {name}({parameter} x) {self.returning('x')}" for parameter in parameters]
        lines.append(f"template <class T> {result} {name}(const T& x) {self.returning('x')}")
        self.random.shuffle(lines)
        self.names.functions.append(name)
        return "\n".join(lines)

    def template(self):
        name = self.new_name()
        with self.scope("N"):
            body = self.returning("x")
        self.names.functions += [f"{name}<{self.random.randrange(9)}>", f"{name}<3, {self.type()}>"]
        return f"template <{self.pick(INTEGERS[1:])} N, class T> {self.type()} {name}(T x) {body}"

    def counter(self):
        name = self.new_name()
        self.counters += [f"{name}<1>", f"{name}<2>"]
        body = f"static {self.pick(['uint8_t', 'unsigned', 'size_t'])} n = N; n += (uint8_t)x; return n;"
        return f"template <int N, class T> int64_t {name}(T x) {{ {body} }}"

    def struct(self):
        name = self.new_name()
        self.structs.append(name)
        fields = f"{self.type()} a; {self.type()} b = {self.expression(1)};"
        with self.scope("a", "b"):
            method = f"{self.type()} get({self.type()} x) const {self.returning('x')}"
        return f"struct {name} {{ {fields} {name}({self.type()} x) : a(x) {{}} {method} }};"

    def global_object(self):
        variable, cls, value = self.new_name(), self.new_name(), self.expression()
        self.names.places.append(variable)
        return f"{self.type()} {variable}; struct {cls} {{ {cls}() {{ {variable} = {value}; }} }} {self.new_name()};"

    # Statements

    def statements(self, count, depth):
        kinds = [
            self.variable, self.variable, self.reference, self.assignment, self.assignment, self.output, self.output,
            self.vector, self.array, self.map, self.closure, self.object,
        ]  # fmt: skip
        lines = []
        for _ in range(count):
            is_nested = depth > 0 and self.random.random() < 0.2
            lines.append(self.nested(depth - 1) if is_nested else self.pick(kinds)())
        return "\n".join(lines)

    def nested(self, depth):
        name = self.new_name()
        heads = [
            f"if ({self.expression()}) {{ int {name} = 1;",
            f"for ({self.pick(INTEGERS[1:])} {name} = 0; {name} < 2; ++{name}) {{",
            f"for ({self.type()} {name} : {{300, -2}}) {{",
            f"switch (int {name}_ = 1; {self.expression()} & 1) {{ case 0: out.push_back(0); default: int {name} = 2;",
        ]
        with self.scope(name):
            return f"{self.pick(heads)}\n{self.statements(2, depth)}\n{self.shadow()} }}"

    def shadow(self):
        """Hide a variable after a lambda has used it."""
        variables = [place for place in self.names.places if place.isidentifier()]
        if not variables:
            return ""
        name = self.pick(variables)
        closure = f"auto f = [{self.pick('&=')}] {{ return {name}; }};"
        return f"{{ {closure} {self.type()} {name} = 77; out.push_back(f()); out.push_back({name}); }}"

    def variable(self):
        name, type_ = self.new_name(), self.pick([*INTEGERS, "auto", "static int", "static uint8_t"])
        value = f"+ {self.expression()}"
        self.names.places.append(name)
        return f"{type_} {name} = {value};"

    def reference(self):
        if not self.names.places:
            return self.variable()
        name, place = self.new_name(), self.pick(self.names.places)
        if self.random.random() < 0.5:
            self.names.constants.append(name)
            return f"const {self.pick(INTEGERS[:7])}& {name} = {place};"
        self.names.places.append(name)
        return f"auto& {name} = {place};"

    def assignment(self):
        if not self.names.places:
            return self.variable()
        return f"{self.pick(self.names.places)} {self.pick(['=', '=', '^=', '|=', '&='])} {self.expression()};"

    def output(self):
        if self.counters and self.random.random() < 0.5:
            return f"out.push_back({self.pick(self.counters)}(({self.pick(INTEGERS[:7])}){self.expression()}));"
        return f"out.push_back({self.expression(3)});"

    def vector(self):
        name, value = self.new_name(), self.expression()
        if not self.names.vectors or self.random.random() < 0.3:
            self.names.vectors.append(name)
            return f"std::vector<{self.type()}> {name}(2); {name}[1] = {value};"
        vector = self.pick(self.names.vectors)
        return self.pick([
            f"{vector}.push_back({value});",
            f"{vector}.insert({vector}.begin(), {value});",
            f"for (auto&& item : {vector}) item = item ^ 5;",
            f"auto {name} = {vector}; {name}[0] = {value}; out.push_back({name} == {vector});",
            f"out.insert(out.end(), {vector}.rbegin(), {vector}.rend());",
        ])  # fmt: skip

    def array(self):
        name, alias, type_, value = self.new_name(), self.new_name(), self.type(), self.expression()
        declaration = self.pick([f"{type_} {name}[2]", f"std::array<{type_}, 2> {name}"])
        self.names.places += [f"{name}[0]", f"{alias}[0]", f"{alias}[1]"]
        return f"{declaration} = {{1}}; auto{self.pick(['', '&'])} {alias} = {name}; {alias}[0] = {value};"

    def map(self):
        name = self.new_name()
        fill = "".join(f"{name}[{self.expression(1)}] = {self.expression(1)}; " for _ in range(3))
        dump = f"for (auto [key, item] : {name}) {{ out.push_back(key); out.push_back(item); }}"
        return f"std::map<{self.type()}, {self.type()}> {name}; {fill}{dump}"

    def closure(self):
        name, body = self.new_name(), self.returning("x")
        holder = self.pick(["auto", f"std::function<{self.type()}({self.type()})>"])
        self.names.functions.append(name)
        return f"{holder} {name} = [{self.pick('&=')}]({self.pick([*INTEGERS, 'auto'])} x) {body};"

    def object(self):
        if not self.structs:
            return self.variable()
        name, copy, value = self.new_name(), self.new_name(), self.expression()
        self.names.places += [f"{name}.a", f"{copy}.b"]
        self.names.functions.append(f"{copy}.get")
        return f"auto {name} = {self.pick(self.structs)}({value}); auto{self.pick(['', '&'])} {copy} = {name};"
