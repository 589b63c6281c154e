-- Corrections that people make in their own files and tables: by moving a point that geostore wrote there, or by
-- editing the text of a corrected row that has no id.

CREATE OR REPLACE FUNCTION geostore.is_old_move(key bigint, source_id integer, shown point, moved point) RETURNS boolean
LANGUAGE sql AS $$
    WITH history AS (
        SELECT c.*, geostore.is_copy(moved[1], moved[0], c.lat, c.lon) AS has_same_end,
               (c.moved_from_lat, c.moved_from_lon) IS NOT DISTINCT FROM (shown[1], shown[0]) AS has_same_start
        FROM geostore.corrections c WHERE c.key = $1
    ), repeated AS (
        SELECT max(id) AS id FROM history WHERE has_same_end AND (has_same_start OR moved_in IS NULL)
    )
    SELECT CASE
        -- The file was written after the point was last put there.
        WHEN latest.id > repeated.id AND geostore.is_copy(shown[1], shown[0], latest.lat, latest.lon) THEN false
        ELSE coalesce(
            (SELECT has_same_end AND has_same_start AND ended_because IS DISTINCT FROM 'moved back'
             FROM history WHERE moved_in = source_id ORDER BY id DESC LIMIT 1),
            repeated.id IS NOT NULL) END
    FROM repeated, geostore.latest_correction($1) latest
$$;
COMMENT ON FUNCTION geostore.is_old_move IS
    'Internal. Whether a file repeats a move that was read before. Reading it again must not overturn later work.';

CREATE OR REPLACE FUNCTION geostore.take_move(key bigint, source_id integer, author text, shown point, moved point)
RETURNS text LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    d constant geostore.documents := (SELECT d FROM geostore.documents d WHERE d.key = key FOR UPDATE);
    latest constant geostore.corrections := geostore.latest_correction(key);
    added bigint;
BEGIN
    IF moved IS NULL THEN
        UPDATE geostore.corrections c SET ended_at = now(), ended_because = 'moved back'
        WHERE c.key = key AND c.in_force
          AND (c.moved_in, c.moved_from_lat, c.moved_from_lon) IS NOT DISTINCT FROM (source_id, shown[1], shown[0])
          AND (c.moved_in, c.moved_from_lat) IS NOT DISTINCT FROM (latest.moved_in, latest.moved_from_lat);
        RETURN CASE WHEN FOUND THEN 'moved back' WHEN latest.moved_in IS NOT NULL
            AND (latest.moved_from_lat, latest.moved_from_lon) IS NOT DISTINCT FROM (shown[1], shown[0])
            THEN 'not moved back' END;
    ELSIF geostore.is_copy(moved[1], moved[0], d.pasted_lat, d.pasted_lon) AND source_id IS NOT NULL
        OR geostore.is_copy(moved[1], moved[0], d.lat, d.lon) AND shown IS NULL AND latest.kind = 'not locatable'
        OR geostore.is_copy(moved[1], moved[0], latest.lat, latest.lon, 5) THEN
        RETURN NULL;  -- The row only repeats what is stored.
    ELSIF source_id IS NOT NULL AND geostore.is_old_move(key, source_id, shown, moved) THEN
        RETURN CASE WHEN NOT geostore.is_copy(moved[1], moved[0], latest.lat, latest.lon) THEN 'old move' END;
    END IF;
    added := geostore.add_correction(key, 'position', moved[1], moved[0], author);
    UPDATE geostore.corrections c SET moved_in = source_id, moved_from_lat = shown[1], moved_from_lon = shown[0]
    WHERE c.id = added;
    RETURN CASE WHEN FOUND THEN 'moved' END;
END $$;
COMMENT ON FUNCTION geostore.take_move IS
    'Internal. Follows a row whose point was written at `shown` and is now at `moved`, or with NULL is where it was. '
    'Returns the kind of notice, if any. The caller settles the document.';

CREATE OR REPLACE FUNCTION geostore.carry_corrections(source_id integer, missing bigint[], last_old_key bigint)
RETURNS bigint[] LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    corrected constant bigint[] := ARRAY(SELECT key FROM geostore.corrections WHERE key = ANY (missing) AND in_force);
    heirs bigint[];
BEGIN
    WITH ends AS MATERIALIZED (
        SELECT d.key, d.key > last_old_key AS is_new, length(body) AS size, side,
               md5(concat_ws('|', d.attributes, d.within)) AS rest
        FROM geostore.documents d, geostore.full_text(d.title, d.text) body,
             unnest(ARRAY[left(lower(body), 5), right(lower(body), 5)]) side
        WHERE cardinality(corrected) > 0 AND (d.key = ANY (corrected) OR d.key > last_old_key AND d.source_id = $1)
    ), candidates AS MATERIALIZED (  -- Comparing texts is slow, so only those that begin or end alike are compared.
        SELECT DISTINCT was.key AS old_key, now.key AS new_key, abs(was.size - now.size)
        FROM ends was JOIN ends now USING (side, rest) WHERE now.is_new AND NOT was.is_new ORDER BY 3 LIMIT 10000
    ), pairs AS (
        SELECT old_key, new_key, count(*) OVER (PARTITION BY old_key) + count(*) OVER (PARTITION BY new_key) AS claims
        FROM candidates JOIN geostore.documents was ON was.key = old_key
        JOIN geostore.documents now ON now.key = new_key
        WHERE geostore.is_small_edit(geostore.full_text(was.title, was.text), geostore.full_text(now.title, now.text))
    ), copied AS (
        INSERT INTO geostore.corrections
            (key, document_id, collection_id, kind, lat, lon, author, made_at, text, own_lat, own_lon)
        SELECT d.key, d.id, c.collection_id, c.kind, c.lat, c.lon, c.author, c.made_at, c.text, c.own_lat, c.own_lon
        FROM pairs JOIN geostore.corrections c ON c.key = old_key JOIN geostore.documents d ON d.key = new_key
        WHERE claims = 2 AND c.in_force AND NOT EXISTS (SELECT FROM geostore.corrections WHERE key = new_key)
        ORDER BY c.id RETURNING key
    )
    SELECT ARRAY(SELECT DISTINCT key FROM copied) INTO heirs;
    RETURN heirs;
END $$;
COMMENT ON FUNCTION geostore.carry_corrections IS
    'Internal. A row with no id is a new document after any edit. After a small one, it gets the corrections of the '
    'document that it was. Returns the keys that got any, which the caller reviews and settles.';
