"""What names refer to, and how they are looked up."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tree_sitter import Node

from opgen.cpp.evaluation.values import ClassInfo, Native, Object, Operand, Pointer, Ref, Symbol, Type, Value
from opgen.cpp.syntax import Declarator, parts, text


class Scope(Symbol):
    """A namespace, a class or a block."""

    def __init__(
        self, parent: "Scope | None" = None, path: str = "", names: Mapping[str, Operand] | None = None
    ) -> None:
        self.parent = parent
        self.path = path  # how a namespace or a class is written from outside: `optiling::`
        self.names: dict[str, Operand] = dict(names or {})
        self.visible_from: dict[str, int] = {}  # outside a class, the byte offset of each name's declaration
        self.using: dict[Scope, int] = {}  # the namespace and the byte offset of each `using namespace`
        self.inherited: Scope | None = None  # the members of a class's base
        self.is_class = False
        self.from_std: set[str] = set()  # the names in declarations such as `using std::max;`
        self.statics: set[str] = set()  # a block's static variables, which a lambda does not copy
        self.instantiation: tuple[Value, ...] = parent.instantiation if parent else ()  # of the enclosing templates

    def add(self, name: str, meaning: Operand, at: int) -> None:
        """Declare a name. A member of a class is visible in the whole class, and other names only from `at`."""
        self.names[name] = meaning
        self.announce(name, at)

    def announce(self, name: str, at: int) -> None:
        if not self.is_class:
            self.visible_from.setdefault(name, at)

    def own(self, name: str, at: int) -> Operand:
        """What `scope::name` finds at a position in the file."""
        if (found := self.declared(name, at)) is not None:
            return found
        return _merged([other.declared(name, at) for other in self._nominated(at)])

    def declared(self, name: str, at: int) -> Operand:
        if name in self.names and self.visible_from.get(name, 0) <= at:
            return self.names[name]
        return self.inherited.declared(name, at) if self.inherited else None

    def _nominated(self, at: int) -> list["Scope"]:
        """The namespaces that `using namespace` makes visible here, directly or through each other."""
        found = [self]
        for scope in found:
            found += [other for other, start in scope.using.items() if start <= at and other not in found]
        return found[1:]

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def root(self) -> "Scope":
        return self.parent.root() if self.parent else self

    def find(self, name: str, at: int) -> Operand:
        """The names from a `using namespace` count as declared in the closest namespace around both sides."""
        nominated: list[Scope] = []
        for scope in self.outwards():
            found = scope.declared(name, at)
            if scope.using:
                nominated += scope._nominated(at)
            if nominated:
                found = _merged(
                    [found, *(other.declared(name, at) for other in nominated if scope in other.outwards())]
                )
            if found is not None:
                return found
        return None


def _merged(meanings: list[Operand]) -> Operand:
    """The first meaning of a name. Functions from several namespaces overload each other, and come first."""
    functions = [meaning for meaning in meanings if isinstance(meaning, Function)]
    if len(functions) < 2:
        return next((meaning for meaning in (*functions, *meanings) if meaning is not None), None)
    overloads = {overload.node: overload for function in functions for overload in function.overloads}
    return replace(functions[0], overloads=list(overloads.values()))


class Lazy(Symbol):
    """A declaration outside any function. It is evaluated on first use, so that unrelated code cannot cause errors."""

    def __init__(self, node: Node, evaluate: Callable[[], Operand]) -> None:
        self.node = node
        self.evaluate: Callable[[], Operand] | None = evaluate  # None once evaluation has started
        self.value: Operand = None
        self.rows: set[range] = set()  # of the code that the value depends on


def parameters_of(function: Node | None) -> list[Node]:
    written = parts(function.child_by_field_name("parameters")) if function else []
    return [node for node in written if text(node) != "void"]


class Overload(NamedTuple):
    node: Node  # a definition, a prototype or a lambda
    parameters: list[Node]
    scope: Scope
    template: Node | None = None  # its template parameters

    @property
    def body(self) -> Node | None:
        return self.node.child_by_field_name("body")

    @property
    def parameter_types(self) -> list[str]:
        """As they are written."""
        return [text(parameter.child_by_field_name("type") or parameter) for parameter in self.parameters]

    @property
    def is_explicit(self) -> bool:
        return any(child.type == "explicit_function_specifier" for child in self.node.children)

    @property
    def is_defaulted(self) -> bool:
        """Whether it is `= default` or `= delete`."""
        return any(child.type.endswith("_method_clause") for child in self.node.children)

    @property
    def is_opaque(self) -> bool:
        """Whether opgen cannot tell which calls it accepts."""
        if self.node.type == "using_declaration":
            return True
        head = text(self.node).partition("{")[0] + (text(self.template) if self.template else "")
        return "..." in head or "enable_if" in head


@dataclass(frozen=True)
class FunctionType(Symbol):
    """The `int(long)` of a `std::function<int(long)>`."""

    overload: Overload


@dataclass(frozen=True)
class Function(Symbol):
    name: str  # as written from outside; empty for a lambda
    overloads: list[Overload] = field(default_factory=list)
    this: "Instance | None" = None
    template_args: tuple[Value, ...] = ()
    has_template_arguments: bool = False  # also for `f<>`
    wrappers: tuple[Overload, ...] = ()  # the signature of each `std::function` that holds it, innermost first
    named_at: int | None = None  # the byte offset of the name that found it
    is_qualified: bool = True
    is_in_pointer: bool = False  # the pointer's type has chosen the overload, and opgen does not know that type
    is_named_in_template: bool = False
    hides_standard: bool = True  # looking up its name cannot also find a standard function

    @property
    def short_name(self) -> str:
        return self.name.rpartition("::")[2]

    @property
    def is_found_by_arguments(self) -> bool:
        """Whether a call also looks for its name in the namespaces of the arguments' types."""
        return not self.is_qualified and not any(overload.scope.is_class for overload in self.overloads)


@dataclass(frozen=True)
class Method(Symbol):
    """A method of a container, a string or one of CANN's objects."""

    owner: Value
    name: str


@dataclass(frozen=True)
class Builtin(Symbol):
    """A function of the standard library."""

    name: str
    template_args: tuple[Value, ...] = ()
    is_qualified: bool = True


class Field(NamedTuple):
    """A data member of a class."""

    declaration: Node
    declarator: Declarator


@dataclass(eq=False)
class Class(ClassInfo):
    """One of the file's classes."""

    node: Node
    members: Scope  # the names that all instances share
    fields: list[Field] = field(default_factory=list)
    constructors: list[Overload] = field(default_factory=list)
    namespace: str = ""


class Instance(Scope, Object):
    """An object of one of the file's classes. Inside its methods it is also the scope that holds its members."""

    def __init__(self, type_: Type, cls: Class) -> None:
        super().__init__(cls.members, names={"this": Pointer(self)})
        self.type = type_
        self.cls = cls
        self.base: Value = None  # the part of the object that belongs to its base class

    def declared(self, name: str, at: int) -> Operand:
        found = self.names.get(name) or self.cls.members.names.get(name)
        if isinstance(found, Function):
            return Function(found.name, found.overloads, self)
        if found is not None:
            return found
        if isinstance(self.base, Native) and name in self.base.methods:
            return Method(self.base, name)
        if isinstance(self.base, Instance):
            return self.base.declared(name, at)
        return None

    def fields(self) -> dict[str, Ref]:
        return {name: ref for name, ref in self.names.items() if isinstance(ref, Ref)}
