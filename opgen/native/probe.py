"""The faults of an InferShape that show without a rule: crashes, unset outputs and mishandled unknowns."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import NamedTuple

from opgen.base.findings import Finding
from opgen.base.words import count, listing, one_line
from opgen.model.terms import Inference, ParamType, Side
from opgen.native.answers import Accepted, Answer, Cause, Crashed, Rejected, Result, Shape
from opgen.native.calls import Origin, Trial, find_calls, plain_call
from opgen.native.guessing import LAYOUT_RANKS
from opgen.native.subject import Subject
from opgen.native.unknowns import Hiding, Part, contradicts, hidings
from opgen.run.case_text import case_text
from opgen.run.shrink import shrink
from opgen.shapes.call import UNKNOWN_RANK, Call, TensorCase

_MOST_EXAMPLES = 12  # the calls in which parts are hidden
_ADVICE = {
    Part.DIMENSION: "treat -1 as unknown: skip the checks on it, and give -1 for each dimension that depends on it",
    Part.RANK: "check for the shape [-2] first, or set DynamicRankSupportFlag(false) in the def",
    Part.VALUE: "check the tensor's data for null, and give -1 for each dimension that depends on it",
}
_SOURCES = {
    Origin.CASE: "based on the spec's cases",
    Origin.KIT: "based on the op's CSV",
    Origin.RULE: "based on the spec's rule",
    Origin.PLAIN: "guessed",
    Origin.RANDOM: "guessed",
}


@dataclass(frozen=True)
class Probed:
    findings: list[Finding]
    trials: list[Trial]
    calls: int  # how many were made, also with hidden parts

    @property
    def accepted(self) -> list[Call]:
        return [trial.call for trial in self.trials if trial.is_accepted]


class _Fault(NamedTuple):
    rule: str
    cause: Hashable  # equal for faults that one change to the code would probably fix
    message: str  # follows the function's name
    advice: str
    line: int | None = None


class _Example(NamedTuple):
    """A call that shows a fault, once a part of it is hidden if there is a `hiding`."""

    fault: _Fault
    call: Call
    origin: Origin
    hiding: Hiding | None = None


def probe(subject: Subject, *, seed: int = 0, calls: int | None = None, known: Sequence[Call] = ()) -> Probed:
    """One finding for each cause. The `known` calls are valid by the spec's rule."""
    if not subject.has(Inference.SHAPE):
        prober = _Prober(subject, subject.chips[0])
        return Probed(list(prober.dtype_findings([(plain_call(subject), Origin.PLAIN)])), [], prober.calls)
    findings: dict[Hashable, Finding] = {}
    trials: list[Trial] = []
    made = 0
    for chip in _chips(subject):
        prober = _Prober(subject, chip)
        on_chip = find_calls(subject, seed, calls, known, chip)
        for example in prober.examples(on_chip):
            if example.fault.cause not in findings:
                findings[example.fault.cause] = prober.finding(prober.smallest(example))
        believed = _varied(_believed([trial for trial in on_chip if trial.is_accepted]))
        for finding in prober.dtype_findings([(trial.call, trial.origin) for trial in believed]):
            findings.setdefault((Inference.DTYPE, finding.rule), finding)
        trials += on_chip
        made += len(on_chip) + prober.calls
    if not any(trial.is_accepted for trial in trials):
        findings["not-tested"] = _not_tested(subject, trials)
    return Probed(list(findings.values()), trials, made)


def _chips(subject: Subject) -> Iterator[str]:
    """Whether the others matter is known only after the calls on the first."""
    first = subject.chips[0]
    yield first
    yield from (chip for chip in subject.chips if chip != first)


