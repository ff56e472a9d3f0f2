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
    """State a CANN operator once in YAML, and get every file that repeats it.

    Exit status: 0 fine, 1 findings, 2 wrong usage.

    \b
    Example:
      opgen init
      opgen new ScaledAdd
      opgen render
    """
    if os.environ.get("NO_COLOR"):
        context.color = False
