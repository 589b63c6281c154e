"""The state of the whole store, as JSON values and times."""

from typing import Any

from geostore.store.queue import workers
from geostore.store.server.database import Connection, records, snapshot

_QUEUE = """
    SELECT count(*) AS depth, extract(epoch FROM now() - min(queued_at))::float8 AS oldest_wait_s,
           (SELECT coalesce(sum(documents) / extract(epoch FROM max(finished_at) - min(started_at)), 0)::float8
            FROM geostore.finished_batches WHERE finished_at > now() - interval '10 seconds') AS documents_per_s,
           (SELECT count(*) FROM geostore.failed_documents) AS failed
    FROM geostore.queued_documents"""

_COLLECTIONS = """
    WITH placed AS (
        SELECT collection_id, model_id, source, source <> 'given' AND correction_id IS NULL AS is_answer, count(*)
        FROM geostore.locations GROUP BY 1, 2, 3, 4
    ), versions AS (
        SELECT m.collection_id, m.id, m.state, m.changes_seen, json_build_object(
            'id', m.id, 'state', m.state, 'method', m.settings -> 'method', 'examples', m.examples,
            'started_at', m.started_at, 'finished_at', m.finished_at, 'note', m.note, 'summary', m.summary,
            'outdated', m.outdated,
            'steps_done', (SELECT count(*) FROM geostore.training_steps WHERE model_id = m.id AND done),
            'steps', (SELECT count(*) FROM geostore.training_steps WHERE model_id = m.id)) AS description
        FROM geostore.model_versions m
    )
    SELECT c.name, counts.*,
           (SELECT count(*) FROM geostore.queued_documents WHERE collection_id = c.id) AS queued,
           (SELECT count(*) FROM geostore.failed_documents WHERE collection_id = c.id) AS failed,
           (SELECT coalesce(sum(changed), 0)::bigint FROM geostore.example_changes WHERE collection_id = c.id)
               - coalesce(active.changes_seen, 0) AS unlearnt_changes,
           c.retrain_after_changes, extract(epoch FROM c.retrain_every)::float8 AS retrain_every_s,
           active.description AS model,
           (SELECT description FROM versions WHERE collection_id = c.id AND state IN ('waiting', 'training')
            ORDER BY id LIMIT 1) AS training,
           (SELECT description FROM versions WHERE collection_id = c.id AND state IN ('ready', 'failed')
            AND id > coalesce(active.id, 0) ORDER BY id DESC LIMIT 1) AS newer_model
    FROM geostore.collections c
    LEFT JOIN versions active ON active.id = c.active_model_id,
    LATERAL (
        SELECT coalesce(sum(count) FILTER (WHERE source = 'given'), 0)::bigint AS examples,
               coalesce(sum(count) FILTER (WHERE source = 'predicted'), 0)::bigint AS predicted,
               coalesce(sum(count) FILTER (WHERE source = 'unlocated'), 0)::bigint AS unlocated,
               coalesce(sum(count) FILTER (WHERE is_answer AND model_id IS DISTINCT FROM active.id), 0)::bigint
                   AS from_other_models
        FROM placed WHERE collection_id = c.id
    ) counts
    ORDER BY c.name"""


def read(connection: Connection) -> dict[str, Any]:
    with snapshot(connection):
        return {
            "queue": records(connection, _QUEUE)[0],
            "workers": workers.alive(connection),
            "collections": records(connection, _COLLECTIONS),
        }