class _Prober:
    """Judges the answers on one chip."""

    def __init__(self, subject: Subject, chip: str) -> None:
        self.calls = 0
        self._subject = subject
        self._definition = subject.definition
        self._chip = chip

    def examples(self, trials: Sequence[Trial]) -> Iterator[_Example]:
        """One for each cause. Those that a reader will believe most come first."""
        ordered = sorted(trials, key=_doubt)
        believed = _believed([trial for trial in ordered if trial.is_accepted])
        own = list(self._own_examples(ordered, believed))
        chosen = [*_varied(believed), *self._broadcasts(believed)]
        hidden = sorted((example for trial in chosen for example in self._hidden_examples(trial)), key=_severity)
        stated = [example for example in own if not example.origin.is_guess]

        causes: set[Hashable] = set()
        lines: set[int | None] = set()
        for example in (*stated, *hidden, *own):
            fault = example.fault
            if fault.cause in causes or (fault.line and fault.line in lines):
                continue
            causes.add(fault.cause)
            lines.add(fault.line)
            if fault.cause is Part.RANK and fault.rule == "infershape-crash":
                causes.add(Cause.MISSING_DIMENSION)  # both come from not checking the rank
            yield example

    def _own_examples(self, trials: Sequence[Trial], believed: Sequence[Trial]) -> Iterator[_Example]:
        """A guess counts only if it has ranks that the op's authors use, or else those of the best guesses."""
        models = [trial for trial in trials if not trial.origin.is_guess]
        models = models or [*believed, *(trial for trial in trials if trial.origin is Origin.PLAIN)]
        likely_ranks = {_ranks(trial.call) for trial in models}
        for trial in trials:
            if fault := self._own_fault(trial.answer):
                has_likely_ranks = any(_ranks(trial.call) <= ranks for ranks in likely_ranks)
                if trial in believed if trial.is_accepted else has_likely_ranks:
                    yield _Example(fault, trial.call, trial.origin)

    def _broadcasts(self, believed: Sequence[Trial]) -> list[Trial]:
        """Calls in which one of two inputs has a size of 1, if the answers show that the op broadcasts the two."""
        for trial in believed:
            tensors = {name: given for name, given in trial.call.inputs.items() if isinstance(given, TensorCase)}
            pair = [(name, tensor) for name, tensor in tensors.items() if tensor.value is None][:2]
            shapes = [tensor.shape for _, tensor in pair]
            if len(pair) == 2 and shapes[0] == shapes[1] and shapes[0][:1] > (1,):
                changes = [{name: replace(tensor, shape=(1, *tensor.shape[1:]))} for name, tensor in pair]
                calls = [replace(trial.call, inputs={**trial.call.inputs, **change}) for change in changes]
                if all(answer == trial.answer for answer in self._answers(calls)):
                    return [replace(trial, call=call) for call in calls]
                break
        return []

    def _hidden_examples(self, trial: Trial) -> Iterator[_Example]:
        ways = list(hidings(self._definition, trial.call, self._subject.value_inputs))
        answers = self._answers([hiding.applied(trial.call) for hiding in ways])
        for hiding, answer in zip(ways, answers, strict=True):
            if fault := self._hidden_fault(hiding, answer, trial.answer):
                yield _Example(fault, trial.call, trial.origin, hiding)

    def _own_fault(self, answer: Answer[Result], noun: str = "shape") -> _Fault | None:
        if isinstance(answer, Crashed):
            # One missing check of a rank makes the code read many dimensions, on many lines.
            cause = answer.cause if answer.cause is Cause.MISSING_DIMENSION else re.sub(r"-?\d+", "", answer.reason)
            advice = "handle this call, or return GRAPH_FAILED if it is not valid"
            return _Fault("infershape-crash", cause, answer.reason, advice, answer.line)
        if isinstance(answer, Accepted) and (unset := self._unset(answer)):
            message = f"succeeds without setting the {noun} of {listing(map(repr, unset))}"
            return _Fault("infershape-unset", "unset", message, "set every required output, or return GRAPH_FAILED")
        return None

    def _unset(self, answer: Accepted[Result]) -> list[str]:
        required = [port for port in self._definition.ports_of(Side.OUTPUTS) if port.param_type is ParamType.REQUIRED]
        return [port.name for port in required if None in answer.outputs.get(port.name, ())]

    def _hidden_fault(self, hiding: Hiding, answer: Answer[Shape], full: Answer[Shape]) -> _Fault | None:
        """`full` is the answer to the call with nothing hidden."""
        if not isinstance(full, Accepted):
            return None
        # Much code reads its dimensions first, and does not use them if the rank turns out to be unknown.
        if isinstance(answer, Crashed) and answer.accepted and not self._hidden_fault(hiding, answer.accepted, full):
            return None
        advice = _ADVICE[hiding.part]
        if isinstance(answer, Rejected):
            message = f"rejects a call only because {hiding}"
            if answer.message:
                message += f": {one_line(answer.message)}"
            return _Fault("infershape-unknowns", hiding.part, message, advice, answer.line)
        if (fault := self._own_fault(answer)) and (isinstance(answer, Crashed) or not self._unset(full)):
            return fault._replace(cause=hiding.part, message=f"{fault.message} when {hiding}", advice=advice)
        if isinstance(answer, Accepted):
            for name, shapes in full.outputs.items():
                for partial, shape in zip(answer.outputs[name], shapes, strict=True):
                    if partial is not None and shape is not None and contradicts(partial, shape):
                        message = f"gives '{name}' the shape {list(partial)} when {hiding}"
                        message += f", but {list(shape)} when all is known"
                        return _Fault("infershape-unknowns", hiding.part, message, advice)
        return None

    def dtype_findings(self, calls: Sequence[tuple[Call, Origin]]) -> Iterator[Finding]:
        if not calls or not self._subject.has(Inference.DTYPE):
            return
        self.calls += len(calls)
        answers = self._subject.dtypes([call for call, _ in calls], self._chip)
        for (call, origin), answer in zip(calls, answers, strict=True):
            if fault := self._own_fault(answer, "dtype"):
                yield self.finding(_Example(fault, call, origin), Inference.DTYPE)

    def finding(self, example: _Example, function: Inference = Inference.SHAPE) -> Finding:
        fault, call, origin, hiding = example
        on_chip = f" on {self._chip}" if len(self._subject.chips) > 1 else ""
        message = f"{function.value} of {self._definition.op.type}{on_chip} {fault.message}"
        hints = [fault.advice, f"the call is {_SOURCES[origin]}"]
        if hiding:
            hints[-1] += f", and is accepted with {_known_parts(call, hiding)}"
            call = hiding.applied(call)
        hints.append(f"to keep this call, paste it under 'cases':  {case_text(self._definition, call)}")
        return Finding(fault.rule, self._subject.locate(function, fault.line), message, "; ".join(hints))

    def smallest(self, example: _Example) -> _Example:
        """A function may check nothing, so a smaller call keeps what makes this one valid: ranks and equal sizes."""
        if _is_hang(self._answers([example.call])[0]):
            return example  # each try would cost the whole time limit
        for smaller in _with_smaller_dimensions(example.call):
            if fault := self._same_fault(example, smaller):
                example = example._replace(fault=fault, call=smaller)
                break
        if example.origin is not Origin.RANDOM:
            return example

        def still_fails(call: Call) -> bool:
            return _is_subset(call, example.call) and self._same_fault(example, call) is not None

        call = shrink(self._definition, example.call, still_fails)
        return example._replace(fault=self._same_fault(example, call) or example.fault, call=call)

    def _same_fault(self, example: _Example, call: Call) -> _Fault | None:
        if example.hiding:
            full, answer = self._answers([call, example.hiding.applied(call)])
            is_sound = isinstance(full, Accepted) and not _has_empty_output(full)
            fault = self._hidden_fault(example.hiding, answer, full) if is_sound else None
        else:
            fault = self._own_fault(self._answers([call])[0])
        old = example.fault
        return fault if fault and (fault.rule, fault.cause, fault.line) == (old.rule, old.cause, old.line) else None

    def _answers(self, calls: Sequence[Call]) -> list[Answer[Shape]]:
        self.calls += len(calls)
        return self._subject.shapes(calls, self._chip) if calls else []


