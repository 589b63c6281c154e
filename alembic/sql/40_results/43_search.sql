-- Full-text search is blind to case and accents. It reads a document's title, its whole text and the names of its
-- result's place, and gives the same rows with an index as without one.
--
-- A tsvector holds at most 1 MB, and forgets positions past the 16,383rd word or a word's 255th use. So a text is
-- indexed as the array of its words, and a phrase is looked for piece by piece in the texts that have all its words.

CREATE OR REPLACE FUNCTION geostore.collection_id(collection text) RETURNS integer LANGUAGE plpgsql STABLE AS $$
DECLARE
    found_id constant integer := (SELECT id FROM geostore.collections WHERE name = collection);
BEGIN
    IF found_id IS NULL THEN
        RAISE no_data_found USING MESSAGE = format(
            'There is no collection %L: SELECT name FROM geostore.collections lists them.', collection);
    END IF;
    RETURN found_id;
END $$;
COMMENT ON FUNCTION geostore.collection_id IS 'Internal. The id of a collection. Raises an error if there is none.';

-- In scripts without spaces each character becomes a word, and so a run of them in a query becomes a phrase.
CREATE OR REPLACE FUNCTION geostore.searchable(words text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN octet_length(words) = length(words) THEN words ELSE regexp_replace(
    regexp_replace(normalize(words, NFD), '[\u0300-\u036f]', '', 'g'),
    '[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]', ',\&,', 'g') END;
COMMENT ON FUNCTION geostore.searchable IS 'Internal. A text or a query, made ready for the full-text parser.';

CREATE OR REPLACE FUNCTION geostore.search_pieces(words text) RETURNS TABLE (number bigint, piece text)
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT place / 200, left(string_agg(word, ' ' ORDER BY place), 100000)
    FROM regexp_split_to_table(words, '[\s;|]+|,,') WITH ORDINALITY split (word, place) GROUP BY 1
$$;
COMMENT ON FUNCTION geostore.search_pieces IS 'Internal. A searchable text in pieces of 200 words.';

CREATE OR REPLACE FUNCTION geostore.search_words(title text, body text) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 5000 AS $$
DECLARE
    whole constant text := geostore.searchable(title || ' ' || body);
BEGIN
    IF octet_length(whole) <= 100000 THEN
        RETURN tsvector_to_array(to_tsvector('pg_catalog.simple', whole));
    END IF;
    RETURN ARRAY(SELECT DISTINCT unnest(tsvector_to_array(to_tsvector('pg_catalog.simple', piece)))
                 FROM geostore.search_pieces(whole));
END $$;
COMMENT ON FUNCTION geostore.search_words IS 'Internal. Each word of a title and a text, once.';

CREATE OR REPLACE FUNCTION geostore.has_phrase(title text, body text, phrase tsquery) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 10000 AS $$
DECLARE
    whole constant text := geostore.searchable(title || ' ' || body);
BEGIN
    IF octet_length(whole) <= 4000 THEN
        RETURN to_tsvector('pg_catalog.simple', whole) @@ phrase;
    END IF;
    RETURN EXISTS (
        SELECT FROM (SELECT concat_ws(' ', piece, lead(piece) OVER (ORDER BY number)) AS with_next
                     FROM geostore.search_pieces(whole)) pieces
        WHERE to_tsvector('pg_catalog.simple', with_next) @@ phrase);
END $$;
COMMENT ON FUNCTION geostore.has_phrase IS 'Internal. Whether a title and a text hold these words in this order.';

CREATE OR REPLACE FUNCTION geostore.search_terms(search text)
RETURNS TABLE (alternative bigint, is_excluded boolean, words text[], phrase tsquery) LANGUAGE sql IMMUTABLE AS $$
    SELECT number, (length(term) - length(ltrim(term, '!'))) % 2 = 1,
           tsvector_to_array(regexp_replace(term, '^[!( ]+| \)$| <(-|\d+)>', '', 'g')::tsvector),
           CASE WHEN term ~ ' <(-|\d+)> ' THEN ltrim(term, '!')::tsquery END
    FROM string_to_table(websearch_to_tsquery('pg_catalog.simple', geostore.searchable(search))::text, ' | ')
             WITH ORDINALITY alternatives (terms, number),
         string_to_table(terms, ' & ') term
$$;
COMMENT ON FUNCTION geostore.search_terms IS
    'Internal. The words and phrases of a search. A result matches if it meets every term of any one alternative.';

CREATE OR REPLACE FUNCTION geostore.place_names_sql(alias text DEFAULT 'locations') RETURNS text LANGUAGE sql STABLE
RETURN format($$coalesce(%1$s.place, ''), coalesce(%1$s.county, '') || ' ' || coalesce(%1$s.region, '')$$, alias);
COMMENT ON FUNCTION geostore.place_names_sql IS 'Internal. The names in a row of locations, as a title and a text.';

CREATE OR REPLACE FUNCTION geostore.scanning_search_sql(search text) RETURNS text LANGUAGE sql STABLE
RETURN (
    SELECT format(
        'EXISTS (SELECT FROM (SELECT title, text, geostore.search_words(title, text) || geostore.search_words(%s) words'
        ' FROM geostore.documents WHERE key = l.key OFFSET 0) d WHERE %s)',
        geostore.place_names_sql('l'), coalesce(string_agg(all_terms, ' OR '), 'false'))
    FROM (SELECT string_agg(format('(words @> %L%s) = %L', words, CASE WHEN phrase IS NOT NULL THEN format(
                     ' AND (geostore.has_phrase(title, text, %1$L) OR geostore.has_phrase(%2$s, %1$L))',
                     phrase, geostore.place_names_sql('l')) END, NOT is_excluded), ' AND ') AS all_terms
          FROM geostore.search_terms(search) GROUP BY alternative) alternatives);
COMMENT ON FUNCTION geostore.scanning_search_sql IS
    'Internal. A search as a condition on `geostore.locations l`, which reads the text of each row that it is put to.';

CREATE OR REPLACE FUNCTION geostore.indexed_search_sql(collection_id integer, search text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    texts constant text := format('SELECT key FROM geostore.documents WHERE collection_id = %s', collection_id);
    places constant text := format('SELECT key FROM geostore.locations WHERE collection_id = %s', collection_id);
    term record;
    test text;
    in_text text;
    in_names text;
    is_a_name boolean;
    -- By alternative: the conditions on the text alone, and the sets of keys to keep and to leave out.
    plain text[];
    kept text[];
    left_out text[];
BEGIN
    FOR term IN SELECT * FROM geostore.search_terms(search) LOOP
        test := ' AND geostore.search_words(%1$s) @> %2$L'
            || CASE WHEN term.phrase IS NULL THEN '' ELSE ' AND geostore.has_phrase(%1$s, %3$L)' END;
        in_text := format(test, 'title, text', term.words, term.phrase);
        in_names := places || format(test, geostore.place_names_sql(), term.words, term.phrase);
        EXECUTE format('SELECT EXISTS (%s)', in_names) INTO is_a_name;
        plain[term.alternative] := coalesce(plain[term.alternative], '');
        IF term.is_excluded THEN
            left_out[term.alternative] := concat(
                left_out[term.alternative], format(' EXCEPT (%s UNION ALL %s)', texts || in_text, in_names));
        ELSIF is_a_name THEN
            kept[term.alternative] := concat_ws(
                ' INTERSECT ', kept[term.alternative], format('(%s UNION ALL %s)', texts || in_text, in_names));
        ELSE  -- Most words name no place, and one pass over the index of texts finds those that have them all.
            plain[term.alternative] := plain[term.alternative] || in_text;
        END IF;
    END LOOP;
    RETURN coalesce((
        SELECT string_agg(format('(%s%s)', coalesce(nullif(
            concat_ws(' INTERSECT ', texts || nullif(plain[n], ''), kept[n]), ''), places), left_out[n]), ' UNION ALL ')
        FROM generate_subscripts(plain, 1) n), places || ' AND false');
END $$;
COMMENT ON FUNCTION geostore.indexed_search_sql IS
    'Internal. A search as a query on a collection''s text indexes, which gives the keys that match, some twice.';

-- A join to some 100,000 matches takes seconds, and testing one bit for each result adds almost nothing to a scan.
CREATE OR REPLACE FUNCTION geostore.among_keys_sql(keys_query text) RETURNS text
LANGUAGE plpgsql STABLE SET enable_sort = off SET max_parallel_workers_per_gather FROM CURRENT AS $$
DECLARE
    first_block bigint;
    last_block bigint;
    blocks bigint[];
    block_bits bigint[];
    bitmap bytea;
BEGIN
    -- A block is 64 keys. int8send writes its highest byte first, and get_bit counts from the lowest.
    EXECUTE format('SELECT min(block) - 1, max(block) + 1, array_agg(block), array_agg(bits) FROM ('
                   ' SELECT key >> 6 AS block, bit_or(1::bigint << (key & 63 # 56)::integer) AS bits'
                   ' FROM (%s) matches GROUP BY 1) packed', keys_query)
    INTO first_block, last_block, blocks, block_bits;
    IF (last_block - first_block <= 250000) IS NOT TRUE THEN  -- the keys lie too far apart
        RETURN format('l.key IN (%s)', keys_query);
    END IF;
    SELECT string_agg(int8send(coalesce(bits, 0)), '' ORDER BY block) INTO bitmap
    FROM generate_series(first_block, last_block) block
    LEFT JOIN unnest(blocks, block_bits) packed (block, bits) USING (block);
    -- The first and the last block are empty, and stand for all keys beyond them.
    RETURN format('get_bit(%L::bytea, least(greatest(l.key - %s, 0), %s)) > 0',
                  bitmap, first_block * 64, (last_block - first_block) * 64);
END $$;
COMMENT ON FUNCTION geostore.among_keys_sql IS
    'Internal. The condition that a row of `geostore.locations l` has one of the many keys that a query gives.';

CREATE OR REPLACE FUNCTION geostore.text_indexes(collection text) RETURNS TABLE (name text, definition text)
LANGUAGE sql STABLE AS $$
    SELECT name, format('IF NOT EXISTS %I ON geostore.%I USING gin (geostore.search_words(%s)) WHERE collection_id = %s',
                        name, indexed, words, id)
    FROM (VALUES ('documents', 'title, text'), ('locations', geostore.place_names_sql())) parts (indexed, words),
         geostore.collection_id(collection) id, concat(indexed, '_by_words_', id) name
$$;
COMMENT ON FUNCTION geostore.text_indexes IS
    'Internal. The indexes of a collection''s texts and place names: the name of each, and what follows CREATE INDEX.';

CREATE OR REPLACE FUNCTION geostore.has_text_index(collection text) RETURNS boolean LANGUAGE sql STABLE
RETURN (SELECT bool_and(EXISTS (SELECT FROM pg_index WHERE indexrelid = to_regclass('geostore.' || name) AND indisvalid))
        FROM geostore.text_indexes(collection));
COMMENT ON FUNCTION geostore.has_text_index IS 'Whether a collection has a text index that is ready.';

CREATE OR REPLACE FUNCTION geostore.index_text(collection text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE (SELECT string_agg('CREATE INDEX ' || definition, '; ') FROM geostore.text_indexes(collection));
    ANALYZE geostore.documents;
END $$;
COMMENT ON FUNCTION geostore.index_text IS
    'Builds a collection''s text index. New documents wait meanwhile; with the command `geostore index` they do not.';

CREATE OR REPLACE FUNCTION geostore.unindex_text(collection text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE (SELECT 'DROP INDEX IF EXISTS ' || string_agg('geostore.' || name, ', ')
             FROM geostore.text_indexes(collection));
END $$;
COMMENT ON FUNCTION geostore.unindex_text IS 'Drops a collection''s text index.';

-- The first release indexed only the start of each text, with the function search_vector.
DO $$
DECLARE
    old name;
BEGIN
    FOR old IN SELECT indexname FROM pg_indexes
               WHERE schemaname = 'geostore' AND indexname ^@ 'documents_by_words_' AND indexdef ~ 'search_vector'
    LOOP
        EXECUTE format('DROP INDEX geostore.%I', old);
        PERFORM geostore.index_text(name) FROM geostore.collections WHERE old = 'documents_by_words_' || id;
    END LOOP;
END $$;
