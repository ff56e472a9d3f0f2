"""Where an op's `CMakeLists.txt` disagrees with it."""

from collections.abc import Iterator
from pathlib import Path

from opgen.base.findings import Finding, OpgenError
from opgen.base.words import listing
from opgen.model.definition import Definition
from opgen.model.vocabulary import SOC_ALIASES
from opgen.rules.drift.common import not_compared, unreadable
from opgen.siblings.cmake import read_op_build


def cmake_drift(definition: Definition, op_folder: Path) -> Iterator[Finding]:
    try:
        build = read_op_build(definition.path)
    except OpgenError as error:
        yield unreadable(error)
        return
    units = build.compute_units
    if not (units and build.uses_compute_units):
        return
    # The list picks each chip's folder of tiling code. A chip that it lacks gets only the code in op_host itself.
    if any(any((op_folder / "op_host").glob(pattern)) for pattern in ("*_tiling*.cpp", "op_tiling/*.cpp")):
        return
    missing = [soc for soc in definition.op.socs if soc not in units and SOC_ALIASES.get(soc) not in units]
    if missing and build.compute_units_location and any("$" in unit for unit in units):
        reason = f"SUPPORT_COMPUTE_UNIT uses a variable, which may or may not hold {listing(missing)}"
        yield not_compared(build.compute_units_location, reason, "write the names of the chips in the list")
    elif missing:
        message = f"SUPPORT_COMPUTE_UNIT does not list {listing(missing)}, so no tiling code is built there"
        hint = "add each chip with its folder in SUPPORT_TILING_DIR, or remove it from the op"
        yield Finding(
            "cmake-chip", definition.locate(("socs", missing[0])), message, hint, build.compute_units_location
        )