def _believed(accepted: Sequence[Trial]) -> list[Trial]:
    """The calls that are most likely valid: all that the op's authors state, or else the best kind of guess."""
    sound = [trial for trial in accepted if not _is_degenerate(trial.call) and not _has_empty_output(trial.answer)]
    sound = sound or [trial for trial in accepted if not _is_degenerate(trial.call)]
    if stated := [trial for trial in sound if not trial.origin.is_guess]:
        return stated
    return [trial for trial in sound if trial.origin is sound[0].origin]


def _varied(trials: Sequence[Trial]) -> list[Trial]:
    """A few, which differ in more than their sizes if they can."""
    seen: Counter[Hashable] = Counter()
    repeats = []
    for trial in trials:
        kind = (_ranks(trial.call), repr(trial.call.attrs))
        repeats.append(seen[kind])
        seen[kind] += 1
    chosen = sorted(range(len(trials)), key=repeats.__getitem__)[:_MOST_EXAMPLES]
    return [trials[index] for index in sorted(chosen)]


def _doubt(trial: Trial) -> tuple[Origin, bool, bool, tuple[int, int]]:
    """A key that sorts the most believable call first, and then the smallest."""
    call = trial.call
    has_odd_rank = any(LAYOUT_RANKS.get(each.format or "") not in (None, len(each.shape)) for each in call.tensors)
    return trial.origin, _is_degenerate(call), has_odd_rank, _size(call)


