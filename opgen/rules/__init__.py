"""Find the mistakes in an op, whether it came from a spec or from C++."""

from collections.abc import Hashable, Iterable

from opgen.base.catalog import FOLLOW_ON_RULES
from opgen.base.findings import Finding, OpgenError, in_order
from opgen.model.definition import Definition
from opgen.rules import aclnn, chips, links, lists, names, settings
from opgen.rules.problem import Problem, Rule

RULES: tuple[Rule, ...] = (*lists.RULES, *links.RULES, *settings.RULES, *names.RULES, *chips.RULES)


def review(definition: Definition) -> list[Finding]:
    """The findings of the reader and of the rules."""
    try:
        problems = [problem for rule in RULES for problem in rule(definition)]
        problems += aclnn.problems(definition)
        of_binding = _binding_findings(definition)
    except OpgenError as error:
        return in_order([*definition.findings, *error.findings])
    return unsilenced(definition, [*definition.findings, *_located(definition, problems), *of_binding])


def _binding_findings(definition: Definition) -> list[Finding]:
    """How a spec's `binding` disagrees with its def."""
    if definition.binding is None or definition.partial:
        return []

    from opgen.conventions.torch_matching import match_binding  # other specs do not need to import the checker

    return match_binding(definition).findings


def _located(definition: Definition, problems: Iterable[Problem]) -> Iterable[Finding]:
    """A line that gives several chips the same problem is one cause, and gets one finding."""
    findings: dict[Hashable, Finding] = {}
    for rule, where, message, hint in problems:
        finding = Finding(rule, definition.locate(where), message, hint)
        is_in_chip = where[:1] == ("socs",) and len(where) > 2
        findings.setdefault((rule, finding.location, where[2:]) if is_in_chip else finding, finding)
    return findings.values()


def unsilenced(definition: Definition, findings: Iterable[Finding]) -> list[Finding]:
    silenced = definition.allow | FOLLOW_ON_RULES if definition.partial else definition.allow
    return in_order(finding for finding in findings if finding.rule not in silenced)
