"""Choose the rows. Every signature and every runnable case gets one, but not every combination of the two.

Each choice is the first that fits, so a case or a dtype that is added at the end leaves the other rows as they are.
"""

import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from opgen.base.words import is_identifier, snake_case, unique
from opgen.model.blocked_formats import PLAIN_FORMATS
from opgen.model.case_table import kit
from opgen.model.case_table.kit import UnwritableError
from opgen.model.case_table.layout import Layout, layout_of
from opgen.model.case_table.outputs import Outputs, outputs_of
from opgen.model.case_table.row import Row, RowTarget, make_row
from opgen.model.cases import UNDEFINED_DTYPE, Case
from opgen.model.definition import Definition, Where
from opgen.model.op import Value
from opgen.model.supported import Supported, fits, supported_signatures, with_signature
from opgen.model.terms import ParamType, Side
from opgen.shapes.budget import shared_budget
from opgen.shapes.call import Call, members


class Omission(NamedTuple):
    """Why a case has no row."""

    case: str
    reason: str
    hint: str


class Unfitted(NamedTuple):
    """A signature that no case fits."""

    signature: Supported
    obstacle: UnwritableError | None  # why the first case that matches it has no row


@dataclass
class CaseTable:
    """The rows, and everything that they leave out."""

    rows: list[Row] = field(default_factory=list)
    omitted_cases: list[Omission] = field(default_factory=list)
    unfitted: list[Unfitted] = field(default_factory=list)
    unknown_socs: list[str] = field(default_factory=list)
    unnamed_socs: list[str] = field(default_factory=list)  # those where the op's name for the kit is invalid
    misnamed_socs: list[str] = field(default_factory=list)  # those where it is not a spelling of the op's type
    unknown_dtypes: dict[str, Where] = field(default_factory=dict)  # each with the first tensor that has it
    untyped: list[Where] = field(default_factory=list)  # the tensors of a CPU op that have no dtype


class _Choice(NamedTuple):
    case: str
    target: int  # its position


class _RuleInput(NamedTuple):
    """What a signature changes in the call that a shape rule sees."""

    case: str
    formats: tuple[str | None, ...]
    dtypes: tuple[str | None, ...]  # of the inputs whose dtypes or values it reads
    bound_dtypes: tuple[Value, ...]


_TABLES: dict[int, CaseTable] = {}  # by the id of the definition, which is not hashable


def case_table(definition: Definition) -> CaseTable:
    """The rule and the emitter both need the table, so it is kept for as long as the definition lives."""
    key = id(definition)
    if key not in _TABLES:
        _TABLES[key] = _make_table(definition)
        weakref.finalize(definition, _TABLES.pop, key)
    return _TABLES[key]


def _make_table(definition: Definition) -> CaseTable:
    table = CaseTable()
    targets = list(_targets(definition, table))
    if not targets:
        return table
    cases = definition.testing.runnable_cases
    stand_ins = list(_with_free_dtypes(definition, cases))
    chooser = _Chooser(definition, targets, table)
    with shared_budget():
        chooser.cover_targets([*_best_first(cases), *_best_first(stand_ins)])
        for case in cases:
            chooser.cover_case(case)

    order = {case.name: position for position, case in enumerate([*cases, *stand_ins])}
    names: set[str] = set()
    for choice in sorted(chooser.rows, key=lambda choice: (order[choice.case], choice.target)):
        row = chooser.rows[choice]
        name = unique(row.testcase_name, names)
        table.rows.append(row if name == row.testcase_name else row._replace(testcase_name=name))
    return table


def _best_first(cases: Sequence[Case]) -> list[Case]:
    return sorted(cases, key=lambda case: (_has_empty_input(case), -len(case.call.inputs)))


def _with_free_dtypes(definition: Definition, cases: Sequence[Case]) -> Iterator[Case]:
    """Copies of the cases that set a binding attribute, without it. A cast then needs no case for each dtype."""
    binds = definition.binds
    if definition.shapes is None:  # the shapes that a case states may depend on the attribute
        return
    names = {case.name for case in cases}
    for case in cases:
        if not case.given_attrs.isdisjoint(binds):
            call = replace(case.call, attrs={**case.call.attrs, **dict.fromkeys(binds, UNDEFINED_DTYPE)})
            yield replace(case, name=unique(f"like_{case.name}", names), call=call, outputs={})


def _targets(definition: Definition, table: CaseTable) -> Iterator[RowTarget]:
    """The signatures and chips that the kit has names for. The others are noted in the table."""
    op = definition.op
    if not op.socs:
        table.untyped = [port.where for port in definition.ports if not port.dtypes]
        if table.untyped:
            return
    series, dtypes = kit.soc_series(definition.vocabulary), kit.dtypes(definition.vocabulary)
    table.unknown_socs = [soc for soc in op.socs if soc not in series]
    names = {soc: kit.op_name(op, soc) for soc in op.socs if soc in series}
    table.unnamed_socs = [soc for soc, name in names.items() if not is_identifier(name)]
    table.misnamed_socs = [soc for soc, name in names.items() if is_identifier(name) and not kit.finds_op(op, name)]
    unusable = {*table.unknown_socs, *table.unnamed_socs, *table.misnamed_socs}
    needs = {
        soc: (
            frozenset(tensor.name for tensor in tensors.inputs if tensor.param_type is ParamType.REQUIRED),
            frozenset(tensor.name for tensor in tensors.inputs if tensor.value_depend),
        )
        for soc, tensors in definition.tables.items()
    }
    for signature in supported_signatures(definition):
        unknown = {type_.dtype: where for where, type_ in signature.tensors.items() if type_.dtype not in dtypes}
        if unknown:
            table.unknown_dtypes = unknown | table.unknown_dtypes
            continue
        if not op.socs:
            yield RowTarget(signature, snake_case(op.type), frozenset(), frozenset())
        groups: dict[tuple[str, frozenset[str], frozenset[str]], list[str]] = {}
        for soc in signature.socs:
            if soc not in unusable:
                groups.setdefault((names[soc], *needs[soc]), []).append(soc)
        for (name, required, constant), socs in groups.items():
            on_socs = signature if len(socs) == len(signature.socs) else replace(signature, socs=tuple(socs))
            yield RowTarget(on_socs, name, required, constant)


