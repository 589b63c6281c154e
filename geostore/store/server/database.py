"""Connections to PostgreSQL, and what every query module needs of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import orjson
import psycopg
from psycopg import errors, pq
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq.abc import PGresult
from psycopg.rows import dict_row
from psycopg.types.json import JsonbDumper, set_json_dumps, set_json_loads
from psycopg.types.string import BytesBinaryDumper

from geostore.errors import GeostoreError, InputError
from geostore.postgres import use_standard_settings

Connection = psycopg.Connection[Any]
Parameters = Sequence[Any] | Mapping[str, Any] | None
Rows = Iterable[Sequence[Any]]

WORK_CHANNEL = "geostore_work"
RESULTS_CHANNEL = "geostore_results"

# Keepalives end a wait on a link that has been cut, which the operating system would let last for two hours.
_DEFAULTS = {
    "application_name": "geostore",
    "connect_timeout": 10,
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "keepalives_count": 3,
}

# An expression that puts PostGIS on the search path for the rest of a transaction, in whichever schema it is.
USE_POSTGIS = """set_config('search_path', concat_ws(', ', nullif(current_setting('search_path'), ''), (
    SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'postgis')), true)"""


class NotFoundError(InputError):
    """There is no collection, document or job of that name."""


def connect(url: str) -> Connection:
    """A connection that keeps no state between transactions, so that PgBouncer can pool it."""
    settings: dict[str, Any] = {**_DEFAULTS, **_parse(url)}
    settings["client_encoding"] = "utf8"
    connection = psycopg.connect(**settings, autocommit=True, prepare_threshold=None)
    use_standard_settings(connection)
    connection.adapters.register_dumper(dict, JsonbDumper)
    connection.adapters.register_dumper(None, BytesBinaryDumper)  # for COPY, which otherwise gets one in Python
    set_json_loads(orjson.loads, connection)
    set_json_dumps(lambda value: orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY), connection)
    return connection


def explain(error: psycopg.Error) -> GeostoreError:
    """A database error as one line that says what to do."""
    cause = " ".join((error.diag.message_primary or str(error).partition("\n")[0]).split())
    if isinstance(error, errors.DiskFull) or "No space left" in cause:
        return GeostoreError("The database's disk is full. What was accepted is safe: free some space and try again.")
    if isinstance(error, errors.NoDataFound):
        return NotFoundError(cause)
    if isinstance(error, errors.InvalidParameterValue):
        return InputError(cause)
    if isinstance(error, errors.DeadlockDetected) or error.diag.constraint_name == "documents_by_id":
        return GeostoreError("Something else changed the same documents just then, and this was not stored: try again.")
    if is_outage(error):
        return GeostoreError(
            f"PostgreSQL cannot be reached ({cause}). Check that it runs, and GEOSTORE_DATABASE_URL if that is set."
        )
    return GeostoreError(f"PostgreSQL reports: {cause}")


def is_outage(error: psycopg.Error) -> bool:
    """Whether the server is gone or restarting, so that the same work may succeed on a new connection."""
    return isinstance(error, psycopg.OperationalError) and (error.sqlstate or "08").startswith(("08", "57P"))


def value(connection: Connection, query: str, parameters: Parameters = None) -> Any:
    """The first column of the first row, or None."""
    row = connection.execute(query, parameters).fetchone()
    return row[0] if row else None


def run_blocking(
    connection: Connection, query: bytes, arguments: Sequence[bytes | None], formats: Sequence[int] | None = None
) -> PGresult:
    """A query with parameters $1, $2..., and its binary result, for a thread that works beside a busy one.

    libpq's blocking call sends and waits without the GIL. psycopg's own loop needs the GIL for every few kilobytes, and
    PostgreSQL would stand idle each time that it waited for it.
    """
    result = connection.pgconn.exec_params(query, arguments, param_formats=formats, result_format=pq.Format.BINARY)
    if result.status != pq.ExecStatus.TUPLES_OK:
        is_cut_off = connection.pgconn.status == pq.ConnStatus.BAD
        raise errors.OperationalError(result.get_error_message()) if is_cut_off else errors.error_from_result(result)
    return result


def records(connection: Connection, query: str, parameters: Parameters = None) -> list[dict[str, Any]]:
    return connection.cursor(row_factory=dict_row).execute(query, parameters).fetchall()


def update_row(connection: Connection, table: str, id: int, fields: Mapping[str, Any]) -> None:
    assignments = ", ".join(f"{field} = %s" for field in fields)
    connection.execute(f"UPDATE geostore.{table} SET {assignments} WHERE id = %s", [*fields.values(), id])


def key_array(keys: Iterable[int]) -> str:
    """Keys as an array literal, which is several times faster to send than a list. Cast it to bigint[]."""
    return "{" + orjson.dumps(list(keys)).decode()[1:-1] + "}"


def copy_rows(connection: Connection, table: str, types: Mapping[str, str], rows: Rows) -> None:
    """Binary COPY. `types` says how each column's values are sent: a json column takes its text as bytea."""
    with connection.cursor().copy(f"COPY geostore.{table} ({', '.join(types)}) FROM STDIN (FORMAT BINARY)") as copy:
        copy.set_types(list(types.values()))
        for row in rows:
            copy.write_row(row)


def draw_ids(connection: Connection, table: str, column: str, count: int) -> list[int]:
    """Ids for rows that are about to be copied in."""
    query = """
        WITH owner AS MATERIALIZED (SELECT pg_get_serial_sequence(%s, %s)::regclass AS sequence)
        SELECT json_agg(nextval((SELECT sequence FROM owner))) FROM generate_series(1, %s)"""
    return value(connection, query, [f"geostore.{table}", column, count]) or []


@contextmanager
def brief_transaction(connection: Connection) -> Iterator[None]:
    """For a worker's writes. If its machine vanishes midway, the server ends the transaction and frees its locks."""
    with connection.transaction():
        # The first covers a silence between statements, and the others one in the middle of a COPY.
        connection.execute("""
            SET LOCAL idle_in_transaction_session_timeout = '30s'; SET LOCAL tcp_user_timeout = '30s';
            SET LOCAL tcp_keepalives_idle = 10; SET LOCAL tcp_keepalives_interval = 5""")
        yield


@contextmanager
def indexed_transaction(connection: Connection) -> Iterator[None]:
    """For look-ups by key in tables whose size changes faster than the planner's statistics."""
    with brief_transaction(connection):
        connection.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
        yield


@contextmanager
def snapshot(connection: Connection) -> Iterator[None]:
    """Every query inside sees the store as it was at the first. Inside another transaction, that one's rules hold."""
    if connection.info.transaction_status != pq.TransactionStatus.IDLE:
        yield
        return
    with connection.transaction():
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off")
        yield


def wake_workers(connection: Connection) -> None:
    """Takes effect when the transaction commits."""
    connection.execute(f"NOTIFY {WORK_CHANNEL}")


def _parse(url: str) -> dict[str, Any]:
    try:
        return conninfo_to_dict(url.replace("postgresql+psycopg://", "postgresql://", 1))
    except psycopg.ProgrammingError:
        # The driver's message may quote the password.
        raise InputError("GEOSTORE_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE.") from None
