-- Full-text search is blind to case and accents, and reads the start of a text, with an index or without one.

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

CREATE OR REPLACE FUNCTION geostore.search_vector(title text, body text) RETURNS tsvector
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 5000 AS $$
DECLARE
    start constant text := left(title, 1000) || ' ' || left(body, 4000);
BEGIN
    RETURN to_tsvector('pg_catalog.simple', geostore.searchable(start));
END $$;
COMMENT ON FUNCTION geostore.search_vector IS 'Internal. The words of a title and of a text''s first 4,000 characters.';

CREATE OR REPLACE FUNCTION geostore.text_index_name(collection text) RETURNS text LANGUAGE sql STABLE
RETURN 'documents_by_words_' || geostore.collection_id(collection);
COMMENT ON FUNCTION geostore.text_index_name IS
    'Internal. The name that a collection''s text index has, if it has one.';

CREATE OR REPLACE FUNCTION geostore.has_text_index(collection text) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM pg_index
               WHERE indexrelid = to_regclass('geostore.' || geostore.text_index_name(collection)) AND indisvalid);
COMMENT ON FUNCTION geostore.has_text_index IS 'Whether a collection has a text index that is ready.';

CREATE OR REPLACE FUNCTION geostore.text_index_definition(collection text) RETURNS text LANGUAGE sql STABLE
RETURN format('IF NOT EXISTS %I ON geostore.documents USING gin (geostore.search_vector(title, text))'
              ' WHERE collection_id = %s',
              geostore.text_index_name(collection), geostore.collection_id(collection));
COMMENT ON FUNCTION geostore.text_index_definition IS 'Internal. What follows CREATE INDEX for a collection''s texts.';

CREATE OR REPLACE FUNCTION geostore.index_text(collection text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE 'CREATE INDEX ' || geostore.text_index_definition(collection);
    ANALYZE geostore.documents;
END $$;
COMMENT ON FUNCTION geostore.index_text IS
    'Builds a collection''s text index. New documents wait meanwhile; with the command `geostore index` they do not.';

CREATE OR REPLACE FUNCTION geostore.unindex_text(collection text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('DROP INDEX IF EXISTS geostore.%I', geostore.text_index_name(collection));
END $$;
COMMENT ON FUNCTION geostore.unindex_text IS 'Drops a collection''s text index.';
