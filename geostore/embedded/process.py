"""One supervised program: start it, adopt it from a dead supervisor, stop it, and clear up after it."""

import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from geostore.errors import GeostoreError

_STEADY_AFTER_S = 20  # an exit before this is a failure to start
_SUSPENDED_LIMIT_S = 2
_LONGEST_PAUSE_S = 5
_LOG_LIMIT_BYTES = 10 << 20


class Launch(NamedTuple):
    command: list[str]
    environment: dict[str, str]
    options: dict[str, Any]  # further arguments of Popen


@dataclass
class Supervised:
    """A program's processes are known by executable and working folder together, since ids are used again."""

    executable: Path
    folder: Path
    log: Path
    launch: Callable[[], AbstractContextManager[Launch]]
    socket: Path | None = None  # A cleaner of /tmp may delete it, and only a restart brings it back.
    stop_signal: signal.Signals = signal.SIGTERM
    patience_s: float = 5
    is_replaceable: bool = False  # if it is suspended. A server is resumed, which keeps its connections.
    failures: int = 0  # failures to start, in a row
    _process: psutil.Process | None = None
    _child: subprocess.Popen[bytes] | None = None
    _started_at: float = 0
    _retry_at: float = 0
    _ran_at: float = 0

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def adopt(self, pid: int | None) -> None:
        with suppress(psutil.Error):
            if pid and self._is_mine(process := psutil.Process(pid)):
                self._process = process

    def keep_running(self) -> None:
        self._end_suspension()
        if self._process and not _is_alive(self._process):
            # Being killed is no failure to start, however soon it comes.
            failed = self._child is not None and self._child.wait() != -signal.SIGKILL
            self._note_exit(failed and time.monotonic() - self._started_at < _STEADY_AFTER_S)
        if self._process is None and time.monotonic() >= self._retry_at:
            self._start()
        elif self._process and time.monotonic() - self._started_at > _STEADY_AFTER_S:
            self.failures = 0
            if self.socket and not self.socket.exists():
                self.stop()
        with suppress(OSError):
            if self.log.stat().st_size > _LOG_LIMIT_BYTES:
                self.log.write_bytes(self.log.read_bytes()[-_LOG_LIMIT_BYTES // 10 :])

    def stop(self) -> None:
        if self._process:
            with suppress(psutil.Error):
                self._process.send_signal(self.stop_signal)
                self._process.resume()
            _wait_for_exit([self._process], self.patience_s)
            with suppress(psutil.Error):
                self._process.kill()
        self._kill_leftovers()
        if self._child:
            self._child.wait()
        self._note_exit(failed=False)

    def _end_suspension(self) -> None:
        """A process that was sent SIGSTOP looks alive, and does nothing for ever."""
        with suppress(psutil.Error):
            if self._process is None or self._process.status() != psutil.STATUS_STOPPED:
                self._ran_at = time.monotonic()
            elif time.monotonic() - self._ran_at > _SUSPENDED_LIMIT_S:
                if self.is_replaceable:
                    self._process.kill()
                else:
                    for process in (self._process, *self._process.children()):
                        process.resume()

    def _start(self) -> None:
        self._kill_leftovers()
        self._started_at = time.monotonic()
        try:
            with self.log.open("ab") as log, self.launch() as launch:
                self._child = subprocess.Popen(
                    launch.command,
                    env=launch.environment,
                    cwd=self.folder,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                    **launch.options,
                )
            self._process = psutil.Process(self._child.pid)
        except (OSError, GeostoreError) as error:
            self._note_exit(failed=True)
            with suppress(OSError), self.log.open("a") as log:
                print(error, file=log)

    def _note_exit(self, failed: bool) -> None:
        self._process = self._child = None
        self.failures = self.failures + 1 if failed else 0
        self._retry_at = time.monotonic() + min(0.1 * self.failures**2, _LONGEST_PAUSE_S)

    def _kill_leftovers(self) -> None:
        """Children outlive a parent that was killed, and would hold on to its data and its tasks."""
        leftovers = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if self._is_mine(process):
                    process.kill()
                    leftovers.append(process)
        _wait_for_exit(leftovers, self.patience_s)

    def _is_mine(self, process: psutil.Process) -> bool:
        return process.cwd() == str(self.folder) and Path(process.exe()).name == self.executable.resolve().name


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _wait_for_exit(processes: list[psutil.Process], timeout_s: float) -> None:
    # Not psutil's wait, which outwaits a zombie in a container whose first process reaps none.
    deadline = time.monotonic() + timeout_s
    while any(map(_is_alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.02)
