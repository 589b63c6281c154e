-- Each query is planned afresh with its values in place. Only so can the planner choose between the spatial indexes
-- and a collection's own text index.

CREATE OR REPLACE FUNCTION geostore.filter_sql(
    collection text, max_radius_km float8, search text, is_among_few boolean DEFAULT false
) RETURNS text
LANGUAGE plpgsql STABLE SET extra_float_digits = 1 SET enable_seqscan = off SET enable_indexscan = off
SET max_parallel_workers_per_gather = 0 SET jit = off AS $$
DECLARE
    target constant integer := geostore.collection_id(collection);
    condition text := format('l.collection_id = %s', target);
    matching text;
    keys bigint[];
BEGIN
    IF max_radius_km IS NOT NULL THEN
        PERFORM geostore.require(max_radius_km >= 0,
            'max_radius_km is negative: give a distance, or NULL for no limit.');
        condition := condition || format(
            ' AND (l.radius_km <= %L::float8 OR l.radius_km IS NULL AND l.source = ''given'')', max_radius_km);
    END IF;
    IF btrim(search) <> '' THEN
        PERFORM geostore.require(length(search) <= 1000, 'The search is too long: use at most 1,000 characters.');
        IF is_among_few OR NOT geostore.has_text_index(collection) THEN
            RETURN condition || ' AND ' || geostore.scanning_search_sql(search);
        END IF;
        -- The planner cannot tell a rare word from a common one, so it is handed the matches if they are few.
        matching := geostore.indexed_search_sql(target, search);
        EXECUTE format('SELECT ARRAY(%s LIMIT 2000)', matching) INTO keys;
        condition := condition || CASE WHEN cardinality(keys) < 2000
            THEN format(' AND l.key = ANY (%L::bigint[])', keys) ELSE ' AND ' || geostore.among_keys_sql(matching) END;
    END IF;
    RETURN condition;
END $$;
COMMENT ON FUNCTION geostore.filter_sql IS 'Internal. The condition on `geostore.locations l` that all queries share.';

CREATE OR REPLACE FUNCTION geostore.results_of(keys bigint[]) RETURNS SETOF geostore.results
LANGUAGE sql STABLE SET enable_seqscan = off SET jit = off AS $$
    SELECT r.* FROM unnest(keys) WITH ORDINALITY wanted (key, place),
    LATERAL (SELECT * FROM geostore.results WHERE key = wanted.key OFFSET 0) r ORDER BY wanted.place
$$;
COMMENT ON FUNCTION geostore.results_of IS 'Internal. The results with these keys, in the same order.';

CREATE OR REPLACE FUNCTION geostore.find_keys(
    collection text, area geometry, lat float8, lon float8, distance_km float8, after_key bigint, max_rows integer,
    max_radius_km float8, search text
) RETURNS bigint[]
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET jit = off SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    filters text := geostore.filter_sql(collection, max_radius_km, NULL);
    condition text := '';
    is_among_few boolean := false;
    keys bigint[];
