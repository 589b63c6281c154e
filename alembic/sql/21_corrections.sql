CREATE OR REPLACE FUNCTION geostore.correct_document(key bigint, lat double precision, lon double precision, author text)
RETURNS boolean LANGUAGE plpgsql AS $$
#variable_conflict use_variable
BEGIN
    PERFORM geostore.check_position(lat, lon),
            geostore.require((lat, lon) <> (0, 0), '0, 0 stands for no position: give the real one.');
    PERFORM FROM geostore.documents d WHERE d.key = key FOR UPDATE;
    IF NOT FOUND OR (lat, lon) = (
        SELECT c.lat, c.lon FROM geostore.corrections c WHERE c.key = key AND c.ended_at IS NULL
        ORDER BY c.id DESC LIMIT 1
    ) THEN
        RETURN false;
    END IF;
    INSERT INTO geostore.corrections (key, lat, lon, author) VALUES (key, lat, lon, coalesce(author, session_user));
    PERFORM geostore.settle_documents(ARRAY[key]);
    RETURN true;
END $$;
COMMENT ON FUNCTION geostore.correct_document IS 'Internal. geostore.correct, for a document''s key.';

CREATE OR REPLACE FUNCTION geostore.correct(
    collection text, id text, lat double precision, lon double precision, author text DEFAULT NULL
) RETURNS boolean LANGUAGE sql AS $$
    SELECT geostore.correct_document(geostore.document_key(collection, id), lat, lon, author);
$$;
COMMENT ON FUNCTION geostore.correct IS
    'Puts a document at this position and makes it an example. False if it was already corrected to there.';

CREATE OR REPLACE FUNCTION geostore.undo_correction(collection text, id text) RETURNS boolean LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    key constant bigint := geostore.document_key(collection, id);
BEGIN
    PERFORM FROM geostore.documents d WHERE d.key = key FOR UPDATE;
    UPDATE geostore.corrections c SET ended_at = now(), ended_because = 'undone'
    WHERE c.id = (SELECT max(o.id) FROM geostore.corrections o WHERE o.key = key AND o.ended_at IS NULL);
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    PERFORM geostore.settle_documents(ARRAY[key]);
    RETURN true;
END $$;
COMMENT ON FUNCTION geostore.undo_correction IS
    'Takes back a document''s latest correction. False if it has none.';

CREATE OR REPLACE VIEW geostore.correction_history AS
SELECT c.id AS number, collection.name AS collection, d.id, c.lat, c.lon, c.author,
       c.made_at, c.ended_at, c.ended_because
FROM geostore.corrections c
JOIN geostore.documents d USING (key)
JOIN geostore.collections collection ON collection.id = d.collection_id;
COMMENT ON VIEW geostore.correction_history IS 'Who corrected which document and when, and whether that still stands.';
