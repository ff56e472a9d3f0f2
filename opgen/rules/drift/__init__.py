"""Compare an op with its other hand-written files."""

from collections.abc import Iterator

from opgen.base.findings import Finding
from opgen.model.definition import Definition
from opgen.rules.drift.cmake import cmake_drift
from opgen.rules.drift.readme import readme_drift
from opgen.siblings.folders import case_csv_paths, op_folder


def drift(definition: Definition) -> Iterator[Finding]:
    folder = op_folder(definition.path)
    if (folder / "op_graph").is_dir():
        from opgen.rules.drift.prototype import prototype_drift  # it brings the C++ parser with it

        yield from prototype_drift(definition, folder / "op_graph")
    if definition.op.socs and (folder / "op_host" / "config").is_dir():
        from opgen.rules.drift.kernel_list import kernel_list_drift

        yield from kernel_list_drift(definition, folder)
    if definition.op.socs and (paths := case_csv_paths(folder)):
        from opgen.rules.drift.case_csv import case_csv_drift

        yield from case_csv_drift(definition, paths)
    yield from readme_drift(definition, folder)
    yield from cmake_drift(definition, folder)