BEGIN
    PERFORM geostore.require(coalesce(max_rows, 0) >= 0, 'max_rows is negative: give a count, or NULL for all.');
    IF area IS NOT NULL THEN
        area := geostore.in_degrees(area);
        PERFORM geostore.require(
            ST_IsEmpty(area) OR ST_XMin(area) >= -540 AND ST_XMax(area) <= 540
                            AND ST_YMin(area) >= -91 AND ST_YMax(area) <= 91,
            'The area is not in degrees of longitude and latitude: give it its SRID with ST_SetSRID.');
        area := geostore.wrap_longitudes(area);
        condition := condition || ' AND ST_Intersects(l.geom, $1)';
    END IF;
    IF ST_XMax(area) - ST_XMin(area) > 180 THEN
        -- Parts at both ends of the map have the whole world as their common box, so each side is looked up alone.
        SELECT format('%s AND (%s)', condition, string_agg(format('l.geom && %L::geometry', side), ' OR '))
        INTO condition
        FROM (SELECT ST_SetSRID(ST_Extent(geom), 4326) FROM ST_Dump(area) GROUP BY ST_XMin(geom) < 0) sides (side);
    END IF;
    IF num_nonnulls(lat, lon, distance_km) > 0 THEN
        PERFORM geostore.check_position(lat, lon),
                geostore.require(distance_km BETWEEN 0 AND 1e9, 'distance_km is missing or negative: give a distance.');
        condition := condition || ' AND ST_DWithin(l.geom::geography, $2, $3)';
    END IF;
    IF btrim(search) <> '' THEN
        IF condition <> '' THEN  -- Reading a few texts is quicker than listing all the matches of a common word.
            EXECUTE format(
                'SELECT count(*) < 2000 AND coalesce(sum((SELECT octet_length(text) FROM geostore.documents d'
                ' WHERE d.key = near.key)), 0) < 300000'
                ' FROM (SELECT l.key FROM geostore.locations l WHERE %s%s LIMIT 2000) near', filters, condition)
            INTO is_among_few USING area, ST_MakePoint(lon, lat)::geography, distance_km * 1000;
        END IF;
        filters := geostore.filter_sql(collection, max_radius_km, search, is_among_few);
    END IF;
    EXECUTE format('SELECT ARRAY(SELECT l.key FROM geostore.locations l WHERE %s%s AND ($4 IS NULL OR l.key > $4)'
                   ' ORDER BY l.key LIMIT $5)', filters, condition)
    INTO keys USING area, ST_MakePoint(lon, lat)::geography, distance_km * 1000, after_key, max_rows;
    RETURN keys;
END $$;
COMMENT ON FUNCTION geostore.find_keys IS 'Internal. The keys of the results that geostore.find gives.';

CREATE OR REPLACE FUNCTION geostore.find(
    collection text, area geometry DEFAULT NULL, lat float8 DEFAULT NULL, lon float8 DEFAULT NULL,
    distance_km float8 DEFAULT NULL, after_key bigint DEFAULT NULL, max_rows integer DEFAULT NULL,
    max_radius_km float8 DEFAULT NULL, search text DEFAULT NULL
) RETURNS SETOF geostore.results LANGUAGE sql STABLE AS $$
    SELECT * FROM geostore.results_of((SELECT geostore.find_keys($1, $2, $3, $4, $5, $6, $7, $8, $9)))
$$;
COMMENT ON FUNCTION geostore.find IS
    'The results that pass every filter given, in order of key. For the next page, give the last key as after_key.';

CREATE OR REPLACE FUNCTION geostore.within_polygon(
    collection text, area geometry, max_radius_km float8 DEFAULT NULL, search text DEFAULT NULL
) RETURNS SETOF geostore.results LANGUAGE sql STABLE AS $$
    SELECT * FROM geostore.find(collection, area, max_radius_km => max_radius_km, search => search)
    WHERE area IS NOT NULL
$$;
COMMENT ON FUNCTION geostore.within_polygon IS
    'The results in an area, in any SRID. Its edges are straight in degrees, and it may reach past longitude 180.';

CREATE OR REPLACE FUNCTION geostore.within_cell(
    collection text, level integer, cell bigint, max_radius_km float8 DEFAULT NULL, search text DEFAULT NULL
) RETURNS SETOF geostore.results LANGUAGE plpgsql STABLE SET jit = off AS $$
DECLARE
    shift constant integer := geostore.level_shift(level);
    keys bigint[];
BEGIN
    PERFORM geostore.face_of(level, cell);
    EXECUTE format('SELECT ARRAY(SELECT l.key FROM geostore.locations l WHERE %s AND l.cell >= $1 AND l.cell < $2'
                   ' ORDER BY l.key)', geostore.filter_sql(collection, max_radius_km, search))
    INTO keys USING cell << shift, (cell + 1) << shift;
    RETURN QUERY SELECT * FROM geostore.results_of(keys);
END $$;
COMMENT ON FUNCTION geostore.within_cell IS 'The results in a nested HEALPix cell of a level from 0 to 29.';

