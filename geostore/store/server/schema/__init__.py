"""The schema's version, and the upgrade to it.

Tables change only in the frozen migrations of `alembic/versions`. Functions, views, composite types and triggers are
the definitions: `alembic/sql` holds today's, and a store takes them anew whenever those files differ from its own.
"""

from collections.abc import Callable

from geostore.errors import GeostoreError
from geostore.store.server.database import Connection, connect, value
from geostore.store.server.schema import inventory, scripts

REVISION = "0002"


def revision(connection: Connection) -> str | None:
    """The version of the database's tables, or None if it has never been migrated."""
    if value(connection, "SELECT to_regclass('geostore.alembic_version')") is None:
        return None
    return value(connection, "SELECT version_num FROM geostore.alembic_version")


def is_current(connection: Connection) -> bool:
    return inventory.recorded_version(connection) == scripts.version(REVISION)


def check(connection: Connection) -> None:
    if is_current(connection):
        return
    found = revision(connection)
    refuse_newer(found)
    if found == REVISION:
        raise GeostoreError(
            "The database has the functions and views of another version of geostore: "
            "run `geostore migrate` with the newer version, and use that version everywhere."
        )
    state = "has no geostore schema" if found is None else "has an older geostore schema"
    raise GeostoreError(f"The database {state}: run `geostore migrate`.")


def refuse_newer(found: str | None) -> None:
    if found is not None and found > REVISION:
        raise GeostoreError(f"The database has schema {found}, from a newer geostore: upgrade geostore here.")


def store_id(connection: Connection) -> str:
    return value(connection, "SELECT id FROM geostore.store").hex


def postgis_schema(connection: Connection) -> str | None:
    """The quoted name of the schema that holds PostGIS."""
    return value(connection, "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'postgis'")


def migrate(url: str, back_up: Callable[[Connection, str], None] | None = None) -> None:
    """Bring the schema up to date, whole or not at all. Several processes may call this at once.

    `back_up` is called with a connection and the store's revision before tables that exist are changed.
    """
    with connect(url) as connection:
        if not is_current(connection):
            from geostore.store.server.schema import migration

            migration.run(connection, back_up)
