-- Every change to documents ends in one of these functions, whichever interface it came through. They look rows up
-- by key in tables whose size changes faster than the planner's statistics, hence their planner settings.

CREATE OR REPLACE FUNCTION geostore.ensure_collection(name text) RETURNS integer LANGUAGE plpgsql AS $$
#variable_conflict use_variable
BEGIN
    IF NOT EXISTS (SELECT FROM geostore.collections c WHERE c.name = name) THEN
        INSERT INTO geostore.collections (name) VALUES (name) ON CONFLICT DO NOTHING;
    END IF;
    -- The lock keeps the collection from being removed before the caller commits.
    RETURN (SELECT c.id FROM geostore.collections c WHERE c.name = name FOR KEY SHARE);
END $$;
COMMENT ON FUNCTION geostore.ensure_collection IS 'Internal. The id of a collection, which is created if it is new.';

CREATE OR REPLACE FUNCTION geostore.withdraw_results(keys bigint[]) RETURNS void
LANGUAGE sql SET enable_seqscan = off SET jit = off AS $$
    -- This waits for a refresh that is queueing these documents, and makes a later one pass them by.
    SELECT FROM geostore.documents WHERE key = ANY (keys) ORDER BY key FOR UPDATE;
    -- The queue comes first: if a worker is committing these documents, the later statements see its results.
    DELETE FROM geostore.queued_documents WHERE key = ANY (keys);
    DELETE FROM geostore.failed_documents WHERE key = ANY (keys);
    WITH gone AS (DELETE FROM geostore.locations WHERE key = ANY (keys) RETURNING collection_id, source)
    INSERT INTO geostore.example_changes (collection_id, changed, retired)
    SELECT collection_id, count(*), count(*) FROM gone WHERE source = 'given' GROUP BY collection_id;
$$;
COMMENT ON FUNCTION geostore.withdraw_results IS 'Internal. Takes documents out of the queue and the results.';

CREATE OR REPLACE FUNCTION geostore.settle_documents(
    keys bigint[], priority integer DEFAULT 0, training_id integer DEFAULT 0,
    max_radius_km double precision DEFAULT NULL, within text DEFAULT NULL
) RETURNS void LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
#variable_conflict use_variable
DECLARE
    were_examples constant bigint[] := ARRAY(
        SELECT l.key FROM geostore.locations l WHERE l.key = ANY (keys) AND l.source = 'given');
BEGIN
    PERFORM geostore.withdraw_results(keys);
    WITH placed AS (
        SELECT d.key, d.collection_id, octet_length(d.text) AS size, c.author,
               coalesce(c.lat, d.lat) AS lat, coalesce(c.lon, d.lon) AS lon,
               CASE WHEN c.lat IS NULL THEN d.uncertainty_km END AS radius_km
        FROM geostore.documents d
        LEFT JOIN LATERAL (
            SELECT * FROM geostore.corrections c WHERE c.key = d.key AND c.ended_at IS NULL ORDER BY c.id DESC LIMIT 1
        ) c ON true
        WHERE d.key = ANY (keys)
    ), examples AS (
        INSERT INTO geostore.locations AS l (key, collection_id, lat, lon, cell, radius_km, revision, source, note)
        SELECT p.key, p.collection_id, p.lat, p.lon, geostore.healpix_cell(p.lat, p.lon), p.radius_km,
               nextval('geostore.revisions'), 'given', 'corrected by ' || p.author
        FROM placed p WHERE p.lat IS NOT NULL
        RETURNING l.key, l.collection_id
    ), counted AS (
        INSERT INTO geostore.example_changes (collection_id, changed)
        SELECT e.collection_id, count(*) FROM examples e
        WHERE NOT EXISTS (SELECT FROM unnest(were_examples) old (key) WHERE old.key = e.key) GROUP BY 1
    )
    INSERT INTO geostore.queued_documents (key, collection_id, size, priority, training_id, max_radius_km, within)
    SELECT p.key, p.collection_id, p.size, priority, training_id, max_radius_km, within
    FROM placed p WHERE p.lat IS NULL;
    PERFORM pg_notify('geostore_work', '');
END $$;
COMMENT ON FUNCTION geostore.settle_documents IS
    'Internal. Follows a change to documents: one with a position becomes an example, and one without is queued.';

CREATE OR REPLACE FUNCTION geostore.overrule_corrections(keys bigint[]) RETURNS bigint[] LANGUAGE sql AS $$
    WITH ended AS (
        UPDATE geostore.corrections SET ended_at = now(), ended_because = 'its own position changed'
        WHERE key = ANY (keys) AND ended_at IS NULL RETURNING key
    )
    SELECT ARRAY(SELECT key FROM ended)
$$;
COMMENT ON FUNCTION geostore.overrule_corrections IS
    'Internal. Ends the corrections of documents whose own position has changed, and returns the keys that had one.';

