"""What stored models were made with, and which of them the workers can no longer use."""

from typing import NamedTuple
from uuid import UUID

from geostore.errors import GeostoreError
from geostore.store.gazetteer.packs import VERSION as PACKS
from geostore.store.server.database import Connection, value

_UNFINISHED = "SELECT FROM geostore.model_versions WHERE collection_id = c.id AND state IN ('waiting', 'training')"
_WITH_ACTIVE = "geostore.collections c JOIN geostore.model_versions active ON active.id = c.active_model_id"
_MADE_WITH = "(%(format_version)s::int, %(gazetteer_version)s::text)"

# The collections whose documents and texts wait, because the model that would answer them is being trained again.
AWAITING_A_MODEL = f"SELECT c.id FROM {_WITH_ACTIVE} WHERE active.outdated IS NOT NULL AND EXISTS ({_UNFINISHED})"


class OutdatedModel(GeostoreError):
    """A collection's model has to be trained again, which the workers do by themselves."""


class Engine(NamedTuple):
    """What an installation makes models with. It can read only those that were made with the same."""

    format_version: int
    gazetteer_version: str

    def __str__(self) -> str:
        return f"{self.format_version}-{self.gazetteer_version}"


def report_engine(connection: Connection, worker_id: UUID, engine: Engine) -> None:
    query = "UPDATE geostore.workers SET engine = %(engine)s WHERE id = %(id)s AND engine IS DISTINCT FROM %(engine)s"
    connection.execute(query, {"id": worker_id, "engine": str(engine)})


def hosts_by_engine(connection: Connection) -> list[str]:
    """One worker's host for each engine that is in use."""
    query = "SELECT min(host) FROM geostore.workers WHERE engine IS NOT NULL GROUP BY engine ORDER BY 1"
    return [host for (host,) in connection.execute(query)]


def adopt(connection: Connection, engine: Engine) -> None:
    """Make this the store's engine: note why each model of another is outdated, and the starter's answers too."""
    reason = """
        CASE WHEN format_version <> %(format_version)s THEN 'another version of geostore made it'
             WHEN gazetteer_version IS DISTINCT FROM %(gazetteer_version)s THEN 'the gazetteer has changed' END"""
    query = f"""
        UPDATE geostore.model_versions SET outdated = {reason}
        WHERE state = 'ready' AND outdated IS DISTINCT FROM {reason}"""
    connection.execute(query, engine._asdict())
    # The starter's answers name no model, so `refresh` and `geocode` tell old ones by the version of the places.
    query = """
        WITH changed AS (UPDATE geostore.store SET engine = %(engine)s WHERE engine IS DISTINCT FROM %(engine)s
                         RETURNING engine)
        UPDATE geostore.collections c SET places_version = (extract(epoch FROM clock_timestamp()) * 1e6)::bigint + id
        WHERE EXISTS (TABLE changed) AND active_model_id IS NULL
          AND EXISTS (SELECT FROM geostore.locations WHERE collection_id = c.id AND source <> 'given')"""
    connection.execute(query, {"engine": str(engine)})


def due_for_renewal(connection: Connection, engine: Engine, only: int | None = None) -> list[int]:
    """The collections whose active model was made with another engine or other packs, the smallest first.

    A renewal that failed, was held back or was rolled back is not made again.
    """
    query = f"""
        SELECT c.id FROM {_WITH_ACTIVE}
        WHERE (active.outdated IS NOT NULL OR active.packs_version <> {PACKS}) AND c.id = coalesce(%(only)s, c.id)
          AND NOT EXISTS ({_UNFINISHED}) AND NOT EXISTS (
            SELECT FROM geostore.model_versions
            WHERE collection_id = c.id AND id > active.id AND (state = 'failed' OR active.outdated IS NULL)
              AND (format_version, gazetteer_version) = {_MADE_WITH} AND packs_version = {PACKS})
        ORDER BY active.examples"""
    return [id for (id,) in connection.execute(query, engine._asdict() | {"only": only})]


def why_waiting(connection: Connection) -> str | None:
    """What to tell someone whose command is slow while outdated models are trained again."""
    query = f"SELECT min(active.outdated) FROM {_WITH_ACTIVE} WHERE c.id IN ({AWAITING_A_MODEL})"
    reason = value(connection, query)
    return reason and f"A model is being trained again, because {reason}. `geostore status` shows the progress."
