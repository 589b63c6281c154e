CREATE TYPE geostore.watched_row AS (id text, title text, body text, lat float8, lon float8, problem text);
COMMENT ON TYPE geostore.watched_row IS 'Internal. A row of a watched table, as a document.';

CREATE OR REPLACE FUNCTION geostore.read_watched_rows(w geostore.watched_tables, ids text[]) RETURNS SETOF geostore.watched_row
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    position_sql constant text := CASE
        WHEN w.lat_column IS NOT NULL THEN format('t.%I::float8, t.%I::float8', w.lat_column, w.lon_column)
        WHEN w.geom_column IS NOT NULL THEN format(
            'ST_Y(p), ST_X(p) FROM geostore.in_degrees(ST_PointOnSurface(ST_CurveToLine(t.%I::geometry))) p',
                w.geom_column)
        ELSE 'NULL::float8, NULL::float8' END;
BEGIN
    RETURN QUERY EXECUTE format($query$
        SELECT id, title, body, CASE WHEN given THEN lat END, CASE WHEN given THEN lon END, CASE
            WHEN length(id) NOT BETWEEN 1 AND 500 THEN 'The id must have 1 to 500 characters.'
            WHEN btrim(concat(title, body), E' \t\r\n') = '' THEN 'It has no text.'
            WHEN given AND (lat BETWEEN -90 AND 90 AND lon BETWEEN -180 AND 180) IS NOT TRUE
            THEN concat('Latitude ', coalesce(lat::text, 'NULL'), ', longitude ', coalesce(lon::text, 'NULL'),
                ' is not a position.')
            ELSE geostore.text_problem(id, body) END
        FROM (
            SELECT t.%1$I::text, %2$s::text, concat_ws(E'\n', %3$s), p.* FROM %4$s t, LATERAL (SELECT %5$s) p
            WHERE t.%1$I = ANY ($1::%6$s[]) OFFSET 0
        ) r (id, title, body, lat, lon),
        LATERAL (
            -- A position that a trigger or a generated column copied from a filled prediction is no example.
            SELECT num_nonnulls(lat, lon) > 0 AND (lat, lon) IS DISTINCT FROM (0, 0) AND NOT EXISTS (
                SELECT FROM geostore.watch_fills f WHERE f.watch_id = $2 AND f.id = r.id COLLATE "C" AND f.predicted
                AND abs(f.lat - r.lat) < 1e-4 AND abs(f.lon - r.lon) < 1e-4)
        ) g (given) $query$,
        w.id_column, coalesce('t.' || quote_ident(w.title_column), 'NULL'),
        (SELECT string_agg('t.' || quote_ident(name), ', ') FROM unnest(w.text_columns) name),
        w.source, position_sql, format_type(geostore.column_type(w.source, w.id_column), -1))
    USING ids, w.id;
END $$;
COMMENT ON FUNCTION geostore.read_watched_rows IS 'Internal. The rows of a watched table that have these ids.';

CREATE OR REPLACE FUNCTION geostore.fill_watched_rows(w geostore.watched_tables, ids text[]) RETURNS bigint
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    srid constant integer := (
        SELECT postgis_typmod_srid(atttypmod) FROM pg_attribute
        WHERE attrelid = w.source AND attname = w.fill_column AND atttypmod >= 0);
    postponed bigint;
