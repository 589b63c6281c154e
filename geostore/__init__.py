"""geostore learns from documents that have coordinates and puts the rest on the map."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from geostore.errors import GeostoreError

if TYPE_CHECKING:
    from geostore.client import Client
    from geostore.geocoder import Geocoder

__all__ = ["Client", "Geocoder", "GeostoreError"]

# Imported on first use: the engine takes seconds to load, and most commands do not need it.
_LAZY_MODULES = {"Client": "geostore.client", "Geocoder": "geostore.geocoder"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module 'geostore' has no attribute {name!r}")
    return getattr(import_module(_LAZY_MODULES[name]), name)