CREATE OR REPLACE FUNCTION geostore.put_documents(
    collection text, ids text[], texts text[], titles text[] DEFAULT NULL,
    lats double precision[] DEFAULT NULL, lons double precision[] DEFAULT NULL, priority integer DEFAULT 0,
    twin integer DEFAULT 0, over_files boolean DEFAULT false
) RETURNS bigint[] LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
#variable_conflict use_column
DECLARE
    target constant integer := geostore.ensure_collection(collection);
    changed bigint[];
    repositioned bigint[];
    from_file text;
BEGIN
    PERFORM geostore.check_position(lat, lon) FROM unnest(lats, lons) given (lat, lon)
    WHERE lat IS NOT NULL OR lon IS NOT NULL;
    -- As in files, 0, 0 stands for no position.
    SELECT array_agg(CASE WHEN (lat, lon) <> (0, 0) THEN lat END), array_agg(CASE WHEN (lat, lon) <> (0, 0) THEN lon END)
    INTO lats, lons FROM unnest(lats, lons) given (lat, lon);
    PERFORM geostore.require(NOT EXISTS (SELECT FROM unnest(ids) id WHERE id IS NULL OR length(id) NOT BETWEEN 1 AND 500),
                             'A document needs an id of 1 to 500 characters.');
    SELECT g.id INTO from_file FROM unnest(ids, texts, titles, lats, lons) g (id, text, title, lat, lon), LATERAL (
        SELECT * FROM geostore.documents d
        WHERE d.collection_id = target AND d.id = g.id AND d.twin = put_documents.twin OFFSET 0
    ) d
    WHERE NOT over_files AND d.source_id IS NOT NULL
      AND (d.title, d.text, d.lat, d.lon) IS DISTINCT FROM (coalesce(g.title, ''), coalesce(g.text, ''), g.lat, g.lon)
    LIMIT 1;
    IF FOUND THEN
        RAISE invalid_parameter_value USING CONSTRAINT = 'ids_from_files', DETAIL = from_file, MESSAGE = format(
            'The id %L belongs to a different document from a file: use another id, or remove that one first.', from_file);
    END IF;
    WITH given AS (
        SELECT DISTINCT ON (id) id, coalesce(title, '') AS title, coalesce(text, '') AS text, lat, lon
        FROM unnest(ids, texts, titles, lats, lons) WITH ORDINALITY given (id, text, title, lat, lon, place)
        ORDER BY id, place DESC
    ), written AS (
        INSERT INTO geostore.documents AS d (collection_id, twin, id, title, text, lat, lon)
        SELECT target, put_documents.twin, id, title, text, lat, lon FROM given
        ON CONFLICT (collection_id, id, twin) DO UPDATE
        SET title = excluded.title, text = excluded.text, lat = excluded.lat, lon = excluded.lon,
            source_id = NULL, originals = NULL
        WHERE (d.title, d.text, d.lat, d.lon) IS DISTINCT FROM (excluded.title, excluded.text, excluded.lat, excluded.lon)
        RETURNING key
    )
    SELECT ARRAY(SELECT key FROM written), ARRAY(
        SELECT d.key FROM given g JOIN geostore.documents d
            ON d.collection_id = target AND d.id = g.id AND d.twin = put_documents.twin
        WHERE g.lat IS NOT NULL AND (g.lat, g.lon) IS DISTINCT FROM (d.lat, d.lon))
    INTO changed, repositioned;
    PERFORM geostore.overrule_corrections(repositioned);
    PERFORM geostore.settle_documents(changed, put_documents.priority);
    RETURN changed;
END $$;
COMMENT ON FUNCTION geostore.put_documents IS
    'Internal. Adds or updates documents by id, and returns the keys of those that are new or changed.';

CREATE OR REPLACE FUNCTION geostore.remove_documents(keys bigint[]) RETURNS bigint
LANGUAGE sql SET enable_seqscan = off SET jit = off AS $$
    SELECT geostore.withdraw_results(keys);
    DELETE FROM geostore.corrections WHERE key = ANY (keys);
    DELETE FROM geostore.loose_rows WHERE key = ANY (keys);
    WITH gone AS (DELETE FROM geostore.documents WHERE key = ANY (keys) RETURNING 1) SELECT count(*) FROM gone;
$$;
COMMENT ON FUNCTION geostore.remove_documents IS 'Internal. Deletes documents and all that belongs to them.';

CREATE OR REPLACE FUNCTION geostore.document_key(collection text, id text) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_variable
DECLARE
    target constant integer := (SELECT c.id FROM geostore.collections c WHERE c.name = collection);
    -- Where a file and its training file use the same id, it means the document that came with no position.
    key constant bigint := (
        SELECT d.key FROM geostore.documents d WHERE d.collection_id = target AND d.id = id
        ORDER BY d.lat IS NOT NULL, d.twin LIMIT 1);
BEGIN
    IF key IS NULL THEN
        RAISE no_data_found USING MESSAGE = format(
            'There is no document %L in collection %L: the view geostore.results lists the ids.', id, collection);
    END IF;
    RETURN key;
END $$;
COMMENT ON FUNCTION geostore.document_key IS 'The key of the document with this id. Raises an error if there is none.';
