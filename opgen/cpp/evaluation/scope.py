"""What names stand for, and how they are looked up."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from tree_sitter import Node

from opgen.cpp.evaluation.values import (
    ClassInfo,
    Context,
    Native,
    Object,
    Operand,
    Pointer,
    Ref,
    Symbol,
    Type,
    Value,
)
from opgen.cpp.syntax import Declarator, text


class Scope(Symbol):
    """A namespace, a class or a block."""

    def __init__(
        self, parent: "Scope | None" = None, path: str = "", names: Mapping[str, Operand] | None = None
    ) -> None:
        self.parent = parent
        self.path = path  # how a namespace or a class is written from outside: `optiling::`
        self.names: dict[str, Operand] = dict(names or {})
        self.visible_from: dict[str, int] = {}  # in a namespace, the byte offset of each name's declaration
        self.using: list[Scope] = []

    def own(self, name: str, at: int, seen: tuple["Scope", ...] = ()) -> Operand:
        """What `scope::name` finds at a position in the file."""
        if name in self.names and self.visible_from.get(name, 0) <= at:
            return self.names[name]
        for other in self.using:
            if other not in seen and (found := other.own(name, at, (*seen, self))) is not None:
                return found
        return None

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def root(self) -> "Scope":
        return self.parent.root() if self.parent else self

    def find(self, name: str, at: int) -> Operand:
        for scope in self.outwards():
            if (found := scope.own(name, at)) is not None:
                return found
        return None


class Lazy(Symbol):
    """A declaration outside any function. It is evaluated on first use, so that unrelated code cannot cause errors."""

    def __init__(self, node: Node, evaluate: Callable[[], Operand]) -> None:
        self.node = node
        self.evaluate: Callable[[], Operand] | None = evaluate  # None once evaluation has started
        self.value: Operand = None
        self.rows: set[range] = set()  # of the code that the value depends on


class Overload(NamedTuple):
    node: Node  # a definition, a prototype or a lambda
    parameters: list[Node]
    scope: Scope
    template: Node | None = None  # its template parameters

    @property
    def body(self) -> Node | None:
        return self.node.child_by_field_name("body")


@dataclass(frozen=True)
class Function(Symbol):
    name: str  # as written from outside; empty for a lambda
    overloads: list[Overload] = field(default_factory=list)
    this: "Instance | None" = None
    template_args: tuple[Value, ...] = ()
    template_text: str = ""  # the template arguments as written: `<true>`

    @property
    def spelling(self) -> str:
        return self.name + self.template_text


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


class Field(NamedTuple):
    """A data member of a class."""

    declaration: Node
    declarator: Declarator


class Instantiate(Protocol):
    def __call__(self, type_: Type, cls: "Class", args: Sequence[Operand], *, braced: bool) -> "Instance": ...


@dataclass(eq=False)
class Class(ClassInfo):
    """One of the file's classes."""

    node: Node
    members: Scope  # the names that all instances share
    instantiate: Instantiate
    fields: list[Field] = field(default_factory=list)
    constructors: list[Overload] = field(default_factory=list)

    def create(self, context: Context, type_: Type, args: Sequence[Operand], *, braced: bool) -> "Instance":
        return self.instantiate(type_, self, args, braced=braced)


class Instance(Scope, Object):
    """An object of one of the file's classes. Inside its methods it is also the scope that holds its members."""

    def __init__(self, type_: Type, cls: Class) -> None:
        super().__init__(cls.members, names={"this": Pointer(self)})
        self.type = type_
        self.cls = cls
        self.base: Value = None  # the part of the object that belongs to its base class

    def own(self, name: str, at: int, seen: tuple[Scope, ...] = ()) -> Operand:
        found = self.names.get(name) or self.cls.members.names.get(name)
        if isinstance(found, Function):
            return Function(found.name, found.overloads, self)
        if found is not None:
            return found
        if isinstance(self.base, Native) and name in self.base.methods:
            return Method(self.base, name)
        if isinstance(self.base, Instance):
            return self.base.own(name, at)
        return None

    def fields(self) -> dict[str, Ref]:
        return {name: ref for name, ref in self.names.items() if isinstance(ref, Ref)}

    def copied(self, copy: Callable[[Value], Value]) -> "Instance":
        duplicate = Instance(self.type, self.cls)
        duplicate.base = copy(self.base)
        declarators = [member.declarator for member in self.cls.fields]
        references = {text(each.name) for each in declarators if each.name and each.reference}
        for name, ref in self.fields().items():
            duplicate.names[name] = ref if name in references else Ref(ref.type, [copy(ref.peek())])
        return duplicate
