-- Writes results to a watched table's filled column. geostore.watch_fills remembers what was written, which tells
-- geostore's own points from a person's, wherever in the row they turn up later.

CREATE OR REPLACE FUNCTION geostore.point_in(shape geometry) RETURNS point LANGUAGE sql IMMUTABLE STRICT
RETURN (SELECT point(ST_X(p), ST_Y(p)) FROM geostore.in_degrees(ST_PointOnSurface(ST_CurveToLine(shape))) p);
COMMENT ON FUNCTION geostore.point_in IS 'Internal. A point on a geometry, as (lon, lat).';

CREATE OR REPLACE FUNCTION geostore.is_among(spot point, predictions point[]) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    prediction point;
BEGIN
    FOREACH prediction IN ARRAY coalesce(predictions, '{}') LOOP
        IF geostore.is_copy(spot[1], spot[0], prediction[1], prediction[0], 2) THEN
            RETURN true;
        END IF;
    END LOOP;
    RETURN false;
END $$;
COMMENT ON FUNCTION geostore.is_among IS 'Internal. Whether a point is a copy of a prediction written to its row.';

CREATE OR REPLACE FUNCTION geostore.fill_watched_rows(
    w geostore.watched_tables, ids text[], OUT filled bigint[], OUT postponed bigint
) LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_seqscan = off SET jit = off AS $$
DECLARE
    srid constant integer := (
        SELECT postgis_typmod_srid(atttypmod) FROM pg_attribute
        WHERE attrelid = w.source AND attname = w.fill_column AND atttypmod >= 0);
    id_type constant text := format_type(geostore.column_type(w.source, w.id_column), -1);
    free text[];
BEGIN
    -- A statement of its own, so that the next one sees all that was committed before these locks were had.
    EXECUTE format($query$
        WITH free AS MATERIALIZED (
            SELECT t.%1$I::text AS id FROM %2$s t WHERE t.%1$I = ANY ($1::%3$s[]) FOR NO KEY UPDATE SKIP LOCKED
        ), later AS (
            INSERT INTO geostore.watch_changes (watch_id, id) SELECT $2, t.%1$I::text FROM %2$s t
            WHERE t.%1$I = ANY ($1::%3$s[]) AND t.%1$I::text NOT IN (TABLE free) RETURNING id
        )
        SELECT ARRAY(TABLE free), count(*) FROM later $query$, w.id_column, w.source, id_type)
    INTO free, postponed USING ids, w.id;

    PERFORM set_config('geostore.is_filling', 'on', true);
    EXECUTE format($query$
        WITH ours AS MATERIALIZED (
            SELECT r.id, r.is_empty, r.present, d.key, l.lat, l.lon, l.geom, d.digest,
                   l.source = 'given' AND l.correction_id IS NULL AS is_own_position,
                   CASE WHEN l.source = 'predicted' AND (point(l.lon, l.lat) ~= f.predictions[1]) IS NOT TRUE
                        THEN point(l.lon, l.lat) || f.predictions[1:19] ELSE coalesce(f.predictions, '{}') END
                       AS predictions
            FROM (
                SELECT t.%1$I::text COLLATE "C", t.%2$I IS NULL, geostore.point_in(t.%2$I::geometry)
                FROM %3$s t WHERE t.%1$I = ANY ($1::%4$s[]) OFFSET 0
            ) r (id, is_empty, present)  -- Each is looked up alone, since statistics lag behind a new collection.
            LEFT JOIN LATERAL (
                SELECT key, md5(geostore.full_text(title, text))::uuid AS digest FROM geostore.documents
                WHERE collection_id = ($2).collection_id AND id = r.id AND watch_id = ($2).id OFFSET 0
            ) d ON true
            LEFT JOIN LATERAL (SELECT * FROM geostore.locations WHERE key = d.key OFFSET 0) l ON true
            LEFT JOIN LATERAL (
                SELECT * FROM geostore.watch_fills WHERE watch_id = ($2).id AND id = r.id OFFSET 0
            ) f ON true
            -- Any other value is the user's, and stays. So does a person's point of which the store has no record.
            WHERE r.is_empty AND (l.key IS NOT NULL OR f.lat IS NOT NULL) OR geostore.is_among(r.present, f.predictions)
                OR geostore.is_copy(r.present[1], r.present[0], f.lat, f.lon, 5) AND (f.is_own_position OR (
                    SELECT true FROM geostore.corrections c WHERE c.collection_id = ($2).collection_id
                        AND c.document_id = r.id AND geostore.is_copy(f.lat, f.lon, c.lat, c.lon, 5) LIMIT 1))
        ), written AS (
            UPDATE %3$s t SET %2$I = ST_Transform(ours.geom, $3) FROM ours
            WHERE t.%1$I = ours.id::%4$s AND CASE WHEN ours.lat IS NULL THEN NOT ours.is_empty
                ELSE NOT geostore.is_copy(ours.present[1], ours.present[0], ours.lat, ours.lon, 5) END
            RETURNING ours.key, ours.lat
        ), remembered AS (
            INSERT INTO geostore.watch_fills AS f
                (watch_id, id, lat, lon, column_name, is_own_position, predictions, text_digest)
            SELECT ($2).id, id, lat, lon, ($2).fill_column, is_own_position IS TRUE, predictions, digest FROM ours
            ON CONFLICT (watch_id, id) DO UPDATE
            SET lat = excluded.lat, lon = excluded.lon, column_name = excluded.column_name,
                is_own_position = excluded.is_own_position, predictions = excluded.predictions,
                text_digest = coalesce(excluded.text_digest, f.text_digest)
        )
        SELECT ARRAY(SELECT key FROM written WHERE lat IS NOT NULL) $query$,
        w.id_column, w.fill_column, w.source, id_type)
    INTO filled USING free, w, coalesce(nullif(srid, 0), 4326);
    PERFORM set_config('geostore.is_filling', '', true);

    -- The table's own triggers, or its projection, may have altered a point. That must not look like a person's move.
    EXECUTE format($query$
        UPDATE geostore.watch_fills f SET lat = p[1], lon = p[0], predictions = f.predictions[1:19] || p
        FROM (
            SELECT t.%1$I::text COLLATE "C", geostore.point_in(t.%2$I::geometry) FROM %3$s t
            WHERE t.%1$I = ANY ($1::%4$s[]) OFFSET 0
        ) r (id, p)
        WHERE f.watch_id = $2 AND f.id = ANY (ARRAY[r.id])
          AND p IS NOT NULL AND NOT geostore.is_copy(p[1], p[0], f.lat, f.lon, 5) $query$,
        w.id_column, w.fill_column, w.source, id_type)
    USING ARRAY(SELECT id FROM geostore.documents WHERE key = ANY (filled)), w.id;
