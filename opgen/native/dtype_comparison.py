"""Compare an InferDataType with the dtypes that a spec gives to its outputs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from opgen.base.findings import Location
from opgen.base.words import listing
from opgen.model.cases import UNDEFINED_DTYPE
from opgen.model.definition import Where
from opgen.model.dtype_inference import DtypeError, dtype_source, infer_dtypes
from opgen.model.supported import Supported, fits, with_signature
from opgen.model.terms import Inference, Side
from opgen.native.answers import Accepted, Answer, Rejected
from opgen.native.differences import Difference, DifferenceKind, failure_cause, failure_text
from opgen.native.subject import Subject
from opgen.shapes.call import Call, TensorCase, members

_MOST_CALLS = 2000  # unless there are more signatures
_MOST_EXAMPLES = 20


class _Expectation(NamedTuple):
    call: Call
    dtypes: Mapping[str, str]  # of the outputs for which the spec determines one
    case: str | None = None


class DtypeComparison:
    """On one chip."""

    def __init__(self, subject: Subject, chip: str, signatures: Sequence[Supported]) -> None:
        self.calls = 0
        self._subject = subject
        self._definition = subject.definition
        self._chip = chip
        self._signatures = signatures
        self._outputs = {port.name: port for port in self._definition.ports_of(Side.OUTPUTS)}

    def differences(self, valid: Sequence[Call]) -> Iterator[Difference]:
        """The first of each cause has the simplest call."""
        expectations = [*self._of_cases(), *self._of_signatures(valid)]
        answers = self._subject.dtypes([each.call for each in expectations], self._chip) if expectations else []
        self.calls += len(answers)
        for expectation, answer in zip(expectations, answers, strict=True):
            if difference := self._difference(expectation, answer):
                yield replace(difference, function=Inference.DTYPE)

    def _of_cases(self) -> Iterator[_Expectation]:
        definition = self._definition
        for case in definition.testing.cases:
            stated = {name: each.dtype for name, given in case.outputs.items() for each in members(given) if each.dtype}
            fitting = (each for each in self._signatures if fits(each, definition, case.call, case.outputs))
            if stated and not case.fails and (signature := next(fitting, None)):
                yield _Expectation(with_signature(case.call, signature, definition), stated, case.name)

    def _of_signatures(self, valid: Sequence[Call]) -> Iterator[_Expectation]:
        """Each signature, with several choices of attributes and of optional inputs."""
        definition = self._definition
        if definition.shapes is None or Inference.DTYPE not in definition.infer:
            return
        sources = {name: source for name, port in self._outputs.items() if (source := dtype_source(definition, port))}
        number = min(_MOST_EXAMPLES, max(_MOST_CALLS // max(len(self._signatures), 1), 1))
        for example in self._examples(valid)[:number]:
            for signature in self._signatures:
                if not fits(signature, definition, example):
                    continue
                call = with_signature(example, signature, definition)
                inputs = {name: each.dtype for name in call.inputs for each in call.tensors_of(name)[:1] if each.dtype}
                with suppress(DtypeError):
                    dtypes = infer_dtypes(list(sources.values()), inputs, call.attrs)
                    yield _Expectation(call, dict(zip(sources, dtypes, strict=True)))

    def _examples(self, valid: Sequence[Call]) -> list[Call]:
        """Without dtypes, one for each choice of inputs and attributes. Those nearest to the defaults come first."""
        definition = self._definition

        def distance(call: Call) -> tuple[int, int, int]:
            changed = sum(value != definition.default_of(name) for name, value in call.attrs.items())
            return changed, len(call.tensors), sum(sum(tensor.shape) or _MOST_CALLS for tensor in call.tensors)

        examples: dict[str, Call] = {}
        for call in valid:
            untyped = call.with_each_tensor(lambda _, tensor: TensorCase(tensor.shape, tensor.value))
            unbound = replace(untyped, attrs={**call.attrs, **dict.fromkeys(definition.binds, UNDEFINED_DTYPE)})
            choice = repr((list(call.inputs), unbound.attrs))
            examples[choice] = min(examples.get(choice, unbound), unbound, key=distance)
        return sorted(examples.values(), key=distance)

    def _difference(self, expectation: _Expectation, answer: Answer[str]) -> Difference | None:
        call, dtypes, case = expectation
        inputs = listing((f"'{name}' is {each.dtype}" for name in call.inputs for each in call.tensors_of(name)[:1]), 4)
        when = f"when {inputs}, " if inputs and not case else ""
        authority = f"case '{case}'" if case else "the spec"
        if not isinstance(answer, Accepted):
            kind = DifferenceKind.ONLY_CPP_REJECTS if isinstance(answer, Rejected) else DifferenceKind.CPP_CRASHES
            message = (
                f"{when}InferDataType {failure_text(answer, authority if case else 'a call that the spec accepts')}"
            )
            cause = (Inference.DTYPE, failure_cause(answer))
            place = self._place(case, ("signatures",))
            return Difference(
                DifferenceKind.CASE if case else kind, cause, message, call, line=answer.line, in_spec=place
            )
        for name, expected in dtypes.items():
            for given in answer.outputs[name]:
                if given == expected or (given is None and self._outputs[name].optional):
                    continue
                if given is None:
                    kind, does = DifferenceKind.CPP_LEAVES_UNSET, f"does not set '{name}'"
                else:
                    kind, does = DifferenceKind.DTYPE, f"gives '{name}' the dtype {given}"
                message = f"{when}InferDataType {does}, and {authority} gives {expected}"
                place = self._place(case, (Side.OUTPUTS, name))
                return Difference(DifferenceKind.CASE if case else kind, ("dtype", name), message, call, in_spec=place)
        return None

    def _place(self, case: str | None, otherwise: Where) -> Location:
        return self._definition.locate(("cases", case) if case else otherwise)