def _severity(example: _Example) -> tuple[bool, bool]:
    """Of the examples for one cause, a crash says most. An unknown dimension is more common than an unknown rank."""
    return (example.fault.cause is Part.RANK, example.fault.rule != "infershape-crash")


def _with_smaller_dimensions(call: Call) -> Iterator[Call]:
    """Sizes that are equal stay equal, and the others stay different and in their order."""
    sizes = sorted(size for size in _sizes(call) if size > 1)
    for step in (1, 2, 8, 32):
        smaller = {size: max(2, step) + step * index for index, size in enumerate(sizes)}
        if any(new < old for old, new in smaller.items()):
            yield _resized(call, {old: min(old, new) for old, new in smaller.items()})


def _resized(call: Call, sizes: dict[int, int]) -> Call:
    def changed(_: str, tensor: TensorCase) -> TensorCase:
        if tensor.value is not None:
            return tensor
        return replace(tensor, shape=tuple(sizes.get(size, size) for size in tensor.shape), stored_shape=None)

    return call.with_each_tensor(changed)


def _is_subset(call: Call, original: Call) -> bool:
    """Whether the tensors that remain have their shapes, so that only optional inputs and attributes differ."""
    return all(given == original.inputs[name] for name, given in call.inputs.items())


def _ranks(call: Call) -> frozenset[tuple[str, int]]:
    return frozenset((name, len(tensor.shape)) for name in call.inputs for tensor in call.tensors_of(name))


def _sizes(call: Call) -> set[int]:
    return {size for tensor in call.tensors if tensor.value is None for size in tensor.shape}


def _size(call: Call) -> tuple[int, int]:
    return sum(len(tensor.shape) for tensor in call.tensors), sum(prod(tensor.shape) for tensor in call.tensors)


def _is_degenerate(call: Call) -> bool:
    return 0 in _sizes(call)


def _has_empty_output(answer: Answer[Shape]) -> bool:
    """An empty or negative size from inputs that have elements is a sign of a call that is not valid."""
    shapes = [shape for each in answer.outputs.values() for shape in each] if isinstance(answer, Accepted) else []
    return any(size == 0 or size < -1 for shape in shapes if shape and shape != UNKNOWN_RANK for size in shape)


def _is_hang(answer: Answer[Shape]) -> bool:
    return isinstance(answer, Crashed) and answer.cause is Cause.HANG


def _known_parts(call: Call, hiding: Hiding) -> str:
    parts = [
        f"{name} = {list(tensor.value or ())}" if hiding.part is Part.VALUE else f"{name} {list(tensor.shape)}"
        for name in hiding.inputs
        for tensor in call.tensors_of(name)
    ]
    return listing(dict.fromkeys(parts), most=4)


def _not_tested(subject: Subject, trials: Sequence[Trial]) -> Finding:
    """It points to the check that the search reached last, which is probably the one that it could not pass."""
    rejections = {trial.answer.line: trial.answer for trial in trials if isinstance(trial.answer, Rejected)}
    last = next(reversed(rejections.values()), Rejected((), None))
    message = f"InferShape of {subject.definition.op.type} accepted none of {count(len(trials), 'call')}"
    if last.message:
        message += f"; one error was: {one_line(last.message)}"
    hint = "give one valid call, as a case in the op's spec or as a row in its CSV for the test kit"
    return Finding("not-tested", subject.locate(line=last.line), message, hint)
