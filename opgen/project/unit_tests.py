"""Which of a spec's cases become unit tests, given the op's prototype and the repo's test harness."""

import re
from dataclasses import replace
from typing import NamedTuple

from opgen.base import files
from opgen.base.findings import Finding
from opgen.model.definition import Definition, Where
from opgen.model.unit_tests import UnitTests, UntestableError
from opgen.project.layout import Project
from opgen.project.positions import hand_written_prototype
from opgen.shapes.budget import shared_budget

# The harness is the same in ops-math, ops-nn and ops-cv. That of ops-transformer, at this path, can do less.
_LIMITED_EXECUTOR = "tests/ut/framework_normal/common/infer_shape_case_executor.cpp"
_LINE_COMMENT = re.compile("//.*")


class _Harness(NamedTuple):
    takes_counts: bool = True  # of the tensors of each input and output
    compares_shapes: bool = True


def for_unit_tests(definition: Definition, project: Project, spec_name: str) -> tuple[Definition, list[Finding]]:
    """The definition from which to write the tests, with only the cases that can be one, and what is left out."""

    def incomplete(where: Where, message: str, hint: str) -> Finding:
        return Finding("cases-incomplete", definition.locate_anywhere(where), message, hint)

    file = hand_written_prototype(definition, project, spec_name)
    definition = replace(definition, prototype=file.prototype if file else None)
    harness = _harness(project)
    cases, findings = [], []
    tests = UnitTests(definition)
    with shared_budget():
        for case in definition.testing.cases:
            try:
                if file and "the code between the macros" in file.unread:  # it may declare more inputs or attributes
                    raise UntestableError("the prototype has code that opgen cannot read", "write out that code")
                if tests.of(case).needs_counts and not harness.takes_counts:
                    raise UntestableError("the repo's harness cannot pass an absent tensor or a list of tensors")
            except UntestableError as error:
                message = f"the case '{case.name}' has no unit test: {error}"
                findings.append(incomplete(("cases", case.name), message, error.hint))
            else:
                cases.append(case)
    if not harness.compares_shapes and not all(case.fails for case in cases):
        message = "the unit tests check no output shape, because the repo's harness does not compare them"
        findings.append(incomplete(("cases",), message, f"make ExecuteTestCase in {_LIMITED_EXECUTOR} compare them"))
    return replace(definition, testing=replace(definition.testing, cases=tuple(cases))), findings


def _harness(project: Project) -> _Harness:
    source = files.read_header(project.root / _LIMITED_EXECUTOR)
    if source is None:
        return _Harness()
    code = _LINE_COMMENT.sub("", source)
    return _Harness(takes_counts="inputInstanceNum_" in code, compares_shapes="GetOutputShape" in code)