END $$;
COMMENT ON FUNCTION geostore.fill_watched_rows IS
    'Internal. Writes results to the filled column. Gives their keys, and how many locked rows are left for later.';

CREATE OR REPLACE FUNCTION geostore.fill_at_once(w geostore.watched_tables, ids text[]) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '200ms' AS $$
BEGIN
    PERFORM geostore.fill_watched_rows(w, ids);
EXCEPTION WHEN OTHERS THEN  -- The results are kept. The watch's next step tries again, and says why it fails.
    INSERT INTO geostore.watch_changes (watch_id, id) SELECT w.id, unnest(ids);
END $$;
COMMENT ON FUNCTION geostore.fill_at_once IS 'Internal. Fills rows in the transaction that stores their results.';

CREATE OR REPLACE FUNCTION geostore.fill_new_results() RETURNS trigger LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    w geostore.watched_tables;
BEGIN
    FOR w IN SELECT * FROM geostore.watched_tables WHERE fill_column IS NOT NULL AND source IS NOT NULL LOOP
        PERFORM geostore.fill_at_once(w, array_agg(d.id))
        FROM placed, LATERAL (SELECT id, watch_id FROM geostore.documents WHERE key = placed.key OFFSET 0) d
        WHERE placed.collection_id = w.collection_id AND d.watch_id = w.id HAVING count(*) > 0;
    END LOOP;
    RETURN NULL;
END $$;
COMMENT ON FUNCTION geostore.fill_new_results IS 'Internal. Fills the watched rows that have a new result.';

CREATE OR REPLACE TRIGGER fill_new_results AFTER INSERT ON geostore.locations REFERENCING NEW TABLE AS placed
FOR EACH STATEMENT EXECUTE FUNCTION geostore.fill_new_results();

CREATE OR REPLACE FUNCTION geostore.fill_and_announce(w geostore.watched_tables, ids text[]) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    done record;
BEGIN
    SELECT * INTO done FROM geostore.fill_watched_rows(w, ids);
    IF cardinality(done.filled) > 0 THEN
        UPDATE geostore.locations SET updated_at = DEFAULT WHERE key = ANY (done.filled);
        PERFORM pg_notify('geostore_results',
                          json_build_object('collection', name, 'documents', cardinality(done.filled))::text)
        FROM geostore.collections WHERE id = w.collection_id;
    END IF;
    RETURN done.postponed;
END $$;
COMMENT ON FUNCTION geostore.fill_and_announce IS
    'Internal. Fills rows later than their results, which then count as new again. Returns how many are still locked.';
