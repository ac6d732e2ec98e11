"""`cflab course`. Each module here lists its subcommands in `commands`."""

import pkgutil
from importlib import import_module

import click


@click.group("course")
def group() -> None:
    """Run a hosted course.

    Its data is in CFLAB_DATA, or in the PostgreSQL database at CFLAB_DATABASE_URL.
    """


for module in pkgutil.iter_modules(__path__):
    for command in getattr(import_module(f"{__name__}.{module.name}"), "commands", ()):
        group.add_command(command)

commands = [group]
