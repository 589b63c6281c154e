"""The detached process that keeps PostgreSQL, Redis and the requested worker of one home running."""

import fcntl
import os
import shutil
import signal
import sys
import time
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any

from geostore.embedded import postgres, programs
from geostore.embedded.layout import Layout, read_note, write_note
from geostore.embedded.process import Launch, Supervised

_TICK_S = 0.1


class Supervisor:
    def __init__(self, layout: Layout) -> None:
        """Take over whatever an earlier supervisor left running."""
        self._layout = layout
        self._state = read_note(layout.state)
        self._worker_request = self._state.get("worker_request", {})
        self._stopping = False
        self._programs = {"postgres": _postgres(layout), "redis": _redis(layout)}
        if self._worker_request:
            self._programs["worker"] = _worker(layout, self._worker_request)
        for name, program in self._programs.items():
            program.adopt(self._state.get("pids", {}).get(name))

    def run(self, lock: int) -> None:
        """Supervise until a SIGTERM, or until the lock file is deleted: by `stop`, or with the whole home."""
        signal.signal(signal.SIGTERM, self._request_stop)
        while not self._stopping and os.fstat(lock).st_nlink:
            self._follow_worker_request()
            for program in self._programs.values():
                program.keep_running()
            self._publish_state()
            time.sleep(_TICK_S)
        self.stop_all()

    def stop_all(self) -> None:
        for program in reversed(self._programs.values()):
            program.stop()
        self._layout.state.unlink(missing_ok=True)
        self._layout.worker_request.unlink(missing_ok=True)
        if self._layout.sockets != self._layout.run:
            shutil.rmtree(self._layout.sockets, ignore_errors=True)

    def _request_stop(self, *_: object) -> None:
        self._stopping = True

    def _follow_worker_request(self) -> None:
        request = read_note(self._layout.worker_request)
        if request and request != self._worker_request:
            if "worker" in self._programs:
                self._programs["worker"].stop()
            self._programs["worker"] = _worker(self._layout, request)
            self._worker_request = request

    def _publish_state(self) -> None:
        state = {
            "pids": {"supervisor": os.getpid()} | {name: each.pid for name, each in self._programs.items() if each.pid},
            "failures": {name: program.failures for name, program in self._programs.items()},
            "worker_request": self._worker_request,
        }
        if state != self._state or not self._layout.state.exists():
            with suppress(OSError):  # a full disk must not end the supervision
                write_note(self._layout.state, state)
                self._state = state


def _postgres(layout: Layout) -> Supervised:
    return Supervised(
        programs.program("postgres"),
        layout.data,
        layout.log("postgres"),
        lambda: postgres.launch(layout),
        socket=layout.postgres_socket,
        stop_signal=signal.SIGINT,
        patience_s=120,
    )


def _redis(layout: Layout) -> Supervised:
    executable = programs.program("redis-server")
    # Redis only wakes workers, so it keeps nothing on disk.
    settings = ["--port", "0", "--unixsocket", str(layout.redis_socket), "--unixsocketperm", "700", "--save", ""]

    def launch() -> AbstractContextManager[Launch]:
        layout.secure_sockets()
        return nullcontext(Launch([str(executable), *settings], {"LC_ALL": "C"}, {}))

    return Supervised(executable, layout.run, layout.log("redis"), launch, layout.redis_socket)


def _worker(layout: Layout, request: dict[str, Any]) -> Supervised:
    launch = Launch([request["python"], "-m", "geostore", "worker"], os.environ | request["environment"], {})
    return Supervised(
        Path(request["python"]), layout.run, layout.log("worker"), lambda: nullcontext(launch), is_replaceable=True
    )


def main(home: str) -> None:
    layout = Layout(Path(home))
    lock = os.open(layout.supervisor_lock, os.O_RDWR | os.O_CREAT, 0o600)
    fcntl.flock(lock, fcntl.LOCK_EX)  # waits out a command that is only looking; the control lock keeps rivals away
    if os.fork():
        os._exit(0)  # the starting command learns that the lock is held, and is left with no child
    os.chdir("/")
    Supervisor(layout).run(lock)


if __name__ == "__main__":
    main(sys.argv[1])
