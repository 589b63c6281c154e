-- A name, or "name, area", in; ranked places of the gazetteer out. The command, Python and HTTP all call this.
-- The tables are described in geostore/gazetteer/lookup_index.py.

CREATE TYPE geostore.lookup_entry AS (place integer, score smallint, county integer, region integer, country integer);

-- They hold nothing of any collection, and only a role that may use the schema reaches them.
GRANT SELECT ON geostore.lookup_state, geostore.lookup_characters, geostore.lookup_countries, geostore.lookup_names,
    geostore.lookup_places TO PUBLIC;

CREATE OR REPLACE FUNCTION geostore.lookup_place(place integer)
RETURNS TABLE (name text, kind text, geonames_id integer, lat float8, lon float8, extent_km real)
LANGUAGE sql STABLE ROWS 1 AS $$
    SELECT nullif(names[at], ''), kinds[at], nullif(geonames_ids[at], 0), lats[at] / 1e5::float8,
           lons[at] / 1e5::float8, extents_km[at]
    FROM geostore.lookup_places, LATERAL (SELECT (place & 31) + 1) position (at) WHERE page = place >> 5
$$;
COMMENT ON FUNCTION geostore.lookup_place IS 'Internal. A place by its number.';

CREATE OR REPLACE FUNCTION geostore.lookup_keys(wanted bigint[]) RETURNS geostore.lookup_entry[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    shift constant integer := (SELECT bucket_shift FROM geostore.lookup_state);
BEGIN
    RETURN ARRAY(
        SELECT (e.place, e.score, e.county, e.region, e.country)::geostore.lookup_entry
        FROM unnest(wanted) w (key),
        LATERAL (SELECT * FROM geostore.lookup_names
                 WHERE bucket = (w.key >> shift)::integer AND w.key = ANY (keys) OFFSET 0) b,
        LATERAL (SELECT unnest(keys), unnest(places), unnest(scores), unnest(counties), unnest(regions),
                        unnest(countries)) e (key, place, score, county, region, country)
        WHERE e.key = w.key);
END $$;
COMMENT ON FUNCTION geostore.lookup_keys IS 'Internal. The places that the names with these keys can mean.';

CREATE OR REPLACE FUNCTION geostore.lookup_exactly(words text) RETURNS geostore.lookup_entry[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    abbreviation constant bigint := 6616326157076047763;
    postcode constant bigint := 2685821657736338717;
    letters constant bigint[] := geostore.name_letters(words);
    key constant bigint := geostore.name_key(letters);
    entries geostore.lookup_entry[] := geostore.lookup_keys(ARRAY[key, key # abbreviation]);
    code text;
BEGIN
    IF words ~ '^[A-Za-z]{2,3}$' THEN
        entries := entries || ARRAY(SELECT (place, 500, 0, 0, place)::geostore.lookup_entry
                                FROM geostore.lookup_countries WHERE upper(words COLLATE "C") = ANY (codes));
    ELSIF words ~ '\d' THEN
        -- Most packs have only the first part of "SW1A 1AA", "K1A 0B1", "62701-1234" and "1012 AB".
        FOREACH code IN ARRAY ARRAY[words, regexp_replace(
            words, '(?<=^[a-z]\w{1,3}) ?\d[a-z]\w$|(?<=^\d{5})-\d{4}$|(?<=^\d{4}) ?[a-z]{2}$', '', 'i')]
        LOOP
            EXIT WHEN entries <> '{}';
            entries := geostore.lookup_keys(
                ARRAY[geostore.name_key(array_remove(geostore.name_letters(code), 0)) # postcode]);
        END LOOP;
    END IF;
    RETURN entries;
END $$;
COMMENT ON FUNCTION geostore.lookup_exactly IS 'Internal. The places of a name, an abbreviation, or a code.';

-- Nearly every short string is one letter from some hamlet. So the shorter the name, the better known the place must
-- be, unless an area narrows the choice.
CREATE OR REPLACE FUNCTION geostore.lookup_mistyped(words text, is_narrowed boolean) RETURNS geostore.lookup_entry[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    letters constant bigint[] := geostore.name_letters(words);
    least_score constant integer := CASE WHEN NOT is_narrowed THEN
        CASE cardinality(letters) WHEN 4 THEN 500 WHEN 5 THEN 350 WHEN 6 THEN 235 END END;
    entries geostore.lookup_entry[];
    word record;
BEGIN
    IF cardinality(letters) NOT BETWEEN 4 AND 60 OR words ~ '^[\d\s-]*$' THEN
        RETURN '{}';
    ELSIF cardinality(letters) <= 20 THEN
        entries := geostore.lookup_keys(geostore.near_keys(letters, 1, cardinality(letters)));
        RETURN ARRAY(SELECT e FROM unnest(entries) e WHERE least_score IS NULL OR score >= least_score);
    END IF;
    -- A long name is next to never one error from two others, so the first word that can be put right ends the search.
    -- The error is least likely in a word that is some place's name by itself.
    FOR word IN
        SELECT first, last
        FROM (SELECT lag(gap, 1, 0) OVER (ORDER BY gap) + 1, gap - 1
              FROM unnest(array_positions(letters || 0::bigint, 0::bigint)) gap) bounds (first, last)
        ORDER BY geostore.lookup_keys(ARRAY[geostore.name_key(letters[first:last])]) <> '{}', first
    LOOP
        entries := geostore.lookup_keys(geostore.near_keys(letters, word.first, word.last));
        EXIT WHEN entries <> '{}';
    END LOOP;
    RETURN entries;
END $$;
COMMENT ON FUNCTION geostore.lookup_mistyped IS 'Internal. The places of the names that are one typing error away.';

CREATE OR REPLACE FUNCTION geostore.lookup_narrowed(entries geostore.lookup_entry[], around geostore.lookup_entry[])
RETURNS geostore.lookup_entry[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    areas constant integer[] := ARRAY(SELECT place FROM unnest(around) WHERE place IN (county, region, country));
    inside constant geostore.lookup_entry[] := ARRAY(
        SELECT e FROM unnest(entries) e
        WHERE ARRAY[nullif(county, place), nullif(region, place), nullif(country, place)] && areas);
BEGIN
    IF inside <> '{}' THEN
        RETURN inside;
    END IF;
    -- What has no border holds the places near it, as in "Eiffel Tower, Paris". A small namesake of an area does not.
    RETURN ARRAY(
        WITH spots AS MATERIALIZED (
            SELECT a.place, a.country, p.lat, p.lon, p.extent_km
            FROM (SELECT * FROM unnest(around) ORDER BY score DESC LIMIT 20) a, geostore.lookup_place(a.place) p
            WHERE a.place <> ALL (areas) AND a.score >= (SELECT max(score) - 150 FROM unnest(around))
        ), nearby AS MATERIALIZED (
            SELECT e AS entry, place, country FROM unnest(entries) e
            WHERE country = 0 OR ARRAY[country, 0] && ARRAY(SELECT country FROM spots)
        )
        SELECT entry FROM nearby n, LATERAL (SELECT * FROM geostore.lookup_place(n.place) OFFSET 0) p WHERE EXISTS (
            SELECT FROM spots s WHERE s.place <> n.place AND 20 + 1.5 * (s.extent_km + p.extent_km) >= 6371 * acos(
                least(1, sind(s.lat) * sind(p.lat) + cosd(s.lat) * cosd(p.lat) * cosd(s.lon - p.lon)))));
END $$;
COMMENT ON FUNCTION geostore.lookup_narrowed IS 'Internal. Those of the places that lie in or near any of the others.';

CREATE OR REPLACE FUNCTION geostore.lookup_unpunctuated(words text) RETURNS geostore.lookup_entry[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    pieces constant text[] := regexp_split_to_array(words, '\s+');
    entries geostore.lookup_entry[] := geostore.lookup_exactly(words);
    around geostore.lookup_entry[];
BEGIN
    FOR kept IN greatest(cardinality(pieces) - 3, 1) .. cardinality(pieces) - 1 LOOP
        EXIT WHEN entries <> '{}' OR cardinality(pieces) > 8;
        around := geostore.lookup_exactly(array_to_string(pieces[kept + 1:], ' '));
        CONTINUE WHEN around = '{}';
        entries := geostore.lookup_narrowed(geostore.lookup_unpunctuated(array_to_string(pieces[:kept], ' ')), around);
    END LOOP;
    RETURN entries;
END $$;
COMMENT ON FUNCTION geostore.lookup_unpunctuated IS 'Internal. The places of a name, or else of "Paris Texas".';

CREATE OR REPLACE FUNCTION geostore.lookup_areas(name text) RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    entries constant geostore.lookup_entry[] := geostore.lookup_exactly(btrim(name));
BEGIN
    -- "Georgia" may be the country or the state, but "DE" is not Delaware, and "France" is no county of that name.
    RETURN coalesce(
        (SELECT array_agg(place) FROM geostore.lookup_countries WHERE upper(btrim($1) COLLATE "C") = ANY (codes)),
        (SELECT array_agg(place) FROM unnest(entries) WHERE place IN (region, country)),
        (SELECT array_agg(place) FROM unnest(entries) WHERE place = county));
END $$;
COMMENT ON FUNCTION geostore.lookup_areas IS 'Internal. The areas that a name in `within` means, or NULL.';

CREATE OR REPLACE FUNCTION geostore.lookup_within(entries geostore.lookup_entry[], within text)
RETURNS geostore.lookup_entry[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    condition text;
    name text;
    areas integer[];
    named integer[];
    latest geostore.lookup_entry[];  -- what the name before this one means
    inside geostore.lookup_entry[];
    box float8[];
BEGIN
    FOR condition IN SELECT each FROM string_to_table(within, ';') each WHERE btrim(each) <> '' LOOP
        IF condition ~ '^[\s\d.,+-]*$' THEN
            PERFORM geostore.require(condition ~ '^(\s*[+-]?(\d+\.?\d*|\.\d+)\s*(,(?=.)|$)){4}$',
                format('A box is four numbers, west,south,east,north, such as -10,35,30,60, not %L.', condition));
            box := string_to_array(condition, ',');
            PERFORM geostore.check_position(box[2], box[1]), geostore.check_position(box[4], box[3]);
            entries := ARRAY(
                SELECT e FROM unnest(entries) e, LATERAL (SELECT * FROM geostore.lookup_place(e.place) OFFSET 0) p
                WHERE lat BETWEEN box[2] AND box[4]
                  AND CASE WHEN box[1] <= box[3] THEN lon BETWEEN box[1] AND box[3]
                           ELSE lon >= box[1] OR lon <= box[3] END);
            CONTINUE;
        END IF;
        areas := geostore.lookup_areas(condition);
        latest := '{}';
        FOR name IN SELECT each FROM string_to_table(condition, ',') each WHERE areas IS NULL AND btrim(each) <> '' LOOP
            named := geostore.lookup_areas(name);
            PERFORM geostore.require(named IS NOT NULL,
                format('No country or region is called %L. Use a name, or a code such as FR.', btrim(name)));
            -- "Texas, US" is Texas alone, by the rule of `areas_named` in geostore/gazetteer/confinement.py.
            inside := ARRAY(SELECT e FROM unnest(latest) e WHERE ARRAY[nullif(region, place), country] && named);
            IF inside <> '{}' AND NOT EXISTS (SELECT FROM unnest(latest) WHERE place = country) THEN
                latest := inside;
            ELSE
                areas := areas || ARRAY(SELECT place FROM unnest(latest));
                latest := ARRAY(SELECT e FROM unnest(geostore.lookup_exactly(btrim(name))) e WHERE place = ANY (named));
            END IF;
        END LOOP;
        areas := areas || ARRAY(SELECT place FROM unnest(latest));
        entries := ARRAY(SELECT e FROM unnest(entries) e WHERE ARRAY[county, region, country] && areas);
    END LOOP;
    RETURN entries;
END $$;
COMMENT ON FUNCTION geostore.lookup_within IS 'Internal. Those of the places that are in a box or in named areas.';

CREATE OR REPLACE FUNCTION geostore.lookup_read(pieces text[], mistyped integer, within text)
RETURNS geostore.lookup_entry[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    entries geostore.lookup_entry[] := CASE WHEN mistyped = 1
        THEN geostore.lookup_mistyped(pieces[1], cardinality(pieces) > 1 OR within IS NOT NULL)
        ELSE geostore.lookup_unpunctuated(pieces[1]) END;
    narrowed geostore.lookup_entry[];
BEGIN
    FOR i IN 2 .. cardinality(pieces) LOOP
        EXIT WHEN entries = '{}';
        narrowed := geostore.lookup_narrowed(entries, CASE WHEN mistyped = i
            THEN geostore.lookup_mistyped(pieces[i], true) ELSE geostore.lookup_unpunctuated(pieces[i]) END);
        -- "Singapore, Singapore" and "Texas, Texas" only repeat themselves.
        entries := CASE WHEN narrowed = '{}' AND pieces[i] = pieces[1] THEN entries ELSE narrowed END;
    END LOOP;
    -- The commas may also be part of a name, as in "Washington, D.C.".
    FOR i IN 2 .. CASE WHEN mistyped = 0 THEN cardinality(pieces) ELSE 0 END LOOP
        narrowed := geostore.lookup_exactly(array_to_string(pieces[:i], ' '));
        FOR j IN i + 1 .. cardinality(pieces) LOOP
            EXIT WHEN narrowed = '{}';
            narrowed := geostore.lookup_narrowed(narrowed, geostore.lookup_unpunctuated(pieces[j]));
        END LOOP;
        entries := entries || narrowed;
    END LOOP;
    RETURN geostore.lookup_within(entries, within);
END $$;
COMMENT ON FUNCTION geostore.lookup_read IS
    'Internal. The places of a name and its areas. The piece numbered `mistyped`, if any, has a typing error.';

CREATE OR REPLACE FUNCTION geostore.lookup_point(lat float8, lon float8) RETURNS geometry LANGUAGE sql IMMUTABLE
RETURN ST_Point(lon, lat, 4326);
COMMENT ON FUNCTION geostore.lookup_point IS 'Internal. A point, whatever schema holds PostGIS.';

CREATE OR REPLACE FUNCTION geostore.lookup(query text, within text DEFAULT NULL, max_rows integer DEFAULT 10)
RETURNS TABLE (
    name text, kind text, geonames_id integer, lat float8, lon float8, radius_km float8, county text, region text,
    country text, country_name text, score float8, exact boolean, geom geometry
) LANGUAGE plpgsql STABLE ROWS 3 SET jit = off SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
    pieces constant text[] := ARRAY(
        SELECT piece
        FROM regexp_split_to_table(query, '[,，、،]') each, regexp_replace(each, '^\s+|\s+$', '', 'g') piece
        WHERE piece <> '');
    entries geostore.lookup_entry[] := '{}';
    mistyped integer := -1;
BEGIN
    IF NOT EXISTS (SELECT FROM geostore.lookup_state) THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE =
            'The look-up index is not built yet: wait for a worker to build it, or run `geostore lookup Paris` once.';
    END IF;
    PERFORM geostore.require(length(coalesce(query, '')) <= 300 AND cardinality(pieces) <= 10,
                'The name is too long: give at most 300 characters and 9 commas, or use `locate` for a text.'),
            geostore.require(length(coalesce(within, '')) <= 2000, '`within` may have at most 2,000 characters.'),
            geostore.require(max_rows BETWEEN 1 AND 10000, 'Ask for 1 to 10,000 places.');
    WHILE entries = '{}' AND pieces <> '{}' AND mistyped < cardinality(pieces) LOOP
        mistyped := mistyped + 1;
        entries := geostore.lookup_read(pieces, mistyped, nullif(btrim(within), ''));
    END LOOP;
    RETURN QUERY
    SELECT CASE WHEN e.place = e.country THEN c.name ELSE p.name END, p.kind, p.geonames_id, p.lat, p.lon,
           round(p.extent_km::numeric, 2)::float8, (SELECT name FROM geostore.lookup_place(e.county)),
           (SELECT name FROM geostore.lookup_place(e.region)), c.codes[1], c.name, e.score / 100::float8, mistyped = 0,
           geostore.lookup_point(p.lat, p.lon)
    FROM (SELECT * FROM (SELECT DISTINCT ON (place) * FROM unnest(entries) ORDER BY place, score DESC) best
          ORDER BY score DESC, place LIMIT max_rows) e
    CROSS JOIN LATERAL (SELECT * FROM geostore.lookup_place(e.place) OFFSET 0) p
    LEFT JOIN LATERAL (SELECT * FROM geostore.lookup_countries WHERE place = e.country OFFSET 0) c ON true
    ORDER BY e.score DESC, e.place;
END $$;
COMMENT ON FUNCTION geostore.lookup IS
    'The places that a name, or "name, area", can mean, likeliest first. Forgives case, accents and one typing error.';
