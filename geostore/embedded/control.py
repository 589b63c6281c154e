"""What commands do with the embedded servers: make sure that they run, and stop them."""

import fcntl
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from geostore import config
from geostore.embedded import programs
from geostore.embedded.layout import Layout, read_note, write_note
from geostore.errors import GeostoreError

_PATIENCE_S = 600  # recovery after a crash can take minutes
_FAILURES_TO_GIVE_UP = 3

# A process asks once, so that two installations which share a home do not replace each other's workers for ever.
_asked_for_workers: set[Layout] = set()


def ensure_servers() -> tuple[str, str]:
    """Start PostgreSQL and Redis unless they run, and return their URLs once both answer."""
    layout = Layout(config.home())
    layout.create()
    _resume_supervisor()
    if not (_is_supervised(layout) and _servers_answer(layout)):
        with _in_control(layout):
            _wait_until(lambda: _servers_answer(layout), layout, ("postgres", "redis"))
    return layout.database_url, layout.redis_url


def ensure_workers() -> None:
    """Have a worker of this installation running, in place of any other. Cheap enough to call while waiting."""
    layout = Layout(config.home())
    if not _is_supervised(layout):
        ensure_servers()
    if layout in _asked_for_workers and layout.worker_request.exists():
        _raise_if_failing(layout, "worker", _FAILURES_TO_GIVE_UP)
        return
    request = _worker_request(layout)

    def is_running() -> bool:
        state = read_note(layout.state)
        return state.get("worker_request") == request and "worker" in state["pids"]

    if not is_running():
        with _in_control(layout):
            write_note(layout.worker_request, request)
            _wait_until(is_running, layout, ("worker",))
    _asked_for_workers.add(layout)


def process_ids() -> dict[str, int]:
    """The ids of the supervisor, `postgres`, `redis` and `worker`, as far as they run. Starts nothing."""
    layout = Layout(config.home())
    return read_note(layout.state).get("pids", {}) if _is_supervised(layout) else {}


def stop() -> bool:
    """Stop everything, keep the data, and return whether anything was running."""
    from geostore.embedded.supervisor import Supervisor

    layout = Layout(config.home())
    if not layout.run.is_dir():
        return False
    layout.create()
    _resume_supervisor()
    with _in_control(layout):
        was_running = _is_supervised(layout) or layout.state.exists()
        with layout.supervisor_lock.open("ab") as lock:
            layout.supervisor_lock.unlink()  # Its supervisor takes that as the sign to stop, even on a full disk.
            fcntl.flock(lock, fcntl.LOCK_EX)
        Supervisor(layout).stop_all()  # what a killed supervisor left behind
    return was_running


def _resume_supervisor() -> None:
    """Nothing else would, if it was suspended. To one that runs, the signal means nothing."""
    if pid := process_ids().get("supervisor"):
        with suppress(OSError):
            os.kill(pid, signal.SIGCONT)


def _worker_request(layout: Layout) -> dict[str, Any]:
    environment = {
        "GEOSTORE_HOME": str(layout.home),
        "GEOSTORE_CACHE": str(config.cache_dir()),
        "GEOSTORE_DATABASE_URL": layout.database_url,
        "GEOSTORE_REDIS_URL": layout.redis_url,
        "GEOSTORE_WORKERS": str(config.worker_processes()),
    }
    if config.INSTALL_ROOT.name not in ("site-packages", "dist-packages"):
        environment["PYTHONPATH"] = str(config.INSTALL_ROOT)
    # A virtual environment has several names for one interpreter, and commands may be started by any of them.
    python = f"{sys.prefix}/bin/python" if sys.prefix != sys.base_prefix else sys.executable
    return {"python": python, "code_version": config.code_version(), "environment": environment}


def _start_supervisor(layout: Layout) -> None:
    from geostore.embedded import postgres

    print(f"Starting PostgreSQL and Redis in {layout.home}. They run until `geostore down`.", file=sys.stderr)
    postgres.ensure_cluster(layout)
    with layout.log("supervisor").open("ab") as log:
        subprocess.run(
            [sys.executable, "-m", "geostore.embedded.supervisor", layout.home],
            cwd=config.INSTALL_ROOT,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            umask=0o077,
        )
    if not _is_supervised(layout):
        raise _failure(layout, "supervisor")


def _wait_until(is_ready: Callable[[], bool], layout: Layout, names: tuple[str, ...]) -> None:
    programs.install()
    earlier = read_note(layout.state).get("failures", {})
    deadline = time.monotonic() + _PATIENCE_S
    while time.monotonic() < deadline:
        if not _is_supervised(layout):
            _start_supervisor(layout)
            earlier = read_note(layout.state).get("failures", {})
        if is_ready():
            return
        for name in names:  # only a failure seen from here counts: the user may have just removed its cause
            _raise_if_failing(layout, name, max(earlier.get(name, 0) + 1, _FAILURES_TO_GIVE_UP))
        time.sleep(0.02)
    raise _failure(layout, names[0])


def _raise_if_failing(layout: Layout, name: str, failures: int) -> None:
    state = read_note(layout.state)
    if state.get("failures", {}).get(name, 0) >= failures and name not in state["pids"]:
        raise _failure(layout, name)


def _failure(layout: Layout, name: str) -> GeostoreError:
    log = layout.log(name)
    lines = log.read_text(errors="replace").strip().splitlines()[-5:] if log.exists() else []
    causes = [line for line in lines if "FATAL" in line or "PANIC" in line] or lines or ["no message"]
    return GeostoreError(f"The embedded {name} does not start ({causes[-1].strip()}): see {log}.")


def _servers_answer(layout: Layout) -> bool:
    from psycopg import pq

    with socket.socket(socket.AF_UNIX) as redis:
        if redis.connect_ex(str(layout.redis_socket)):
            return False
    return pq.PGconn.ping(layout.database_url.encode()) == pq.Ping.OK


def _is_supervised(layout: Layout) -> bool:
    try:
        with layout.supervisor_lock.open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


@contextmanager
def _in_control(layout: Layout) -> Iterator[None]:
    with layout.control_lock.open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
