-- What follows a change to a document or to its corrections: it becomes an example, or it is queued.

CREATE TYPE geostore.queue_terms AS (priority integer, training_id integer, max_radius_km float8, within text);
COMMENT ON TYPE geostore.queue_terms IS 'Internal. How documents are queued. They wait for the training, if any.';

CREATE TYPE geostore.notice AS (key bigint, kind text);
COMMENT ON TYPE geostore.notice IS 'Internal. Something that befell a document, of which its owner must be told.';

CREATE TYPE geostore.placement AS (
    key bigint, collection_id integer, watch_id integer, size integer, lat float8, lon float8, radius_km float8,
    cell bigint, names text, revision bigint, was_example boolean, correction_id bigint, note text
);
COMMENT ON TYPE geostore.placement IS 'Internal. A document, with the position that its source or a person gives it.';

CREATE OR REPLACE FUNCTION geostore.place_documents(placements geostore.placement[], terms geostore.queue_terms)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH placed AS (
        INSERT INTO geostore.locations
            (key, collection_id, lat, lon, cell, radius_km, revision, source, correction_id, note, is_given_named,
             place, county, region, country)
        SELECT key, collection_id, lat, lon, coalesce(cell, geostore.healpix_cell(lat, lon)) AS known_cell, radius_km,
               revision, CASE WHEN lat IS NULL THEN 'unlocated' ELSE 'given' END, correction_id, note,
               names IS NOT NULL, nullif(split_part(names, E'\t', 1), ''), nullif(split_part(names, E'\t', 2), ''),
               nullif(split_part(names, E'\t', 3), ''), nullif(split_part(names, E'\t', 4), '')
        FROM unnest(placements) WHERE lat IS NOT NULL OR correction_id IS NOT NULL
        ORDER BY known_cell  -- Neighbours share index pages.
    )
    INSERT INTO geostore.example_changes (collection_id, changed)
    SELECT collection_id, count(*) FROM unnest(placements) WHERE lat IS NOT NULL AND NOT was_example GROUP BY 1;

    INSERT INTO geostore.queued_documents (key, collection_id, size, priority, training_id, max_radius_km, within)
    SELECT p.key, p.collection_id, p.size, coalesce(terms.priority, 0), coalesce(terms.training_id, 0),
           coalesce(terms.max_radius_km, w.max_radius_km), coalesce(terms.within, w.within)
    FROM unnest(placements) p LEFT JOIN LATERAL (
        SELECT max_radius_km, within FROM geostore.watched_tables
        WHERE id = p.watch_id AND p.watch_id IS NOT NULL OFFSET 0
    ) w ON true
    WHERE p.lat IS NULL AND p.correction_id IS NULL;
    IF FOUND THEN
        PERFORM pg_notify('geostore_work', '');
    END IF;

    -- The others have their result already, but only a worker can find the places that they name.
    IF EXISTS (SELECT FROM geostore.collections WHERE keeps_mentions) THEN
        INSERT INTO geostore.queued_documents (key, collection_id, size, priority, training_id, mentions_only)
        SELECT key, collection_id, size, coalesce(terms.priority, 0), coalesce(terms.training_id, 0), true
        FROM unnest(placements) WHERE (lat IS NOT NULL OR correction_id IS NOT NULL)
          AND collection_id IN (SELECT id FROM geostore.collections WHERE keeps_mentions);
        PERFORM pg_notify('geostore_work', '') WHERE FOUND;
    END IF;
END $$;
COMMENT ON FUNCTION geostore.place_documents IS
    'Internal. Gives documents that have no result the one that their source or a person decided, or queues them.';

CREATE OR REPLACE FUNCTION geostore.settle_documents(keys bigint[], terms geostore.queue_terms DEFAULT NULL)
RETURNS void LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    were_examples constant bigint[] := ARRAY(
        SELECT key FROM geostore.locations WHERE key = ANY (keys) AND source = 'given');
