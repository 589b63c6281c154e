"""Where the scripts and styles of the pages are: our shared ones, and the libraries in installed packages."""

from importlib.metadata import distribution
from pathlib import Path

SHARED_FOLDER = Path(__file__).with_name("static")
LIBRARIES = {
    "maplibre-gl.js": ("maplibre", "maplibre/srcjs"),
    "maplibre-gl.css": ("maplibre", "maplibre/srcjs"),
    "swagger-ui-bundle.js": ("fastapi-swagger", "fastapi_swagger/resources"),
    "swagger-ui.css": ("fastapi-swagger", "fastapi_swagger/resources"),
}


def library_file(name: str) -> Path:
    package, folder = LIBRARIES[name]
    return Path(str(distribution(package).locate_file(f"{folder}/{name}")))
