"""The Python interface to a store. The commands and the web service are thin layers over it."""

from geostore.client.client import Client
from geostore.client.reporter import Reporter
from geostore.store.collections import MAX_NAME_LENGTH
from geostore.store.results.filters import Filter
from geostore.store.results.results import EXCERPT_CHARACTERS
from geostore.store.server.database import NotFoundError

__all__ = ["EXCERPT_CHARACTERS", "MAX_NAME_LENGTH", "Client", "Filter", "NotFoundError", "Reporter"]
