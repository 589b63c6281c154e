"""Redis, which only carries the tasks that wake workers: from its URL to the settings that Celery needs."""

import ssl
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

import kombu
from kombu.exceptions import OperationalError
from kombu.utils.url import parse_url as kombu_options
from redis.connection import parse_url as redis_options

from geostore.errors import GeostoreError

_MALFORMED = "GEOSTORE_REDIS_URL must look like redis://HOST:6379/0."
_TRANSPORT_OPTIONS = (
    *("socket_timeout", "socket_connect_timeout", "socket_keepalive", "retry_on_timeout"),
    *("health_check_interval", "max_connections", "client_name"),
)
_TLS_OPTIONS = (
    *("ssl_ca_certs", "ssl_ca_path", "ssl_certfile", "ssl_keyfile", "ssl_password"),
    *("ssl_cert_reqs", "ssl_check_hostname"),
)
_DATABASE_OPTIONS = ("db", "virtual_host")


class Broker(NamedTuple):
    url: str
    transport_options: dict[str, Any]
    tls: dict[str, Any] | None


def settings(url: str) -> Broker:
    """Left to itself, Celery fails on most options of a Redis URL, and verifies no certificate."""
    address, _, query = url.partition("?")
    given = dict(parse_qsl(query))
    known = (*_TRANSPORT_OPTIONS, *_TLS_OPTIONS, *_DATABASE_OPTIONS)
    if set(given) - set(known):  # not named, since it may be the end of a password
        raise GeostoreError(f"GEOSTORE_REDIS_URL has an unknown option after its `?`: choose from {', '.join(known)}.")

    def query_of(names: tuple[str, ...]) -> str:
        return urlencode({name: given[name] for name in names if name in given})

    try:
        transport_options = {"socket_connect_timeout": 5} | redis_options(f"redis://?{query_of(_TRANSPORT_OPTIONS)}")
    except ValueError as error:
        raise GeostoreError(f"GEOSTORE_REDIS_URL cannot be used ({error}): give that option a number.") from None
    tls = kombu_options(f"redis://?{query_of(_TLS_OPTIONS)}").get("ssl")
    if tls or address.lower().startswith("rediss:"):
        tls = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True} | (tls or {})
        if tls["ssl_cert_reqs"] is None:
            raise GeostoreError("ssl_cert_reqs in GEOSTORE_REDIS_URL must be `required`, `optional` or `none`.")
        if tls["ssl_cert_reqs"] == ssl.CERT_NONE:
            tls["ssl_check_hostname"] = False
    if database := given.get("db") or given.get("virtual_host"):
        scheme, _, rest = address.partition("://")
        is_socket = scheme.endswith("socket")
        address = f"{address}?virtual_host={database}" if is_socket else f"{scheme}://{rest.split('/')[0]}/{database}"
    return Broker(address, transport_options, tls)


def check(url: str) -> None:
    broker = settings(url)
    try:
        with kombu.Connection(broker.url, ssl=broker.tls, transport_options=broker.transport_options) as connection:
            if connection.transport.driver_type != "redis":
                raise ValueError
            connection.ensure_connection(max_retries=0)
    except (KeyError, ValueError, ImportError):
        raise GeostoreError(_MALFORMED) from None
    except OperationalError as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise GeostoreError(
                f"Redis's certificate is not trusted ({error}). Use the host name that it was issued for, and if a "
                "private authority issued it, add ?ssl_ca_certs=FILE to GEOSTORE_REDIS_URL."
            ) from None
        raise GeostoreError(f"Redis cannot be reached ({error}). Check that it runs, and GEOSTORE_REDIS_URL.") from None
