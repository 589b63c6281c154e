"""The embedded servers, each test in a home of its own."""

import os
import shutil
import signal
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import psycopg
import pytest
import redis

from geostore import config, embedded
from geostore.embedded import programs
from geostore.embedded.layout import Layout
from geostore.errors import GeostoreError

START = "from geostore import embedded; embedded.ensure_servers(); print(embedded.process_ids()['postgres'])"


@pytest.fixture
def layout(tmp_path, monkeypatch):
    monkeypatch.setenv("GEOSTORE_HOME", str(tmp_path / "home"))
    yield Layout(config.home())
    embedded.stop()
    shutil.rmtree(tmp_path)


def query(url, statement):
    with psycopg.connect(url) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchone()[0] if cursor.description else None


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_servers_are_durable_and_private(layout):
    database_url, redis_url = embedded.ensure_servers()
    for setting in ("fsync", "synchronous_commit", "full_page_writes"):
        assert query(database_url, f"SHOW {setting}") == "on"
    assert redis.from_url(redis_url.replace("redis+socket", "unix")).ping()
    for pid in embedded.process_ids().values():
        assert psutil.Process(pid).net_connections("inet") == []
    for folder in (layout.sockets, layout.data.parent, layout.log("postgres").parent):
        assert (stat.S_IMODE(folder.stat().st_mode), folder.stat().st_uid) == (0o700, os.geteuid())


def test_killed_servers_come_back_by_themselves_with_their_data(layout):
    url, _ = embedded.ensure_servers()
    query(url, "CREATE TABLE kept AS SELECT 7 AS number")
    for name in ("postgres", "redis", "postgres"):
        eventually(lambda name=name: name in embedded.process_ids())
        os.kill(killed := embedded.process_ids()[name], signal.SIGKILL)
        eventually(lambda name=name, killed=killed: embedded.process_ids().get(name, killed) != killed)
    assert query(embedded.ensure_servers()[0], "SELECT number FROM kept") == 7


def test_servers_of_a_killed_supervisor_are_adopted_and_can_be_stopped(layout):
    embedded.ensure_servers()
    first = embedded.process_ids()
    os.kill(first["supervisor"], signal.SIGKILL)
    eventually(lambda: not embedded.process_ids())
    embedded.ensure_servers()
    eventually(lambda: embedded.process_ids()["supervisor"] != first["supervisor"])
    assert embedded.process_ids()["postgres"] == first["postgres"]

    os.kill(embedded.process_ids()["supervisor"], signal.SIGKILL)
    assert embedded.stop()
    assert all(map(has_ended, first.values()))
    assert not embedded.stop()


def test_commands_that_start_at_once_share_one_server(layout):
    with ThreadPoolExecutor(3) as pool:
        pids = set(pool.map(subprocess.check_output, [[sys.executable, "-c", START]] * 3))
    assert [int(pid) for pid in pids] == [embedded.process_ids()["postgres"]]


def test_a_long_odd_home_a_strict_umask_and_settings_for_another_server(layout, monkeypatch):
    monkeypatch.setenv("GEOSTORE_HOME", str(layout.home / ("Büro 'daten', 100% #1? " * 8)))
    foreign = {"PGPORT": "1", "PGDATA": "/nowhere", "PGUSER": "other", "PGDATABASE": "other", "LC_ALL": "xx_XX"}
    subprocess.run([sys.executable, "-c", START], env=os.environ | foreign, umask=0o077, check=True)
    assert query(embedded.ensure_servers()[0], "SELECT lower('Ä')") == "ä"
    embedded.stop()
    assert not Layout(config.home()).sockets.exists()


def test_deleting_the_home_ends_its_processes(layout):
    embedded.ensure_servers()
    pids = embedded.process_ids()
    layout.home.rename(layout.home.with_name("doomed"))
    shutil.rmtree(layout.home.with_name("doomed"))
    eventually(lambda: all(map(has_ended, pids.values())))


def test_a_server_that_cannot_start_says_why_and_recovers(layout):
    embedded.ensure_servers()
    embedded.stop()
    settings = layout.data / "postgresql.auto.conf"
    settings.write_text("shared_buffers = plenty")
    with pytest.raises(GeostoreError, match="postgres does not start .*contains errors.*postgres.log"):
        embedded.ensure_servers()
    settings.write_text("")
    assert query(embedded.ensure_servers()[0], "SELECT 1") == 1


def test_data_of_another_major_version_is_left_alone(layout):
    layout.data.mkdir(parents=True)
    (layout.data / "PG_VERSION").write_text("12\n")
    with pytest.raises(GeostoreError, match="from PostgreSQL 12.*geostore backup"):
        embedded.ensure_servers()


def test_a_home_that_is_a_file_is_refused(layout):
    layout.home.touch()
    with pytest.raises(GeostoreError, match="set GEOSTORE_HOME"):
        embedded.ensure_servers()


def test_a_failed_download_is_one_line_and_is_not_taken_for_whole(layout, tmp_path, monkeypatch):
    monkeypatch.setenv("GEOSTORE_CONDA_CHANNEL", (tmp_path / "no-such-mirror").as_uri())
    monkeypatch.setattr(programs, "prefix", lambda: tmp_path / "cache" / "servers")
    with pytest.raises(GeostoreError, match=r"Could not download the servers \(.+\): check the network"):
        embedded.ensure_servers()
    assert not programs.are_installed()


def test_a_socket_folder_that_is_a_link_is_refused(layout, tmp_path):
    layout.home.mkdir()
    layout.run.symlink_to(tmp_path)
    with pytest.raises(GeostoreError, match="is a link or belongs to another user"):
        embedded.ensure_servers()
    layout.run.unlink()


def test_windows_is_told_what_to_do():
    script = "import sys, geostore; sys.platform = 'win32'; from geostore import embedded; embedded.ensure_servers()"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "GeostoreError: geostore does not run on Windows itself: install it in WSL" in done.stderr
