"""Stores as a managed server has them: no superuser, and PostGIS in a schema that is not on the search path."""

import os
import shutil
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from geostore.embedded.account import unprivileged
from geostore.store.server import schema
from geostore.store.server.database import connect


@pytest.fixture(scope="session")
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 300
        while not (outcome := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return outcome

    return wait


@pytest.fixture(scope="session")
def system_server(system_program, eventually):
    """The operating system's own PostgreSQL, which is older than the embedded one, on a private socket."""
    system_program("pg_lsclusters")
    extensions = sorted(Path("/usr/share/postgresql").glob("*/extension/postgis.control"))
    programs = Path("/usr/lib/postgresql", extensions[0].parts[4], "bin") if extensions else Path("postgis")
    initdb = system_program(str(programs / "initdb"))
    folder = Path(tempfile.mkdtemp(dir="/tmp"))
    with unprivileged(folder / "data", folder / "sockets") as ((data, sockets), options):
        options |= {"cwd": "/", "env": {"PATH": os.defpath}, "stdout": subprocess.DEVNULL}
        subprocess.run(
            [initdb, "-D", data, "-U", "admin", "-A", "trust", "--locale=C.UTF-8", "-N"], check=True, **options
        )
        command = [programs / "postgres", "-D", data, "-k", sockets, "--listen_addresses=", "--log_min_messages=panic"]
        server = subprocess.Popen(command, **options)
    url = f"postgresql://admin@/postgres?host={folder}/sockets&port=5432"
    eventually(lambda: psycopg.pq.PGconn.ping(url.encode()) == psycopg.pq.Ping.OK)
    yield url
    server.send_signal(2)
    server.wait()
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def managed_database():
    """Given an administrator's URL, makes a database that is not yet migrated, and returns its owner's URL."""

    def create(admin_url):
        name = f"managed_{uuid.uuid4().hex}"
        with connect(admin_url) as admin:
            admin.execute(f"CREATE ROLE {name} LOGIN")
            admin.execute(f"CREATE DATABASE {name} OWNER {name}")
        with connect(make_conninfo(admin_url, dbname=name)) as admin:
            admin.execute("CREATE SCHEMA gis; GRANT USAGE ON SCHEMA gis TO PUBLIC; CREATE EXTENSION postgis SCHEMA gis")
        return make_conninfo(admin_url, dbname=name, user=name)

    return create


@pytest.fixture(scope="session", params=["embedded", "system"])
def admin_url(request):
    return (
        request.getfixturevalue("servers")[0]
        if request.param == "embedded"
        else request.getfixturevalue("system_server")
    )


@pytest.fixture(scope="session")
def owner_url(admin_url, managed_database):
    url = managed_database(admin_url)
    schema.migrate(url)
    return url


@pytest.fixture
def db(owner_url):
    """A connection whose work is rolled back. No worker serves this store."""
    with connect(owner_url) as connection, connection.transaction(force_rollback=True):
        yield connection


@pytest.fixture
def column(db):
    return lambda query, *parameters: [row[0] for row in db.execute(query, parameters or None)]


@pytest.fixture
def refused(db):
    def check(query, message):
        with pytest.raises(psycopg.Error, match=message), db.transaction():
            db.execute(query)

    return check
