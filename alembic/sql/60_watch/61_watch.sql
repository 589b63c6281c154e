CREATE OR REPLACE FUNCTION geostore.check_watch(w geostore.watched_tables) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    missing constant text := geostore.missing_column(w);
BEGIN
    PERFORM geostore.require(
        relkind IN ('r', 'p') AND relpersistence <> 't' AND oid <> 'geostore.documents'::regclass,
        format('%s is not a lasting table of your own: for a view, use INSERT INTO geostore.inbox.', w.source))
    FROM pg_class WHERE oid = w.source;
    PERFORM geostore.require(w.id_column IS NOT NULL AND cardinality(array_remove(w.text_columns, NULL)) > 0,
        'Name an id column and at least one text column.');
    PERFORM geostore.require(missing IS NULL,
        format('%s has no column %I: choose from %s.', w.source, coalesce(missing, ''),
               string_agg(quote_ident(attname), ', ' ORDER BY attnum)))
    FROM pg_attribute WHERE attrelid = w.source AND attnum > 0 AND NOT attisdropped;
    PERFORM geostore.require(EXISTS (
        SELECT FROM pg_index i JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[0]
        WHERE indrelid = w.source AND indisunique AND indisvalid AND indnkeyatts = 1 AND indpred IS NULL
            AND attname = w.id_column
    ), format('The id column needs a unique index: CREATE UNIQUE INDEX CONCURRENTLY ON %s (%I).', w.source,
        w.id_column));
    PERFORM geostore.require(
        (w.lat_column IS NULL) = (w.lon_column IS NULL) AND num_nonnulls(w.lat_column, w.geom_column) < 2,
        'For examples, name both a latitude and a longitude column, or one geometry column.');
    PERFORM geostore.require(w.max_radius_km > 0 OR w.max_radius_km IS NULL,
        'The largest radius must be a number of kilometres above 0.');
    PERFORM geostore.require(typcategory = 'N',
        format('Column %I holds %s, not numbers: convert it to degrees.', name, oid::regtype))
    FROM unnest(ARRAY[w.lat_column, w.lon_column]) name JOIN pg_type ON oid = geostore.column_type(w.source, name);
    PERFORM geostore.require(geostore.column_type(w.source, name) IN ('geometry'::regtype, 'geography'::regtype),
        format('Column %I is neither geometry nor geography: add one that is, such as geometry(Point, 4326).', name))
    FROM unnest(ARRAY[w.geom_column, w.fill_column]) name WHERE name IS NOT NULL;
    PERFORM geostore.require(w.fill_column IS NULL OR w.fill_column <> ALL (geostore.read_columns(w)),
        'The column to fill is also read, so predictions would be learnt as examples: fill another column.');
    PERFORM geostore.require(
        attgenerated = '' AND (atttypmod < 0 OR postgis_typmod_type(atttypmod) IN ('Point', 'Geometry')),
        format('Column %I cannot be given a point: fill one of type geometry(Point, 4326).', attname))
    FROM pg_attribute WHERE attrelid = w.source AND attname = w.fill_column;
    PERFORM geostore.require(has_table_privilege(w.source, 'SELECT') AND pg_has_role(relowner, 'USAGE'),
        format('%s belongs to %s: GRANT %2$s TO %I, so that triggers can be added and removed.', w.source,
            relowner::regrole, current_user))
    FROM pg_class WHERE oid = w.source;
END $$;
COMMENT ON FUNCTION geostore.check_watch IS 'Internal. Raises an error unless a table can be watched so.';

CREATE OR REPLACE FUNCTION geostore.add_watch_triggers(w geostore.watched_tables) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '1s' AS $$
DECLARE
    statement text;
BEGIN
    FOR statement IN
        SELECT format('CREATE OR REPLACE TRIGGER %I AFTER %s ON %s %s FOR EACH STATEMENT'
                      ' EXECUTE FUNCTION geostore.note_table_change(%s)',
                      format('geostore_watch_%s_%s', w.id, event), event, part, sees, w.id)
        FROM (SELECT w.source UNION SELECT relid FROM pg_partition_tree(w.source)) parts (part),
        (VALUES ('insert', 'REFERENCING NEW TABLE AS new_rows'), ('delete', 'REFERENCING OLD TABLE AS old_rows'),
                ('update', 'REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows'), ('truncate', '')
        ) events (event, sees)
    LOOP
        EXECUTE statement;
    END LOOP;
