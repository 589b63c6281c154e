-- Rows whose ids a spreadsheet has rewritten in, and the same rows with their stored ids out. Without this, a file that
-- was only opened and saved would add each of its documents a second time.

CREATE OR REPLACE FUNCTION geostore.id_spellings(
    origin geostore.origin, OUT has_padded_ids boolean, OUT has_signed_ids boolean, OUT has_decimal_ids boolean,
    OUT saved_number text, OUT saved_date text
) LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
DECLARE
    day constant text := '(?:0?[1-9]|[12][0-9]|3[01])';
    year constant text := '(?:19|20)?[0-9]{2}';
BEGIN
    -- Most collections have no id that could become a plain number, and their rows are spared the look-ups.
    has_padded_ids := EXISTS (
        SELECT FROM geostore.documents WHERE collection_id = origin.collection_id AND id >= '00' AND id < '0:');
    has_signed_ids := EXISTS (
        SELECT FROM geostore.documents WHERE collection_id = origin.collection_id AND id >= '+0' AND id < '+:');
    has_decimal_ids := EXISTS (
        SELECT FROM (SELECT id FROM geostore.documents WHERE collection_id = origin.collection_id AND id >= '0'
                     ORDER BY id LIMIT 100) first_ids WHERE id ~ '^[0-9]+\.0+$');
    saved_number := '^(?:-?[0-9]+\.[0-9]+|[0-9]{15}0+'
        || CASE WHEN has_padded_ids OR has_signed_ids OR has_decimal_ids THEN '|0|[1-9][0-9]*)$' ELSE ')$' END;
    saved_date := format(
        '^(?:%1$s[-/.]%1$s[-/.]%2$s|%2$s[-/]%1$s[-/]%1$s|%1$s[-. ]+%3$s(?:[- ]%2$s)?|%3$s[- ](?:%1$s|%2$s))$',
        day, year, '[A-Z][a-z]{2}');
END $$;
COMMENT ON FUNCTION geostore.id_spellings IS
    'Internal. How a collection writes its ids, and the patterns of those that a spreadsheet may have made of them.';

CREATE OR REPLACE FUNCTION geostore.may_be_rewritten(origin geostore.origin, ids text[]) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
    spelling constant record := geostore.id_spellings(origin);
    saved constant text := spelling.saved_number || '|' || spelling.saved_date;
BEGIN
    RETURN origin.last_old_key > 0 AND EXISTS (SELECT FROM unnest(ids) id WHERE id COLLATE "C" ~ saved);
END $$;
COMMENT ON FUNCTION geostore.may_be_rewritten IS 'Internal. Whether geostore.restore_ids, which reads texts, is needed.';

CREATE OR REPLACE FUNCTION geostore.rewritten_numbers(origin geostore.origin, incoming geostore.incoming_row[])
RETURNS TABLE (place bigint, stored_id text) LANGUAGE plpgsql AS $$
DECLARE
    spelling constant record := geostore.id_spellings(origin);
BEGIN
    RETURN QUERY
    SELECT r.ordinality, min(d.id) COLLATE "default" FROM unnest(incoming) WITH ORDINALITY r,
    LATERAL (
        SELECT count(*) > 0 AS is_known, bool_or((title, text) = (r.title, r.text)) AS is_same
        FROM geostore.documents WHERE collection_id = origin.collection_id AND id = r.id
    ) exact,
    regexp_replace(r.id, '\.0+$', '') whole,
    LATERAL (
        SELECT padded, padded FROM generate_series(length(whole) + 1, 20) width, lpad(whole, width, '0') padded
        WHERE spelling.has_padded_ids
        UNION ALL SELECT whole, whole WHERE whole <> r.id
        UNION ALL SELECT '+' || whole, '+' || whole WHERE spelling.has_signed_ids
        UNION ALL SELECT r.id || '.0', r.id || '.000' WHERE spelling.has_decimal_ids
        UNION ALL SELECT r.id || '0', r.id || '00' WHERE r.id LIKE '%.%'
        UNION ALL SELECT r.id, rpad(left(r.id, 15), length(r.id), '9') WHERE length(r.id) > 15
    ) spellings (first, last),
    LATERAL (
        SELECT * FROM geostore.documents WHERE collection_id = origin.collection_id AND id BETWEEN first AND last
          AND key <= origin.last_old_key AND exact.is_same IS NOT TRUE OFFSET 0
    ) d
    WHERE r.has_own_id AND r.id ~ spelling.saved_number
      AND d.id NOT IN (SELECT id FROM unnest(incoming)) AND (d.source_id = ANY (origin.unrelated)) IS NOT TRUE
      AND CASE WHEN (d.title, d.text) = (r.title, r.text) THEN true
               WHEN NOT is_known AND (d.source_id = origin.source_id OR r.is_output) THEN geostore.is_small_edit(
                   geostore.full_text(d.title, d.text), geostore.full_text(r.title, r.text)) END
    GROUP BY 1 HAVING count(DISTINCT d.id) = 1;
