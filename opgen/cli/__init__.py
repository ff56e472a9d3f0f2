"""The command line. It parses arguments and prints, and each command imports what it needs when it runs."""

import os

import click

from opgen import __version__
from opgen.cli.check import check
from opgen.cli.diff import diff
from opgen.cli.import_ import import_
from opgen.cli.init import init
from opgen.cli.lint import lint
from opgen.cli.new import new
from opgen.cli.render import render
from opgen.cli.schema import schema
from opgen.cli.show import show
from opgen.cli.test import test


@click.group(commands=[init, render, check, lint, test, show, import_, diff, new, schema])
@click.version_option(__version__, message="opgen %(version)s")
@click.help_option("-h", "--help")
@click.pass_context
def main(context: click.Context) -> None:
    """Generate and check the files of CANN operators from YAML specs.

    A spec describes one op. From it, opgen generates the def, prototype, shape inference, NumPy reference, test cases
    and docs. It also checks, imports and compares hand-written ops.

    Exit status: 0 for success, 1 if problems were found, 2 for a wrong command line.

    \b
    Example:
      opgen init
      opgen new ScaledAdd
      opgen render
    """
    if os.environ.get("NO_COLOR"):
        context.color = False
