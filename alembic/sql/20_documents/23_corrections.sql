-- A correction is a person's verdict on a document: its position, that it is not locatable, or that it was skipped in
-- a review. Of those in force, the latest counts.

CREATE OR REPLACE VIEW geostore.correction_history AS
SELECT c.id AS number, collection.name AS collection, c.document_id AS id, c.lat, c.lon, c.author,
       c.made_at, c.ended_at, c.ended_because, c.kind, c.in_force,
       CASE WHEN c.ended_at IS NULL THEN c.suspended_because END AS suspended_because, c.text
FROM geostore.corrections c JOIN geostore.collections collection ON collection.id = c.collection_id;
COMMENT ON VIEW geostore.correction_history IS 'Who corrected which document and when, and whether that still stands.';
COMMENT ON COLUMN geostore.correction_history.text IS 'The title and text that the correction was made for.';

CREATE OR REPLACE VIEW geostore.reviews AS
SELECT d.key, collection.name AS collection, d.id, replace(c.kind, 'position', 'corrected') AS verdict, c.author,
       left(md5(concat_ws('|', d.key, c.id, md5(d.title), md5(d.text), float8send(d.lat), float8send(d.lon))), 16)
           AS version
FROM geostore.documents d JOIN geostore.collections collection ON collection.id = d.collection_id
LEFT JOIN LATERAL (
    SELECT * FROM geostore.corrections WHERE key = d.key AND in_force ORDER BY id + 0 DESC LIMIT 1
) c ON true;
COMMENT ON VIEW geostore.reviews IS 'What people have decided about each document.';
COMMENT ON COLUMN geostore.reviews.verdict IS 'corrected, not locatable, skipped or NULL.';
COMMENT ON COLUMN geostore.reviews.version IS 'Changes with the text, own position and verdict. Pass it as `seen`.';

CREATE OR REPLACE FUNCTION geostore.lock_as_seen(collection text, id text, seen text) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    target constant bigint := geostore.document_key(collection, id);
BEGIN
    PERFORM FROM geostore.documents WHERE key = target FOR UPDATE;
    IF NOT FOUND THEN  -- It was removed while this waited for the lock.
        RETURN geostore.lock_as_seen(collection, id, seen);
    ELSIF seen <> (SELECT version FROM geostore.reviews WHERE key = target AND seen IS NOT NULL) THEN
        RAISE invalid_parameter_value USING CONSTRAINT = 'seen_version', MESSAGE = format(
            'Document %L has changed since you saw it, so nothing was stored: look at it again.', id);
    END IF;
    RETURN target;
END $$;
COMMENT ON FUNCTION geostore.lock_as_seen IS
    'Internal. Locks a document and returns its key. Raises an error if `seen` is given and is not its version.';

CREATE OR REPLACE FUNCTION geostore.latest_correction(key bigint) RETURNS geostore.corrections LANGUAGE sql AS $$
    SELECT * FROM geostore.corrections c WHERE c.key = $1 AND c.in_force ORDER BY c.id + 0 DESC LIMIT 1
$$;
COMMENT ON FUNCTION geostore.latest_correction IS 'Internal. The correction that counts for a document, or NULL.';

CREATE OR REPLACE FUNCTION geostore.add_correction(
    key bigint, kind text, lat float8, lon float8, author text, made_with bigint DEFAULT NULL
) RETURNS bigint LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    latest constant geostore.corrections := geostore.latest_correction(key);
    added bigint;
BEGIN
    IF kind = 'position' THEN
        PERFORM geostore.check_position(lat, lon),
                geostore.require((lat, lon) <> (0, 0), '0, 0 stands for no position: give the real one.');
    END IF;
    INSERT INTO geostore.corrections AS c
        (key, kind, lat, lon, author, made_with, collection_id, document_id, text, own_lat, own_lon)
    SELECT key, kind, lat, lon, coalesce(author, session_user), made_with, d.collection_id, d.id,
           geostore.full_text(d.title, d.text), d.lat, d.lon
    FROM geostore.documents d
    WHERE d.key = key AND (kind, lat, lon) IS DISTINCT FROM (latest.kind, latest.lat, latest.lon)
    RETURNING c.id INTO added;
    RETURN added;
END $$;
COMMENT ON FUNCTION geostore.add_correction IS
    'Internal. The new correction''s number, or NULL if it says nothing new. The caller locks and settles.';

