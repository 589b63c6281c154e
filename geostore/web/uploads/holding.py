"""Keeps uploaded files in private temporary folders until they are loaded, dropped or forgotten."""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from starlette.requests import ClientDisconnect

from geostore.client import Reporter
from geostore.client.reporter import Progress
from geostore.files.rows import SentFile
from geostore.web.problems import Refusal

KEPT_HOURS = 2
MOST_HELD = 10


@dataclass
class Upload(Reporter):
    """It is also the reporter of its own load."""

    id: UUID
    file: SentFile
    state: str = "received"  # then loading, and done or failed
    rows_read: int = 0
    problem: str | None = None
    load: dict[str, Any] | None = None
    loading: asyncio.Task[None] | None = None

    @contextmanager
    def progress(self, activity: str) -> Iterator[Progress]:
        yield lambda done, total: setattr(self, "rows_read", done)

    def delete_file(self) -> None:
        shutil.rmtree(self.file.path.parent, ignore_errors=True)


class Uploads:
    """Only the server's event loop calls it."""

    def __init__(self) -> None:
        self._held: dict[UUID, Upload] = {}

    async def receive(self, name: str, chunks: AsyncIterator[bytes]) -> Upload:
        # A page that was closed leaves its file behind, which must not keep the next one out.
        unloaded = [each for each in self._held.values() if each.state in ("received", "failed")]
        if len(unloaded) >= MOST_HELD:
            self.drop(unloaded[0])
        if sum(each.state == "loading" for each in self._held.values()) >= MOST_HELD:
            raise Refusal(429, f"{MOST_HELD} files are already being loaded: send this one when they are done.")
        upload = Upload(uuid4(), SentFile(Path(tempfile.mkdtemp(prefix="geostore-upload-"), name)))
        self._held[upload.id] = upload
        try:
            await _save(chunks, upload.file.path)
        except BaseException:
            self.drop(upload)
            raise
        self._expire_later(upload)
        return upload

    def find(self, id: UUID) -> Upload:
        if id not in self._held:
            cause = f"It keeps the last {MOST_HELD} for {KEPT_HOURS} hours, or until it stops"
            raise Refusal(404, f"The server does not have this file. {cause}: send it again.", "id")
        return self._held[id]

    def drop(self, upload: Upload) -> None:
        self._held.pop(upload.id, None)
        upload.delete_file()

    def drop_all(self) -> None:
        for upload in list(self._held.values()):
            self.drop(upload)

    def _expire_later(self, upload: Upload) -> None:
        def expire() -> None:
            (self._expire_later if upload.state == "loading" else self.drop)(upload)

        asyncio.get_running_loop().call_later(KEPT_HOURS * 3600, expire)


async def _save(chunks: AsyncIterator[bytes], path: Path) -> None:
    try:
        with path.open("wb") as stream:
            async for chunk in chunks:
                await asyncio.to_thread(stream.write, chunk)
    except ClientDisconnect:
        raise Refusal(422, "The file did not arrive whole: send it again.", "body") from None
    except OSError as error:
        raise Refusal(507, f"The server cannot keep the file ({error.strerror}): free some space there.") from None
