"""Compare an op with its other hand-written files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from opgen.base.findings import Finding, OpgenError
from opgen.base.words import listing
from opgen.model.definition import Definition
from opgen.model.vocabulary import SOC_ALIASES
from opgen.rules.drift.common import not_compared, unreadable
from opgen.rules.drift.readme import readme_drift
from opgen.siblings.cmake import read_op_build
from opgen.siblings.folders import case_csv_paths, op_folder


def drift(definitions: Sequence[Definition]) -> list[list[Finding]]:
    """The findings for each op of a batch."""
    findings: list[list[Finding]] = [[] for _ in definitions]
    for compare in (_prototype_drift, _kernel_list_drift, _case_csv_drift, readme_drift, _cmake_drift):
        for definition, own in zip(definitions, findings, strict=True):
            own += compare(definition, op_folder(definition.path))
    return findings


def _prototype_drift(definition: Definition, folder: Path) -> Iterator[Finding]:
    if (folder / "op_graph").is_dir():
        from opgen.rules.drift.prototype import prototype_drift  # it brings the C++ parser with it

        yield from prototype_drift(definition, folder / "op_graph")


def _kernel_list_drift(definition: Definition, folder: Path) -> Iterator[Finding]:
    if definition.op.socs and (folder / "op_host" / "config").is_dir():
        from opgen.rules.drift.kernel_list import kernel_list_drift

        yield from kernel_list_drift(definition, folder)


def _case_csv_drift(definition: Definition, folder: Path) -> Iterator[Finding]:
    if definition.op.socs and (paths := case_csv_paths(folder)):
        from opgen.rules.drift.case_csv import case_csv_drift

        yield from case_csv_drift(definition, paths)


def _cmake_drift(definition: Definition, folder: Path) -> Iterator[Finding]:
    try:
        build = read_op_build(definition.path)
    except OpgenError as error:
        yield unreadable(error)
        return
    units = build.compute_units
    if not (units and build.uses_compute_units):
        return
    # The list picks each chip's folder of tiling code. A chip that it lacks gets only the code in op_host itself.
    if any(any((folder / "op_host").glob(pattern)) for pattern in ("*_tiling*.cpp", "op_tiling/*.cpp")):
        return
    missing = [soc for soc in definition.op.socs if soc not in units and SOC_ALIASES.get(soc) not in units]
    if missing and build.compute_units_location and any("$" in unit for unit in units):
        reason = f"SUPPORT_COMPUTE_UNIT uses a variable, which may or may not hold {listing(missing)}"
        yield not_compared(build.compute_units_location, reason, "write the names of the chips in the list")
    elif missing:
        message = f"SUPPORT_COMPUTE_UNIT does not list {listing(missing)}, so no tiling code is built there"
        hint = "add each chip with its folder in SUPPORT_TILING_DIR, or remove it from the op"
        location = definition.locate(("socs", missing[0]))
        yield Finding("cmake-chip", location, message, hint, build.compute_units_location)
