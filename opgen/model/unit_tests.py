"""An op's cases as calls of InferShape and InferDataType, in the terms of the test harness of Huawei's repos."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import NamedTuple

from opgen.model.blocked_formats import PLAIN_FORMATS
from opgen.model.cases import Case
from opgen.model.definition import Definition
from opgen.model.derive_prototype import derive_prototype
from opgen.model.dtype_inference import DtypeError, dtype_sources, infer_dtypes
from opgen.model.op import Attr, Value
from opgen.model.positions import Positions
from opgen.model.prototype import ProtoAttr
from opgen.model.shape_inference import output_shapes, output_tensors
from opgen.model.shape_interface import shape_interface
from opgen.model.supported import Supported, fits, supported_signatures, with_signature
from opgen.model.terms import ParamType, Side, Switch
from opgen.model.values import InvalidValueError
from opgen.model.vocabulary import INTEGER_DTYPES
from opgen.shapes import tree
from opgen.shapes.call import UNKNOWN_RANK, Call, TensorCase, TensorOrList, members
from opgen.shapes.evaluator import ShapeError

# The C++ type of a constant input's elements, by dtype.
ELEMENT_TYPES = {"bool": "bool", "float32": "float", "double": "double"} | {
    each: f"{each}_t" for each in INTEGER_DTYPES
}

_Shapes = Mapping[str, TensorOrList]


class UntestableError(Exception):
    """Why a case cannot be a unit test."""

    def __init__(self, reason: str, hint: str = "list cases-incomplete under 'allow'") -> None:
        super().__init__(reason)
        self.hint = hint


class Argument(NamedTuple):
    """An input or an output of the prototype. Each tensor has a dtype and a format, and a value if it is constant."""

    name: str
    tensors: tuple[TensorCase, ...]  # none if it is absent


@dataclass(frozen=True)
class UnitTest:
    """The inputs, outputs and attributes are in the prototype's order."""

    case: Case
    inputs: list[Argument]
    outputs: list[Argument]
    attrs: list[tuple[Attr, Value]]
    expected: list[tuple[int, ...]] | None  # the shapes of the first output tensors; None if the call is rejected
    expected_dtypes: list[str]  # of the first output tensors; none if InferDataType is not tested

    @property
    def needs_counts(self) -> bool:
        """Unless it is told otherwise, the harness gives each input and output one tensor."""
        return any(len(argument.tensors) != 1 for argument in (*self.inputs, *self.outputs))


