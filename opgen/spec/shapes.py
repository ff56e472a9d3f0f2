"""The key `shapes`. This module is imported only for a spec that has one."""

import re
from dataclasses import replace

from opgen.base.findings import Finding, OpgenError
from opgen.model.case_origins import with_origins
from opgen.model.definition import CppStyle, Definition
from opgen.model.shape_interface import constants_in, shape_interface
from opgen.shapes.checker import check_rule
from opgen.shapes.parsing import InvalidRuleError
from opgen.shapes.tree import Rule
from opgen.yamldoc.node import Node


def with_shape_rule(definition: Definition, text: Node) -> Definition:
    """The definition with its checked rule, or with the rule's mistakes among its findings."""
    if definition.partial:  # the rule may use a part that could not be read
        return definition
    try:
        rule = check_rule(text.text(), shape_interface(definition))
    except OpgenError:  # the tables are too large, which the review reports
        return definition
    except InvalidRuleError as error:
        findings = list(definition.findings)
        for mistake in error.mistakes:
            rule_id = "limit-exceeded" if mistake.is_limit else "invalid-shape-rule"
            place = text.locate_in_text(mistake.line, mistake.column)
            findings.append(Finding(rule_id, place, mistake.message, mistake.hint))
        return replace(definition, findings=tuple(findings))
    style = definition.style
    if style.constants:
        style = replace(style, constants=_constants_of_def(style, rule))
    definition = replace(definition, style=style, shapes=rule)
    cases = tuple(with_origins(case, definition) for case in definition.testing.cases)
    if cases == definition.testing.cases:
        return definition
    return replace(definition, testing=replace(definition.testing, cases=cases))


def _constants_of_def(style: CppStyle, rule: Rule) -> dict[str, float]:
    """The def declares every constant but those that only the rule uses."""
    code = " ".join([style.preamble, style.epilogue, *style.callbacks.values()])
    used_in_def = {*re.findall(r"\w+", code), *(end for bound in style.bounds for end in (bound.min, bound.max))}
    only_in_rule = constants_in(rule).keys() - used_in_def
    return {name: value for name, value in style.constants.items() if name not in only_in_rule}