DO $$
BEGIN
    EXECUTE format('CREATE TYPE geostore.nearby_result AS (%s, distance_km float8)', (
        SELECT string_agg(format('%I %s', attname, format_type(atttypid, NULL)), ', ' ORDER BY attnum)
        FROM pg_attribute WHERE attrelid = 'geostore.results'::regclass AND attnum > 0));
END $$;
COMMENT ON TYPE geostore.nearby_result IS 'The columns of geostore.results, and distance_km on the WGS 84 ellipsoid.';

CREATE OR REPLACE FUNCTION geostore.within_distance(
    collection text, lat float8, lon float8, distance_km float8, max_radius_km float8 DEFAULT NULL,
    search text DEFAULT NULL
) RETURNS SETOF geostore.nearby_result LANGUAGE sql STABLE SET search_path FROM CURRENT SET jit = off AS $$
    SELECT r.*, ST_Distance(r.geom::geography, ST_MakePoint($3, $2)::geography) / 1000 AS apart_km
    FROM geostore.find($1, NULL, $2, $3, $4, max_radius_km => $5, search => $6) r
    WHERE num_nonnulls($2, $3) > 0 ORDER BY apart_km, r.key
$$;
COMMENT ON FUNCTION geostore.within_distance IS 'The results within a distance of a point, the nearest first.';

CREATE OR REPLACE FUNCTION geostore.nearest(
    collection text, lat float8, lon float8, k integer DEFAULT 10, max_radius_km float8 DEFAULT NULL,
    search text DEFAULT NULL
) RETURNS SETOF geostore.nearby_result
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET jit = off SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    candidates constant text := 'FROM geostore.locations l WHERE l.geom IS NOT NULL AND '
        || geostore.filter_sql(collection, max_radius_km, search);
    -- With a text index, the matches come first: going outward from the point might read every text to find them.
    ranking constant text := CASE WHEN btrim(search) <> '' AND geostore.has_text_index(collection)
        THEN '(l.geom::geography <-> $1) + 0' ELSE 'l.geom::geography <-> $1' END;
    centre geography;
    reach_m float8;
    keys bigint[];
BEGIN
    IF lat IS NULL AND lon IS NULL THEN
        RETURN;
    END IF;
    PERFORM geostore.check_position(lat, lon), geostore.require(k >= 0, 'k is missing or negative: give a count.');
    centre := ST_MakePoint(lon, lat);
    -- The index ranks on a sphere. Its best k only tell how far to look on the ellipsoid.
    EXECUTE format('SELECT max(ST_Distance(geom::geography, $1)) + 0.001 FROM'
                   ' (SELECT l.geom %s ORDER BY %s LIMIT $2) best', candidates, ranking)
    INTO reach_m USING centre, k;
    EXECUTE format('SELECT ARRAY(SELECT l.key %s AND ST_DWithin(l.geom::geography, $1, $3)'
                   ' ORDER BY ST_Distance(l.geom::geography, $1), l.key LIMIT $2)', candidates)
    INTO keys USING centre, k, reach_m;
    RETURN QUERY SELECT r.*, ST_Distance(r.geom::geography, centre) / 1000 FROM geostore.results_of(keys) r;
END $$;
COMMENT ON FUNCTION geostore.nearest IS 'The k results nearest to a point, the nearest first.';

CREATE OR REPLACE FUNCTION geostore.cell_counts(
    collection text, level integer, max_radius_km float8 DEFAULT NULL, search text DEFAULT NULL
) RETURNS TABLE (cell bigint, count bigint, geom geometry) LANGUAGE plpgsql STABLE SET jit = off AS $$
BEGIN
    RETURN QUERY EXECUTE format(
        'SELECT parent, count, geostore.cell_polygon($1, parent) FROM (SELECT l.cell >> %s AS parent, count(*)'
        ' FROM geostore.locations l WHERE %s AND l.cell IS NOT NULL GROUP BY 1) counted ORDER BY parent',
        geostore.level_shift(level), geostore.filter_sql(collection, max_radius_km, search)) USING level;
END $$;
COMMENT ON FUNCTION geostore.cell_counts IS
    'Each occupied HEALPix cell of a level, with its count of results and its outline.';