BEGIN
    EXECUTE format($query$
        WITH free AS MATERIALIZED (
            SELECT t.%1$I::text AS id, t.%2$I::geometry AS present FROM %3$s t
            WHERE t.%1$I = ANY ($1::%4$s[]) FOR NO KEY UPDATE SKIP LOCKED
        ), wanted AS (
            SELECT free.*, l.lat, l.lon, l.source = 'predicted' AS predicted,
                   ST_Transform(l.geom, $3) AS geom, ST_Transform(ST_Point(f.lon, f.lat, 4326), $3) AS earlier
            FROM free  -- Each is looked up alone, since statistics lag behind a new collection.
            LEFT JOIN LATERAL (
                SELECT * FROM geostore.locations WHERE key = (
                    SELECT key FROM geostore.documents WHERE collection_id = $4 AND twin = -$2
                    AND id = free.id COLLATE "C")
                OFFSET 0
            ) l ON true
            LEFT JOIN LATERAL (
                SELECT * FROM geostore.watch_fills WHERE watch_id = $2 AND id = free.id COLLATE "C" OFFSET 0
            ) f ON true
        ), ours AS (  -- A value that we did not write is the user's, and stays.
            SELECT * FROM wanted WHERE present IS NULL OR present = earlier
        ), written AS (
            UPDATE %3$s t SET %2$I = ours.geom FROM ours
            WHERE t.%1$I = ours.id::%4$s AND ours.geom IS DISTINCT FROM ours.present
        ), remembered AS (
            INSERT INTO geostore.watch_fills SELECT $2, id, lat, lon, predicted FROM ours WHERE lat IS NOT NULL
            ON CONFLICT (watch_id, id) DO UPDATE SET lat = excluded.lat, lon = excluded.lon,
                predicted = excluded.predicted
        )
        INSERT INTO geostore.watch_changes (watch_id, id)
        SELECT $2, t.%1$I::text FROM %3$s t
        WHERE t.%1$I = ANY ($1::%4$s[]) AND t.%1$I::text NOT IN (SELECT id FROM free) $query$,
        w.id_column, w.fill_column, w.source, format_type(geostore.column_type(w.source, w.id_column), -1))
    USING ids, w.id, coalesce(nullif(srid, 0), 4326), w.collection_id;
    GET DIAGNOSTICS postponed = ROW_COUNT;
    RETURN postponed;
END $$;
COMMENT ON FUNCTION geostore.fill_watched_rows IS
    'Internal. Writes results to the filled column. Returns how many rows were locked, and are left for later.';

CREATE OR REPLACE FUNCTION geostore.sync_watched_rows(w geostore.watched_tables, ids text[], priority integer) RETURNS bigint
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    present constant geostore.watched_row[] := ARRAY(SELECT r FROM geostore.read_watched_rows(w, ids) r);
    gone constant text[] := ARRAY(SELECT unnest(ids) EXCEPT SELECT id FROM unnest(present));
    rejected constant text[] := ARRAY(SELECT id FROM unnest(present) WHERE problem IS NOT NULL);
BEGIN
    PERFORM geostore.put_documents(
        (SELECT name FROM geostore.collections WHERE id = w.collection_id),
        array_agg(id), array_agg(body), array_agg(title), array_agg(lat), array_agg(lon), priority, -w.id)
    FROM unnest(present) WHERE problem IS NULL HAVING count(*) > 0;
    PERFORM geostore.remove_documents(array_agg(key)) FROM geostore.documents
    WHERE collection_id = w.collection_id AND id = ANY (gone || rejected) AND twin = -w.id HAVING count(*) > 0;
    DELETE FROM geostore.watch_fills WHERE watch_id = w.id AND id = ANY (gone);
    DELETE FROM geostore.watch_problems p
    WHERE watch_id = w.id AND left(p.id, 500) = ANY (ARRAY(SELECT left(unnest(ids), 500)));
    INSERT INTO geostore.watch_problems SELECT w.id, id, problem FROM unnest(present) WHERE problem IS NOT NULL;
    RETURN cardinality(ids) - CASE WHEN w.fill_column IS NULL THEN 0 ELSE geostore.fill_watched_rows(w, ids) END;
END $$;
COMMENT ON FUNCTION geostore.sync_watched_rows IS
    'Internal. Makes the documents with these ids equal to the table''s rows. Returns how many are settled.';

CREATE OR REPLACE FUNCTION geostore.advance_watch(w geostore.watched_tables) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    batch constant integer := 1000;
    missing constant text := geostore.missing_column(w);
    ids text[];
    settled bigint := 0;
