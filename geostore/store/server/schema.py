"""The schema's version, and the migration to it."""

from pathlib import Path

import psycopg

from geostore.errors import GeostoreError
from geostore.store.server.database import Connection, connect, value

REVISION = "0002"

_PACKAGE = Path(__file__).resolve().parents[2]
_MIGRATION_LOCK = 0x67656F73


def revision(connection: Connection) -> str | None:
    """The database's schema version, or None if it has never been migrated."""
    if value(connection, "SELECT to_regclass('geostore.alembic_version')") is None:
        return None
    return value(connection, "SELECT version_num FROM geostore.alembic_version")


def check(connection: Connection) -> None:
    found = revision(connection)
    if found is None or found < REVISION:
        state = "has no geostore schema" if found is None else "has an older geostore schema"
        raise GeostoreError(f"The database {state}: run `geostore migrate`.")
    if found > REVISION:
        raise GeostoreError(f"The database has schema {found}, from a newer geostore: upgrade geostore here.")


def store_id(connection: Connection) -> str:
    return value(connection, "SELECT id FROM geostore.store").hex


def postgis_schema(connection: Connection) -> str | None:
    """The quoted name of the schema that holds PostGIS."""
    return value(connection, "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'postgis'")


def migrate(url: str) -> None:
    """Bring the schema up to date in one transaction. Several processes may call this at once."""
    import sqlalchemy
    from alembic import command
    from alembic.config import Config

    packaged = _PACKAGE / "migrations"
    scripts = packaged if packaged.is_dir() else _PACKAGE.parent / "alembic"
    with connect(url) as connection:
        connection.autocommit = False
        engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: connection)
        with engine.begin() as transaction:
            connection.execute("SELECT pg_advisory_xact_lock(%s)", [_MIGRATION_LOCK])
            found = revision(connection)
            if found is not None and found >= REVISION:
                return check(connection)
            _prepare(connection)
            config = Config(attributes={"connection": transaction})
            config.set_main_option("script_location", str(scripts).replace("%", "%%"))
            try:
                command.upgrade(config, "head")
            except sqlalchemy.exc.DBAPIError as error:
                raise error.orig or error from None
            for path in sorted((scripts / "sql").glob("*.sql")):
                connection.execute(path.read_text(encoding="utf-8"))
    return None


def _prepare(connection: Connection) -> None:
    if (encoding := value(connection, "SHOW server_encoding")) != "UTF8":
        raise GeostoreError(f"The database's encoding is {encoding}: create one with ENCODING 'UTF8' for geostore.")
    if postgis_schema(connection) is None:
        try:
            connection.execute("CREATE EXTENSION postgis SCHEMA public")
        except psycopg.Error as error:
            raise GeostoreError(
                f"PostGIS is not installed in this database ({error.diag.message_primary}): "
                "have its administrator run CREATE EXTENSION postgis, then migrate again."
            ) from error
    if value(connection, "SELECT to_regnamespace('geostore')") is None:
        connection.execute("CREATE SCHEMA geostore")
    connection.execute("SELECT set_config('search_path', %s, true)", [postgis_schema(connection)])