class UnitTests:
    """The prototype is the definition's if it has one, and otherwise the one that opgen generates."""

    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self._rule = definition.shapes
        self._dtype_sources = dtype_sources(definition) if self._rule else None
        self._signatures = supported_signatures(definition)
        self._prototype = definition.prototype or derive_prototype(definition)
        positions = Positions(definition, self._prototype, is_hand_written=definition.prototype is not None)
        placed = positions.placed_interface(shape_interface(definition))
        self._input_names = {each.index: each.name for each in placed.inputs}
        self._output_names = {each.index: each.name for each in placed.outputs}
        self._attrs = {each.index: attr for each, attr in zip(placed.attributes, definition.op.attrs, strict=True)}

    def of(self, case: Case) -> UnitTest:
        """Raises `UntestableError`, and `OpgenError` if the shape rule takes too many steps."""
        fitting = [each for each in self._signatures if fits(each, self._definition, case.call, case.outputs)]
        if self._rule:
            signature, call, shapes = self._by_rule(self._rule, case, fitting)
        else:
            signature, call, shapes = self._as_stated(case, fitting)
        known = self._despite_rejection(call) if shapes is None else shapes
        for port in self._definition.ports_of(Side.OUTPUTS):
            if shapes is None and port.is_dynamic and port.name not in known:
                # With a wrong number, InferShape would reject the call for that reason.
                raise UntestableError(f"the number of tensors in '{port.name}' is not known")
        outputs = list(self._outputs(signature, known))
        return UnitTest(
            case,
            list(self._inputs(call)),
            outputs,
            [self._attribute(index, attr, case, call) for index, attr in enumerate(self._prototype.attrs)],
            None if shapes is None else self._expected(shapes),
            [] if case.fails else self._expected_dtypes(call, outputs),
        )

    def _by_rule(
        self, rule: tree.Rule, case: Case, fitting: list[Supported]
    ) -> tuple[Supported | None, Call, _Shapes | None]:
        """The first signature for which the rule does what the case says."""
        candidates: Sequence[Supported | None] = fitting
        accepted, rejection = [], None
        for signature in candidates or [None]:
            call = self._typed(case, signature)
            try:
                shapes = output_tensors(rule, output_shapes(rule, self._definition, call))
            except InvalidValueError as error:
                rejection = rejection or error.message
            except ShapeError as error:
                if case.fails:
                    return signature, call, None
                rejection = rejection or str(error)
            else:
                if not case.fails:
                    _check_agreement(case, shapes)
                    return signature, call, shapes
                accepted.append((signature, call, shapes))
        if not accepted:
            raise UntestableError(f"the shape rule rejects it: {rejection}", "correct the case")
        if self._signatures and not fitting:
            raise _without_signature()
        return accepted[0]  # only the kernel can reject it

    def _as_stated(self, case: Case, fitting: list[Supported]) -> tuple[Supported | None, Call, _Shapes | None]:
        if self._signatures and not fitting:
            raise _without_signature()
        if any(each.stored_format not in (None, each.format, *PLAIN_FORMATS) for each in case.call.tensors):
            raise UntestableError("the harness cannot give a tensor a format that differs from its origin format")
        for output in self._definition.op.outputs:
            stated = members(case.outputs.get(output.name, ()))
            if Switch.OUTPUT_SHAPE_DEPEND_ON_COMPUTE in output.switches and any(t.has_known_shape for t in stated):
                reason = f"the shape of '{output.name}' depends on the data, so InferShape cannot give it"
                raise UntestableError(reason, "add a shape rule")
        signature = fitting[0] if fitting else None
        return signature, self._typed(case, signature), None if case.fails else case.outputs

    def _typed(self, case: Case, signature: Supported | None) -> Call:
        """The call as InferShape sees it."""
        call = with_signature(case.call, signature, self._definition) if signature else case.call

        def typed(name: str, tensor: TensorCase) -> TensorCase:
            dtype = tensor.dtype or self._first_dtype(Side.INPUTS, name)
            value = tensor.value if self._is_constant(name, dtype) else None
            return replace(tensor, dtype=dtype, format=tensor.format or "ND", value=value)

        return call.with_each_tensor(typed)

    def _first_dtype(self, side: Side, name: str | None) -> str:
        dtypes = (dtype for port in self._definition.ports_of(side) if port.name == name for dtype in port.dtypes)
        return next(dtypes, "float32")

    def _is_constant(self, name: str, dtype: str) -> bool:
        if self._rule:
            return any(each.name == name for each in self._rule.value_inputs)
        # Hand-written code can also read sizes from an input that has no `value_depend`.
        declared = self._definition.op.find(Side.INPUTS, name)
        return dtype in INTEGER_DTYPES or (declared is not None and declared.value_depend is not None)

    def _despite_rejection(self, call: Call) -> _Shapes:
        """The rule's results without its checks. A wrong number of output tensors would be rejected in any case."""
        if self._rule is None:
            return {}
        unchecked = replace(
            self._rule, body=tuple(each for each in self._rule.body if not isinstance(each, tree.Assert))
        )
        try:
            return output_tensors(unchecked, output_shapes(unchecked, self._definition, call))
        except ShapeError:
            return {}

    def _inputs(self, call: Call) -> Iterator[Argument]:
        for index, declared in enumerate(self._prototype.inputs):
            name = self._input_names.get(index)
            tensors = call.tensors_of(name) if name else ()
            if not tensors and declared.param_type is ParamType.REQUIRED:
                raise UntestableError(f"the prototype requires the input '{declared.name}', which the case lacks")
            for tensor in tensors:
                if tensor.value is not None and tensor.dtype not in ELEMENT_TYPES:
                    reason = f"C++ has no type for the values of '{name}' in {tensor.dtype}"
                    raise UntestableError(reason, "give it another 'dtype'")
            yield Argument(declared.name, tensors)

    def _outputs(self, signature: Supported | None, shapes: _Shapes) -> Iterator[Argument]:
        for index, declared in enumerate(self._prototype.outputs):
            name = self._output_names.get(index, "")
            type_ = signature.tensors.get((Side.OUTPUTS, name)) if signature else None
            dtype = type_.dtype if type_ else self._first_dtype(Side.OUTPUTS, name)
            format_ = type_.format if type_ and type_.format in PLAIN_FORMATS else "ND"
            count = len(members(shapes[name])) if name in shapes else 1
            yield Argument(declared.name, (TensorCase((), dtype=dtype, format=format_),) * count)

    def _attribute(self, index: int, declared: ProtoAttr, case: Case, call: Call) -> tuple[Attr, Value]:
        if declared.type is None:
            raise UntestableError(f"the harness has no type for the prototype's attribute '{declared.name}'")
        attr = self._attrs.get(index)
        if attr and attr.type.registered is declared.type.registered:
            return replace(attr, name=declared.name), call.attrs[attr.name]
        if (attr and attr.name in case.given_attrs) or declared.default is None:
            reason = f"the def has no attribute of type {declared.type} for the prototype's '{declared.name}'"
            raise UntestableError(reason, "make the def and the prototype agree")
        return Attr(declared.name, declared.type.registered), declared.default

    def _expected(self, shapes: _Shapes) -> list[tuple[int, ...]]:
        """The harness compares the first output tensors, as many as it is given shapes for."""
        expected: list[tuple[int, ...]] = []
        names = [self._output_names.get(index, "") for index in range(len(self._prototype.outputs))]
        for index, (name, declared) in enumerate(zip(names, self._prototype.outputs, strict=True)):
            if name in shapes:
                expected += [tensor.shape for tensor in members(shapes[name])]
            elif not expected or declared.param_type is ParamType.DYNAMIC or shapes.keys() & names[index:]:
                hint = "give the values that the shape rule reads" if self._rule else "give it under 'outputs'"
                raise UntestableError(f"the shape of '{name or declared.name}' is not known", hint)
        return expected

    def _expected_dtypes(self, call: Call, outputs: list[Argument]) -> list[str]:
        if self._dtype_sources is None:
            return []
        try:
            dtypes = infer_dtypes(self._dtype_sources, call.dtypes, call.attrs)
        except DtypeError as error:
            raise UntestableError(f"InferDataType rejects it: {error}", "correct the case") from None
        by_name = dict(zip((port.name for port in self._definition.ports_of(Side.OUTPUTS)), dtypes, strict=True))
        indexes = takewhile(self._output_names.__contains__, range(len(outputs)))
        return [by_name[self._output_names[index]] for index in indexes for _ in outputs[index].tensors]


def _without_signature() -> UntestableError:
    return UntestableError("it fails because no signature matches it, which InferShape need not check")


def _check_agreement(case: Case, shapes: _Shapes) -> None:
    for name in case.outputs:
        stated, inferred = members(case.outputs[name]), members(shapes.get(name, case.outputs[name]))
        if len(stated) != len(inferred) or not all(map(_can_be, stated, inferred)):
            raise UntestableError(f"the shape rule gives '{name}' another shape", "correct the case or the rule")


def _can_be(stated: TensorCase, inferred: TensorCase) -> bool:
    """A case can know a dimension that depends on the data."""
    if inferred.shape == UNKNOWN_RANK:
        return True
    pairs = zip(stated.shape, inferred.shape, strict=False)
    return len(stated.shape) == len(inferred.shape) and all(theirs in (ours, -1) for ours, theirs in pairs)