BEGIN
    PERFORM geostore.require(missing IS NULL,
        format('Its column %I is gone: watch the table again.', coalesce(missing, '')));
    WITH taken AS (
        DELETE FROM geostore.watch_changes WHERE watch_id = w.id AND number = ANY (ARRAY(
            SELECT number FROM geostore.watch_changes WHERE watch_id = w.id ORDER BY number LIMIT batch))
        RETURNING id
    ) SELECT array_agg(DISTINCT id) INTO ids FROM taken;
    IF array_position(ids, NULL) IS NOT NULL THEN
        w.scanning := 'rows';
        w.scanned_to := NULL;
        w.scanned_rows := 0;
        DELETE FROM geostore.watch_problems WHERE watch_id = w.id;
    END IF;
    IF ids IS NOT NULL THEN
        settled := geostore.sync_watched_rows(w, array_remove(ids, NULL),
            CASE WHEN cardinality(ids) > 100 THEN 10 ELSE 0 END);
    END IF;
    IF w.scanning IS NULL THEN
        RETURN settled > 0;
    ELSIF w.scanning = 'rows' THEN
        EXECUTE format('SELECT ARRAY(SELECT t.%1$I::text FROM %2$s t WHERE t.%1$I %3$s ORDER BY t.%1$I LIMIT $2)',
            w.id_column, w.source, CASE WHEN w.scanned_to IS NULL THEN 'IS NOT NULL'
            ELSE '> $1::' || format_type(geostore.column_type(w.source, w.id_column), -1) END)
        INTO ids USING w.scanned_to, batch;
        PERFORM geostore.sync_watched_rows(w, ids, 20);
        w.scanned_rows := w.scanned_rows + cardinality(ids);
    ELSE  -- The second pass finds the documents whose rows are gone.
        ids := ARRAY(SELECT id FROM geostore.documents WHERE collection_id = w.collection_id AND twin = -w.id
                     AND id > coalesce(w.scanned_to, '') ORDER BY id LIMIT batch);
        PERFORM geostore.sync_watched_rows(
            w, ARRAY(SELECT unnest(ids) EXCEPT SELECT id FROM geostore.read_watched_rows(w, ids)), 20);
    END IF;
    IF w.is_new AND cardinality(ids) < batch AND num_nonnulls(w.lat_column, w.geom_column) > 0 THEN
        -- Not sooner, or the first model would know only the first rows.
        UPDATE geostore.collections SET retrain_after_changes = 1000, retrain_every = '10 minutes'
        WHERE id = w.collection_id AND retrain_after_changes IS NULL AND retrain_every IS NULL;
    END IF;
    UPDATE geostore.watched_tables
    SET scanning = CASE WHEN cardinality(ids) = batch THEN w.scanning WHEN w.scanning = 'rows' THEN 'documents' END,
        scanned_to = ids[batch], scanned_rows = w.scanned_rows, is_new = w.is_new AND cardinality(ids) = batch
    WHERE id = w.id;
    RETURN true;
END $$;
COMMENT ON FUNCTION geostore.advance_watch IS 'Internal. Follows one batch of changes, and scans one batch further.';

CREATE OR REPLACE FUNCTION geostore.watch_step() RETURNS boolean
LANGUAGE plpgsql SET search_path FROM CURRENT SET lock_timeout = '200ms' SET jit = off AS $$
DECLARE
    w geostore.watched_tables;
    advanced boolean := false;
BEGIN
    FOR w IN
        SELECT * FROM geostore.watched_tables t WHERE retry_at <= clock_timestamp()
        AND (scanning IS NOT NULL OR EXISTS (SELECT FROM geostore.watch_changes WHERE watch_id = t.id))
        FOR NO KEY UPDATE SKIP LOCKED
    LOOP
        BEGIN
            advanced := geostore.advance_watch(w) OR advanced;
            UPDATE geostore.watched_tables SET problem = NULL WHERE id = w.id AND problem IS NOT NULL;
        EXCEPTION
            WHEN lock_not_available THEN NULL;
            WHEN OTHERS THEN  -- One broken table must not hold up the others.
                UPDATE geostore.watched_tables SET problem = SQLERRM, retry_at = clock_timestamp() + '2 s'
                WHERE id = w.id;
        END;
    END LOOP;
    PERFORM geostore.end_watches_of_dropped_tables();
    RETURN advanced;
END $$;
COMMENT ON FUNCTION geostore.watch_step IS 'Internal. A short step of every watch. True if there may be more to do.';
