"""Where the files of one op are in CANN's layout."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from opgen.base import files
from opgen.base.memory import remembered

DEF_FOLDERS = ("op_host", "op_kernel_aicpu")
PROTOTYPE_FOLDERS = ("op_graph", "op_host", "graph")


def op_folder(path: Path) -> Path:
    """The folder that would hold `op_host` and `op_graph`, given a def or a spec."""
    return _op_folder(os.path.dirname(path))


@remembered
def _op_folder(parent: str) -> Path:
    folder = Path(parent)
    if os.path.basename(files.real_name(parent)) not in DEF_FOLDERS:
        return folder
    return folder.parent if folder.name in DEF_FOLDERS else folder / ".."


def prototype_paths(folder: Path, name: str, glob: Callable[[Path, str], Iterable[Path]] = Path.glob) -> list[Path]:
    """The files in a folder that may hold a prototype. The one that is named after the op comes first."""
    return sorted(glob(folder, "*_proto*.h"), key=lambda path: (path.name != f"{name}_proto.h", path))


def case_csv_paths(folder: Path) -> list[Path]:
    """The test kit's CSV files of cases in an op's folder."""
    cases = folder / "tests" / "st"
    return sorted([*cases.glob("ttk_kernel_*_st.csv"), *cases.glob("arch*/ttk_kernel_*_st.csv")])
