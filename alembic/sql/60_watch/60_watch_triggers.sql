-- A watch keeps a user's table geocoded. Its triggers only note ids, so that the user's own writes stay quick and never
-- fail on our account. Workers poll for the ids, read those rows as they are by then, and update the documents.

CREATE OR REPLACE VIEW geostore.watches AS
SELECT w.id AS key, coalesce(w.source::text, w.table_name) AS table_name, c.name AS collection, w.id_column,
       w.text_columns, w.title_column, w.lat_column, w.lon_column, w.geom_column, w.fill_column,
       w.scanning IS NOT NULL AS scanning, w.scanned_rows,
       (SELECT count(*) FROM geostore.watch_changes WHERE watch_id = w.id) AS waiting_changes, w.problem,
       w.within_column, w.country_column, w.state_column, w.county_column, w.municipality_column,
       w.within, w.max_radius_km
FROM geostore.watched_tables w JOIN geostore.collections c ON c.id = w.collection_id;
COMMENT ON VIEW geostore.watches IS 'The watched tables, and what keeps any of them from being followed.';

CREATE OR REPLACE VIEW geostore.rejected_rows AS
SELECT coalesce(w.source::text, w.table_name) AS table_name, p.id, p.problem
FROM geostore.watch_problems p JOIN geostore.watched_tables w ON w.id = p.watch_id;
COMMENT ON VIEW geostore.rejected_rows IS 'The rows of watched tables that cannot be used, each with the reason.';

CREATE OR REPLACE FUNCTION geostore.read_columns(w geostore.watched_tables) RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN array_remove(
    ARRAY[w.id_column, w.title_column, w.lat_column, w.lon_column, w.geom_column] || w.text_columns
    || ARRAY[w.within_column, w.country_column, w.state_column, w.county_column, w.municipality_column], NULL);
COMMENT ON FUNCTION geostore.read_columns IS 'Internal. The columns from which a watch makes documents.';

CREATE OR REPLACE FUNCTION geostore.column_type(source regclass, column_name text) RETURNS regtype LANGUAGE sql STABLE
RETURN (SELECT atttypid FROM pg_attribute
        WHERE attrelid = source AND attname = column_name AND NOT attisdropped AND attnum > 0);
COMMENT ON FUNCTION geostore.column_type IS 'Internal. The type of a column, or NULL if there is no such column.';

CREATE OR REPLACE FUNCTION geostore.missing_column(w geostore.watched_tables) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT min(name) FROM unnest(geostore.read_columns(w) || w.fill_column) name
        WHERE geostore.column_type(w.source, name) IS NULL);
COMMENT ON FUNCTION geostore.missing_column IS 'Internal. A column that a watch needs and its table lacks, or NULL.';

CREATE OR REPLACE FUNCTION geostore.note_table_change() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    w constant geostore.watched_tables := (SELECT t FROM geostore.watched_tables t WHERE id = TG_ARGV[0]::integer);
    rows_of text;
BEGIN
    IF w.source IS NULL THEN  -- Its collection was removed, or it was restored and will read the whole table.
        RETURN NULL;
    ELSIF TG_OP = 'TRUNCATE' OR geostore.missing_column(w) IS NOT NULL THEN
        INSERT INTO geostore.watch_changes (watch_id) VALUES (w.id);
    ELSE
        SELECT format('SELECT %I::text AS id, ROW(%s)::text COLLATE "C" AS content FROM ', w.id_column,
            string_agg(quote_ident(name), ', '))
        INTO rows_of FROM unnest(geostore.read_columns(w) || CASE  -- Someone else may move a filled point, or empty it.
            WHEN current_setting('geostore.is_filling', true) IS DISTINCT FROM 'on' THEN w.fill_column END) name
        WHERE name IS NOT NULL;
        EXECUTE format(
            'INSERT INTO geostore.watch_changes (watch_id, id) SELECT $1, id FROM (%s) changed WHERE id IS NOT NULL',
            CASE TG_OP WHEN 'INSERT' THEN rows_of || 'new_rows' WHEN 'DELETE' THEN rows_of || 'old_rows' ELSE format(
                'SELECT DISTINCT id FROM (%1$snew_rows) n FULL JOIN (%1$sold_rows) o USING (id)'
                ' WHERE n.content IS DISTINCT FROM o.content', rows_of) END)
        USING w.id;
    END IF;
    RETURN NULL;
END $$;
COMMENT ON FUNCTION geostore.note_table_change IS 'Internal. The trigger on a watched table.';

CREATE OR REPLACE FUNCTION geostore.forget_watch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM geostore.watch_changes WHERE watch_id = OLD.id;
    DELETE FROM geostore.watch_problems WHERE watch_id = OLD.id;
    RETURN NULL;
END $$;
COMMENT ON FUNCTION geostore.forget_watch IS
    'Internal. Does for a deleted watch what foreign keys would, with no locks on it. Its fills are remembered.';

CREATE OR REPLACE TRIGGER forget_watch AFTER DELETE ON geostore.watched_tables
FOR EACH ROW EXECUTE FUNCTION geostore.forget_watch();
