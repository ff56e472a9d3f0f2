"""The findings about a spec's `binding`, each at its place in the spec."""

from pathlib import Path

from opgen.base.findings import Finding, Location
from opgen.model.definition import CustomBinding
from opgen.shapes.parsing import Mistake


class Mistakes:
    def __init__(self, custom: CustomBinding) -> None:
        self.custom = custom
        self.places = custom.places
        self.findings: list[Finding] = []

    def at_value(self, keys: tuple[str | int, ...], message: str, hint: str) -> None:
        self.findings.append(Finding("invalid-binding", self.places.locate(("binding", *keys)), message, hint))

    def at_key(self, keys: tuple[str, ...], message: str, hint: str) -> None:
        self.findings.append(
            Finding("invalid-binding", self.places.locate(("binding", *keys), at_key=True), message, hint)
        )

    def in_schema(self, offset: int, message: str, hint: str, rule: str = "invalid-binding") -> None:
        self.findings.append(Finding(rule, self._locate_in_schema(offset), message, hint))

    def in_expression(self, key: str, mistake: Mistake) -> None:
        rule = "limit-exceeded" if mistake.is_limit else "invalid-binding"
        keys = ("binding", "pass", key)
        is_list = self.custom.passed[key].startswith("[")  # YAML may have read it, so there is no text to point into
        place = self.places.locate(keys) if is_list else self.places.locate_in_text(keys, mistake.line, mistake.column)
        self.findings.append(Finding(rule, place, mistake.message, mistake.hint))

    def _locate_in_schema(self, offset: int) -> Location:
        if self.custom.schema is None:
            return self.places.locate(("binding",))
        place = Location.at_offset(Path(), self.custom.schema, offset)
        return self.places.locate_in_text(("binding", "schema"), place.line, place.column)
