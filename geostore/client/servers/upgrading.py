"""The embedded store's upgrade, which the first command of a new version makes, after a backup."""

import sys
from datetime import datetime

import psycopg

from geostore import config, embedded
from geostore.errors import GeostoreError
from geostore.store.server import schema
from geostore.store.server.database import Connection, explain


def upgrade_embedded() -> None:
    """Start the embedded servers, and bring their store up to date if it is not."""
    backed_up = []

    def back_up(connection: Connection, revision: str) -> None:
        from geostore.embedded.programs import prefix
        from geostore.store.server import backups

        folder = config.home() / "backups"
        folder.mkdir(mode=0o700, exist_ok=True)
        path = folder / f"schema-{revision}-{datetime.now():%Y-%m-%d}.dump"
        print(f"Upgrading the store for this version of geostore, after a backup to {path}.", file=sys.stderr)
        backups.write(connection, path, prefix() / "bin")
        backed_up.append(path)

    try:
        schema.migrate(embedded.ensure_servers()[0], back_up)
    except psycopg.Error as error:
        if not backed_up:
            raise
        raise GeostoreError(
            f"The upgrade failed. {explain(error).args[0].rstrip('.')}. "
            "The store is unchanged, and the version of geostore that made it still opens it."
        ) from error
