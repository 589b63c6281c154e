"""A table or a query in the user's own PostgreSQL, read once in a read-only transaction."""

import codecs
import re
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import psycopg
from psycopg import pq, sql
from psycopg.abc import AdaptContext, Buffer
from psycopg.adapt import Loader

from geostore.errors import InputError
from geostore.files.opening.failures import explained, first_line
from geostore.files.opening.spool import spooled
from geostore.files.options import ReadOptions
from geostore.files.table import BATCH_ROWS, Batch, Table, distinct_names
from geostore.files.values import json_value
from geostore.postgres import use_standard_settings

_CONNECT_TIMEOUT_SECONDS = 10

# A table's name as SQL writes it, and its primary key if that is one column. Names are tried as typed, then as SQL.
_TABLE = """
SELECT format('%%I.%%I', n.nspname, c.relname),
       (SELECT attname FROM pg_index i JOIN pg_attribute a ON attrelid = indrelid AND attnum = indkey[0]
        WHERE indrelid = c.oid AND indisprimary AND indnkeyatts = 1)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.oid = coalesce(to_regclass(quote_ident(%(name)s)), to_regclass(%(name)s))
"""
_GEOMETRY_TYPES = "SELECT oid FROM pg_type WHERE typname IN ('geometry', 'geography')"


def read(url: str, options: ReadOptions, cleanup: ExitStack) -> tuple[Table, str, str]:
    """The table, its identity and its name. None of them holds the password."""
    if bool(options.table) == bool(options.query):
        raise InputError("say what to read from the database, with either --table or --query")
    url = re.sub(r"^postgres(ql)?\+\w+", "postgresql", url)
    try:
        psycopg.conninfo.conninfo_to_dict(url)
    except psycopg.Error:  # its message would repeat the password
        raise InputError("the database URL is malformed: write postgresql://user:password@host/database") from None
    name = options.table or "query"
    try:
        settings: dict[str, Any] = {"connect_timeout": _CONNECT_TIMEOUT_SECONDS, "client_encoding": "utf8"}
        with explained(name), psycopg.connect(url, **settings) as connection:
            _prepare(connection, options.encoding)
            subject, key = _table_and_key(connection, options.table) if options.table else (options.query or "", None)
            order = sql.SQL(" ORDER BY {}").format(sql.Identifier(key)).as_string() if key else ""
            query = f"SELECT * FROM {subject}{order}" if options.table else subject.strip().rstrip(";")
            table = _query_table(connection, query, cleanup)._replace(known=ReadOptions(id=key))
            server = connection.info
            return table, f"postgresql://{server.host}:{server.port}/{server.dbname}#{subject}", name
    except psycopg.errors.CharacterNotInRepertoire as error:
        raise InputError(f"{name}: {first_line(error)}: name the text's encoding, as in --encoding cp1252") from None
    except psycopg.Error as error:
        raise InputError(f"{name} cannot be read from the database: {first_line(error)}") from None


class _TimeOrText(Loader):
    """A time that Python cannot hold, such as `infinity`, a year BC or 24:00, stays as PostgreSQL writes it."""

    def __init__(self, oid: int, context: AdaptContext | None = None) -> None:
        super().__init__(oid, context)
        self._usual = psycopg.adapters.get_loader(oid, pq.Format.TEXT)(oid, context)  # type: ignore[misc]

    def load(self, data: Buffer) -> Any:
        try:
            return self._usual.load(data)
        except (psycopg.DataError, OverflowError):
            return bytes(data).decode()


def _prepare(connection: psycopg.Connection, encoding: str | None) -> None:
    connection.read_only = True
    use_standard_settings(connection)
    for time_type in ("date", "time", "timetz", "timestamp", "timestamptz", "interval"):
        connection.adapters.register_loader(time_type, _TimeOrText)
    # Such a database holds bytes in whatever encoding they came, so the user has to say if that was not UTF-8.
    if encoding and connection.info.parameter_status("server_encoding") == "SQL_ASCII":
        try:
            name = codecs.lookup(encoding).name.replace("cp", "win")
        except LookupError:
            name = encoding  # perhaps PostgreSQL's own name for it
        connection.execute("SELECT set_config('client_encoding', %s, true)", [name])


def _table_and_key(connection: psycopg.Connection, name: str) -> tuple[str, str | None]:
    if found := connection.execute(_TABLE, {"name": name}).fetchone():
        return found
    raise InputError("there is no such table or view: check the name, and put its schema before it")


def _query_table(connection: psycopg.Connection, query: str, cleanup: ExitStack) -> Table:
    geometry_types = {oid for (oid,) in connection.execute(_GEOMETRY_TYPES)}
    with connection.cursor("geostore_input") as cursor:
        cursor.execute(query.encode(connection.info.encoding))
        described = cursor.description or []
        shape = next((index for index, column in enumerate(described) if column.type_code in geometry_types), None)
        own = [index for index in range(len(described)) if index != shape]

        def cells(row: tuple[Any, ...]) -> list[Any]:
            return [json_value(row[index]) for index in own] + ([] if shape is None else [row[shape]])

        def batches() -> Iterator[Batch]:
            first_line = 1
            while rows := cursor.fetchmany(BATCH_ROWS):
                yield Batch(range(first_line, first_line + len(rows)), list(map(cells, rows)), {})
                first_line += len(rows)

        columns = distinct_names(described[index].name for index in own)
        return Table(columns, spooled(batches(), cleanup), has_geometry=shape is not None)
