"""The transaction in which a schema changes: definitions out, tables migrated, definitions and grants in again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psycopg
import sqlalchemy
from alembic import command
from alembic.config import Config
from psycopg import sql

from geostore import config
from geostore.errors import GeostoreError
from geostore.store.server import schema
from geostore.store.server.database import Connection, value
from geostore.store.server.schema import areas, definitions, grants, inventory, scripts

MigrateTables = Callable[[str], None]  # to a revision

_MIGRATION_LOCK = 0x67656F73


def run(connection: Connection, back_up: Callable[[Connection, str], None] | None) -> None:
    with transaction(connection) as migrate_tables:
        if schema.is_current(connection):
            return
        found = schema.revision(connection)
        schema.refuse_newer(found)
        if back_up and found not in (None, schema.REVISION):
            back_up(connection, found)
        with without_definitions(connection):
            migrate_tables(schema.REVISION)
        if found:
            _shut_out_old_workers(connection)


@contextmanager
def transaction(connection: Connection) -> Iterator[MigrateTables]:
    """One at a time, and as the store's owner."""
    engine = sqlalchemy.create_engine(
        "postgresql+psycopg://", creator=lambda: connection, poolclass=sqlalchemy.StaticPool, use_native_hstore=False
    )
    connection.autocommit = False
    try:
        with engine.begin() as wrapped:
            connection.execute("SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0")
            connection.execute("SELECT pg_advisory_xact_lock(%s)", [_MIGRATION_LOCK])
            _prepare(connection)
            settings = Config(attributes={"connection": wrapped})
            settings.set_main_option("script_location", str(scripts.FOLDER).replace("%", "%%"))
            yield lambda revision: command.upgrade(settings, revision)
    except sqlalchemy.exc.DBAPIError as error:
        raise error.orig or error from None
    finally:
        if not connection.closed:
            connection.autocommit = True


@contextmanager
def without_definitions(connection: Connection) -> Iterator[list[inventory.SchemaObject]]:
    """Inside, the tables are locked and bare. Gives geostore's other objects. Afterwards the schema is today's."""
    ours, users_own = inventory.ours(connection), inventory.users_own(connection)
    noted = grants.note(connection, ours)
    in_use = _lock_and_remove(connection, ours)
    yield [each for each in ours if each.kind not in definitions.KINDS]
    areas.fill(connection)
    definitions.apply(connection, in_use)
    inventory.record(connection, scripts.version(schema.REVISION), users_own)
    grants.give_again(connection, noted, inventory.objects(connection))


def _lock_and_remove(connection: Connection, ours: list[inventory.SchemaObject]) -> list[inventory.SchemaObject]:
    tables = ", ".join(each.identity for each in ours if each.kind == "TABLE")
    while True:
        # Workers and readers take their locks in another order. Giving way first spares them the deadlock.
        with suppress(psycopg.errors.DeadlockDetected, psycopg.errors.LockNotAvailable), connection.transaction():
            connection.execute("SET LOCAL lock_timeout = '800ms'")
            if tables:
                connection.execute(f"LOCK {tables}")
            in_use = definitions.remove(connection, ours)
            connection.execute("SET LOCAL lock_timeout = 0")
            return in_use


def _shut_out_old_workers(connection: Connection) -> None:
    """They stop once they notice the upgrade. Until then they get no work, and what they hold goes to others."""
    query = "SELECT array_agg(id)::text FROM geostore.workers WHERE code_version <> %s"
    if ids := value(connection, query, [config.code_version()]):
        statements = sql.SQL("""
            DELETE FROM geostore.leases WHERE worker_id = ANY ({0});
            ALTER TABLE geostore.leases DROP CONSTRAINT IF EXISTS worker_is_of_this_version,
                ADD CONSTRAINT worker_is_of_this_version CHECK (worker_id <> ALL ({0}))""")
        connection.execute(statements.format(ids))


def _prepare(connection: Connection) -> None:
    if (encoding := value(connection, "SHOW server_encoding")) != "UTF8":
        raise GeostoreError(f"The database's encoding is {encoding}: create one with ENCODING 'UTF8' for geostore.")
    if schema.postgis_schema(connection) is None:
        try:
            connection.execute("CREATE EXTENSION postgis SCHEMA public")
        except psycopg.Error as error:
            raise GeostoreError(
                f"PostGIS is not installed in this database ({error.diag.message_primary}): "
                "have its administrator run CREATE EXTENSION postgis, then migrate again."
            ) from error
    if value(connection, "SELECT to_regnamespace('geostore')") is None:
        connection.execute("CREATE SCHEMA geostore")
    # Some functions act with their owner's rights, so an upgrade by an administrator must not change the owner.
    connection.execute("""
        SELECT set_config('role', pg_get_userbyid(relowner), true) FROM pg_class
        WHERE oid = to_regclass('geostore.alembic_version') AND pg_get_userbyid(relowner) <> current_user""")
    connection.execute("SELECT set_config('search_path', %s, true)", [schema.postgis_schema(connection)])
