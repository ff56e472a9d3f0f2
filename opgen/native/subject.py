"""One op's inference in one compiled file, called with the names of its def."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from opgen.base import files
from opgen.base.findings import Location
from opgen.model.definition import Definition
from opgen.model.derive_prototype import derive_prototype
from opgen.model.op import Attr
from opgen.model.positions import Positions
from opgen.model.prototype import Prototype
from opgen.model.shape_interface import shape_interface
from opgen.model.terms import Inference, ParamType
from opgen.native.answers import Answer, Registration, Shape
from opgen.native.locate import Functions
from opgen.native.session import DEFAULT_CHIP, Session
from opgen.shapes.call import Call, TensorCase
from opgen.shapes.interface import Arity, DeclaredTensor, Interface

_ONLY_IN_PROTOTYPE = "prototype."  # before such a name, so that it differs from all of the def's


def placed_interface(definition: Definition, prototype: Prototype) -> Interface:
    """The def's names, at the prototype's positions."""
    positions = Positions(definition, prototype, is_hand_written=prototype != derive_prototype(definition))
    return positions.placed_interface(shape_interface(definition))


def line_of(path: Path, line: int) -> Location:
    """The start of the code on a line of a C++ file."""
    lines = (files.read_header(path) or "").split("\n")
    text = lines[line - 1] if line <= len(lines) else ""
    return Location(path, line, len(text) - len(text.lstrip()) + 1, text)


@dataclass(frozen=True)
class Subject:
    """If an op's InferDataType is in another file than its InferShape, the op has two subjects."""

    definition: Definition
    prototype: Prototype
    path: Path  # of the C++ file
    functions: Functions
    session: Session

    @property
    def registration(self) -> Registration:
        return self.session.registrations[self.definition.op.type]

    def has(self, function: Inference) -> bool:
        return function in self.registration.functions

    @cached_property
    def value_inputs(self) -> frozenset[str]:
        """The inputs whose values CANN passes."""
        return frozenset(each.name for each in self._interface.inputs if each.index in self.registration.value_inputs)

    @property
    def chips(self) -> list[str]:
        """Those that matter to the calls so far: all of the op's if the code has asked for the chip, or else one."""
        chips = list(self.definition.op.socs) or [DEFAULT_CHIP]
        return chips if self.session.has_asked_for_chip else chips[:1]

    def shapes(self, calls: Sequence[Call], chip: str | None = None) -> list[Answer[Shape]]:
        passed = list(map(self._completed, calls))
        return self.session.infer_shapes(self.definition.op.type, self._interface, passed, chip or self.chips[0])

    def dtypes(self, calls: Sequence[Call], chip: str | None = None) -> list[Answer[str]]:
        passed = list(map(self._completed, calls))
        return self.session.infer_dtypes(self.definition.op.type, self._interface, passed, chip or self.chips[0])

    def locate(self, function: Inference = Inference.SHAPE, line: int | None = None) -> Location:
        """A line of the file, or else the function's registration."""
        if line:
            return line_of(self.path, line)
        return self.functions.get(Inference(function.value), Location(self.path))

    @cached_property
    def _placed(self) -> Interface:
        """What the def and the prototype both have. CANN passes nothing else of the def."""
        definition, prototype = self.definition, self.prototype
        placed = placed_interface(definition, prototype)
        return replace(
            placed,
            inputs=tuple(each for each in placed.inputs if each.index < len(prototype.inputs)),
            attributes=tuple(each for each in placed.attributes if each.index < len(prototype.attrs)),
        )

    @cached_property
    def _extra_inputs(self) -> list[DeclaredTensor]:
        paired = {each.index for each in self._placed.inputs}
        return [
            DeclaredTensor(_ONLY_IN_PROTOTYPE + tensor.name, index, Arity.REQUIRED)
            for index, tensor in enumerate(self.prototype.inputs)
            if index not in paired and tensor.param_type is ParamType.REQUIRED
        ]

    @cached_property
    def _extra_attrs(self) -> dict[int, Attr]:
        paired = {each.index for each in self._placed.attributes}
        return {
            index: Attr(_ONLY_IN_PROTOTYPE + attr.name, attr.type.registered, default=attr.default)
            for index, attr in enumerate(self.prototype.attrs)
            if index not in paired and attr.type
        }

    @cached_property
    def _interface(self) -> Interface:
        op = replace(self.definition.op, attrs=tuple(self._extra_attrs.values()))
        typed = shape_interface(replace(self.definition, op=op)).attributes if self._extra_attrs else ()
        attributes = [replace(each, index=index) for each, index in zip(typed, self._extra_attrs, strict=True)]
        placed = self._placed
        return replace(
            placed, inputs=(*placed.inputs, *self._extra_inputs), attributes=(*placed.attributes, *attributes)
        )

    def _completed(self, call: Call) -> Call:
        """With what only the prototype has: attributes at their defaults, and required inputs like the first."""
        if not self._extra_inputs and not self._extra_attrs:
            return call
        first = replace(call.tensors[0], value=None) if call.tensors else TensorCase(())
        inputs = {each.name: first for each in self._extra_inputs}
        attrs = {attr.name: attr.default_or_zero for attr in self._extra_attrs.values()}
        return replace(call, inputs={**call.inputs, **inputs}, attrs={**call.attrs, **attrs})
