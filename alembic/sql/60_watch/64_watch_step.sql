-- The steps in which workers follow the watched tables.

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
        ids := ARRAY(SELECT id FROM geostore.documents WHERE collection_id = w.collection_id AND watch_id = w.id
                     AND id > coalesce(w.scanned_to, '') ORDER BY id LIMIT batch);
        PERFORM geostore.sync_watched_rows(w, ARRAY(
            SELECT unnest(ids) EXCEPT SELECT (document).id FROM unnest(geostore.read_watched_rows(w, ids))), 20);
    END IF;
    IF w.is_new AND cardinality(ids) < batch AND num_nonnulls(w.lat_column, w.geom_column) > 0 THEN
        -- Not sooner, or the first model would know only the first rows.
        UPDATE geostore.collections SET retrain_after_changes = 1000, retrain_every = '10 minutes'
        WHERE id = w.collection_id AND retrain_after_changes IS NULL AND retrain_every IS NULL;
    END IF;
    UPDATE geostore.watched_tables
    SET scanning = CASE WHEN cardinality(ids) = batch THEN w.scanning WHEN w.scanning = 'rows' THEN 'documents' END,
        scanned_to = ids[batch], scanned_rows = w.scanned_rows, is_new = w.is_new AND cardinality(ids) = batch,
        is_restored = w.is_restored AND cardinality(ids) = batch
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
        AND (source IS NULL OR scanning IS NOT NULL
             OR EXISTS (SELECT FROM geostore.watch_changes WHERE watch_id = t.id))
        FOR NO KEY UPDATE SKIP LOCKED
    LOOP
        BEGIN
            advanced := CASE WHEN w.source IS NULL THEN geostore.resume_watch(w) ELSE geostore.advance_watch(w) END
                OR advanced;
            UPDATE geostore.watched_tables SET problem = NULL WHERE id = w.id AND problem IS NOT NULL;
        EXCEPTION
            WHEN lock_not_available THEN NULL;
            WHEN OTHERS THEN  -- One broken table must not hold up the others.
                UPDATE geostore.watched_tables SET problem = SQLERRM, retry_at = clock_timestamp() + '2 s'
                WHERE id = w.id;
        END;
    END LOOP;
    PERFORM geostore.end_watches_of_dropped_tables();
    DELETE FROM geostore.watch_fills WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM geostore.watch_fills WHERE gone_at < now() - interval '30 days'
        ORDER BY gone_at LIMIT 1000 FOR UPDATE SKIP LOCKED));
    RETURN advanced;
END $$;
COMMENT ON FUNCTION geostore.watch_step IS 'Internal. A short step of every watch. True if there may be more to do.';
