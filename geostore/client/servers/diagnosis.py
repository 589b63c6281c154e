"""The checks of `geostore doctor`. Each returns what it found, or raises an error that holds the remedy."""

import shutil
import time
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import NamedTuple

import psycopg

from geostore import config, embedded
from geostore.client.servers.upgrading import upgrade_embedded
from geostore.errors import GeostoreError
from geostore.store.documents import watches
from geostore.store.queue import queue, requests, workers
from geostore.store.server import broker, schema
from geostore.store.server.database import Connection, connect, explain, value

_OLDEST_POSTGRES = 15
_OLDEST_POSTGIS = (3, 3)
_LEAST_FREE_BYTES = 2 * 10**9  # the write-ahead log alone may grow by this much
_WORKER_START_S = _ANSWER_S = 30
_HEARTBEAT_S = 5  # a worker reports twice a second
_SILENT_WORKERS = f"""
    SELECT host || ':' || pid FROM geostore.workers
    WHERE seen_at BETWEEN %(since)s - interval '{workers.SILENCE_LIMIT_S} seconds' AND %(since)s"""


class Finding(NamedTuple):
    check: str
    ok: bool
    detail: str


def diagnose() -> Iterator[Finding]:
    """A check is left out if one that it depends on has failed."""
    yield from _run("disk", _disk)
    if config.is_embedded() and not (yield from _run("embedded", _embedded_servers)):
        return
    database_url, redis_url = (
        embedded.ensure_servers() if config.is_embedded() else (config.database_url(), config.redis_url())
    )
    yield from _run("redis", lambda: _redis(redis_url))
    for name, check in _DATABASE_CHECKS.items():

        def on_new_connection(check: Callable[[Connection], str] = check) -> str:
            with connect(database_url or "") as connection:
                return check(connection)

        if not (yield from _run(name, on_new_connection)) and name in ("postgres", "postgis", "schema"):
            return


def _run(name: str, check: Callable[[], str]) -> Generator[Finding, None, bool]:
    try:
        finding = Finding(name, True, check())
    except psycopg.Error as error:
        finding = Finding(name, False, str(explain(error)))
    except (GeostoreError, OSError) as error:
        finding = Finding(name, False, str(error))
    yield finding
    return finding.ok


def _disk() -> str:
    def free_bytes(folder: Path) -> int:
        return shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free

    folders = {"GEOSTORE_HOME": config.home(), "GEOSTORE_CACHE": config.cache_dir()}
    for setting, folder in folders.items():
        if (free := free_bytes(folder)) < _LEAST_FREE_BYTES:
            raise GeostoreError(f"Only {free / 1e9:.1f} GB is free for {folder}: free some space, or change {setting}.")
    return f"{free_bytes(config.home()) / 1e9:,.0f} GB free for {config.home()}"


def _embedded_servers() -> str:
    upgrade_embedded()
    embedded.ensure_workers()
    unused = ". GEOSTORE_REDIS_URL counts only with GEOSTORE_DATABASE_URL" if config.redis_url() else ""
    return f"running, with logs in {config.home() / 'logs'}{unused}"


def _redis(url: str | None) -> str:
    if url is None:
        raise GeostoreError("GEOSTORE_REDIS_URL is not set, and workers need it: set it to redis://HOST:6379/0.")
    broker.check(url)
    return "answers"


def _postgres(connection: Connection) -> str:
    version = value(connection, "SHOW server_version").split()[0]
    if connection.info.server_version < _OLDEST_POSTGRES * 10000:
        raise GeostoreError(f"PostgreSQL is version {version}: upgrade it to {_OLDEST_POSTGRES} or later.")
    if value(connection, "SHOW transaction_read_only") == "on":
        raise GeostoreError("The database is read-only: point GEOSTORE_DATABASE_URL at the primary server.")
    return f"version {version}, {value(connection, 'SELECT pg_size_pretty(pg_database_size(current_database()))')} used"


def _durability(connection: Connection) -> str:
    for setting in ("fsync", "synchronous_commit"):
        if value(connection, f"SHOW {setting}") == "off":
            raise GeostoreError(f"{setting} is off, so a crash can lose accepted documents: set it to on.")
    return "commits reach the disk"


def _postgis(connection: Connection) -> str:
    version = value(connection, "SELECT extversion FROM pg_extension WHERE extname = 'postgis'")
    if version is None:
        if value(connection, "SELECT count(*) FROM pg_available_extensions WHERE name = 'postgis'"):
            raise GeostoreError("PostGIS is not in this database: run `geostore migrate`, or CREATE EXTENSION postgis.")
        raise GeostoreError("The server has no PostGIS: install its package there, then run `geostore migrate`.")
    if tuple(map(int, version.split(".")[:2])) < _OLDEST_POSTGIS:
        raise GeostoreError(f"PostGIS is version {version}: install 3.3 or later, then ALTER EXTENSION postgis UPDATE.")
    return f"version {version}, in the schema {schema.postgis_schema(connection)}"


def _schema(connection: Connection) -> str:
    schema.check(connection)
    return f"version {schema.REVISION}"


def _workers(connection: Connection) -> str:
    since = value(connection, "SELECT now()")

    def silent() -> list[str]:
        return [name for (name,) in connection.execute(_SILENT_WORKERS, {"since": since})]

    def is_replaced() -> bool:
        embedded.ensure_workers()
        return not silent() and {worker["code_version"] for worker in workers.alive(connection)} == {
            config.code_version()
        }

    if config.is_embedded():
        _comes_true(is_replaced, _WORKER_START_S)
    elif not _comes_true(lambda: not silent(), _HEARTBEAT_S):
        raise GeostoreError(
            f"The worker {', '.join(silent())} has gone silent, so it is suspended or hangs: restart it."
        )
    if not (alive := workers.alive(connection)):
        remedy = "see its log, or run `geostore down`" if config.is_embedded() else "start one with `geostore worker`"
        raise GeostoreError(f"No worker is running: {remedy}.")
    for worker in alive:
        name = f"The worker {worker['host']}:{worker['pid']}"
        if worker["code_version"] != config.code_version():
            raise GeostoreError(f"{name} runs another version of geostore: restart it with this one.")
        if worker["problem"]:
            raise GeostoreError(f"{name} is held up. {worker['problem']}")
    if any(worker["ready"] for worker in alive):
        request_id = requests.ask(connection, {"texts": ["Lisbon"]})
        if not _comes_true(lambda: requests.collect(connection, request_id), _ANSWER_S):
            raise GeostoreError(f"No worker located a text within {_ANSWER_S} s: see their logs, and restart them.")
    return f"{len(alive)} running, for {sum(worker['processes'] for worker in alive)} tasks at a time"


def _comes_true(condition: Callable[[], object], patience_s: float) -> bool:
    deadline = time.monotonic() + patience_s
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def _queue(connection: Connection) -> str:
    if failed := len(queue.failures(connection, None)):
        raise GeostoreError(f"{failed:,} set aside after errors: `geostore failures` lists and retries them.")
    return "none failed"


def _watches(connection: Connection) -> str:
    watched = watches.every(connection)
    for watch in watched:
        if watch["problem"]:
            raise GeostoreError(f"{watch['table_name']} is not followed ({watch['problem']}): fix or unwatch it.")
    return ", ".join(watch["table_name"] for watch in watched) or "none"


_DATABASE_CHECKS = {
    "postgres": _postgres,
    "durability": _durability,
    "postgis": _postgis,
    "schema": _schema,
    "workers": _workers,
    "queue": _queue,
    "watches": _watches,
}
