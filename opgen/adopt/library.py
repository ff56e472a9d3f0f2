"""The specs that ship with opgen, as starting points for new ones."""

import re
from importlib import resources

from opgen.adopt.writer import scalar
from opgen.base.words import pascal_case, snake_case

_PACKAGE = "opgen.specs"
_SUFFIX = ".yaml"


def library_names() -> list[str]:
    entries = resources.files(_PACKAGE).iterdir()
    return sorted(entry.name.removesuffix(_SUFFIX) for entry in entries if entry.name.endswith(_SUFFIX))


def renamed_spec(name: str, op: str) -> str:
    """The text of the library's spec `name`, for the op `op`.

    Only what identifies the op changes: its type and the file of its device kernel. A `header` credits the source of
    the original, so it keeps the original's name.
    """
    text = resources.files(_PACKAGE).joinpath(name + _SUFFIX).read_text(encoding="utf-8")
    text = re.sub(r"^op: \w+", f"op: {scalar(pascal_case(op))}", text, count=1, flags=re.MULTILINE)
    return text.replace(f"opFile.value: {name}", f"opFile.value: {snake_case(op)}")
