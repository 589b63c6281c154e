-- When a point is still the same point, and a text still the same text.

-- 0.00002 degrees is about 2 m, which a change of CRS and back stays within. `geostore.files.round_trip.copies` has
-- the same rule for the file readers, which work without a database, and a test holds the two equal.
CREATE OR REPLACE FUNCTION geostore.is_rounding(read float8, written float8, fewest_decimals integer) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    apart constant float8 := abs(read - written);
    decimals integer;
BEGIN
    IF apart <= 2e-5 OR NOT apart < 1 THEN
        RETURN apart <= 2e-5;
    END IF;
    decimals := greatest(fewest_decimals, min_scale(read::numeric));
    RETURN apart <= 0.5 * 10 ^ -decimals + 1e-6
        OR decimals >= 3 AND abs(read) < abs(written) AND apart < 10 ^ -decimals;
END $$;
COMMENT ON FUNCTION geostore.is_rounding IS 'Internal. Whether one coordinate is another, rounded or cut short.';

CREATE OR REPLACE FUNCTION geostore.is_copy(
    lat float8, lon float8, of_lat float8, of_lon float8, fewest_decimals integer DEFAULT 3
) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (geostore.is_rounding(lat, of_lat, fewest_decimals) AND geostore.is_rounding(lon, of_lon, fewest_decimals))
    IS TRUE;
COMMENT ON FUNCTION geostore.is_copy IS
    'Internal. Whether a point is another one, perhaps with each coordinate rounded to this many decimals or more.';

CREATE OR REPLACE FUNCTION geostore.words_of(body text) RETURNS TABLE (word text, is_name boolean)
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    -- A distance is one word. It says where as much as a name does, and so does a direction.
    pattern constant text := '[0-9][0-9.,/]* ?(?:km|mi|miles?|m)\M'
        '|[^\s!-/:-@[-`{-~\u00a0-\u00bf\u2000-\u206f\u3000-\u303f]+';
    articles constant text[] := '{the,a,an,der,die,das,ein,eine,el,la,le,les,los,las,o,os,as,un,una,une,um,uma}';
    directions constant text := '^((north|south)?(east|west)?(ern|wards?)?|upstream|downstream|upper|lower'
        '|(nord|sud)?(ost|west)?(lich)?|(nor|nord|sur|sud)?(est|este|ouest|oeste|ovest)|norte|sur|sul|leste)$';
    has_capitals constant boolean := body <> lower(body);
BEGIN
    RETURN QUERY
    SELECT lower(hit[1]), bool_or(lower(hit[1]) <> ALL (articles) AND CASE
        WHEN hit[1] ~ '^[0-9]' THEN hit[1] !~ '[0-9]$'
        WHEN hit[1] ~ directions THEN true
        ELSE NOT has_capitals OR hit[1] <> lower(hit[1]) OR hit[1] ~ '^[\u0590-\u1cff\u3040-\ud7ff]' END)
    FROM regexp_matches(geostore.searchable(body), pattern, 'g') hit GROUP BY 1;
END $$;
COMMENT ON FUNCTION geostore.words_of IS
    'Internal. A text''s distinct words. Any may be a name where there are no capitals to tell.';

CREATE OR REPLACE FUNCTION geostore.typing_variants(word text) RETURNS SETOF text LANGUAGE sql IMMUTABLE AS $$
    -- A wrong letter is left out, since it so often gives another place: Bolton and Boston, Hamburg and Homburg.
    SELECT word UNION ALL SELECT overlay(word PLACING typed FROM place FOR 2)
    FROM generate_series(2, length(word)) place,
         unnest(ARRAY[substr(word, place + 1, 1), reverse(substr(word, place, 2))]) typed
    WHERE length(word) BETWEEN 5 AND 40 AND word !~ '[0-9]'
$$;
COMMENT ON FUNCTION geostore.typing_variants IS 'Internal. A word as it is, less a letter, and with two swapped.';

CREATE OR REPLACE FUNCTION geostore.is_small_edit(before text, after text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE SET jit = off SET enable_nestloop = off AS $$
BEGIN
    IF before = after THEN
        RETURN true;
    END IF;
    RETURN (
        WITH words AS (
            SELECT true AS is_old, * FROM geostore.words_of(before)
            UNION ALL SELECT false, * FROM geostore.words_of(after)
        ), shared AS (
            SELECT unnest(array_agg(word)) AS word FROM words, geostore.typing_variants(word) variant
            GROUP BY variant HAVING bool_or(is_old) AND NOT bool_and(is_old) AND bool_or(variant = word)
        ), sides AS (
            SELECT count(*) AS words, count(*) FILTER (WHERE stays) AS kept, count(*) FILTER (WHERE is_name) AS names,
                   count(*) FILTER (WHERE is_name AND NOT stays) AS other_names
            FROM (SELECT *, word IN (SELECT word FROM shared) AS stays FROM words) each_word GROUP BY is_old
        )
        -- Most words stay, and no name gives way to another. A text with many names may change one in twenty.
        SELECT count(*) = 2 AND bool_and(kept * 2 > words) AND bool_or(other_names * 20 <= names) FROM sides);
END $$;
COMMENT ON FUNCTION geostore.is_small_edit IS 'Internal. Whether a text is still about the same place after an edit.';
