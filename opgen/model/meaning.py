"""What must be equal for one def to replace another."""

from opgen.model.definition import Definition
from opgen.model.registration import registration, tensor_json


def meaning(definition: Definition) -> dict[str, object]:
    """The registration, and the parts of a def that it leaves out."""
    lists = {}
    for soc, table in definition.tables.items():
        if not table.signatures():
            lists[soc] = [tensor_json(tensor) for _, tensor in table.uncrossed.tensors()]
    return {
        **registration(definition),
        "engines": sorted(definition.op.cpus),  # also those with only default settings
        "functions": dict(definition.style.callbacks),
        "comments": definition.op.comments,
        "lists": lists,
    }
