"""A PyTorch operator schema, such as `scaled_add(Tensor x1, Tensor x2, *, float alpha=1.0) -> Tensor`."""

from dataclasses import dataclass

from opgen.model.terms import Term


class SchemaType(Term):
    TENSOR = "Tensor"
    TENSORS = "Tensor[]"
    SCALAR = "Scalar"
    SCALARS = "Scalar[]"
    BOOL = "bool"
    BOOLS = "bool[]"
    INT = "int"
    INTS = "int[]"
    SYM_INT = "SymInt"
    SYM_INTS = "SymInt[]"
    FLOAT = "float"
    FLOATS = "float[]"
    STRING = "str"
    DTYPE = "ScalarType"

    @property
    def is_list(self) -> bool:
        return self.value.endswith("[]")

    @property
    def is_tensor(self) -> bool:
        """Whether it is a tensor or a list of tensors."""
        return self in (SchemaType.TENSOR, SchemaType.TENSORS)


@dataclass(frozen=True)
class Parameter:
    """An argument of a schema, or one of its results. A result may have no name."""

    name: str
    type: SchemaType
    optional: bool = False  # whether it can be None
    default: str | None = None  # as the schema spells it: `None`, `1.0`, `[1, 1]`, `'BSND'`
    keyword_only: bool = False
    alias: str | None = None  # the `a` of `Tensor(a!)`, if the op writes to it
    length: int | None = None  # the 2 of `int[2]`

    @property
    def type_text(self) -> str:
        item = self.type.value.removesuffix("[]")
        written = f"({self.alias}!)" if self.alias else ""
        brackets = f"[{self.length or ''}]" if self.type.is_list else ""
        return item + written + brackets + ("?" if self.optional else "")

    def __str__(self) -> str:
        default = "" if self.default is None else f"={self.default}"
        return f"{self.type_text} {self.name}".rstrip() + default


@dataclass(frozen=True)
class Schema:
    name: str  # without the namespace
    arguments: tuple[Parameter, ...]
    results: tuple[Parameter, ...]

    def __str__(self) -> str:
        arguments = [str(each) for each in self.arguments if not each.keyword_only]
        if keywords := [str(each) for each in self.arguments if each.keyword_only]:
            arguments += ["*", *keywords]
        results = ", ".join(map(str, self.results))
        if len(self.results) != 1:
            results = f"({results})"
        return f"{self.name}({', '.join(arguments)}) -> {results}"
