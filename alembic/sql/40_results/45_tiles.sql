CREATE OR REPLACE FUNCTION geostore.count_by_cell(
    area geometry, level integer, condition text, is_costly boolean,
    OUT cells bigint[], OUT counts bigint[], OUT total bigint, OUT keys bigint[]
) LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    shift constant integer := geostore.level_shift(level);
    in_cell constant text := format(
        'FROM geostore.locations l WHERE %s AND l.cell >= parent << $2 AND l.cell < (parent + 1) << $2', condition);
    reach geometry;
BEGIN
    SELECT array_agg(t.cell), ST_SetSRID(ST_Extent(t.bounds), 4326) INTO cells, reach
    FROM geostore.cells_touching(area, level) t;
    IF is_costly THEN  -- One pass gives both the counts and the keys.
        IF ST_XMin(reach) < -180 OR ST_XMax(reach) > 180 THEN
            reach := ST_Expand(reach, 360, 0);
        END IF;
        EXECUTE format(
            'WITH near AS MATERIALIZED (SELECT l.key, l.cell FROM geostore.locations l WHERE %s AND l.geom && $3),'
            ' hit AS (SELECT key, cell >> $2 AS parent FROM near WHERE cell >> $2 = ANY ($1))'
            ' SELECT array_agg(parent), array_agg(count), sum(count), ARRAY(SELECT key FROM hit LIMIT 5000)'
            ' FROM (SELECT parent, count(*) FROM hit GROUP BY 1) counted', condition)
        INTO cells, counts, total, keys USING cells, shift, reach;
    ELSE  -- A cell is one range of the index, which holds all that the condition reads.
        EXECUTE format('SELECT array_agg(parent), array_agg(count), sum(count)'
                       ' FROM unnest($1) parent, LATERAL (SELECT count(*) %s) counted WHERE count > 0', in_cell)
        INTO cells, counts, total USING cells, shift;
        IF total <= 5000 THEN
            EXECUTE format('SELECT array_agg(key) FROM unnest($1) parent, LATERAL (SELECT l.key %s OFFSET 0) l',
                           in_cell)
            INTO keys USING cells, shift;
        END IF;
    END IF;
END $$;
COMMENT ON FUNCTION geostore.count_by_cell IS
    'Internal. The whole count of each occupied cell that touches an area, and up to 5,000 of their keys.';

CREATE OR REPLACE FUNCTION geostore.tile_where(condition text, z integer, x integer, y integer)
RETURNS bytea LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET jit = off AS $$
DECLARE
    level constant integer := z + 2;  -- about 25 cells across
    -- The index of cells serves the condition unless that reads a column which the index lacks, or looks rows up by key.
    is_costly constant boolean := condition ~ 'l\.(key (=|IN) |geom|country|region|county)|EXISTS';
    envelope geometry;
    area geometry;
    cells bigint[];
    counts bigint[];
    total bigint;
    keys bigint[];
BEGIN
    PERFORM geostore.require(z BETWEEN 0 AND 24 AND x >= 0 AND y >= 0 AND greatest(x, y) < 1 << z,
                             'There is no such tile: z runs from 0 to 24, and x and y from 0 to 2^z - 1.');
    envelope := ST_TileEnvelope(z, x, y);
    area := ST_MakeEnvelope(
        360 * x::float8 / (1 << z) - 180, degrees(atan(sinh(pi() * (1 - 2 * (y + 1) / 2 ^ z)))),
        360 * (x + 1)::float8 / (1 << z) - 180, degrees(atan(sinh(pi() * (1 - 2 * y / 2 ^ z)))), 4326);
    SELECT * INTO cells, counts, total, keys FROM geostore.count_by_cell(area, level, condition, is_costly);
    IF total IS NULL THEN
        RETURN '';
    ELSIF total > coalesce(cardinality(keys), 0) THEN
        RETURN (
            SELECT ST_AsMVT(feature, 'cells') FROM (
                SELECT level, cell, count, ST_AsMVTGeom(ST_Transform(ST_ClipByBox2D(
                    geostore.cell_polygon(level, cell), ST_MakeEnvelope(-181, -86, 181, 86)), 3857), envelope) AS geom
                FROM unnest(cells, counts) counted (cell, count)
            ) feature);
    END IF;
    RETURN (
        SELECT ST_AsMVT(feature, 'results', 4096, 'geom', 'key') FROM (
            SELECT r.key, r.id, left(r.title, 200) AS title, r.source, r.radius_km, r.place,
                   ST_AsMVTGeom(ST_Transform(r.geom, 3857), envelope) AS geom
            FROM unnest(keys) wanted (key),
            LATERAL (SELECT * FROM geostore.results WHERE key = wanted.key OFFSET 0) r
            WHERE r.lon BETWEEN ST_XMin(area) AND ST_XMax(area) AND r.lat BETWEEN ST_YMin(area) AND ST_YMax(area)
        ) feature);
END $$;
COMMENT ON FUNCTION geostore.tile_where IS
    'Internal. The tile of the rows of `geostore.locations l` that meet a condition.';

CREATE OR REPLACE FUNCTION geostore.tile(
    collection text, z integer, x integer, y integer, max_radius_km float8 DEFAULT NULL, search text DEFAULT NULL
) RETURNS bytea LANGUAGE sql STABLE AS $$
    SELECT geostore.tile_where(geostore.filter_sql($1, $5, $6), $2, $3, $4)
$$;
COMMENT ON FUNCTION geostore.tile IS
    'A vector tile with the layer `results` (points), or, where there are over 5,000, the layer `cells` (counts).';
