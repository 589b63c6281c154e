"""Real embedded servers in a temporary home, shared by the whole run."""

import os
import shutil
import subprocess
import sys
import uuid

import psycopg
import pytest
from hypothesis import settings

from geostore import embedded

pytest_plugins = ["tests.fixtures.engine", "tests.fixtures.packs", "tests.fixtures.service"]

settings.register_profile("geostore", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("geostore")


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """No test can reach the user's own store, and whatever a test starts here is stopped afterwards."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GEOSTORE_HOME", str(folder))
        patch.setenv("GEOSTORE_WORKERS", "2")
        patch.delenv("GEOSTORE_DATABASE_URL", raising=False)
        patch.delenv("GEOSTORE_REDIS_URL", raising=False)
        yield folder
        embedded.stop()
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def servers(home):
    """The URLs of PostgreSQL and Redis."""
    urls = embedded.ensure_servers()
    # No test cuts the power, and waiting for the disk takes minutes with so many databases.
    with psycopg.connect(urls[0], autocommit=True) as connection:
        connection.execute("ALTER SYSTEM SET fsync = off")
        connection.execute("SELECT pg_reload_conf()")
    return urls


@pytest.fixture(scope="session")
def new_database(servers):
    """Makes a database on the shared server, empty or a copy of another, and returns its URL."""

    def create(template="template1"):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(servers[0], autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return servers[0].replace("/geostore?", f"/{name}?")

    return create


@pytest.fixture(scope="session")
def run_geostore(home):
    """Runs a command as a user would. `env` adds to the environment, and `check` demands success."""

    def run(*arguments, env=None, stdin="", check=True, cwd=None):
        done = subprocess.run(
            [sys.executable, "-m", "geostore", *map(str, arguments)],
            env=os.environ | (env or {}),
            input=stdin,
            cwd=cwd,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert not check or done.returncode == 0, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def system_program():
    """Finds a program that pip cannot install. Without it a test is skipped, except in CI, which installs them all."""

    def find(name):
        path = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
        if path is None:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed")
        return path

    return find
