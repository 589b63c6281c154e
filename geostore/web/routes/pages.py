"""The map, the OpenAPI page, and the libraries that they load from installed packages."""

from pathlib import Path
from urllib.parse import urlsplit

from fastapi import APIRouter, Request, Response
from starlette.responses import FileResponse

from geostore.maps.assets import LIBRARIES, library_file
from geostore.web.problems import Refusal

STATIC_FOLDER = Path(__file__).parents[1] / "static"

# The browser itself then keeps a document's text from running, and the pages from calling other hosts.
_POLICY = "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

router = APIRouter(include_in_schema=False)


@router.get("/")
async def map_page(request: Request) -> Response:
    basemap = urlsplit(request.app.state.basemap)
    return _page("index.html", f"{_POLICY}; worker-src blob:; connect-src 'self' {basemap.scheme}://{basemap.netloc}")


@router.get("/docs")
async def openapi_page() -> Response:
    return _page("docs.html", f"{_POLICY}; style-src 'self' 'unsafe-inline'")


@router.get("/libraries/{name}")
def library(name: str) -> Response:
    if name not in LIBRARIES:
        raise Refusal(404, "Not Found")
    return FileResponse(library_file(name))


def _page(name: str, policy: str) -> Response:
    headers = {"Content-Security-Policy": policy, "Referrer-Policy": "strict-origin"}
    return FileResponse(STATIC_FOLDER / name, headers=headers)
