-- The places that each document names. Workers find them, for the collections that keep them.

CREATE OR REPLACE VIEW geostore.mentions AS
SELECT s.key * 16777216 + s.number AS key, s.key AS result_key, c.name AS collection, d.id,
       s.field, s.start, s."end", s.text, s.form, p.name, p.kind, p.geonames_id, p.lat, p.lon, p.radius_km,
       s.confidence, p.county, p.region, p.country, p.geom
FROM geostore.mention_spans s
JOIN geostore.collections c ON c.id = s.collection_id
LEFT JOIN geostore.mentioned_places p ON p.collection_id = s.collection_id AND p.id = s.place_id
LEFT JOIN geostore.documents d ON d.key = s.key AND d.collection_id = s.collection_id;

COMMENT ON VIEW geostore.mentions IS 'One row for each place that a document names. See geostore.keep_mentions.';
COMMENT ON COLUMN geostore.mentions.key IS 'A unique integer, for GIS programs. It follows the order of reading.';
COMMENT ON COLUMN geostore.mentions.result_key IS 'The key of the document in geostore.results.';
COMMENT ON COLUMN geostore.mentions.id IS 'The user''s own id of the document.';
COMMENT ON COLUMN geostore.mentions.field IS 'title or text.';
COMMENT ON COLUMN geostore.mentions.start IS 'How many code points of that field come before the mention.';
COMMENT ON COLUMN geostore.mentions.form IS 'name, adjective or coordinates.';
COMMENT ON COLUMN geostore.mentions.radius_km IS 'The extent of the place, or the precision of coordinates.';
COMMENT ON COLUMN geostore.mentions.confidence IS 'The probability that the words mean a place, and this one.';
COMMENT ON COLUMN geostore.mentions.geom IS
    'Null for a name that the gazetteer lacks. Indexed as it is, and as geom::geography.';

CREATE OR REPLACE FUNCTION geostore.gazetteer_stamp(places_version bigint) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT hashtextextended(concat(places_version, string_agg(digest, '' ORDER BY id)), 0) FROM geostore.packs
$$;
COMMENT ON FUNCTION geostore.gazetteer_stamp IS
    'Internal. Changes with a collection''s own places and ignored names, and with the store''s packs.';

CREATE OR REPLACE FUNCTION geostore.forget_mentions(keys bigint[]) RETURNS void
LANGUAGE sql SET enable_seqscan = off SET jit = off AS $$
    WITH listed AS (
        DELETE FROM geostore.mention_lists WHERE key = ANY (keys) RETURNING key
    ), gone AS (
        DELETE FROM geostore.mention_spans WHERE key = ANY (ARRAY(TABLE listed)) RETURNING collection_id, place_id, form
    )
    -- Coordinates are a part of their document's text, and no other document shares their row.
    DELETE FROM geostore.mentioned_places WHERE ctid = ANY (ARRAY(
        SELECT (SELECT p.ctid FROM geostore.mentioned_places p
                WHERE p.collection_id = gone.collection_id AND p.id = gone.place_id)
        FROM gone WHERE form = 'coordinates'));
$$;
COMMENT ON FUNCTION geostore.forget_mentions IS
    'Internal. Deletes the mentions of documents. Take them out of the queue first, or a worker may write new ones.';

CREATE OR REPLACE FUNCTION geostore.queue_mentions(
    collection_id integer, also text DEFAULT NULL, training_id integer DEFAULT 0
) RETURNS bigint LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    c record;
    queued bigint;
BEGIN
    SELECT id, active_model_id, geostore.gazetteer_stamp(places_version) AS gazetteer,
           (SELECT digest FROM geostore.mention_surveys s WHERE s.collection_id = $1) AS survey
    INTO c FROM geostore.collections WHERE id = $1 AND keeps_mentions FOR SHARE;
    IF NOT FOUND THEN
        RETURN 0;
    END IF;
    -- The locks keep out documents that are being changed, which their writer queues.
    INSERT INTO geostore.queued_documents
        (key, collection_id, size, mentions_only, priority, training_id, max_radius_km, within)
    SELECT l.key, c.id, octet_length(d.text), true, 20, $3, l.max_radius_km, l.within
    FROM geostore.locations l JOIN geostore.documents d USING (key)
    LEFT JOIN geostore.mention_lists m USING (key) LEFT JOIN geostore.failed_documents f USING (key)
    WHERE l.collection_id = c.id AND NOT EXISTS (SELECT FROM geostore.queued_documents q WHERE q.key = l.key)
      AND CASE WHEN f.key IS NOT NULL THEN also = 'failed'
               ELSE m.gazetteer IS DISTINCT FROM c.gazetteer
                    OR also = 'outdated' AND (m.model_id, m.survey) IS DISTINCT FROM (c.active_model_id, c.survey) END
    ORDER BY l.key FOR KEY SHARE OF d, l SKIP LOCKED
    ON CONFLICT DO NOTHING;
    GET DIAGNOSTICS queued = ROW_COUNT;
    PERFORM pg_notify('geostore_work', '') WHERE queued > 0;
    RETURN queued;
END $$;
COMMENT ON FUNCTION geostore.queue_mentions IS
    'Internal. Queues the documents whose mentions are missing or were found with other places, and returns how many. '
    'With "outdated" it also takes those of another model or survey, and with "failed" those that were set aside.';

CREATE OR REPLACE FUNCTION geostore.keep_mentions(collection text, wanted boolean DEFAULT true) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    target constant integer := CASE WHEN wanted THEN geostore.ensure_collection(collection)
                                    ELSE geostore.collection_id(collection) END;
BEGIN
    UPDATE geostore.collections SET keeps_mentions = wanted, mentions_checked = NULL
    WHERE id = target AND keeps_mentions <> wanted;
    IF NOT FOUND THEN
        RETURN false;
    ELSIF wanted THEN
        PERFORM geostore.queue_mentions(target);
    ELSE
        DELETE FROM geostore.mention_lists WHERE collection_id = target;
        DELETE FROM geostore.mention_spans WHERE collection_id = target;
        DELETE FROM geostore.mentioned_places WHERE collection_id = target;
        DELETE FROM geostore.mention_surveys WHERE collection_id = target;
    END IF;
    RETURN true;
END $$;
COMMENT ON FUNCTION geostore.keep_mentions IS
    'Has the mentions of a collection''s present and future documents found and stored. With false, it stops that and '
    'deletes them. Returns whether anything changed.';
