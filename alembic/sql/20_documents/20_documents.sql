-- Finding and deleting documents. They are added and changed only by geostore.merge_documents. These functions look
-- rows up by key in tables whose size changes faster than the planner's statistics, hence their planner settings.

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

CREATE OR REPLACE FUNCTION geostore.full_text(title text, body text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN title = '' THEN body WHEN body = '' THEN title ELSE title || E'\n' || body END;
COMMENT ON FUNCTION geostore.full_text IS 'Internal. What the engine reads: any title is its first line.';

CREATE OR REPLACE FUNCTION geostore.find_document(collection text, id text) RETURNS bigint LANGUAGE sql STABLE AS $$
    -- Where a file and its training file use the same id, it means the document that came with no position.
    SELECT d.key FROM geostore.documents d
    WHERE d.collection_id = (SELECT c.id FROM geostore.collections c WHERE c.name = $1) AND d.id = $2
    ORDER BY d.lat IS NOT NULL, d.watch_id NULLS LAST, d.twin LIMIT 1
$$;
COMMENT ON FUNCTION geostore.find_document IS 'Internal. The key of the document with this id, or NULL.';

CREATE OR REPLACE FUNCTION geostore.document_key(collection text, id text) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    key constant bigint := geostore.find_document(collection, id);
BEGIN
    IF key IS NULL THEN
        RAISE no_data_found USING MESSAGE = format(
            'There is no document %L in collection %L: the view geostore.results lists the ids.', id, collection);
    END IF;
    RETURN key;
END $$;
COMMENT ON FUNCTION geostore.document_key IS 'The key of the document with this id. Raises an error if there is none.';

CREATE OR REPLACE FUNCTION geostore.remember_predictions(keys bigint[], points point[]) RETURNS void
LANGUAGE sql STRICT AS $$
    INSERT INTO geostore.earlier_predictions AS known SELECT key, ARRAY[spot] FROM unnest(keys, points) p (key, spot)
    ON CONFLICT (key) DO UPDATE SET points = excluded.points || known.points[1:19]
    WHERE NOT excluded.points[1] ~= ANY (known.points)
$$;
COMMENT ON FUNCTION geostore.remember_predictions IS 'Internal. Keeps the last 20 replaced predictions of a document.';

CREATE OR REPLACE FUNCTION geostore.withdraw_results(keys bigint[], is_for_good boolean DEFAULT false) RETURNS void
LANGUAGE sql SET enable_seqscan = off SET jit = off AS $$
    -- This waits for a refresh that is queueing these documents, and makes a later one pass them by.
    SELECT FROM geostore.documents WHERE key = ANY (keys) ORDER BY key FOR UPDATE;
    -- The queue comes first: if a worker is committing these documents, the later statements see its results.
    DELETE FROM geostore.queued_documents WHERE key = ANY (keys);
    DELETE FROM geostore.failed_documents WHERE key = ANY (keys);
    WITH gone AS (
        DELETE FROM geostore.locations WHERE key = ANY (keys) RETURNING key, collection_id, source, lat, lon
    ), counted AS (
        INSERT INTO geostore.example_changes (collection_id, changed, retired)
        SELECT collection_id, count(*), count(*) FROM gone WHERE source = 'given' GROUP BY collection_id
    )
    SELECT geostore.remember_predictions(array_agg(key), array_agg(point(lon, lat)))
    FROM gone WHERE source = 'predicted' AND NOT is_for_good;
    DELETE FROM geostore.earlier_predictions WHERE is_for_good AND key = ANY (keys);
$$;
COMMENT ON FUNCTION geostore.withdraw_results IS 'Internal. Takes documents out of the queue and the results.';

CREATE OR REPLACE FUNCTION geostore.drop_documents(keys bigint[]) RETURNS bigint
LANGUAGE sql SET enable_seqscan = off SET jit = off AS $$
    SELECT geostore.withdraw_results(keys, is_for_good => true);
    SELECT geostore.forget_mentions(keys);
    UPDATE geostore.corrections SET key = NULL, suspended_because = 'its document is gone' WHERE key = ANY (keys);
    DELETE FROM geostore.loose_rows WHERE key = ANY (keys);
    WITH gone AS (DELETE FROM geostore.documents WHERE key = ANY (keys) RETURNING 1) SELECT count(*) FROM gone;
$$;
COMMENT ON FUNCTION geostore.drop_documents IS
    'Internal. Deletes documents that have left their file or table. Their corrections wait for them to come back.';

CREATE OR REPLACE FUNCTION geostore.remove_ids(collection text, ids text[]) RETURNS bigint
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    target constant integer := (SELECT id FROM geostore.collections WHERE name = collection);
    keys constant bigint[] := array_remove(ARRAY(SELECT geostore.find_document(collection, unnest(ids))), NULL);
    known text[];
BEGIN
    PERFORM FROM geostore.documents WHERE key = ANY (keys) ORDER BY key FOR UPDATE;
    WITH corrected AS (
        DELETE FROM geostore.corrections
        WHERE collection_id = target AND document_id = ANY (ids) AND (key IS NULL OR key = ANY (keys))
        RETURNING document_id
    ), rejected AS (
        DELETE FROM geostore.loose_rows
        WHERE id = ANY (ids) AND source_id IN (SELECT id FROM geostore.sources WHERE collection_id = target)
        RETURNING id
    )
    SELECT ARRAY(TABLE corrected UNION TABLE rejected UNION SELECT id FROM geostore.documents WHERE key = ANY (keys))
    INTO known;
    PERFORM geostore.document_key(collection, id) FROM (SELECT unnest(ids) EXCEPT SELECT unnest(known)) unknown (id);
    PERFORM geostore.drop_documents(keys);
    RETURN cardinality(known);
END $$;
COMMENT ON FUNCTION geostore.remove_ids IS
    'Internal. Erases the documents, rejected rows and corrections that have these ids. An unknown id is an error.';

CREATE OR REPLACE FUNCTION geostore.remove(collection text, id text) RETURNS void LANGUAGE sql AS $$
    SELECT FROM geostore.remove_ids(collection, ARRAY[id]);
$$;
COMMENT ON FUNCTION geostore.remove IS 'Erases a document or a rejected row, with its result and its corrections.';
