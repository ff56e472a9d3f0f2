"""What is written at the top of every output."""

from typing import NamedTuple

from opgen.base.mark import Mark


class Banner(NamedTuple):
    header: str
    spec: str  # relative to the project's root
    file_name: str
    own_path: str = ""  # the output's path, if the spec's own `files` chose it
    project_header: str = ""  # `header` is the spec's own, if it has one

    @property
    def mark(self) -> str:
        return str(Mark(self.spec, self.own_path))
