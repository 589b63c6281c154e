from pathlib import Path

import click

from geostore.cli._terminal import counted, say


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Discard all that the store holds now.")
def command(file: Path, replace: bool) -> None:
    """Fill an empty store from a backup, whole or not at all.

    The backup may be from any release. Run `geostore migrate` first on a database of your own.
    """
    from geostore import config, embedded
    from geostore.cli._client import open_client
    from geostore.embedded.programs import client_folder
    from geostore.store import collections
    from geostore.store.documents import watches
    from geostore.store.server import backups

    client = open_client()
    watched = watches.table_names(client.connection)
    was_replaced = backups.restore(client.connection, file, client_folder(), replace)
    names = [collection.name for collection in collections.every(client.connection)]
    resumed = watches.table_names(client.connection)
    if was_replaced and config.is_embedded():
        embedded.stop()
        embedded.ensure_workers()
    elif was_replaced:
        say("Workers of the old store stop by themselves: start them again.")
    listed = ", ".join(names[:10] + ["and more"] * (len(names) > 10))
    say(f"Restored {counted(len(names), 'collection')}{': ' * bool(names)}{listed}.")
    if resumed:
        say(f"The watches on {', '.join(sorted(resumed))} go on as soon as this database has those tables.")
    if ended := watched - resumed:
        say(f"The backup has no watch on {', '.join(sorted(ended))}: run `geostore watch` again to keep it geocoded.")
