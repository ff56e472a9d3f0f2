"""What the calls have covered. Each call gets its signature here, so that all signatures run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from opgen.base.findings import Finding
from opgen.base.words import listing
from opgen.model.definition import Definition
from opgen.model.supported import Supported, fits, supported_signatures
from opgen.model.terms import Side
from opgen.model.vocabulary import dtype_bits
from opgen.run.dtypes import numpy_dtype
from opgen.shapes.call import Call, TensorOrList, members

_FULL_BITS = 32


@dataclass
class CallCoverage:
    accepted: list[Call] = field(default_factory=list)  # by the reference
    compared: list[Call] = field(default_factory=list)  # those with data that were equal to PyTorch
    # These leave out calls that PyTorch may well reject: those without data, or with a guessed attribute.
    offered_to_torch: int = 0
    torch_refusals: list[Finding] = field(default_factory=list)


class SignatureCoverage:
    """The signatures of an op, and which of them have run. Each is known by its index."""

    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self.all = supported_signatures(definition)
        if not definition.op.socs:
            self._add_those_of_cases()
        self.usable = [index for index, signature in enumerate(self.all) if not missing_dtypes([signature])]
        self.reached: set[int] = set()
        self.reached_with_data: set[int] = set()
        self._turn = 0

    def _add_those_of_cases(self) -> None:
        """On a CPU any mix of dtypes is valid. `supported_signatures` lists a few, and a case may state another."""
        for case in self._definition.testing.cases:
            if self.fitting(case.call, case.outputs):
                continue
            tensors = dict(self.all[0].tensors)
            for port in self._definition.ports:
                entries = case.call.inputs if port.side is Side.INPUTS else case.outputs
                for tensor in members(entries.get(port.name, ())):
                    if tensor.dtype and tensor.dtype in port.dtypes:
                        tensors[port.where] = tensors[port.where]._replace(dtype=tensor.dtype)
            signature = Supported(tuple(tensors.values()), tuple(tensors))
            if fits(signature, self._definition, case.call, case.outputs):
                self.all.append(signature)

    def fit(self, index: int, call: Call, outputs: Mapping[str, TensorOrList] | None = None) -> bool:
        return fits(self.all[index], self._definition, call, outputs)

    def fitting(self, call: Call, outputs: Mapping[str, TensorOrList]) -> list[int]:
        return [index for index in range(len(self.all)) if self.fit(index, call, outputs)]

    def in_turn(self, call: Call, outputs: Mapping[str, TensorOrList] | None = None) -> Iterator[int]:
        """The usable signatures that fit a call. Each call starts at the next one, so that all are used."""
        start = self._turn % max(len(self.usable), 1)
        self._turn += 1
        return (index for index in self.usable[start:] + self.usable[:start] if self.fit(index, call, outputs))

    def most_precise(self, call: Call, outputs: Mapping[str, TensorOrList]) -> Iterator[int]:
        """Like `in_turn`, but the signatures that round a case's numbers least come first."""
        fitting = [index for index in self.usable if self.fit(index, call, outputs)]
        return iter(sorted(fitting, key=lambda index: _lost_bits(self.all[index])))

    def mark(self, index: int, call: Call) -> None:
        self.reached.add(index)
        if has_data(call):
            self.reached_with_data.add(index)

    def describe(self, indices: Sequence[int]) -> str:
        return listing((f"({self._text(self.all[index])})" for index in indices), most=3)

    def _text(self, signature: Supported) -> str:
        """Only what varies between the signatures."""
        parts = []
        for port in self._definition.ports:
            if type_ := signature.tensors.get(port.where):
                words = [type_.dtype] if len(port.dtypes) > 1 or len(self.all) == 1 else []
                words += [type_.format] if len(port.formats) > 1 else []
                if words:
                    parts.append(f"{port.name}: {' '.join(words)}")
        return ", ".join(parts)


def has_data(call: Call) -> bool:
    return all(0 not in tensor.shape for tensor in call.tensors)


def missing_dtypes(signatures: Iterable[Supported]) -> list[str]:
    """The dtypes that no installed package has."""
    names = dict.fromkeys(type_.dtype for signature in signatures for type_ in signature.types)
    return [name for name in names if numpy_dtype(name) is None]


def _lost_bits(signature: Supported) -> int:
    return sum(max(_FULL_BITS - (dtype_bits(type_.dtype) or 0), 0) for type_ in signature.types)