CREATE OR REPLACE FUNCTION geostore.documents_alike(key bigint) RETURNS bigint[] LANGUAGE sql SET jit = off AS $$
    SELECT ARRAY(
        SELECT other.key FROM geostore.documents d, geostore.latest_correction(d.key) verdict, LATERAL (
            SELECT * FROM geostore.documents other
            WHERE other.collection_id = d.collection_id AND other.key <> d.key AND other.lat IS NULL
              AND (other.title, other.text) = (d.title, d.text) AND other.within IS NOT DISTINCT FROM d.within OFFSET 0
        ) other, geostore.latest_correction(other.key) own
        WHERE d.key = $1 AND (coalesce(own.kind, 'skipped') = 'skipped'
            OR (own.kind, own.lat, own.lon) IS NOT DISTINCT FROM (verdict.kind, verdict.lat, verdict.lon))
        ORDER BY other.key)
$$;
COMMENT ON FUNCTION geostore.documents_alike IS
    'Internal. The other documents with this one''s text and areas, unless a source or a person placed them.';

CREATE OR REPLACE FUNCTION geostore.give_verdict(
    collection text, id text, kind text, lat float8, lon float8, author text, seen text, alike boolean
) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    target constant bigint := geostore.lock_as_seen(collection, id, seen);
    changed bigint[] := CASE WHEN alike THEN geostore.documents_alike(target) ELSE '{}' END;
    added bigint;
    first_number bigint;
BEGIN
    PERFORM FROM geostore.documents WHERE key = ANY (changed) ORDER BY key FOR UPDATE;
    added := geostore.add_correction(target, kind, lat, lon, author);
    SELECT coalesce(c.made_with, c.id) INTO first_number FROM geostore.latest_correction(target) c;
    changed := ARRAY(
        SELECT target WHERE added IS NOT NULL UNION ALL SELECT other FROM unnest(changed) other
        WHERE geostore.add_correction(other, kind, lat, lon, author, first_number) IS NOT NULL);
    PERFORM geostore.settle_documents(changed) WHERE kind <> 'skipped';
    RETURN cardinality(changed);
END $$;
COMMENT ON FUNCTION geostore.give_verdict IS 'Internal. Corrects or marks documents, and returns how many changed.';

CREATE OR REPLACE FUNCTION geostore.correct(
    collection text, id text, lat double precision, lon double precision, author text DEFAULT NULL,
    seen text DEFAULT NULL, alike boolean DEFAULT false
) RETURNS boolean LANGUAGE sql AS $$
    SELECT geostore.give_verdict(collection, id, 'position', lat, lon, author, seen, alike) > 0;
$$;
COMMENT ON FUNCTION geostore.correct IS
    'Puts a document at this position and makes it an example. False if it was already corrected to there. `seen` is '
    'its version in geostore.reviews, and `alike` also corrects the documents with the same text and areas.';

CREATE OR REPLACE FUNCTION geostore.mark(
    collection text, id text, verdict text, author text DEFAULT NULL, seen text DEFAULT NULL,
    alike boolean DEFAULT false
) RETURNS boolean LANGUAGE sql AS $$
    SELECT geostore.require(verdict IN ('skipped', 'not locatable'), 'A mark is ''skipped'' or ''not locatable''.');
    SELECT geostore.give_verdict(collection, id, verdict, NULL, NULL, author, seen, alike) > 0;
$$;
COMMENT ON FUNCTION geostore.mark IS
    'Marks a document as ''not locatable'', which takes its point away, or as ''skipped'', which keeps its result.';

CREATE OR REPLACE FUNCTION geostore.undo_correction(
    collection text, id text, seen text DEFAULT NULL, alike boolean DEFAULT false
) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    target constant bigint := geostore.lock_as_seen(collection, id, seen);
    latest constant geostore.corrections := geostore.latest_correction(target);
    numbers constant bigint[] := latest.id || ARRAY(
        SELECT c.id FROM geostore.corrections c WHERE alike AND c.collection_id = latest.collection_id AND c.in_force
          AND coalesce(c.made_with, c.id) = coalesce(latest.made_with, latest.id));
    keys constant bigint[] := ARRAY(SELECT key FROM geostore.corrections c WHERE c.id = ANY (numbers));
BEGIN
    PERFORM FROM geostore.documents WHERE key = ANY (keys) ORDER BY key FOR UPDATE;
    UPDATE geostore.corrections c SET ended_at = now(), ended_because = 'undone' WHERE c.id = ANY (numbers);
    PERFORM geostore.settle_documents(keys) WHERE latest.kind <> 'skipped';
    RETURN latest.id IS NOT NULL;
END $$;
COMMENT ON FUNCTION geostore.undo_correction IS
    'Takes back a document''s latest correction or mark, and with `alike` those made with it. False if it has none.';
