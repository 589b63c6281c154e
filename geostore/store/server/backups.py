"""A store as one pg_dump archive.

Restoring takes only the archive's rows, into tables that the migrations made. So the two servers may differ in
version, in owner and in the schema that holds PostGIS, and the rows of an earlier release are migrated like a store's.
"""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from graphlib import TopologicalSorter
from itertools import pairwise, takewhile
from pathlib import Path

from geostore.errors import GeostoreError, InputError
from geostore.store.server import schema
from geostore.store.server.database import Connection, value, wake_workers
from geostore.store.server.schema import definitions, inventory, migration
from geostore.store.server.schema.inventory import SchemaObject

_SIGNATURE = b"PGDMP"
# These describe one running system, or are derived from others. Every other table is carried.
_NOT_CARRIED = ("workers", "leases", "requests", "finished_batches", "area_outlines", "lookup_*")

_LISTED_ROWS = re.compile(r" TABLE DATA geostore (\w+) ")
_LISTED_SEQUENCE = re.compile(r" SEQUENCE SET geostore (\w+) ")
_LISTED_TEXT_INDEX = re.compile(r" INDEX geostore documents_by_words_(\d+) ")
_COPY = re.compile(rb'COPY geostore\."?\w+"? \([\w", ]+\) FROM stdin;\n')
_SEQUENCE_VALUE = re.compile(rb"SELECT pg_catalog\.setval\('(geostore\.\w+)', (\d+), ")


