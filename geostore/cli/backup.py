from pathlib import Path

import click

from geostore.cli._terminal import say


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Write the whole store, models included, to one file.

    Work goes on meanwhile. Tables of your own in the same database are not part of it.
    """
    from geostore import config
    from geostore.cli._client import open_client
    from geostore.embedded.programs import client_folder
    from geostore.store.server import backups
    from geostore.store.server.database import connect

    # A client would refuse a store that is not yet upgraded, which is when a backup is most wanted.
    with connect(url) if (url := config.database_url()) else open_client().session.connected() as connection:
        backups.write(connection, file, client_folder())
    say(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB). `geostore restore` reads it.")
