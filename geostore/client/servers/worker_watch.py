"""Says why a wait for the workers is long, and ends one that cannot succeed."""

import math
import time
from contextlib import ExitStack

from geostore import config, embedded
from geostore.client.reporter import Progress, Reporter
from geostore.errors import GeostoreError
from geostore.store.models import versions
from geostore.store.queue import workers
from geostore.store.server.database import Connection

_NO_WORKER_PATIENCE_S = 60
_PROBLEM_PATIENCE_S = 10
_SILENCE_PATIENCE_S = 300
_QUIET_S = 3
_STARTING = "The worker is starting. The first time, it takes half a minute to compile kernels and build the gazetteer."
_SILENT = "The worker hangs: run `geostore down`, and then this again. Queued work is kept."
_NO_WORKER = "No worker is running: start one with `geostore worker`. Queued work is kept until then."


def check_versions(connection: Connection) -> None:
    """Raise if there are workers and all of them run other code."""
    alive = workers.alive(connection)
    if alive and all(worker["code_version"] != config.code_version() for worker in alive):
        raise GeostoreError(
            f"The worker on {alive[0]['host']} runs another version of geostore: restart it with this one."
        )


class WorkerWatch:
    def __init__(self, is_embedded: bool, reporter: Reporter) -> None:
        self._is_embedded, self._reporter = is_embedded, reporter
        self._checked_at = 0.0
        self._trouble: tuple[str | None, float] = None, 0.0
        self._heard_at = time.monotonic()
        self._said: set[str] = set()
        self._bar = ExitStack()
        self._show_start: Progress | None = None

    def close(self) -> None:
        self._bar.close()
        self._show_start = None

    def check(self, connection: Connection) -> None:
        if time.monotonic() - self._checked_at < 1:
            return
        self._checked_at = time.monotonic()
        if self._is_embedded:
            embedded.ensure_workers()
        else:
            check_versions(connection)
        trouble, patience_s = self._find_trouble(connection)
        if trouble != self._trouble[0]:
            self._trouble = trouble, time.monotonic()
        lasted_s = time.monotonic() - self._trouble[1]
        if trouble and lasted_s >= patience_s:
            raise GeostoreError(trouble)
        if trouble and lasted_s >= _QUIET_S and trouble not in self._said:
            self._said.add(trouble)
            self._reporter.say(trouble)

    def _find_trouble(self, connection: Connection) -> tuple[str | None, float]:
        """What holds up the work, and for how many seconds to bear with it."""
        alive = workers.alive(connection)
        if not self._is_embedded and not alive:
            if url := config.redis_url():
                from geostore.store.server import broker

                broker.check(url)
            return _NO_WORKER, _NO_WORKER_PATIENCE_S
        self._heard_at = time.monotonic() if alive else self._heard_at
        if time.monotonic() - self._heard_at > _SILENCE_PATIENCE_S:  # even one that is starting reports that it lives
            return _SILENT, 0
        if not any(worker["ready"] for worker in alive):
            self._report_start(max((worker["kernels"] for worker in alive), default=0))
            return _STARTING, 3600
        self.close()
        if all(worker["problem"] for worker in alive):
            return f"The worker on {alive[0]['host']} is held up. {alive[0]['problem']}", _PROBLEM_PATIENCE_S
        return versions.why_waiting(connection), math.inf

    def _report_start(self, kernels: int) -> None:
        from geostore.methods.precompiling import listed_kernels

        if _STARTING in self._said:
            if not self._show_start:
                self._show_start = self._bar.enter_context(self._reporter.bar("Compiling"))
            self._show_start(kernels, len(listed_kernels()))
