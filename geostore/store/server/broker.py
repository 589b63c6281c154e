"""Redis, which only carries the tasks that wake workers."""

import kombu
from kombu.exceptions import OperationalError

from geostore.errors import GeostoreError


def check(url: str) -> None:
    try:
        with kombu.Connection(url, connect_timeout=5, transport_options={"socket_connect_timeout": 5}) as connection:
            if connection.transport.driver_type != "redis":
                raise ValueError
            connection.ensure_connection(max_retries=0)
    except (KeyError, ValueError, ImportError):
        raise GeostoreError("GEOSTORE_REDIS_URL must look like redis://HOST:6379/0.") from None
    except OperationalError as error:
        raise GeostoreError(f"Redis cannot be reached ({error}). Check that it runs, and GEOSTORE_REDIS_URL.") from None
