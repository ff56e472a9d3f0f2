"""`opgen schema`."""

import json

import click

from opgen.cli import options


@click.command(context_settings=options.SETTINGS)
@click.option("--project", is_flag=True, help="Print the schema of the project file, opgen.yaml.")
def schema(project: bool) -> None:
    """Print the JSON Schema for specs, which describes every key.

    \b
    Example:
      opgen schema > .opgen/schema.json
    """
    from opgen.emit import BACKENDS
    from opgen.project.schema import project_schema
    from opgen.project.settings import find_project
    from opgen.spec.schema import spec_schema

    click.echo(json.dumps(project_schema() if project else spec_schema(BACKENDS, find_project().vocabulary), indent=2))
