"""Compare an op with the files that are still kept by hand beside it."""

from collections.abc import Iterator
from pathlib import Path

from opgen.base.findings import Finding
from opgen.model.definition import Definition

_DEF_FOLDERS = ("op_host", "op_kernel_aicpu")


def drift(definition: Definition) -> Iterator[Finding]:
    folder = _op_folder(definition.path)
    if (folder / "op_graph").is_dir():
        from opgen.rules.drift.prototype import prototype_drift  # it brings the C++ parser with it

        yield from prototype_drift(definition, folder / "op_graph")
    if definition.op.socs and (folder / "op_host" / "config").is_dir():
        from opgen.rules.drift.kernel_list import kernel_list_drift

        yield from kernel_list_drift(definition, folder / "op_host" / "config")


def _op_folder(path: Path) -> Path:
    """The folder that would hold `op_host` and `op_graph`."""
    if path.absolute().parent.resolve().name not in _DEF_FOLDERS:
        return path.parent
    return path.parent.parent if path.parent.name in _DEF_FOLDERS else path.parent / ".."
