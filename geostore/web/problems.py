"""Every refusal has one shape: a line that names the cause and the remedy, and the field at fault if there is one."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from geostore.errors import GeostoreError, InputError
from geostore.files.values import storable


class Problem(BaseModel):
    detail: str
    field: str | None = Field(description="The field or parameter at fault, such as `documents.3.id`.")


class Refusal(HTTPException):
    def __init__(self, status: int, detail: str, field: str | None = None) -> None:
        super().__init__(status, detail)
        self.field = field


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    422: {"model": Problem, "description": "A value cannot be used."},
    "default": {"model": Problem, "description": "Any other refusal."},
}


def response(
    status: int, detail: str, field: str | None = None, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    return JSONResponse({"detail": storable(detail), "field": field and storable(field)}, status, headers)


def handle_in(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, GeostoreError, Exception):
        app.add_exception_handler(kind, _respond)


async def _respond(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        return response(422, *_describe(error.errors()[0]))
    if isinstance(error, HTTPException) and error.status_code == 400:
        return response(422, "The body cannot be read: send JSON in UTF-8.", "body")
    if isinstance(error, HTTPException):
        return response(error.status_code, error.detail, getattr(error, "field", None), error.headers)
    if isinstance(error, GeostoreError):
        return response(422 if isinstance(error, InputError) else 503, str(error))
    return response(500, "The server failed on this request: its log has the cause.")


def _describe(error: Mapping[str, Any]) -> tuple[str, str]:
    """The value itself is never quoted, since it may be a whole document."""
    if error["type"] == "json_invalid":
        return f"The body is not JSON: {error['ctx']['error']} (character {error['loc'][-1]}).", "body"
    field = ".".join(map(str, error["loc"][1:]))[:200] or "body"
    if field == "body" and error["type"] != "value_error":
        return "The body must be a JSON object: /docs lists its fields.", field
    if error["type"] == "extra_forbidden":
        return f"{field}: There is no such field: /docs lists them.", field
    return f"{field}: {error['msg'].removeprefix('Value error, ').rstrip('.')}.", field