def write(connection: Connection, path: Path, programs: Path) -> None:
    """Write a consistent copy of the store, whole or not at all, while work goes on."""
    if path.exists() and not (path.is_file() and (_is_archive(path) or path.stat().st_size == 0)):
        raise InputError(f"{path} exists and is not a backup: name another file.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"The folder {path.parent} does not exist or is not writable: name a file in another.")
    if schema.revision(connection) is None:
        raise GeostoreError("The database has no geostore schema: check GEOSTORE_DATABASE_URL.")
    options = ["--format=custom", "--compress=1", "--schema=geostore", "--no-password"]
    options += [f"--exclude-table-data=geostore.{table}" for table in _NOT_CARRIED]
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        _run([programs / "pg_dump", *options, f"--file={draft}"], _environment_for(connection))
        draft.replace(path)


def restore(connection: Connection, path: Path, programs: Path, replace: bool) -> bool:
    """Fill a migrated store from a backup of any release, in one transaction. Returns whether it held something."""
    archive = _Archive(path, programs)
    with migration.transaction(connection) as migrate_tables:
        with migration.without_definitions(connection) as objects:
            was_used = value(connection, "SELECT EXISTS (TABLE geostore.collections) OR EXISTS (TABLE geostore.packs)")
            if was_used and not replace:
                raise InputError("This store is not empty: restore into a new one, or add --replace.")
            store_id = schema.store_id(connection)
            users_own = {each.label for each in inventory.objects(connection)} - {each.label for each in objects}
            if archive.revision == schema.REVISION:
                _drop_text_indexes(connection)
            else:
                _drop_tables(connection, objects)
                migrate_tables(archive.revision)
            with _watches_detached(connection):
                _load(connection, archive, inventory.all_but(connection, users_own))
                migrate_tables(schema.REVISION)
            # Workers remember a store by its ids, and stop when they see a new one.
            query = "UPDATE geostore.store SET id = CASE WHEN %s THEN gen_random_uuid() ELSE %s::uuid END"
            connection.execute(query, [was_used, store_id])
        query = "SELECT geostore.index_text(name) FROM geostore.collections WHERE id = ANY (%s)"
        connection.execute(query, [[int(id) for id in archive.entries(_LISTED_TEXT_INDEX)]])
        wake_workers(connection)
    connection.execute(f"VACUUM ANALYZE {_tables(inventory.ours(connection))}")
    return was_used


class _Archive:
    def __init__(self, path: Path, programs: Path) -> None:
        self._path, self._program = path, programs / "pg_restore"
        self._listing = _run([self._program, "--list", path]).splitlines() if _is_archive(path) else []
        tables = self.entries(_LISTED_ROWS)
        if not {"alembic_version", "documents"} <= set(tables):
            raise InputError(f"{path} is not a backup of a store: name a file that `geostore backup` wrote.")
        lines = pairwise(list(self.script([tables["alembic_version"]])))
        self.revision = next(row for line, row in lines if _COPY.match(line)).decode().strip()
        if self.revision > schema.REVISION:
            raise InputError(f"{path} has schema {self.revision}, from a newer geostore: upgrade geostore here.")

    def entries(self, kind: re.Pattern[str]) -> dict[str, str]:
        """The lines of the table of contents that are of one kind, by name."""
        return {found[1]: line for line in self._listing if (found := kind.search(line))}

    def script(self, entries: list[str]) -> Iterator[bytes]:
        """The lines of SQL for these entries, in this order."""
        with tempfile.NamedTemporaryFile("w") as order, tempfile.TemporaryFile() as errors:
            print(*entries, sep="\n", file=order, flush=True)
            command: list[str | Path] = [self._program, f"--use-list={order.name}", "--file=-", self._path]
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as process:
                yield from (line for line in process.stdout or () if line.endswith(b"\n"))
            if process.returncode:
                errors.seek(0)
                reason = errors.readline().decode(errors="replace").strip()
                raise InputError(f"{self._path} is damaged ({reason}): use another backup. The store is unchanged.")


def _drop_text_indexes(connection: Connection) -> None:
    query = "SELECT indexname FROM pg_indexes WHERE schemaname = 'geostore' AND indexname ~ '_by_words_[0-9]+$'"
    for (name,) in connection.execute(query).fetchall():
        connection.execute(f"DROP INDEX geostore.{name}")


def _drop_tables(connection: Connection, objects: list[SchemaObject]) -> None:
    # The sequence of an identity column goes with its table, and cannot go before it.
    left = definitions.drop_unused(connection, objects)
    if in_use := [each for each in left if each.kind == "TABLE"]:
        raise definitions.in_the_way(connection, in_use[0])


def _load(connection: Connection, archive: _Archive, objects: list[SchemaObject]) -> None:
    """Replace the rows of geostore's tables, and the state of its sequences, with the archive's."""
    rows, sequences = archive.entries(_LISTED_ROWS), archive.entries(_LISTED_SEQUENCE)
    # The first release left the row of `store` out of its backups.
    kept = {"alembic_version"} | ({"store"} - set(rows))
    tables = [each for each in objects if each.kind == "TABLE" and each.name not in kept]
    connection.execute(f"TRUNCATE {_tables(tables)}")
    entries = [rows[name] for name in _in_order(connection, tables) if name in rows]
    entries += [sequences[each.name] for each in objects if each.kind == "SEQUENCE" and each.name in sequences]
    _execute(connection, archive.script(entries))


def _execute(connection: Connection, script: Iterator[bytes]) -> None:
    for line in script:
        if _COPY.fullmatch(line):
            with connection.cursor().copy(line) as copy:
                for row in takewhile(b"\\.\n".__ne__, script):
                    copy.write(row)
        elif sequence := _SEQUENCE_VALUE.match(line):
            # Unlike setval, this is undone if the restore fails.
            connection.execute(b"ALTER SEQUENCE %s RESTART WITH %d" % (sequence[1], int(sequence[2]) + 1))


@contextmanager
def _watches_detached(connection: Connection) -> Iterator[None]:
    """A watch's table may not be in this database yet. So it is restored as a name, which workers then look for."""
    connection.execute("ALTER TABLE geostore.watched_tables ALTER source TYPE text")
    yield
    connection.execute("""
        UPDATE geostore.watched_tables SET table_name = source, source = NULL WHERE source IS NOT NULL;
        ALTER TABLE geostore.watched_tables ALTER source TYPE regclass USING source::regclass""")


def _in_order(connection: Connection, tables: list[SchemaObject]) -> list[str]:
    """Each table's name after those of the tables that it refers to."""
    query = """
        SELECT relname, ARRAY(SELECT p.relname::text FROM pg_constraint JOIN pg_class p ON p.oid = confrelid
                              WHERE conrelid = t.oid AND confrelid <> t.oid)
        FROM pg_class t WHERE oid = ANY (%s::oid[])"""
    references = dict(connection.execute(query, [[table.oid for table in tables]]).fetchall())
    return list(TopologicalSorter(references).static_order())


def _tables(objects: list[SchemaObject]) -> str:
    return ", ".join(each.identity for each in objects if each.kind == "TABLE")


def _is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE


def _environment_for(connection: Connection) -> dict[str, str]:
    """The connection's settings as variables.

    On a command line other users could read the password, and an older pg_dump would refuse the newer settings.
    """
    settings = {
        each.envvar.decode(): os.fsdecode(each.val) for each in connection.pgconn.info if each.envvar and each.val
    }
    settings.pop("PGSERVICE", None)  # Its settings are among the others already, and would overrule them.
    return {name: text for name, text in os.environ.items() if not name.startswith("PG")} | settings


def _run(command: list[str | Path], environment: dict[str, str] | None = None) -> str:
    done = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")
    if done.returncode:
        reason = done.stderr.strip().partition("\n")[0]
        remedy = "set GEOSTORE_PG_BIN to a folder with newer programs" if "version" in reason else "nothing was changed"
        raise GeostoreError(f"{reason}: {remedy}.")
    return done.stdout
