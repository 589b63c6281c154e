import click

from geostore.cli._terminal import say


@click.command()
def command() -> None:
    """Create or upgrade the schema `geostore` in the database.

    It touches nothing outside that schema, apart from adding PostGIS if that is missing. An upgrade that fails changes
    nothing. The embedded database is backed up and upgraded by itself.
    """
    from geostore.cli._client import open_client
    from geostore.store.server.schema import REVISION

    open_client().migrate()
    say(f"The schema geostore is at version {REVISION}.")
