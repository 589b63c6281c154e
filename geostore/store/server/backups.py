"""A store as one pg_dump archive.

Restoring takes only the archive's rows, into tables that the migration made. So the two servers may differ in
version, in owner and in the schema that holds PostGIS.
"""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from graphlib import TopologicalSorter
from itertools import takewhile
from pathlib import Path

import psycopg
from psycopg.conninfo import make_conninfo

from geostore.errors import GeostoreError, InputError
from geostore.store.server import schema
from geostore.store.server.database import Connection, value, wake_workers

_SIGNATURE = b"PGDMP"
# These describe one running system, or tables of the user's that the backup does not hold.
_NOT_CARRIED = ("store", "workers", "leases", "requests", "finished_batches", "watch*")

_LISTED_TABLE = re.compile(r" TABLE geostore (\w+) ")
_LISTED_ROWS = re.compile(r" TABLE DATA geostore (\w+) ")
_LISTED_TEXT_INDEX = re.compile(r" INDEX geostore documents_by_words_(\d+) ")
_COPY = re.compile(rb'COPY geostore\.(\w+) \([\w", ]+\) FROM stdin;\n')
_SEQUENCE_VALUE = re.compile(rb"SELECT pg_catalog\.setval\('(geostore\.\w+)', (\d+), ")


def write(connection: Connection, path: Path, programs: Path) -> None:
    """Write a consistent copy of the store, whole or not at all, while work goes on."""
    if path.exists() and not (path.is_file() and (_is_archive(path) or path.stat().st_size == 0)):
        raise InputError(f"{path} exists and is not a backup: name another file.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"The folder {path.parent} does not exist or is not writable: name a file in another.")
    password = {"PGPASSWORD": connection.info.password} if connection.info.password else {}
    options = ["--format=custom", "--compress=1", "--schema=geostore", "--no-password"]
    options += [f"--exclude-table-data=geostore.{table}" for table in _NOT_CARRIED]
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        # The parameters leave out the password, which other users could read on a command line.
        source = make_conninfo(**connection.info.get_parameters())
        _run([programs / "pg_dump", *options, f"--file={draft}", f"--dbname={source}"], password)
        draft.replace(path)


def restore(connection: Connection, path: Path, programs: Path, replace: bool) -> bool:
    """Fill a migrated store from a backup, in one transaction. Returns whether it held something before."""
    listing = _run([programs / "pg_restore", "--list", path], {}).splitlines() if _is_archive(path) else []
    entries = {found[1]: line for line in listing if (found := _LISTED_ROWS.search(line))}
    if not {"alembic_version", "documents"} <= set(entries):
        raise InputError(f"{path} is not a backup of a store: name a file that `geostore backup` wrote.")
    with connection.transaction():
        # A table that the user made in our schema since is none of the backup's business.
        known = {found[1] for line in listing if (found := _LISTED_TABLE.search(line))}
        tables = [table for table in _tables_in_order(connection) if table in known]
        was_used = _empty(connection, tables, replace)
        wanted = [entries[table] for table in tables if table in entries]
        _load(connection, _script(path, programs, wanted + [line for line in listing if " SEQUENCE SET " in line]))
        indexed = [int(found[1]) for line in listing if (found := _LISTED_TEXT_INDEX.search(line))]
        connection.execute("SELECT geostore.index_text(name) FROM geostore.collections WHERE id = ANY (%s)", [indexed])
        if was_used:  # Workers remember the old store by its ids, and stop when they see a new one.
            connection.execute("UPDATE geostore.store SET id = DEFAULT")
        wake_workers(connection)
    connection.execute(f"VACUUM ANALYZE {_qualified(tables)}")
    return was_used


def _empty(connection: Connection, tables: list[str], replace: bool) -> bool:
    while True:
        # Workers take their locks in another order.
        with suppress(psycopg.errors.DeadlockDetected), connection.transaction():
            connection.execute("LOCK geostore.collections")
            was_used = value(connection, "SELECT EXISTS (SELECT FROM geostore.collections)")
            if was_used and not replace:
                raise InputError("This store is not empty: restore into a new one, or add --replace.")
            connection.execute(f"TRUNCATE {_qualified(tables)}; SELECT geostore.unindex_all_text()")
            return was_used


def _load(connection: Connection, script: Iterator[bytes]) -> None:
    for line in script:
        if table := _COPY.fullmatch(line):
            with connection.cursor().copy(line) as copy:
                for row in takewhile(b"\\.\n".__ne__, script):
                    copy.write(row)
            if table[1] == b"alembic_version" and (found := schema.revision(connection)) != schema.REVISION:
                raise InputError(f"The backup has schema {found}: restore it with the geostore that wrote it.")
        elif sequence := _SEQUENCE_VALUE.match(line):
            # Unlike setval, this is undone if the restore fails.
            connection.execute(b"ALTER SEQUENCE %s RESTART WITH %d" % (sequence[1], int(sequence[2]) + 1))


def _script(path: Path, programs: Path, entries: list[str]) -> Iterator[bytes]:
    """The lines of SQL for these entries of an archive, in this order."""
    with tempfile.NamedTemporaryFile("w") as order, tempfile.TemporaryFile() as errors:
        print(*entries, sep="\n", file=order, flush=True)
        command: list[str | Path] = [programs / "pg_restore", f"--use-list={order.name}", "--file=-", path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as process:
            yield from (line for line in process.stdout or () if line.endswith(b"\n"))
        if process.returncode:
            errors.seek(0)
            reason = errors.readline().decode(errors="replace").strip()
            raise InputError(f"{path} is damaged ({reason}): use another backup. The store is unchanged.")


def _tables_in_order(connection: Connection) -> list[str]:
    """The version first, and each table after those that it refers to."""
    query = """
        SELECT relname, ARRAY(SELECT p.relname::text FROM pg_constraint JOIN pg_class p ON p.oid = confrelid
                              WHERE conrelid = t.oid AND confrelid <> t.oid) || '{alembic_version}'::text[]
        FROM pg_class t
        WHERE relnamespace = 'geostore'::regnamespace AND relkind = 'r'
            AND relname NOT IN ('store', 'alembic_version')"""
    return list(TopologicalSorter(dict(connection.execute(query).fetchall())).static_order())


def _qualified(tables: list[str]) -> str:
    return ", ".join(f'geostore."{table}"' for table in tables)


def _is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE


def _run(command: list[str | Path], environment: dict[str, str]) -> str:
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, errors="replace")
    if done.returncode:
        reason = done.stderr.strip().partition("\n")[0]
        remedy = "set GEOSTORE_PG_BIN to a folder with newer programs" if "version" in reason else "nothing was changed"
        raise GeostoreError(f"{reason}: {remedy}.")
    return done.stdout
