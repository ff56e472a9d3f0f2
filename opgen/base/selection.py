"""Which warnings are reported. Errors always are."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from opgen.base.catalog import ERRORS, OFF_BY_DEFAULT, WARNINGS
from opgen.base.findings import Finding
from opgen.base.words import suggest


class Fault(NamedTuple):
    message: str
    hint: str


def rule_fault(rule: str, *, errors_too: bool = False) -> Fault | None:
    """Why a word that the user wrote is not the id of a warning."""
    if rule in WARNINGS or (errors_too and rule in ERRORS):
        return None
    if rule in ERRORS:
        return Fault(f"'{rule}' is an error, and errors are always reported", "list only warnings here")
    choices = WARNINGS | ERRORS if errors_too else WARNINGS
    hint = suggest(rule, sorted(choices), "copy the rule id from the square brackets in the warning")
    return Fault(f"unknown rule '{rule}'", hint)


@dataclass(frozen=True)
class LintSettings:
    """The `lint` keys of a project file."""

    ignore: frozenset[str] = frozenset()
    enable: frozenset[str] = frozenset()
    baseline: str = "opgen-baseline.json"

    def is_on(self, rule: str) -> bool:
        return rule not in self.ignore and (rule not in OFF_BY_DEFAULT or rule in self.enable)

    def reported(self, findings: Iterable[Finding]) -> list[Finding]:
        return [finding for finding in findings if finding.fatal or self.is_on(finding.rule)]


@dataclass(frozen=True)
class Selection:
    """The rules that `--select` and `--ignore` name for one run. They override a project's settings."""

    select: frozenset[str] = frozenset()
    ignore: frozenset[str] = frozenset()

    def leaves_out(self, rule: str) -> bool:
        if rule in ERRORS:
            return False
        return rule in self.ignore or (bool(self.select) and rule not in self.select)

    def is_on(self, rule: str, settings: LintSettings) -> bool:
        return not self.leaves_out(rule) and (rule in self.select or settings.is_on(rule))

    def reported(self, findings: Iterable[Finding], settings: LintSettings) -> list[Finding]:
        return [finding for finding in findings if finding.fatal or self.is_on(finding.rule, settings)]


NO_SELECTION = Selection()
