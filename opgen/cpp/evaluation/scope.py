"""What names stand for, and how they are looked up."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tree_sitter import Node

from opgen.cpp.evaluation.values import Native, Object, Pointer, Ref, Type
from opgen.cpp.syntax import Declarator, text


class Scope:
    """A namespace, a class or a block."""

    def __init__(self, parent: "Scope | None" = None, path: str = "", **names: Any) -> None:
        self.parent = parent
        self.path = path  # how a namespace or a class is written from outside: `optiling::`
        self.names = names
        self.since: dict[str, int] = {}  # in a namespace, the byte from which each name is visible
        self.using: list[Scope] = []

    def own(self, name: str, at: int, seen: tuple["Scope", ...] = ()) -> Any:
        """What `scope::name` finds at a position in the file."""
        if name in self.names and self.since.get(name, 0) <= at:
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

    def find(self, name: str, at: int) -> Any:
        for scope in self.outwards():
            if (found := scope.own(name, at)) is not None:
                return found
        return None


class Lazy:
    """A declaration outside any function. It is evaluated on first use, so that unrelated code is never in the way."""

    def __init__(self, node: Node, evaluate: Callable[[], Any]) -> None:
        self.node = node
        self.evaluate: Callable[[], Any] | None = evaluate
        self.value: Any = None


class Overload(NamedTuple):
    node: Node  # a definition, a prototype or a lambda
    parameters: list[Node]
    scope: Scope
    template: Node | None = None  # its template parameters

    @property
    def body(self) -> Node | None:
        return self.node.child_by_field_name("body")


@dataclass(frozen=True)
class Function:
    name: str  # as written from outside; empty for a lambda
    overloads: list[Overload] = field(default_factory=list)
    this: "Instance | None" = None
    template_args: tuple[Any, ...] = ()


class Method(NamedTuple):
    """A method of a container, a string or one of CANN's objects."""

    owner: Any
    name: str


class Builtin(NamedTuple):
    """A function of the standard library."""

    name: str
    template_args: tuple[Any, ...] = ()


@dataclass(eq=False)
class Class:
    """One of the file's classes. It stands in `Type.declared`, and calling it makes an instance."""

    node: Node
    members: Scope  # what instances share
    make: Callable[..., "Instance"]
    fields: list[tuple[Node, Declarator]] = field(default_factory=list)
    constructors: list[Overload] = field(default_factory=list)

    def __call__(self, _: object, type_: Type, args: list[Any], *, braced: bool) -> "Instance":
        return self.make(type_, args, braced=braced)


class Instance(Scope, Object):
    """An object of one of the file's classes. Inside its methods it is also the scope that holds its members."""

    def __init__(self, type_: Type, members: Scope) -> None:
        super().__init__(members, this=Pointer(self))
        self.type = type_
        self.members = members
        self.base: Instance | Native | None = None

    def own(self, name: str, at: int, seen: tuple[Scope, ...] = ()) -> Any:
        found = self.names.get(name) or self.members.names.get(name)
        if isinstance(found, Function):
            return Function(found.name, found.overloads, self)
        if found is None and isinstance(self.base, Native):
            return Method(self.base, name) if name in self.base.methods else None
        return self.base.own(name, at) if found is None and isinstance(self.base, Instance) else found

    def fields(self) -> dict[str, Ref]:
        return {name: ref for name, ref in self.names.items() if isinstance(ref, Ref)}

    def copied(self, copy: Callable[[Any], Any]) -> "Instance":
        twin = Instance(self.type, self.members)
        twin.base = copy(self.base)
        shared = {text(each.name) for _, each in self.type.declared.fields if each.name and each.reference}
        for name, ref in self.fields().items():
            twin.names[name] = ref if name in shared else Ref(ref.type, [copy(ref.peek())])
        return twin
