"""What is written at the top of every output."""

from typing import TYPE_CHECKING, NamedTuple

from opgen.base.mark import Mark

if TYPE_CHECKING:
    from opgen.conventions.torch_binding import Binding


class Banner(NamedTuple):
    header: str
    spec: str  # relative to the project's root; empty for a shared output
    file_name: str
    own_path: str = ""  # the output's path, if it does not follow from the project file
    project_header: str = ""  # `header` is the spec's own, if it has one
    shared_file: str = ""  # the shared output that this file includes, relative to this file
    binding: "Binding | None" = None  # the op's PyTorch binding, if the project generates it

    @property
    def mark(self) -> str:
        return str(Mark(self.spec, self.own_path))
