"""Arguments and options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path

import click

from opgen.base.build_flags import BuildFlags

EXISTING = click.Path(exists=True, readable=False, path_type=Path)
SETTINGS = {"help_option_names": ["-h", "--help"]}

specs = click.argument("specs", nargs=-1, type=EXISTING, metavar="[SPEC]...")
strict = click.option("--strict", is_flag=True, help="Treat warnings as errors.")
findings_format = click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "github"]),
    default="text",
    help="The format of the findings. json and github are printed to standard output.",
)
output_folder = click.option(
    "-o",
    "--output",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write the files under DIR.",
)
_include_dirs = click.option(
    "-I",
    "--include",
    "include_dirs",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    multiple=True,
    metavar="DIR",
    help="Also search DIR for C++ headers. Can be given more than once.",
)
_defines = click.option(
    "-D", "defines", multiple=True, metavar="NAME[=VALUE]", help="Define a C++ macro. Can be given more than once."
)
_undefines = click.option(
    "-U",
    "undefines",
    multiple=True,
    metavar="NAME",
    help="Treat a C++ macro as not defined. Can be given more than once.",
)


def build_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Add -I, -D and -U to a command, which gets them together as `flags`."""

    @functools.wraps(command)
    def with_flags(
        include_dirs: tuple[Path, ...], defines: tuple[str, ...], undefines: tuple[str, ...], **others: object
    ) -> None:
        try:
            flags = BuildFlags.parse(include_dirs, defines, undefines)
        except ValueError as error:
            raise click.BadParameter(str(error), param_hint="-D / -U") from None
        command(flags=flags, **others)

    return _include_dirs(_defines(_undefines(with_flags)))
