-- The join to documents is a left join, so that a query which reads none of their columns never touches them.
CREATE OR REPLACE VIEW geostore.results AS
SELECT l.key, c.name AS collection, d.id, d.title, l.geom, l.lat, l.lon, l.source, l.radius_km, l.place, l.region,
       l.country, l.note, l.alternatives, l.cell, l.model_id, d.attributes::jsonb AS attributes, d.text,
       l.county, l.confidence, l.updated_at
FROM geostore.locations l
JOIN geostore.collections c ON c.id = l.collection_id
LEFT JOIN geostore.documents d ON d.key = l.key AND d.collection_id = l.collection_id;

COMMENT ON VIEW geostore.results IS 'One row for each document that has been placed, or found to have no place.';
COMMENT ON COLUMN geostore.results.key IS 'A unique integer, for GIS programs.';
COMMENT ON COLUMN geostore.results.id IS 'The user''s own id.';
COMMENT ON COLUMN geostore.results.geom IS 'Null when unlocated. Indexed as it is, and as geom::geography.';
COMMENT ON COLUMN geostore.results.source IS 'given (by the source or a correction), predicted or unlocated.';
COMMENT ON COLUMN geostore.results.radius_km IS 'The truth lies within this distance of a prediction 90% of the time.';
COMMENT ON COLUMN geostore.results.alternatives IS 'Up to three other answers, each {latitude, longitude, probability}.';
COMMENT ON COLUMN geostore.results.cell IS 'The nested HEALPix cell at level 29. At level n it is cell >> (58 - 2 * n).';
COMMENT ON COLUMN geostore.results.model_id IS 'The model that answered. Null for the starter, and for given positions.';
COMMENT ON COLUMN geostore.results.attributes IS 'The other columns of the document''s row.';
COMMENT ON COLUMN geostore.results.confidence IS 'The probability that the truth lies within 25 km of a prediction.';
COMMENT ON COLUMN geostore.results.updated_at IS 'When the result was written. See geostore.complete_until.';

-- Transactions commit in another order than they write. So each one that writes results holds a shared advisory lock
-- whose number is the second in which it began, and any role can read in pg_locks how far back the open ones reach.
CREATE OR REPLACE FUNCTION geostore.note_writer_of_results() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(
        x'67656F32'::integer, floor(extract(epoch FROM now() - timestamptz '2020-01-01 00:00Z'))::integer);
    RETURN NULL;
END $$;
COMMENT ON FUNCTION geostore.note_writer_of_results IS 'Internal. Holds geostore.complete_until back until the commit.';

CREATE OR REPLACE TRIGGER note_writer_of_results BEFORE INSERT OR UPDATE ON geostore.locations
FOR EACH STATEMENT EXECUTE FUNCTION geostore.note_writer_of_results();

CREATE OR REPLACE FUNCTION geostore.complete_until() RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    asked_at constant timestamptz := clock_timestamp();
BEGIN
    PERFORM geostore.require(current_setting('transaction_isolation') = 'read committed',
        'Call geostore.complete_until in READ COMMITTED: this transaction cannot see later commits.');
    RETURN least(asked_at, (
        SELECT timestamptz '2020-01-01 00:00Z' + make_interval(secs => min(objid::bigint)) FROM pg_catalog.pg_locks
        WHERE locktype = 'advisory' AND classid = x'67656F32'::integer AND objsubid = 2
          AND database = (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database())));
END $$;
COMMENT ON FUNCTION geostore.complete_until IS
    'A time before which no result can still appear. The next statement sees every result with an earlier updated_at.';
