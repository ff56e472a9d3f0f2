"""Where the files of one op are in CANN's layout."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

DEF_FOLDERS = ("op_host", "op_kernel_aicpu")
PROTOTYPE_FOLDERS = ("op_graph", "op_host", "graph")


def op_folder(path: Path) -> Path:
    """The folder that would hold `op_host` and `op_graph`, given a def or a spec."""
    if os.path.basename(os.path.realpath(path.parent)) not in DEF_FOLDERS:
        return path.parent
    return path.parent.parent if path.parent.name in DEF_FOLDERS else path.parent / ".."


def prototype_paths(folder: Path, name: str, glob: Callable[[Path, str], Iterable[Path]] = Path.glob) -> list[Path]:
    """The files in a folder that may hold a prototype. The one that is named after the op comes first."""
    return sorted(glob(folder, "*_proto*.h"), key=lambda path: (path.name != f"{name}_proto.h", path))


def case_csv_paths(folder: Path) -> list[Path]:
    """The test kit's CSV files of cases in an op's folder."""
    cases = folder / "tests" / "st"
    return sorted([*cases.glob("ttk_kernel_*_st.csv"), *cases.glob("arch*/ttk_kernel_*_st.csv")])