class _Chooser:
    def __init__(self, definition: Definition, targets: Sequence[RowTarget], table: CaseTable) -> None:
        self.rows: dict[_Choice, Row] = {}
        self._definition = definition
        self._targets = targets
        self._table = table
        self._errors: dict[str, UnwritableError] = {}  # the first of each case
        self._obstacles: dict[int, UnwritableError] = {}  # the first of each target
        self._outputs: dict[_RuleInput, Outputs] = {}
        self._layouts: dict[tuple[object, ...], Layout] = {}
        rule = definition.shapes
        self._read_inputs = [each.name for each in (*rule.dtype_inputs, *rule.value_inputs)] if rule else []
        self._deciding_dtypes = {
            *((Side.INPUTS, name) for name in self._read_inputs),
            *((Side.OUTPUTS, name) for outputs in definition.binds.values() for name in outputs),
        }
        self._socs = {soc for target in targets for soc in _socs_of(target)}
        by_formats: dict[tuple[tuple[Where, str], ...], list[int]] = {}
        for position, target in enumerate(targets):
            formats = tuple((where, type_.format) for where, type_ in target.signature.tensors.items())
            by_formats.setdefault(formats, []).append(position)
        self._groups = list(by_formats.values())  # the positions of targets that have the same formats

    def cover_targets(self, cases: Sequence[Case]) -> None:
        for group in self._groups:
            candidates = sorted(cases, key=partial(self._doubts, group=group))
            for position in group:
                if not any(self._add(case, position) for case in candidates):
                    self._table.unfitted.append(
                        Unfitted(self._targets[position].signature, self._obstacles.get(position))
                    )

    def cover_case(self, case: Case) -> None:
        """Give the case a row on each chip that has a signature for it."""
        covered: set[str] = set()
        for position in chain.from_iterable(sorted(self._groups, key=partial(self._doubts, case))):
            socs = _socs_of(self._targets[position])
            if not covered.issuperset(socs) and self._add(case, position):
                covered.update(socs)
                if covered == self._socs:
                    break
        if covered:
            return
        omission = Omission(case.name, "no signature in the file matches it", "change the dtypes or values of the case")
        if error := self._errors.get(case.name):
            omission = Omission(case.name, str(error), error.hint)
        self._table.omitted_cases.append(omission)

    def _doubts(self, case: Case, group: Sequence[int]) -> int:
        """How many inputs would get a format that their shapes may not suit."""
        unstated = _unstated_formats(case, self._targets[group[0]].signature)
        return sum(format_ not in PLAIN_FORMATS or len(format_) != rank for format_, rank in unstated)

    def _add(self, case: Case, position: int) -> bool:
        """Add the row if it can be written."""
        choice = _Choice(case.name, position)
        if choice in self.rows:
            return True
        target = self._targets[position]
        if not target.required <= case.call.inputs.keys():
            return False
        if not fits(target.signature, self._definition, case.call, case.outputs):
            return False
        try:
            self.rows[choice] = make_row(self._definition, case, target, self._layout_of(case, target.signature))
        except UnwritableError as error:
            self._errors.setdefault(case.name, error)
            self._obstacles.setdefault(position, error)
            return False
        return True

    def _layout_of(self, case: Case, signature: Supported) -> Layout:
        """A dtype changes it only in a blocked format, or if the rule or an attribute depends on that dtype."""
        types = [
            type_ if type_.format not in PLAIN_FORMATS or where in self._deciding_dtypes else type_.format
            for where, type_ in signature.tensors.items()
        ]
        key = (case.name, signature.places, *types)
        if key not in self._layouts:
            call = with_signature(case.call, signature, self._definition)
            self._layouts[key] = layout_of(self._definition, case, signature, call, self._outputs_of(case, call))
        return self._layouts[key]

    def _outputs_of(self, case: Case, call: Call) -> Outputs:
        """Most signatures look the same to the shape rule, which then runs once."""
        key = _RuleInput(
            case.name,
            tuple(tensor.format for tensor in call.tensors),
            tuple(tensor.dtype for name in self._read_inputs for tensor in call.tensors_of(name)),
            tuple(call.attrs[name] for name in self._definition.binds),
        )
        if key not in self._outputs:
            self._outputs[key] = outputs_of(self._definition, case, call)
        return self._outputs[key]


def _has_empty_input(case: Case) -> bool:
    """Such a case tests little of a signature."""
    return () in case.call.inputs.values() or any(0 in tensor.shape for tensor in case.call.tensors)


def _socs_of(target: RowTarget) -> tuple[str, ...]:
    return target.signature.socs or ("cpu",)


def _unstated_formats(case: Case, signature: Supported) -> Iterator[tuple[str, int]]:
    """Each format other than ND that only the signature gives to an input, with the input's rank."""
    for name, entry in case.call.inputs.items():
        type_ = signature.tensors.get((Side.INPUTS, name))
        if type_ is not None and type_.format != "ND":
            yield from ((type_.format, len(tensor.shape)) for tensor in members(entry) if tensor.stored_format is None)
