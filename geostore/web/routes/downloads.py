"""The rows that pass the filters, as the file that `geostore export` would write."""

import re
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO, Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from starlette.responses import StreamingResponse

from geostore.client import Client
from geostore.web.backend import backend_of
from geostore.web.routes.results import Selected

_CHUNK_BYTES = 1 << 20
_FILE_TYPE = "application/octet-stream"  # so that a browser saves a map, and never runs it as one of the server's pages

router = APIRouter(tags=["Files"])


class Wanted(Selected):
    format: Literal["csv", "tsv", "xlsx", "geojson", "gpkg", "kml", "parquet", "jsonl", "json", "html"] = "csv"


@router.get("/download", response_class=Response, responses={200: {"content": {_FILE_TYPE: {}}}})
async def download(wanted: Annotated[Wanted, Query()], request: Request) -> Response:
    """A file with the rows that pass the filters. With no filter, it also has the rejected and the queued rows."""
    stem = re.sub(r"\W+", "-", wanted.collection).strip("-")[:50] or "results"
    name = f"{stem}-located.{wanted.format}"

    def write(client: Client) -> tuple[IO[bytes], int]:
        """The open file outlives its folder, so nothing is left behind however the request ends."""
        with tempfile.TemporaryDirectory(prefix="geostore-download-") as folder:
            path = Path(folder, name)
            client.export(wanted.collection, path, **wanted.as_filter()._asdict())
            return path.open("rb"), path.stat().st_size

    file, size = await backend_of(request).call("downloads", write, wanted.collection)
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name)}", "Content-Length": str(size)}
    return StreamingResponse(_chunks(file), headers=headers, media_type=_FILE_TYPE)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from iter(partial(file.read, _CHUNK_BYTES), b"")