END $$;
COMMENT ON FUNCTION geostore.rewritten_numbers IS
    'Internal. A spreadsheet saves 001, +1 and 1.0 as 1, 1.10 as 1.1, and only 15 digits of a longer number.';

CREATE OR REPLACE FUNCTION geostore.date_parts(id text) RETURNS integer[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    months constant text[] := '{jan,feb,mar,apr,may,jun,jul,aug,sep,oct,nov,dec}';
    parts constant integer[] := ARRAY(
        SELECT CASE WHEN part[1] ~ '^[0-9]' THEN right(part[1], 2)::integer
                    ELSE array_position(months, left(part[1], 3)) END
        FROM regexp_matches(lower(id), '[0-9]+|[a-z]+', 'g') part);
BEGIN
    RETURN CASE WHEN array_position(parts, NULL) IS NULL THEN parts END;
END $$;
COMMENT ON FUNCTION geostore.date_parts IS 'Internal. The numbers in a date, with a year''s last two digits, or NULL.';

CREATE OR REPLACE FUNCTION geostore.rewritten_dates(origin geostore.origin, incoming geostore.incoming_row[])
RETURNS TABLE (place bigint, stored_id text) LANGUAGE plpgsql SET enable_nestloop = off AS $$
DECLARE
    saved constant text := (geostore.id_spellings(origin)).saved_date;
    -- Texts have no index, so this reads the collection. It takes an unknown id like a date, and there are few dates.
    places constant bigint[] := ARRAY(
        SELECT ordinality FROM unnest(incoming) WITH ORDINALITY r
        WHERE CASE WHEN r.has_own_id AND length(r.id) <= 11 AND r.id ~ saved THEN NOT EXISTS (
            SELECT FROM geostore.documents WHERE collection_id = origin.collection_id AND id = r.id) END);
BEGIN
    IF cardinality(places) = 0 THEN
        RETURN;
    END IF;
    RETURN QUERY
    SELECT r.ordinality, min(d.id) COLLATE "default"
    FROM unnest(incoming) WITH ORDINALITY r JOIN geostore.documents d USING (title, text)
    WHERE r.ordinality IN (SELECT unnest(places)) AND d.collection_id = origin.collection_id
      AND d.key <= origin.last_old_key AND length(d.id) <= 16 AND (d.source_id = origin.source_id OR r.is_output)
      AND d.id NOT IN (SELECT id FROM unnest(incoming))
      -- Two dates that are written in the same way, such as 3/5/2024 and 5/3/2024, are two ids.
      AND CASE WHEN regexp_replace(d.id, '[[:alnum:]]+', '', 'g') <> regexp_replace(r.id, '[[:alnum:]]+', '', 'g')
                    OR (d.id ~ '[A-Za-z]') <> (r.id ~ '[A-Za-z]')
          THEN cardinality(geostore.date_parts(d.id)) > 1 AND geostore.date_parts(d.id) <@ geostore.date_parts(r.id) END
    GROUP BY 1 HAVING count(DISTINCT d.id) = 1;
END $$;
COMMENT ON FUNCTION geostore.rewritten_dates IS
    'Internal. A spreadsheet saves 3-12 as 12-Mar, MAR1 as 01-Mar, and a date in the form of its own country.';

CREATE OR REPLACE FUNCTION geostore.restore_ids(origin geostore.origin, incoming geostore.incoming_row[])
RETURNS geostore.incoming_row[] LANGUAGE plpgsql SET enable_seqscan = off SET jit = off SET work_mem = '64MB' AS $$
DECLARE
    match record;
    restored geostore.incoming_row;
BEGIN
    FOR match IN
        SELECT min(place) AS place, stored_id FROM (
            SELECT * FROM geostore.rewritten_numbers(origin, incoming)
            UNION ALL SELECT * FROM geostore.rewritten_dates(origin, incoming)
        ) matches GROUP BY stored_id
    LOOP
        restored := incoming[match.place];
        restored.id := match.stored_id;
        incoming[match.place] := restored;
    END LOOP;
    RETURN incoming;
END $$;
COMMENT ON FUNCTION geostore.restore_ids IS 'Internal. Gives such rows the ids of the documents that have their text.';
