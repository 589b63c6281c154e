"""Says why a wait for the workers is long, and ends one that cannot succeed."""

import time
from typing import TYPE_CHECKING

from geostore import config, embedded
from geostore.errors import GeostoreError
from geostore.store.queue import workers

if TYPE_CHECKING:
    from geostore.client.session import Session

_NO_WORKER_PATIENCE_S = 60
_PROBLEM_PATIENCE_S = 10
_QUIET_S, _START_REPORT_S = 3, 6
_STARTING = "The worker is starting. The first time, it takes half a minute to compile kernels and build the gazetteer."
_NO_WORKER = "No worker is running: start one with `geostore worker`. Queued work is kept until then."


class WorkerWatch:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self._checked_at = self._reported_at = 0.0
        self._trouble: tuple[str | None, float] = None, 0.0
        self._said: set[str] = set()

    def check(self) -> None:
        if time.monotonic() - self._checked_at < 1:
            return
        self._checked_at = time.monotonic()
        if self._session.is_embedded:
            embedded.ensure_workers()
        self._session.check_workers()
        trouble, patience_s = self._find_trouble()
        if trouble != self._trouble[0]:
            self._trouble = trouble, time.monotonic()
        lasted_s = time.monotonic() - self._trouble[1]
        if trouble and lasted_s >= patience_s:
            raise GeostoreError(trouble)
        if trouble and lasted_s >= _QUIET_S and trouble not in self._said:
            self._said.add(trouble)
            self._session.reporter.say(trouble)

    def _find_trouble(self) -> tuple[str | None, float]:
        """What holds up the work, and for how many seconds to bear with it."""
        alive = workers.alive(self._session.connection)
        if not self._session.is_embedded and not alive:
            if url := config.redis_url():
                from geostore.store.server import broker

                broker.check(url)
            return _NO_WORKER, _NO_WORKER_PATIENCE_S
        if not any(worker["ready"] for worker in alive):
            self._report_start(max((worker["kernels"] for worker in alive), default=0))
            return _STARTING, 3600
        if all(worker["problem"] for worker in alive):
            return f"The worker on {alive[0]['host']} is held up. {alive[0]['problem']}", _PROBLEM_PATIENCE_S
        return None, 0

    def _report_start(self, kernels: int) -> None:
        if _STARTING not in self._said:
            self._reported_at = time.monotonic()
        elif time.monotonic() - self._reported_at >= _START_REPORT_S:
            self._reported_at = time.monotonic()
            self._session.reporter.say(f"Compiled {kernels} kernels so far.")
