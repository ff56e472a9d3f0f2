"""Arguments and options that several commands share."""

from pathlib import Path

import click

EXISTING = click.Path(exists=True, readable=False, path_type=Path)
SETTINGS = {"help_option_names": ["-h", "--help"]}

specs = click.argument("specs", nargs=-1, type=EXISTING, metavar="[SPEC]...")
strict = click.option("--strict", is_flag=True, help="Treat warnings as errors.")
findings_format = click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "github"]),
    default="text",
    help="How to print findings. json and github go to standard output.",
)
output_folder = click.option(
    "-o",
    "--output",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write under DIR.",
)
include_dirs = click.option(
    "-I",
    "--include",
    "include_dirs",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    multiple=True,
    metavar="DIR",
    help="Look for C++ headers in DIR too. May be repeated.",
)