END $$;
COMMENT ON FUNCTION geostore.add_watch_triggers IS
    'Internal. It gives up soon on a busy table, since all who want the table after it would wait too.';

CREATE OR REPLACE FUNCTION geostore.end_watches_of_dropped_tables() RETURNS void LANGUAGE sql AS $$
    DELETE FROM geostore.watched_tables WHERE id IN (
        SELECT id FROM geostore.watched_tables
        WHERE source IS NOT NULL AND NOT EXISTS (SELECT FROM pg_class WHERE oid = source)
        FOR UPDATE SKIP LOCKED)
$$;
COMMENT ON FUNCTION geostore.end_watches_of_dropped_tables IS 'Internal. Their documents and results stay.';

CREATE OR REPLACE FUNCTION geostore.reattach_watch(source regclass) RETURNS void LANGUAGE sql AS $$
    WITH restored AS (
        UPDATE geostore.watched_tables t
        SET source = $1, table_name = NULL, is_restored = true, scanning = 'rows', scanned_to = NULL, scanned_rows = 0
        WHERE t.source IS NULL AND t.table_name = (pg_identify_object('pg_class'::regclass, $1, 0)).identity
        RETURNING id
    )
    -- Predictions may have been filled since the backup, so a point that differs now need not be a person's move.
    UPDATE geostore.watch_fills SET column_name = NULL WHERE watch_id = (SELECT id FROM restored);
$$;
COMMENT ON FUNCTION geostore.reattach_watch IS 'Internal. Gives a table to the restored watch that waits for it.';

CREATE OR REPLACE FUNCTION geostore.resume_watch(w geostore.watched_tables) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    w.source := to_regclass(w.table_name);
    PERFORM geostore.require(w.source IS NOT NULL, 'It is not in this database: restore the table, or unwatch it.');
    PERFORM geostore.check_watch(w);
    PERFORM geostore.add_watch_triggers(w);
    PERFORM geostore.reattach_watch(w.source);
    RETURN true;
END $$;
COMMENT ON FUNCTION geostore.resume_watch IS 'Internal. Takes up a watch that was restored from a backup.';

CREATE OR REPLACE FUNCTION geostore.watch(
    source regclass, id_column text, text_columns text[], collection text DEFAULT NULL, title_column text DEFAULT NULL,
    lat_column text DEFAULT NULL, lon_column text DEFAULT NULL, geom_column text DEFAULT NULL,
    fill_column text DEFAULT NULL, within text DEFAULT NULL, max_radius_km float8 DEFAULT NULL,
    within_column text DEFAULT NULL, country_column text DEFAULT NULL, state_column text DEFAULT NULL,
    county_column text DEFAULT NULL, municipality_column text DEFAULT NULL, mentions boolean DEFAULT false
) RETURNS text LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    w geostore.watched_tables;
    known text;
    table_name constant text := (SELECT relname FROM pg_class WHERE oid = source);
    -- Made from the name, so that a table which is made anew, or a restored store, finds its documents again.
    own_id integer := 1 + ('x' || left(encode(sha256(convert_to(table_name, 'UTF8')), 'hex'), 7))::bit(28)::integer;
