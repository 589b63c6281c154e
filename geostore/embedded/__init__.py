"""Provides and supervises PostgreSQL, Redis and a worker for one user, on private Unix sockets."""

import sys

from geostore.errors import GeostoreError

__all__ = ["ensure_servers", "ensure_workers", "process_ids", "stop"]

if sys.platform == "win32":

    def _refuse() -> None:
        raise GeostoreError("geostore does not run on Windows itself: install it in WSL, or use docker-compose.yml.")

    ensure_servers = ensure_workers = process_ids = stop = _refuse
else:
    from geostore.embedded.control import ensure_servers, ensure_workers, process_ids, stop
