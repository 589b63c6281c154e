-- Rows of a watched table in, documents out.

CREATE TYPE geostore.watched_row AS (document geostore.incoming_row, filled point, problem text);
COMMENT ON TYPE geostore.watched_row IS 'Internal. A row of a watched table, with the point in its filled column.';

CREATE OR REPLACE FUNCTION geostore.row_areas(country text, state text, county text, municipality text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT string_agg(level || '=' || name, '|' ORDER BY rank)
    FROM unnest('{country, state, county, municipality}'::text[], ARRAY[country, state, county, municipality])
         WITH ORDINALITY areas (level, cell, rank), btrim(translate(cell, '|;', '  ')) name
    WHERE name <> ''
$$;
COMMENT ON FUNCTION geostore.row_areas IS
    'Internal. A row''s areas, as `geostore.gazetteer.within.row_areas` gives them.';

CREATE OR REPLACE FUNCTION geostore.within_sql(w geostore.watched_tables) RETURNS text LANGUAGE sql STABLE
RETURN format($$nullif(concat_ws(';', geostore.row_areas(%s, %s, %s, %s), nullif(btrim(%s), '')), '')$$, VARIADIC ARRAY(
    SELECT coalesce('t.' || quote_ident(name), 'NULL') || '::text'
    FROM unnest(ARRAY[w.country_column, w.state_column, w.county_column, w.municipality_column,
                      w.within_column]) name));
COMMENT ON FUNCTION geostore.within_sql IS 'Internal. The expression for what confines the answer of a watched row t.';

CREATE OR REPLACE FUNCTION geostore.read_watched_rows(w geostore.watched_tables, ids text[])
RETURNS geostore.watched_row[] LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    position_sql constant text := CASE
        WHEN w.lat_column IS NOT NULL THEN format('t.%I::float8, t.%I::float8', w.lat_column, w.lon_column)
        WHEN w.geom_column IS NOT NULL THEN format('p[1], p[0] FROM geostore.point_in(t.%I::geometry) p', w.geom_column)
        ELSE 'NULL::float8, NULL::float8' END;
    present geostore.watched_row[];
BEGIN
    EXECUTE format($query$
        SELECT ARRAY(
            SELECT ROW(r, geostore.point_in(%1$s::geometry), CASE
                WHEN btrim(r.title || r.text, E' \t\r\n') = '' AND (r.within ~ '=') IS NOT TRUE THEN 'It has no text.'
                ELSE geostore.document_problem(r.id, r.title, r.text, r.lat, r.lon) END)::geostore.watched_row
            FROM %2$s t, LATERAL (SELECT %3$s) p (lat, lon),
                 geostore.plain_row(t.%4$I::text, %5$s::text, concat_ws(E'\n', %6$s), p.lat, p.lon, %7$s) r
            WHERE t.%4$I = ANY ($1::%8$s[])) $query$,
        coalesce('t.' || quote_ident(w.fill_column), 'NULL'), w.source, position_sql, w.id_column,
        coalesce('t.' || quote_ident(w.title_column), 'NULL'),
        (SELECT string_agg('t.' || quote_ident(name), ', ') FROM unnest(w.text_columns) name),
        geostore.within_sql(w), format_type(geostore.column_type(w.source, w.id_column), -1))
    INTO present USING ids;
    RETURN present;
END $$;
COMMENT ON FUNCTION geostore.read_watched_rows IS 'Internal. The rows of a watched table that have these ids.';

CREATE OR REPLACE FUNCTION geostore.with_fill_history(w geostore.watched_tables, present geostore.watched_row)
RETURNS geostore.incoming_row LANGUAGE plpgsql AS $$
DECLARE
    document geostore.incoming_row := present.document;
    own constant point := point(document.lon, document.lat);
    filled constant point := present.filled;
    carried constant point := CASE WHEN w.fill_column IS NULL THEN own ELSE filled END;
    f geostore.watch_fills;
BEGIN
    IF own IS NULL AND filled IS NULL THEN
        RETURN document;
    END IF;
    SELECT * INTO f FROM geostore.watch_fills WHERE watch_id = w.id AND id = document.id COLLATE "C";
    IF NOT FOUND AND carried IS NOT NULL THEN  -- It may have been filled under another id, or in another table.
        INSERT INTO geostore.watch_fills (watch_id, id, predictions, text_digest)
        SELECT w.id, document.id, predictions, text_digest FROM (
            SELECT * FROM geostore.watch_fills WHERE cardinality(predictions) > 0
              AND text_digest = md5(geostore.full_text(document.title, document.text))::uuid LIMIT 100
        ) same_text WHERE geostore.is_among(carried, predictions) LIMIT 1
        ON CONFLICT DO NOTHING RETURNING * INTO f;
    END IF;

    IF f.column_name = w.fill_column AND geostore.position_problem(filled[1], filled[0]) IS NULL
        AND NOT geostore.is_copy(filled[1], filled[0], f.lat, f.lon, 5) AND NOT filled ~= point(0, 0)
    THEN
        document.shown := CASE WHEN f.is_own_position THEN point(f.lon, f.lat) ELSE f.predictions[1] END;
        IF NOT geostore.is_among(filled, f.predictions) THEN  -- Or it was moved back, or an old value written again.
            document.moved := filled;
            UPDATE geostore.watch_fills SET lat = filled[1], lon = filled[0], is_own_position = false
            WHERE watch_id = w.id AND id = f.id RETURNING * INTO f;
        END IF;
    END IF;
    -- A position that a trigger, a generated column or a person copied from the filled column is no example. After a
    -- restore, that column may hold predictions which are newer than the backup.
    document.is_pasted := own IS NOT NULL AND (
        geostore.is_among(own, f.predictions)
        OR NOT f.is_own_position AND geostore.is_copy(own[1], own[0], f.lat, f.lon)
        OR w.is_restored AND f.is_own_position IS NOT TRUE AND geostore.is_copy(own[1], own[0], filled[1], filled[0]));
    RETURN document;
END $$;
COMMENT ON FUNCTION geostore.with_fill_history IS
    'Internal. A watched row, with whether its filled point was moved and whether its position is a filled point.';

CREATE OR REPLACE FUNCTION geostore.sync_watched_rows(w geostore.watched_tables, ids text[], priority integer)
RETURNS bigint LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    present constant geostore.watched_row[] := geostore.read_watched_rows(w, ids);
    gone constant text[] := ARRAY(SELECT unnest(ids) EXCEPT SELECT (document).id FROM unnest(present));
    rejected constant text[] := ARRAY(SELECT (document).id FROM unnest(present) WHERE problem IS NOT NULL);
    usable constant geostore.incoming_row[] := ARRAY(
        SELECT geostore.with_fill_history(w, r) FROM unnest(present) r WHERE problem IS NULL);
    terms constant geostore.queue_terms := ROW(priority, 0, NULL, NULL);
    report geostore.merge_report;
BEGIN
    IF cardinality(usable) > 0 THEN
        PERFORM FROM geostore.collections WHERE id = w.collection_id FOR KEY SHARE;
        report := geostore.merge_documents(
            ROW(w.collection_id, NULL, w.id, false, NULL, NULL, 'a move in ' || w.source), usable, terms);
    END IF;
    IF w.is_new THEN  -- The watch may have been given other limits.
        PERFORM geostore.settle_documents(array_agg(key), terms) FROM (
            SELECT key, max_radius_km, within FROM geostore.queued_documents
            WHERE key = ANY (report.kept) AND NOT mentions_only
            UNION SELECT key, max_radius_km, within FROM geostore.locations
            WHERE key = ANY (report.kept) AND correction_id IS NULL
        ) answered WHERE (max_radius_km, within) IS DISTINCT FROM (w.max_radius_km, w.within) HAVING count(*) > 0;
    END IF;
    PERFORM geostore.drop_documents(array_agg(key)) FROM geostore.documents
    WHERE collection_id = w.collection_id AND id = ANY (gone || rejected) AND watch_id = w.id HAVING count(*) > 0;
    -- A row that comes back, as when a table is emptied and loaded again, may bring its filled point with it.
    UPDATE geostore.watch_fills
    SET column_name = NULL, gone_at = CASE WHEN id IN (SELECT unnest(gone)) THEN now() END
    WHERE watch_id = w.id AND id = ANY (ids) AND (gone_at IS NULL) = (id IN (SELECT unnest(gone)));
    DELETE FROM geostore.watch_problems p
    WHERE watch_id = w.id AND left(p.id, 500) = ANY (ARRAY(SELECT left(unnest(ids), 500)));
    INSERT INTO geostore.watch_problems
    SELECT w.id, (document).id, problem FROM unnest(present) WHERE problem IS NOT NULL;
    RETURN cardinality(ids) - CASE WHEN w.fill_column IS NULL THEN 0 ELSE geostore.fill_and_announce(w, ids) END;
END $$;
COMMENT ON FUNCTION geostore.sync_watched_rows IS
    'Internal. Makes the documents with these ids equal to the table''s rows. Returns how many are settled.';