BEGIN
    PERFORM geostore.end_watches_of_dropped_tables(), geostore.reattach_watch(source);
    SELECT * INTO w FROM geostore.watched_tables t WHERE t.source = source FOR UPDATE;
    known := (SELECT name FROM geostore.collections WHERE id = w.collection_id);
    PERFORM geostore.require(
        known IS NULL OR coalesce(collection, known) = known
        AND (w.id_column = id_column OR geostore.column_type(source, w.id_column) IS NULL),
        format('%s is watched with id %I in collection %L: unwatch it first.', source, coalesce(w.id_column, ''),
            known));
    PERFORM geostore.require(w.fill_column IS NULL OR w.fill_column IS DISTINCT FROM geom_column,
        'That geometry column holds filled predictions, which must not be learnt as examples: name another.');
    WHILE EXISTS (SELECT FROM geostore.watched_tables t WHERE t.id = own_id AND t.source IS DISTINCT FROM source) LOOP
        own_id := own_id + 1;
    END LOOP;
    PERFORM geostore.require(coalesce(bool_or(d.watch_id IS NOT DISTINCT FROM own_id), true),
        format('There is a collection %L already: name it to share it, or name another.', table_name))
    FROM geostore.documents d JOIN geostore.collections c ON c.id = d.collection_id
    WHERE c.name = table_name AND coalesce(collection, known) IS NULL;
    collection := coalesce(collection, known, table_name);
    SELECT coalesce(w.id, own_id), NULL, NOT EXISTS (SELECT FROM geostore.collections WHERE name = collection), source,
           id_column, text_columns, title_column, lat_column, lon_column, geom_column, fill_column INTO w;
    SELECT max_radius_km, within_column, country_column, state_column, county_column, municipality_column
    INTO w.max_radius_km, w.within_column, w.country_column, w.state_column, w.county_column, w.municipality_column;
    PERFORM geostore.check_watch(w);
    INSERT INTO geostore.watched_tables (id, collection_id, made_collection, source, id_column, text_columns)
    SELECT w.id, geostore.ensure_collection(collection), w.made_collection, source, id_column, text_columns
    WHERE known IS NULL;
    UPDATE geostore.watched_tables t
    SET id_column = w.id_column, text_columns = w.text_columns, title_column = w.title_column,
        lat_column = w.lat_column, lon_column = w.lon_column,
        geom_column = w.geom_column, fill_column = w.fill_column,
        within_column = w.within_column, country_column = w.country_column, state_column = w.state_column,
        county_column = w.county_column, municipality_column = w.municipality_column,
        within = nullif(btrim(within), ''), max_radius_km = w.max_radius_km,
        scanning = 'rows', scanned_to = NULL, scanned_rows = 0, is_new = true, problem = NULL, retry_at = now()
    WHERE t.id = w.id;
    PERFORM geostore.keep_mentions(collection) WHERE mentions;
    PERFORM geostore.add_watch_triggers(w);
    RETURN collection;
END $$;
COMMENT ON FUNCTION geostore.watch IS
    'Keeps a table geocoded, and returns the name of its collection. Workers read the present rows after the commit.';

CREATE OR REPLACE FUNCTION geostore.drop_idle_watch_triggers(source regclass) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = '1s' AS $$
DECLARE
    statement text;
BEGIN
    FOR statement IN
        SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass) FROM pg_trigger
        WHERE tgfoid = 'geostore.note_table_change'::regproc
          AND tgrelid IN (SELECT source UNION SELECT relid FROM pg_partition_tree(source))
          AND split_part(tgname, '_', 3) NOT IN (SELECT id::text FROM geostore.watched_tables)
    LOOP
        EXECUTE statement;
    END LOOP;
    RETURN FOUND;
END $$;
COMMENT ON FUNCTION geostore.drop_idle_watch_triggers IS
    'Internal. Drops a table''s triggers that no watch needs any more.';

CREATE OR REPLACE FUNCTION geostore.unwatch(source regclass, keep_results boolean DEFAULT false) RETURNS bigint
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    w geostore.watched_tables;
    removed bigint := 0;
    had_triggers boolean;
BEGIN
    PERFORM geostore.reattach_watch(source);
    DELETE FROM geostore.watched_tables t WHERE t.source = source RETURNING * INTO w;
    IF NOT keep_results THEN
        removed := geostore.drop_documents(ARRAY(
            SELECT key FROM geostore.documents WHERE collection_id = w.collection_id AND watch_id = w.id));
    END IF;
    -- Last, so that the table is locked only from here to the commit.
    had_triggers := geostore.drop_idle_watch_triggers(source);
    PERFORM geostore.require(had_triggers OR w.id IS NOT NULL,
        format('%s is not watched: the view geostore.watches lists the tables that are.', source));
    RETURN removed;
END $$;
COMMENT ON FUNCTION geostore.unwatch IS
    'Ends a watch, drops its triggers, and deletes its documents unless told to keep them. Returns how many went. '
    'Their corrections come back if the table is watched again.';
