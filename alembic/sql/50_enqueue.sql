CREATE OR REPLACE FUNCTION geostore.text_problem(id text, body text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN octet_length(body) > 5000000 AND length(body) > 5000000
            THEN 'The text of document ' || quote_literal(id) || ' has over 5,000,000 characters: split it.' END;
COMMENT ON FUNCTION geostore.text_problem IS 'Internal. Why a text cannot be taken, or NULL.';

CREATE OR REPLACE FUNCTION geostore.accept_documents(
    collection text, ids text[], texts text[], titles text[], lats float8[], lons float8[], priority integer
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM geostore.require(length(collection) <= 200 AND btrim(collection) <> '' AND collection !~ '[[:cntrl:]]',
                             'A collection''s name must have 1 to 200 printable characters.');
    PERFORM geostore.require(problem IS NULL, problem)
    FROM unnest(ids, texts) given (id, body), geostore.text_problem(id, body) problem;
    PERFORM geostore.put_documents(collection, ids, texts, titles, lats, lons, priority);
END $$;
COMMENT ON FUNCTION geostore.accept_documents IS 'Internal. Checks and stores documents that came through SQL.';

CREATE OR REPLACE FUNCTION geostore.enqueue(
    collection text, id text, text text, title text DEFAULT NULL, lat float8 DEFAULT NULL, lon float8 DEFAULT NULL
) RETURNS bigint LANGUAGE sql AS $$
    SELECT geostore.accept_documents($1, ARRAY[$2], ARRAY[$3], ARRAY[$4], ARRAY[$5], ARRAY[$6], 0);
    SELECT d.key FROM geostore.documents d
    WHERE d.collection_id = (SELECT geostore.collection_id($1)) AND d.id = $2 AND d.twin = 0;
$$;
COMMENT ON FUNCTION geostore.enqueue IS
    'Adds or replaces a document in the caller''s transaction, and returns its key. With a position it is an example, '
    'and without one it is queued. The channel geostore_results announces results.';

CREATE OR REPLACE FUNCTION geostore.enqueue(
    collection text, id bigint, text text, title text DEFAULT NULL, lat float8 DEFAULT NULL, lon float8 DEFAULT NULL
) RETURNS bigint LANGUAGE sql RETURN geostore.enqueue($1, $2::text, $3, $4, $5, $6);
COMMENT ON FUNCTION geostore.enqueue(text, bigint, text, text, float8, float8) IS 'geostore.enqueue, for a numeric id.';

CREATE OR REPLACE FUNCTION geostore.remove(collection text, id text) RETURNS void LANGUAGE sql AS $$
    SELECT FROM geostore.remove_documents(ARRAY[geostore.document_key(collection, id)]);
$$;
COMMENT ON FUNCTION geostore.remove IS 'Deletes a document, with its result and its corrections.';

CREATE OR REPLACE FUNCTION geostore.empty_inbox() RETURNS trigger LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    -- Many rows wait with files, behind documents that were enqueued one by one.
    priority constant integer := CASE WHEN EXISTS (SELECT FROM arrived OFFSET 100) THEN 10 ELSE 0 END;
    rest CURSOR FOR SELECT * FROM arrived;
    document geostore.inbox;
    batch geostore.inbox[];
    batch_bytes bigint;
BEGIN
    OPEN rest;
    LOOP
        batch := '{}';
        batch_bytes := 0;
        WHILE cardinality(batch) < 5000 AND batch_bytes < 32000000 LOOP  -- An array holds at most 1 GB.
            FETCH rest INTO document;
            EXIT WHEN NOT FOUND;
            batch := batch || document;
            batch_bytes := batch_bytes + coalesce(octet_length(document.text), 0);
        END LOOP;
        EXIT WHEN cardinality(batch) = 0;
        PERFORM geostore.accept_documents(
            collection, array_agg(id), array_agg(text), array_agg(title), array_agg(lat), array_agg(lon), priority)
        FROM (SELECT * FROM unnest(batch) WITH ORDINALITY ORDER BY ordinality) in_order GROUP BY collection;
    END LOOP;
    CLOSE rest;
    DELETE FROM geostore.inbox;
    RETURN NULL;
END $$;
COMMENT ON FUNCTION geostore.empty_inbox IS 'Internal. Enqueues the rows that a statement put in the inbox.';

CREATE OR REPLACE TRIGGER empty_inbox AFTER INSERT ON geostore.inbox REFERENCING NEW TABLE AS arrived
FOR EACH STATEMENT EXECUTE FUNCTION geostore.empty_inbox();
