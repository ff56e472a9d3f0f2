"""Tell a fault in a spec from a call that is not valid.

Nothing says which values an attribute can have if the rule does not check it. So a value that opgen chose is a guess,
and right code may raise any exception for it.
"""

from dataclasses import replace

from opgen.model.definition import Definition
from opgen.model.op import Attr
from opgen.model.terms import AttrType
from opgen.run.failure import CallError, IncidentalRefusalError
from opgen.run.generate.hints import Hints
from opgen.shapes.call import Call

_FLOATS = (AttrType.FLOAT, AttrType.LIST_FLOAT)  # rules seldom state their whole range
_LIKELY_INTS = (1, 2, 3)
_EXCEPTIONS = ("kernel-error", "torch-error")
_ALWAYS_FAULTS = frozenset({"NameError", "AttributeError", "ImportError", "ModuleNotFoundError", "SystemExit"})
_REJECTIONS = frozenset({"AssertionError", "NotImplementedError", "RuntimeError", "Exception"})


class Guesses:
    def __init__(self, definition: Definition) -> None:
        self._hints = Hints(definition)
        unchecked = [
            attr
            for attr in definition.op.attrs
            if attr.name not in self._hints.read_attributes or attr.type in _FLOATS
            if attr.name not in definition.binds and attr.type is not AttrType.BOOL
        ]
        self._known = {attr: known for attr in unchecked if (known := self._hints.known(attr))}

    def of(self, call: Call) -> list[Attr]:
        """The unchecked attributes whose value is neither the default nor that of a case."""
        return [attr for attr, known in self._known.items() if call.attrs[attr.name] not in known]

    def removed_from(self, call: Call) -> Call:
        return replace(call, attrs={**call.attrs, **{attr.name: self._known[attr][0] for attr in self.of(call)}})

    def may_explain(self, error: CallError, call: Call) -> bool:
        """A guess explains an exception, but not a wrong result, nor a crash for a value that is likely valid."""
        is_exception = isinstance(error, IncidentalRefusalError) or error.finding.rule in _EXCEPTIONS
        if not is_exception or error.topic in _ALWAYS_FAULTS:
            return False
        return any(error.topic in _REJECTIONS or not self._is_likely(attr, call) for attr in self.of(call))

    def _is_likely(self, attr: Attr, call: Call) -> bool:
        if attr.type is AttrType.INT:
            return call.attrs[attr.name] in _LIKELY_INTS
        return attr.type is AttrType.STRING and call.attrs[attr.name] in self._hints.compared_with(attr.name)
