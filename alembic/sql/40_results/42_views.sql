-- Each view has a unique integer `key`, and its geometry a declared type and SRID, as GIS programs need of a layer.

CREATE OR REPLACE VIEW geostore.uncertainty_circles AS
SELECT key, collection, id, title, source, radius_km, place,
       geostore.circle(lat, lon, radius_km)::geometry(MultiPolygon, 4326) AS geom
FROM geostore.results WHERE radius_km IS NOT NULL AND lat IS NOT NULL;
COMMENT ON VIEW geostore.uncertainty_circles IS 'Around each result, the circle of its radius_km.';

CREATE OR REPLACE VIEW geostore.cells AS
SELECT (c.id::bigint << 32) + (4::bigint << 2 * level) + counted.cell AS key, c.name AS collection, level, counted.*,
       geostore.cell_polygon(level, counted.cell)::geometry(MultiPolygon, 4326) AS geom
FROM geostore.collections c, generate_series(0, 12) level,
LATERAL (
    SELECT geostore.parent_cell(l.cell, level) AS cell, count(*),
           count(*) FILTER (WHERE l.source = 'given') AS examples
    FROM geostore.locations l WHERE l.collection_id = c.id AND l.cell IS NOT NULL GROUP BY 1
) counted;
COMMENT ON VIEW geostore.cells IS
    'The occupied HEALPix cells of levels 0 to 12, with their counts of results and of examples. Filter by level.';

CREATE OR REPLACE VIEW geostore.cell_memberships AS
SELECT r.key * 32 + level AS key, r.key AS result_key, r.collection, r.id, level,
       geostore.parent_cell(r.cell, level) AS cell, r.geom
FROM geostore.results r, generate_series(0, 29) level WHERE r.cell IS NOT NULL;
COMMENT ON VIEW geostore.cell_memberships IS 'The HEALPix cell of each result at each level, 0 to 29. Filter by level.';

CREATE OR REPLACE VIEW geostore.queue AS
SELECT q.key, c.name AS collection, d.id, d.title,
       CASE WHEN q.lease IN (SELECT token FROM geostore.leases) THEN 'running'
            WHEN q.training_id IN (SELECT id FROM geostore.model_versions WHERE state IN ('waiting', 'training'))
            THEN 'waiting for a training' ELSE 'waiting' END AS state,
       q.priority, q.attempts, q.queued_at
FROM geostore.queued_documents q
JOIN geostore.collections c ON c.id = q.collection_id
LEFT JOIN geostore.documents d ON d.key = q.key;
COMMENT ON VIEW geostore.queue IS 'The documents that wait for a result. A lower priority goes first.';

CREATE OR REPLACE VIEW geostore.failures AS
SELECT f.key, c.name AS collection, d.id, d.title, f.error, f.failed_at
FROM geostore.failed_documents f
JOIN geostore.collections c ON c.id = f.collection_id
LEFT JOIN geostore.documents d ON d.key = f.key;
COMMENT ON VIEW geostore.failures IS 'The documents that were set aside after too many attempts, with their errors.';

CREATE OR REPLACE VIEW geostore.models AS
SELECT m.id AS key, m.id AS model_id, c.name AS collection, m.id IS NOT DISTINCT FROM c.active_model_id AS active,
       m.state, m.settings::jsonb ->> 'method' AS method, m.examples, m.automatic, m.requested_at, m.finished_at,
       extract(epoch FROM m.finished_at - m.started_at)::float8 AS training_s, m.note,
       m.settings::jsonb AS settings, m.summary
FROM geostore.model_versions m JOIN geostore.collections c ON c.id = m.collection_id;
COMMENT ON VIEW geostore.models IS 'Each version of each collection''s model. results.model_id names one.';
