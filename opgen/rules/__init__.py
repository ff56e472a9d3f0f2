"""Find the mistakes in an op, whether it came from a spec or from C++."""

from collections.abc import Iterable

from opgen.base.catalog import FOLLOW_ON_RULES
from opgen.base.findings import Finding, OpgenError, in_order
from opgen.model.definition import Definition
from opgen.rules import aclnn, chips, links, lists, names, settings
from opgen.rules.problem import Rule

RULES: tuple[Rule, ...] = (*lists.RULES, *links.RULES, *settings.RULES, *names.RULES, *chips.RULES, *aclnn.RULES)


def review(definition: Definition, extra_socs: Iterable[str] = ()) -> list[Finding]:
    """The findings of the reader and of the rules."""
    try:
        problems = [problem for rule in RULES for problem in rule(definition)]
    except OpgenError as error:
        return in_order([*definition.findings, *error.findings])
    problems += chips.unknown_socs(definition, extra_socs)
    found = [Finding(rule, definition.locate(where), message, hint) for rule, where, message, hint in problems]
    return unsilenced(definition, [*definition.findings, *found])


def unsilenced(definition: Definition, findings: Iterable[Finding]) -> list[Finding]:
    silenced = definition.extras.allow | FOLLOW_ON_RULES if definition.partial else definition.extras.allow
    return in_order(finding for finding in findings if finding.rule not in silenced)
