"""Times each request, and logs it in one line that holds nothing of a document, a search or a token."""

import os
import time
from collections import deque
from contextlib import suppress
from threading import Event, Thread

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from geostore.web.metrics import Metrics

_STANDARD_ERROR = 2
_WAITING_LINES = 10_000  # beyond these, the oldest are dropped
_WRITE_EVERY_S = 0.05


class RequestLog:
    """A thread does the writing, so that a log which nobody reads never holds up the server."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics
        self._lines: deque[str] = deque(maxlen=_WAITING_LINES)
        self._has_lines = Event()
        Thread(target=self._write_lines, daemon=True).start()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, send_and_note)
        finally:
            self._record(scope, status, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        # The route's pattern, such as /results/{key}. The path and the query are the caller's own words.
        route = getattr(scope.get("route"), "path", None) or (
            "/static" if scope["path"].startswith("/static/") else "-"
        )
        self._metrics.time_request(scope["method"], route, status, seconds)
        now, caller = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), (scope["client"] or "-")[0]
        self._lines.append(f"{now} {caller} {scope['method']} {route} {status} {seconds * 1000:.1f} ms\n")
        if not self._has_lines.is_set():
            self._has_lines.set()

    def _write_lines(self) -> None:
        while self._has_lines.wait():
            self._has_lines.clear()
            text = "".join([self._lines.popleft() for _ in range(len(self._lines))]).encode()
            with suppress(OSError):
                while text:  # not through sys.stderr, whose lock a blocked write would hold until the exit
                    text = text[os.write(_STANDARD_ERROR, text) :]
            time.sleep(_WRITE_EVERY_S)