BEGIN
    PERFORM geostore.withdraw_results(keys);
    PERFORM geostore.place_documents(ARRAY(
        SELECT ROW(
            d.key, d.collection_id, d.watch_id, octet_length(d.text),
            CASE WHEN c.id IS NULL THEN d.lat ELSE c.lat END, CASE WHEN c.id IS NULL THEN d.lon ELSE c.lon END,
            CASE WHEN c.id IS NULL THEN d.uncertainty_km END, NULL, NULL, nextval('geostore.revisions'),
            d.key IN (SELECT unnest(were_examples)), c.id,
            CASE c.kind WHEN 'position' THEN 'corrected by ' ELSE 'marked as not locatable by ' END || c.author
        )::geostore.placement
        FROM geostore.documents d LEFT JOIN LATERAL (
            SELECT * FROM geostore.corrections WHERE key = d.key AND in_force AND kind <> 'skipped'
            ORDER BY id + 0 DESC LIMIT 1
        ) c ON true
        WHERE d.key = ANY (keys)), terms);
END $$;
COMMENT ON FUNCTION geostore.settle_documents IS 'Internal. Replaces the results of documents that have changed.';

CREATE OR REPLACE FUNCTION geostore.review_corrections(keys bigint[]) RETURNS geostore.notice[]
LANGUAGE sql SET enable_seqscan = off SET jit = off AS $$
    WITH judged AS MATERIALIZED (
        SELECT c.id, c.key, c.kind, c.in_force, CASE
            WHEN NOT geostore.is_small_edit(c.text, geostore.full_text(d.title, d.text)) THEN 'suspended'
            -- A source knows no better for showing fewer decimals, or for getting back those that a spreadsheet hid.
            WHEN d.lat IS NOT NULL AND NOT geostore.is_copy(d.lat, d.lon, c.own_lat, c.own_lon, 0)
                AND NOT geostore.is_copy(c.own_lat, c.own_lon, d.lat, d.lon, 2) AND NOT EXISTS (
                -- The correction itself comes back as the row's own position, from a Darwin Core output.
                SELECT FROM geostore.corrections same
                WHERE same.key = c.key AND same.ended_at IS NULL
                  AND geostore.is_copy(d.lat, d.lon, same.lat, same.lon, 2)
            ) THEN 'overruled'
            ELSE 'resumed' END AS verdict
        FROM geostore.corrections c, LATERAL (SELECT * FROM geostore.documents WHERE key = c.key OFFSET 0) d
        WHERE c.key = ANY (keys) AND c.ended_at IS NULL
    ), applied AS (
        UPDATE geostore.corrections c
        SET suspended_because = CASE WHEN j.verdict = 'suspended' THEN 'its text changed' END,
            ended_at = CASE WHEN j.verdict = 'overruled' THEN now() END,
            ended_because = CASE WHEN j.verdict = 'overruled' THEN 'its own position changed' END
        FROM judged j WHERE c.id = j.id AND NOT (j.verdict = 'resumed' AND j.in_force)
    )
    SELECT ARRAY(
        SELECT ROW(key, verdict)::geostore.notice FROM judged WHERE kind <> 'skipped' GROUP BY key, verdict
        HAVING NOT (verdict = 'resumed' AND bool_or(in_force)) ORDER BY key)
$$;
COMMENT ON FUNCTION geostore.review_corrections IS
    'Internal. Suspends, resumes or ends the corrections of documents whose text or own position has changed.';

CREATE OR REPLACE FUNCTION geostore.return_corrections(collection_id integer, keys bigint[]) RETURNS bigint[]
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    returned bigint[] := '{}';
BEGIN
    IF EXISTS (SELECT FROM geostore.corrections c WHERE c.collection_id = $1) THEN
        WITH waiting AS (
            SELECT c.id, d.key FROM geostore.documents d, LATERAL (
                SELECT * FROM geostore.corrections c WHERE c.collection_id = $1 AND c.document_id = d.id OFFSET 0
            ) c
            WHERE d.key = ANY (keys) AND c.suspended_because IS NOT NULL
              AND (c.key IS NULL OR geostore.is_small_edit(c.text, geostore.full_text(d.title, d.text)))
        ), given_back AS (
            UPDATE geostore.corrections c SET key = waiting.key FROM waiting WHERE c.id = waiting.id RETURNING c.key
        )
        SELECT ARRAY(SELECT DISTINCT key FROM given_back) INTO returned;
    END IF;
    RETURN returned;
END $$;
COMMENT ON FUNCTION geostore.return_corrections IS
    'Internal. Gives new documents the corrections that wait for their ids, and returns the keys that got any.';
