"""The ways in which a call can end, other than by passing."""

from dataclasses import replace

from opgen.base.findings import Finding, Location


class CallError(Exception):
    """A check failed.

    `topic` distinguishes the failures at one place, such as two outputs or two types of exception.
    """

    def __init__(self, finding: Finding, topic: str = "") -> None:
        super().__init__(finding.message)
        self.finding = finding
        self.topic = topic

    @property
    def identity(self) -> tuple[str, Location, str]:
        """What stays the same when another call shows the same fault."""
        return self.finding.rule, self.finding.location, self.topic

    def found_by(self, caller: str, hint: str = "") -> Finding:
        hints = [text for text in (self.finding.hint, hint) if text]
        return replace(self.finding, message=f"{caller}: {self.finding.message}", hint="; ".join(hints))


class RefusedError(CallError):
    """The rule rejected the call, or the body raised ValueError. That is a failure only if a case expects a result."""


class IncidentalRefusalError(RefusedError):
    """The ValueError came from something that the body called, so it may be a mistake, such as a wrong `reshape`."""


class CaseMismatchError(CallError):
    """A result is not what the case states, so no other call can show the fault."""


class CallTooLargeError(CallError):
    """The call was not run, because its tensors exceed the limit."""
