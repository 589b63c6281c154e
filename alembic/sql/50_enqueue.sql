CREATE OR REPLACE FUNCTION geostore.put_documents(
    collection text, ids text[], texts text[], titles text[] DEFAULT NULL, lats float8[] DEFAULT NULL,
    lons float8[] DEFAULT NULL, priority integer DEFAULT 0, over_files boolean DEFAULT false
) RETURNS geostore.merge_report LANGUAGE plpgsql AS $$
DECLARE
    report geostore.merge_report;
    refused_id text;
    notice geostore.notice;
BEGIN
    PERFORM geostore.require(length(collection) <= 200 AND btrim(collection) <> '' AND collection !~ '[[:cntrl:]]',
                             'A collection''s name must have 1 to 200 printable characters.');
    report := geostore.merge_documents(
        ROW(geostore.ensure_collection(collection), NULL, NULL, over_files, NULL, NULL, NULL),
        ARRAY(SELECT geostore.plain_row(id, title, body, lat, lon, NULL) FROM (
            SELECT *, max(place) OVER (PARTITION BY id COLLATE "C") AS last_place
            FROM unnest(ids, titles, texts, lats, lons) WITH ORDINALITY given (id, title, body, lat, lon, place)
        ) given WHERE place = last_place ORDER BY place),
        ROW(priority, 0, NULL, NULL));
    IF 'refused' = ANY (report.outcomes) THEN
        SELECT id INTO refused_id FROM geostore.documents
        WHERE key = report.keys[array_position(report.outcomes, 'refused')];
        RAISE invalid_parameter_value USING CONSTRAINT = 'ids_from_files', DETAIL = refused_id, MESSAGE = format(
            'The id %L belongs to a different document from a file: use another id, or remove that one first.',
            refused_id);
    END IF;
    FOREACH notice IN ARRAY report.notices LOOP
        RAISE WARNING 'Document %: %.',
            (SELECT quote_literal(id) FROM geostore.documents WHERE key = notice.key),
            geostore.notice_text(notice.kind);
    END LOOP;
    RETURN report;
END $$;
COMMENT ON FUNCTION geostore.put_documents IS
    'Internal. Merges documents that were enqueued, all or none. Of those with the same id, the last counts.';

CREATE OR REPLACE FUNCTION geostore.enqueue(
    collection text, id text, text text, title text DEFAULT NULL, lat float8 DEFAULT NULL, lon float8 DEFAULT NULL,
    mentions boolean DEFAULT false
) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    key constant bigint := (geostore.put_documents($1, ARRAY[$2], ARRAY[$3], ARRAY[$4], ARRAY[$5], ARRAY[$6])).keys[1];
BEGIN
    IF mentions THEN
        PERFORM geostore.keep_mentions(collection);
    END IF;
    RETURN key;
END $$;
COMMENT ON FUNCTION geostore.enqueue IS
    'Adds or replaces a document in the caller''s transaction, and returns its key. With a position it is an example, '
    'and without one it is queued. The channel geostore_results announces results. With mentions, the collection '
    'keeps those from now on.';

CREATE OR REPLACE FUNCTION geostore.enqueue(
    collection text, id bigint, text text, title text DEFAULT NULL, lat float8 DEFAULT NULL, lon float8 DEFAULT NULL,
    mentions boolean DEFAULT false
) RETURNS bigint LANGUAGE sql RETURN geostore.enqueue($1, $2::text, $3, $4, $5, $6, $7);
COMMENT ON FUNCTION geostore.enqueue(text, bigint, text, text, float8, float8, boolean) IS
    'geostore.enqueue, for a numeric id.';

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
        PERFORM geostore.put_documents(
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
