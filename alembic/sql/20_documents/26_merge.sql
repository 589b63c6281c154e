-- The one way in. Files, watched tables, SQL, HTTP and Python all hand their rows to geostore.merge_documents.

CREATE OR REPLACE FUNCTION geostore.new_documents(
    origin geostore.origin, incoming geostore.incoming_row[], keys bigint[], twin_keys bigint[]
) RETURNS TABLE (  -- The columns of geostore.documents, in its order.
    key bigint, collection_id integer, twin integer, source_id integer, id text, title text, text text, lat float8,
    lon float8, uncertainty_km float8, within text, attributes json, originals json, watch_id integer,
    pasted_lat float8, pasted_lon float8
) LANGUAGE sql STABLE AS $$
    SELECT keys[ordinality], origin.collection_id,
           CASE WHEN keys[ordinality] IN (SELECT unnest(twin_keys)) THEN (
               SELECT max(d.twin) + 1 FROM geostore.documents d
               WHERE d.collection_id = origin.collection_id AND d.id = r.id) ELSE 0 END,
           origin.source_id, r.id, r.title, r.text,
           CASE WHEN is_pasted IS NOT TRUE THEN r.lat END, CASE WHEN is_pasted IS NOT TRUE THEN r.lon END,
           r.uncertainty_km, r.within, coalesce(r.attributes, '{}')::json, r.originals::json, origin.watch_id,
           CASE WHEN is_pasted THEN r.lat END, CASE WHEN is_pasted THEN r.lon END
    FROM unnest(incoming) WITH ORDINALITY r WHERE keys[ordinality] > 0
$$;
COMMENT ON FUNCTION geostore.new_documents IS 'Internal. Rows as documents with these keys. A key of 0 leaves one out.';

CREATE OR REPLACE FUNCTION geostore.insert_rows(
    origin geostore.origin, incoming geostore.incoming_row[], keys bigint[], twin_keys bigint[]
) RETURNS geostore.placement[] LANGUAGE plpgsql AS $$
DECLARE
    inserted bigint[];
BEGIN
    IF origin.source_id IS NOT NULL THEN  -- Loads of files take turns, so they need not pay for a conflict clause.
        INSERT INTO geostore.documents SELECT * FROM geostore.new_documents(origin, incoming, keys, twin_keys);
    ELSE  -- The clause locks the documents that exist. One order for locks and inserts keeps writers from deadlock.
        WITH stored AS (
            INSERT INTO geostore.documents SELECT * FROM geostore.new_documents(origin, incoming, keys, twin_keys)
            ORDER BY id COLLATE "C" ON CONFLICT ON CONSTRAINT documents_by_id DO UPDATE SET twin = 0 WHERE false
            RETURNING key
        ) SELECT ARRAY(TABLE stored) INTO inserted;
    END IF;
    RETURN ARRAY(
        SELECT ROW(keys[ordinality], origin.collection_id, origin.watch_id, octet_length(text),
                   CASE WHEN is_pasted IS NOT TRUE THEN lat END, CASE WHEN is_pasted IS NOT TRUE THEN lon END,
                   uncertainty_km, CASE WHEN lat IS NOT NULL AND is_pasted IS NOT TRUE THEN cell END,
                   CASE WHEN lat IS NOT NULL AND is_pasted IS NOT TRUE THEN names END, 1, false, NULL,
                   NULL)::geostore.placement
        FROM unnest(incoming) WITH ORDINALITY
        WHERE keys[ordinality] > 0 AND (inserted IS NULL OR keys[ordinality] IN (SELECT unnest(inserted))));
END $$;
COMMENT ON FUNCTION geostore.insert_rows IS 'Internal. Stores new documents, and returns them ready to be placed.';

