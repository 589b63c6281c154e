"""The `geostore` command. Each module here whose name has no leading underscore holds one command, as `command`.

A module imports the client and the engine inside its function, so that `--help` and completion stay quick.
"""

import gc
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from geostore.cli._terminal import printable
from geostore.errors import GeostoreError


class _Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name not in self.list_commands(context):
            return None
        command = import_module(f"geostore.cli.{name}").command
        command.name = name
        return command

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise  # click ends quietly
        except (GeostoreError, OSError) as error:
            raise click.ClickException(printable(str(error))) from error
        except Exception as error:
            if "psycopg" not in sys.modules or not isinstance(error, sys.modules["psycopg"].Error):
                raise
            from geostore.store.server.database import explain

            raise click.ClickException(printable(str(explain(error)))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="geostore", message="geostore %(version)s")
def main() -> None:
    """Learns from documents that have coordinates and puts the rest on the map.

    A row with a position is an example, and a row without one is located. Start with `geostore geocode FILE`.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy then imports faster, and the workers have the cores
    # Rows stream through in their millions and hold no cycles: looking for some would take a third of the time.
    gc.set_threshold(200_000)
