"""The application: its routes behind its guard."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from geostore.client import Client
from geostore.errors import InputError
from geostore.maps.assets import SHARED_FOLDER
from geostore.web import problems
from geostore.web.backend import Backend
from geostore.web.guard import MAX_BODY_BYTES, Guard
from geostore.web.metrics import Metrics
from geostore.web.request_log import RequestLog
from geostore.web.routes import (
    backdrop,
    downloads,
    jobs,
    learning,
    locating,
    lookup,
    nominatim,
    pages,
    results,
    state,
    uploads,
)
from geostore.web.uploads.holding import Uploads

_TILE_URL = re.compile(r"https?://[\w.-]+(:\d+)?/(?=.*\{z\})(?=.*\{x\})(?=.*\{y\})\S+", re.ASCII)
_DESCRIPTION = f"""Learns from documents that have coordinates and puts the rest on the [map](/).

Bodies are JSON of at most {MAX_BODY_BYTES // 1_000_000} MB. A refusal has `detail`, and the `field` at fault."""


def create_app(client: Client, token: str | None, basemap: str) -> ASGIApp:
    if not _TILE_URL.fullmatch(basemap):
        raise InputError("A basemap is the URL of raster tiles, such as https://tiles.example.org/{z}/{x}/{y}.png.")
    app = FastAPI(
        title="geostore",
        version=version("geostore"),
        description=_DESCRIPTION,
        docs_url=None,  # FastAPI's own pages load their scripts from another host
        redoc_url=None,
        lifespan=_leaving_no_files,
        responses=problems.DOCUMENTED,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.backend, app.state.basemap = Backend(client), basemap
    app.state.metrics, app.state.uploads = Metrics(), Uploads()
    problems.handle_in(app)
    for routes in (locating, lookup, nominatim, jobs, uploads, downloads, results, learning, state, backdrop, pages):
        app.include_router(routes.router)
    app.mount("/static/shared", StaticFiles(directory=SHARED_FOLDER))
    app.mount("/static", StaticFiles(directory=pages.STATIC_FOLDER))
    if token:
        description = app.openapi()
        description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        description["security"] = [{"token": []}]
    return RequestLog(Guard(app, token), app.state.metrics)


@asynccontextmanager
async def _leaving_no_files(app: FastAPI) -> AsyncIterator[None]:
    yield
    app.state.uploads.drop_all()
