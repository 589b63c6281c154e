"""A file is sent, looked at, and then loaded while its sender follows the progress."""

import asyncio
import logging
from typing import Annotated, Any, Literal
from uuid import UUID

from fastapi import APIRouter, Query, Request, Response
from pydantic import AfterValidator, BaseModel, Field

from geostore.client import Client
from geostore.errors import GeostoreError
from geostore.files.limits import MAX_COLUMNS
from geostore.files.options import ReadOptions
from geostore.web import values
from geostore.web.backend import Backend, backend_of, follow
from geostore.web.encoding import Json
from geostore.web.problems import Refusal
from geostore.web.routes.jobs import WaitParameter
from geostore.web.uploads.holding import Upload, Uploads
from geostore.web.uploads.preview import preview

_LONGEST_NAME_BYTES = 250
_COUNTS = ("collection", "examples", "to_locate", "added", "changed", "unchanged", "corrected", "rejected", "remarked")
_FILE_BODY = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}

router = APIRouter(prefix="/uploads", tags=["Files"])


def _plain_file_name(name: str) -> str:
    if name in (".", "..") or "/" in name or "\0" in name or len(name.encode()) > _LONGEST_NAME_BYTES:
        raise ValueError(f"Give the file's own name, with no folder, in at most {_LONGEST_NAME_BYTES} bytes")
    return name


FileName = Annotated[str, Query(min_length=1, description="Such as notes.csv."), AfterValidator(_plain_file_name)]
Choice = Annotated[values.Text, Field(max_length=2000)]


class Reading(values.Strict):
    """Each is the option of `geostore geocode` that has its name. What is left out is found from the file."""

    id: Choice | None = None
    title: Choice | None = None
    text: tuple[Choice, ...] = Field(default=(), max_length=MAX_COLUMNS)
    lat: Choice | None = None
    lon: Choice | None = None
    position: Choice | None = None
    axes: Choice | None = None
    crs: Choice | None = None
    uncertainty: Choice | None = None
    within_column: Choice | None = None
    sheet: Choice | None = None
    layer: Choice | None = None
    encoding: Choice | None = None


class Order(values.Strict):
    collection: values.Name = Field(description="It is created if it is new.", examples=["scratch"])
    options: Reading = Field(Reading(), examples=[{}])
    update: bool = Field(False, description="Let its rows replace other files' documents that have the same ids.")


class State(BaseModel):
    id: UUID
    state: Literal["received", "loading", "done", "failed"]
    rows_read: int
    problem: str | None = Field(description="Why the load failed. Nothing was stored, and it can be started again.")
    load: dict[str, Any] | None = Field(description="The counts of rows, with `rejections` and `remarks` by line.")


@router.post("", status_code=201, response_model=State, openapi_extra={"requestBody": _FILE_BODY})
async def upload_file(name: FileName, request: Request) -> Response:
    """The body is the file itself. Nothing is stored until it is loaded."""
    upload = await _uploads(request).receive(name, request.stream())
    return Json(_state(upload), 201, {"Location": f"/uploads/{upload.id}"})


@router.post("/{id}/preview")
async def preview_upload(id: UUID, reading: Reading, request: Request) -> Response:
    """The file's `columns`, those that are `chosen`, its first `rows`, and any `problem` with reading it so."""
    file, options = _unused(request, id).file, ReadOptions(**reading.model_dump())
    return Json(await backend_of(request).call("previews", lambda _: preview(file, options)))


@router.post("/{id}/load", status_code=202, response_model=State)
async def load_upload(id: UUID, order: Order, request: Request, wait_s: WaitParameter = 0) -> Response:
    """Store the rows, all or none. The workers then learn from those with a position, and locate the others."""
    upload = _unused(request, id)
    upload.state, upload.rows_read, upload.problem = "loading", 0, None
    upload.loading = asyncio.create_task(_load(backend_of(request), upload, order))
    return Json(await _follow(upload, wait_s), 202)


@router.get("/{id}", response_model=State)
async def follow_upload(id: UUID, request: Request, wait_s: WaitParameter = 0) -> Response:
    """How far the load is."""
    return Json(await _follow(_uploads(request).find(id), wait_s))


@router.delete("/{id}", status_code=204)
async def drop_upload(id: UUID, request: Request) -> None:
    """Delete a file that was not loaded."""
    _uploads(request).drop(_unused(request, id))


async def _load(backend: Backend, upload: Upload, order: Order) -> None:
    def work(client: Client) -> dict[str, Any]:
        choices: dict[str, Any] = {
            "options": ReadOptions(**order.options.model_dump()),
            "update": order.update,
            "wait": False,
        }
        (load,) = client.reporting_to(upload).geocode(upload.file, collection=order.collection, **choices).loads
        lines = {name: [line._asdict() for line in getattr(load, name)] for name in ("rejections", "remarks")}
        return {name: getattr(load, name) for name in _COUNTS} | lines

    try:
        upload.load = await backend.call("loads", work)
    except GeostoreError as error:
        upload.state, upload.problem = "failed", str(error)
    except Exception:
        logging.getLogger(__name__).exception("A load failed")
        upload.state, upload.problem = "failed", "The server failed on this file: its log has the cause."
    else:
        upload.state = "done"
        upload.delete_file()


async def _follow(upload: Upload, wait_s: float) -> dict[str, Any]:
    async def read() -> dict[str, Any]:
        return _state(upload)

    return await follow(read, wait_s)


def _state(upload: Upload) -> dict[str, Any]:
    return {field: getattr(upload, field) for field in State.model_fields}


def _unused(request: Request, id: UUID) -> Upload:
    upload = _uploads(request).find(id)
    if upload.state in ("loading", "done"):
        raise Refusal(409, f"This file is already being loaded, or was: GET /uploads/{id} says how that went.", "id")
    return upload


def _uploads(request: Request) -> Uploads:
    return request.app.state.uploads