CREATE OR REPLACE FUNCTION geostore.update_rows(
    origin geostore.origin, incoming geostore.incoming_row[], matches geostore.matched_row[]
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE geostore.documents d
    SET source_id = origin.source_id, title = (r).title, text = (r).text, originals = (r).originals::json,
        attributes = coalesce((r).attributes::json, d.attributes), lat = (m).lat, lon = (m).lon,
        pasted_lat = (m).pasted_lat, pasted_lon = (m).pasted_lon, uncertainty_km = (m).uncertainty_km,
        within = (m).within
    FROM (SELECT unnest(incoming), unnest(matches)) pairs (r, m)
    WHERE d.key = ANY (ARRAY[(m).key]) AND (m).outcome IN ('changed', 'other cells');  -- ANY makes it a look-up by key.
END $$;
COMMENT ON FUNCTION geostore.update_rows IS 'Internal. Rewrites the documents whose rows have changed.';

CREATE OR REPLACE FUNCTION geostore.merge_documents(
    origin geostore.origin, incoming geostore.incoming_row[], terms geostore.queue_terms
) RETURNS geostore.merge_report
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off SET work_mem = '64MB'
SET plan_cache_mode = force_generic_plan AS $$  -- Planning anew would cost more than merging a single row.
DECLARE
    key_sequence constant regclass := pg_get_serial_sequence('geostore.documents', 'key');
    first_problem text;
    has_moves boolean;
    matches geostore.matched_row[];
    write_keys bigint[];
    twin_keys bigint[];
    new_count integer;
    placements geostore.placement[] := '{}';
    inserted geostore.placement[];
    changed bigint[];
    moves geostore.notice[] := '{}';
    report geostore.merge_report;
BEGIN
    SELECT min(geostore.document_problem(id, title, text, lat, lon)),
           bool_or(is_output OR shown IS NOT NULL OR moved IS NOT NULL)
    INTO first_problem, has_moves FROM unnest(incoming);
    PERFORM geostore.require(first_problem IS NULL, first_problem);
    LOOP
        matches := CASE WHEN origin.last_old_key = 0
            THEN array_fill(NULL::geostore.matched_row, ARRAY[cardinality(incoming)])
            ELSE geostore.match_rows(origin, incoming) END;
        SELECT array_agg(CASE WHEN origin.source_id IS NULL AND outcome = 'changed' THEN key ELSE new_key END),
               count(*) FILTER (WHERE new_key > 0), array_agg(new_key) FILTER (WHERE outcome = 'twin'),
               array_agg(coalesce(nullif(new_key, 0), key)),
               array_agg(CASE WHEN new_key > 0 THEN 'added' ELSE outcome END)
        INTO write_keys, new_count, twin_keys, report.keys, report.outcomes
        FROM (SELECT key, outcome, CASE WHEN outcome <> 'twin' THEN 0 ELSE nextval(key_sequence) END AS new_key
              FROM unnest(matches)) numbered;
        EXIT WHEN 0 = ALL (write_keys);
        inserted := geostore.insert_rows(origin, incoming, write_keys, twin_keys);
        placements := placements || inserted;
        EXIT WHEN cardinality(inserted) = new_count;  -- Otherwise someone else has just added one of these ids.
    END LOOP;

    IF cardinality(placements) > 0 THEN
        PERFORM geostore.place_documents(placements, terms);
    END IF;
    IF report.outcomes && '{changed, other cells}' THEN
        PERFORM geostore.update_rows(origin, incoming, matches);
    END IF;
    SELECT coalesce(array_agg(key) FILTER (WHERE outcome = 'changed'), '{}'),
           ARRAY(SELECT key FROM unnest(placements) WHERE lat IS NULL)
               || array_agg(key) FILTER (WHERE outcome = 'changed' AND lat IS NULL),
           coalesce(array_agg(key) FILTER (WHERE outcome NOT IN ('twin', 'refused', 'changed') AND lat IS NULL), '{}'),
           array_agg(ROW(key, 'pasted')::geostore.notice)
               FILTER (WHERE outcome IN ('changed', 'other cells') AND pasted_lat IS NOT NULL AND NOT (
                   SELECT geostore.is_copy(m.pasted_lat, m.pasted_lon, confirmed.lat, confirmed.lon)
                   FROM geostore.latest_correction(m.key) confirmed))
    INTO changed, report.queued, report.kept, report.notices FROM unnest(matches) m WHERE key IS NOT NULL;

    changed := changed || geostore.return_corrections(origin.collection_id, ARRAY(SELECT key FROM unnest(placements)));
    IF cardinality(changed) > 0 THEN
        report.notices := report.notices || geostore.review_corrections(changed);
    END IF;
    IF has_moves THEN
        moves := ARRAY(
            SELECT ROW(key, kind)::geostore.notice
            FROM (SELECT unnest(incoming), unnest(report.keys), unnest(report.outcomes)) m (r, key, outcome), LATERAL (
                SELECT geostore.take_move(key, origin.source_id, origin.author, (r).shown, (r).moved)
                WHERE outcome <> 'refused' AND ((r).moved IS NOT NULL OR ((r).is_output OR (r).shown IS NOT NULL) AND (
                    SELECT true FROM geostore.corrections c WHERE c.key = m.key AND c.in_force LIMIT 1))
            ) taken (kind) WHERE kind IS NOT NULL);
        changed := changed || ARRAY(SELECT key FROM unnest(moves) WHERE kind IN ('moved', 'moved back'));
    END IF;
    IF cardinality(changed) > 0 THEN
        PERFORM geostore.settle_documents(changed, terms);
        PERFORM geostore.forget_mentions(ARRAY(SELECT key FROM unnest(matches) WHERE outcome = 'changed'));
    END IF;
    report.notices := report.notices || moves;
    RETURN report;
END $$;
COMMENT ON FUNCTION geostore.merge_documents IS
    'Internal. Adds or updates documents, given rows with distinct ids, and sees to their corrections and results.';

CREATE OR REPLACE FUNCTION geostore.plain_row(id text, title text, body text, lat float8, lon float8, within text)
RETURNS geostore.incoming_row LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(id, coalesce(title, ''), coalesce(body, ''),
               CASE WHEN (lat = 0 AND lon = 0) IS NOT TRUE THEN lat END,
               CASE WHEN (lat = 0 AND lon = 0) IS NOT TRUE THEN lon END,
               NULL, within, NULL, NULL, NULL, NULL, true, NULL, NULL, NULL, NULL, NULL)::geostore.incoming_row
$$;
COMMENT ON FUNCTION geostore.plain_row IS 'Internal. A row that comes from no file. As in files, 0, 0 is no position.';

CREATE OR REPLACE FUNCTION geostore.notice_text(kind text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE kind
    WHEN 'suspended' THEN 'its correction was made for another text, and is suspended: correct it again if it holds'
    WHEN 'resumed' THEN 'its correction holds again'
    WHEN 'overruled' THEN 'its correction gave way to a new position of its own'
    WHEN 'pasted' THEN 'its position is a copy of its prediction, and is not learnt: correct it to confirm that point'
    WHEN 'moved back' THEN 'its point is back where it was, so the correction that moved it is taken back'
    WHEN 'not moved back' THEN 'its point was moved in another file, and that correction stands: undo it if it is wrong'
    WHEN 'old move' THEN 'this move was read before, and was then undone or replaced: correct it to repeat the move'
    END;
COMMENT ON FUNCTION geostore.notice_text IS 'Internal. A notice in words, or NULL for one that needs none.';
