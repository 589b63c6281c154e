"""Provides and supervises PostgreSQL, Redis and a worker for one user, on private Unix sockets."""

import sys

from geostore.errors import GeostoreError

__all__ = ["ensure_servers", "ensure_workers", "process_ids", "stop"]

if sys.platform == "win32":

    def _refuse() -> None:
        raise GeostoreError(
            "There are no embedded servers for Windows: use WSL or docker-compose.yml, "
            "or set GEOSTORE_DATABASE_URL and GEOSTORE_REDIS_URL to your own PostGIS and Redis."
        )

    ensure_servers = ensure_workers = process_ids = stop = _refuse
else:
    from geostore.embedded.control import ensure_servers, ensure_workers, process_ids, stop
