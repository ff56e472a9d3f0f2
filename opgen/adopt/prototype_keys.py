"""The key `prototype` of an imported spec. This is the inverse of `spec.prototype`."""

from opgen.adopt.licence import header_value
from opgen.adopt.writer import Data, prose_value, without_empty
from opgen.model.definition import Prose, Where
from opgen.model.prototype import AttrOverride, ProtoAttr, PrototypeSettings, TensorOverride
from opgen.model.terms import SIDES
from opgen.model.vocabulary import Vocabulary


def doc_value(prose: Prose, where: Where) -> str | dict[str, str]:
    """The value of a tensor's or an attribute's `doc`. It is empty if there is none."""
    english, chinese = prose.docs.get(where), prose.docs_zh.get(where)
    if not chinese or chinese == english:
        return prose_value(english or "")
    if english is None:
        return {"zh": prose_value(chinese)}
    return {"en": prose_value(english), "zh": prose_value(chinese)}


def prototype_keys(settings: PrototypeSettings, project_header: str, vocabulary: Vocabulary) -> Data:
    keys: Data = {"ties": {symbol: list(names) for symbol, names in settings.ties.items()}}
    for side in SIDES:
        keys[side.value] = {name: _tensor(each) for (own, name), each in settings.tensors.items() if own is side}
    keys |= {
        "attrs": {
            name: _attr(name, override, vocabulary) if override else None for name, override in settings.attrs.items()
        },
        "doc": prose_value(settings.doc),
        "notes": prose_value(settings.notes),
        "header": header_value(settings.header or "", project_header),
    }
    keys = without_empty(keys)
    if settings.has_project_header:
        keys["header"] = None
    return keys


def _tensor(override: TensorOverride) -> Data:
    keys = {
        "name": override.name,
        "param_type": override.param_type and override.param_type.value,
        "without_dtypes": list(override.without_dtypes),
    }
    return without_empty(keys)


def _attr(name: str, override: AttrOverride, vocabulary: Vocabulary) -> Data:
    keys: Data = {}
    if override.type:
        keys["type"] = override.type.value
    if override.optional is not None:
        keys["optional"] = override.optional
    if override.default is not None:
        attr = ProtoAttr(name, override.type, optional=True, default=override.default, vocabulary=vocabulary)
        keys["default"] = attr.stated_default
    return keys
