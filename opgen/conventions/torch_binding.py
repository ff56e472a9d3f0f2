"""How a call from PyTorch becomes a call of an op's aclnn function. Back ends only print this description."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from opgen.conventions import aclnn
from opgen.conventions.torch_schema import Parameter, Schema
from opgen.model.definition import Definition, Port, Where
from opgen.model.op import Value

if TYPE_CHECKING:  # every command imports this module, and most specs need neither of these
    from opgen.model.dtype_inference import DtypeSource
    from opgen.shapes.tree import Expression


@dataclass(frozen=True)
class BindingSettings:
    """The `binding` key of a project file."""

    namespace: str
    prefix: str = ""
    includes: tuple[str, ...] = ("npu_cpp_extension.h",)
    macro: str = "EXEC_NPU_CMD_EXT"


@dataclass(frozen=True)
class FromArgument:
    argument: Parameter
    if_none: Value | None = None  # what None stands for, if the argument is an optional attribute; a dtype is its name


@dataclass(frozen=True)
class Computed:
    """An expression of `pass`. The inputs and attributes that it reads are the schema's arguments."""

    expression: "Expression"
    text: str


@dataclass(frozen=True)
class Fixed:
    value: Value | None  # None for an optional input that is left out; a dtype is its name


Source: TypeAlias = FromArgument | Computed | Fixed


@dataclass(frozen=True)
class Output:
    port: Port
    dtype: "DtypeSource | None"  # None if the caller gives the tensor
    argument: Parameter | None = None  # the caller's tensor that the op writes to. Without it, the binding allocates.
    zeroed: bool = False
    shape: Computed | None = None  # from `pass`, to allocate it with. Without it, the rule gives the shape.


class Passed(NamedTuple):
    argument: aclnn.Argument
    source: Source | Output


class Signatures(NamedTuple):
    """The dtypes that a call from PyTorch can have on some chip, by CANN's names. PyTorch has all of them.

    The columns are the inputs that are passed as tensors, and then the outputs. None means that a chip lacks the
    tensor, or that it is optional and PyTorch lacks its dtype: the row is for calls without it.
    """

    columns: tuple[Port, ...]
    rows: tuple[tuple[str | None, ...], ...]
    lacking: tuple[str, ...] = ()  # the dtypes that the op has and PyTorch does not

    def column(self, port: Port) -> list[str | None]:
        index = self.columns.index(port)
        return [row[index] for row in self.rows]


@dataclass(frozen=True)
class Binding:
    definition: Definition
    settings: BindingSettings
    schema: Schema
    sources: Mapping[Where, Source]  # for each input and attribute of the def, such as ("attrs", "eps")
    outputs: tuple[Output, ...]  # in the def's order, as the rule's results are
    returns: tuple[Output, ...]  # one for each result of the schema
    signatures: Signatures

    @property
    def python_name(self) -> str:
        return f"torch.ops.{self.settings.namespace}.{self.schema.name}"

    @property
    def function(self) -> aclnn.Function:
        return aclnn.functions(self.definition.op)[-1]

    @property
    def passed(self) -> list[Passed]:
        """What the macro gets for each argument of the aclnn function, in order."""
        sources: dict[Where, Source | Output] = {**self.sources, **{each.port.where: each for each in self.outputs}}
        return [Passed(argument, sources[argument.where]) for argument in self.function.arguments]


class NotBound(NamedTuple):
    """Why an op has no binding."""

    reason: str  # completes "the op has no PyTorch binding: "
    where: Where = ()
    hint: str | None = None
