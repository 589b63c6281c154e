"""The Python interface to a store. The commands and the web service are thin layers over it."""

from geostore.client.client import Client
from geostore.client.reporter import Reporter

__all__ = ["Client", "Reporter"]
