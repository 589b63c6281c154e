-- The shapes of HEALPix cells. In the HEALPix projection, measured in degrees, every cell is a square that stands on
-- a corner. The 12 of level 0 are the faces, and each pair of bits in a cell's number picks a quarter of its parent.

CREATE OR REPLACE FUNCTION geostore.level_shift(level integer) RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN level BETWEEN 0 AND 29 THEN 58 - 2 * level
    ELSE geostore.require(false, 'There is no level ' || coalesce(level::text, 'NULL') || ': use 0 to 29.')::int END;
COMMENT ON FUNCTION geostore.level_shift IS 'Internal. The bits that a cell of level 29 has beyond one of this level.';

CREATE OR REPLACE FUNCTION geostore.parent_cell(cell bigint, level integer) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN cell >> geostore.level_shift(level);
COMMENT ON FUNCTION geostore.parent_cell IS 'The cell at a level that holds a cell of level 29, such as results.cell.';

CREATE OR REPLACE FUNCTION geostore.face_of(level integer, cell bigint) RETURNS integer
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    face constant bigint := cell >> (58 - geostore.level_shift(level));
BEGIN
    IF (face BETWEEN 0 AND 11) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = 'There is no such cell: level n has cells 0 to 12 * 4^n - 1.';
    END IF;
    RETURN face;
END $$;
COMMENT ON FUNCTION geostore.face_of IS
    'Internal. The face that holds a cell. Raises an error if there is no such cell.';

CREATE OR REPLACE FUNCTION geostore.face_x(face integer) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (face + 2) % 4 * 90 - CASE WHEN face / 4 = 1 THEN 180 ELSE 135 END;
COMMENT ON FUNCTION geostore.face_x IS 'Internal. The central meridian of a face.';

CREATE OR REPLACE FUNCTION geostore.face_y(face integer) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 45 - face / 4 * 45;
COMMENT ON FUNCTION geostore.face_y IS 'Internal. The height of a face''s centre in the projection.';

CREATE OR REPLACE FUNCTION geostore.unprojected_lat(y float8) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN abs(y) <= 45 THEN asind(y / 67.5)
            ELSE sign(y) * (90 - 2 * asind((2 - abs(y) / 45) / sqrt(6::float8))) END;
COMMENT ON FUNCTION geostore.unprojected_lat IS 'Internal. The latitude of a point in the projection.';

CREATE OR REPLACE FUNCTION geostore.unprojected_lon(x float8, y float8, face_x float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN abs(y) <= 45 THEN x ELSE face_x + (x - face_x) * 45 / (90 - abs(y)) END;
COMMENT ON FUNCTION geostore.unprojected_lon IS 'Internal. The longitude of a point in the projection.';

CREATE OR REPLACE FUNCTION geostore.cell_polygon(level integer, cell bigint) RETURNS geometry
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 2000 SET search_path FROM CURRENT AS $$
DECLARE
    face constant integer := geostore.face_of(level, cell);
    face_x constant float8 := geostore.face_x(face);
    x float8 := face_x;
    y float8 := geostore.face_y(face);
    half float8 := 45;  -- from the square's centre to a corner
    quarter integer;
    steps integer;  -- along an edge, which is curved in longitude and latitude, most of all near a pole
    east float8;
    north float8;
    ring geometry[];
BEGIN
    FOR depth IN 1..level LOOP
        quarter := (cell >> (2 * (level - depth))) & 3;
        half := half / 2;
        x := x + half * (quarter % 2 - quarter / 2);
        y := y + half * (quarter % 2 + quarter / 2 - 1);
    END LOOP;
    FOR edge IN 0..3 LOOP  -- counterclockwise from the east corner
        -- Taken at the edge's middle, so that the two cells which share it agree.
        steps := greatest(16 >> level, 1, least(16, 32 * half / (90 - abs(y + half * (0.5 - edge / 2)))));
        FOR step IN 0..steps - (edge < 3)::int LOOP
            east := half * (abs(edge + step::float8 / steps - 2) - 1);
            north := y + (half - abs(east)) * (1 - edge / 2 * 2);
            IF abs(north) = 90 THEN  -- On the map a pole is a line.
                ring := ring || ST_MakePoint(face_x + north / 2, north) || ST_MakePoint(face_x - north / 2, north);
            ELSE
                ring := ring || ST_MakePoint(
                    geostore.unprojected_lon(x + east, north, face_x), geostore.unprojected_lat(north));
            END IF;
        END LOOP;
    END LOOP;
    RETURN geostore.wrap_longitudes(ST_SetSRID(ST_MakePolygon(ST_MakeLine(ring)), 4326));
END $$;
COMMENT ON FUNCTION geostore.cell_polygon IS
    'The outline of a HEALPix cell as a MultiPolygon, valid at the poles and cut at the antimeridian.';

CREATE OR REPLACE FUNCTION geostore.cells_touching(area geometry, level integer) RETURNS TABLE (cell bigint, bounds geometry)
LANGUAGE sql IMMUTABLE PARALLEL SAFE SET search_path FROM CURRENT AS $$
    WITH RECURSIVE square (depth, cell, face_x, x, y, half, bounds) AS (
        SELECT 0, face::bigint, geostore.face_x(face), geostore.face_x(face), geostore.face_y(face), 45::float8, area
        FROM generate_series(0, 11) face
        UNION ALL
        SELECT child.*, box
        FROM square parent, generate_series(0, 3) quarter,
        LATERAL (
            SELECT parent.depth + 1, parent.cell * 4 + quarter, parent.face_x,
                   parent.x + parent.half / 2 * (quarter % 2 - quarter / 2),
                   parent.y + parent.half / 2 * (quarter % 2 + quarter / 2 - 1), parent.half / 2
        ) child (depth, cell, face_x, x, y, half),
        LATERAL (
            SELECT ST_Expand(ST_MakeEnvelope(
                geostore.unprojected_lon(child.x - child.half, child.y, child.face_x),
                geostore.unprojected_lat(child.y - child.half),
                geostore.unprojected_lon(child.x + child.half, child.y, child.face_x),
                geostore.unprojected_lat(child.y + child.half), 4326), 1e-9)
            OFFSET 0
        ) outline (box)
        WHERE parent.depth < level AND (
            ST_Intersects(area, box)
            OR ST_XMin(box) < -180 AND ST_Intersects(area, ST_Translate(box, 360, 0))
            OR ST_XMax(box) > 180 AND ST_Intersects(area, ST_Translate(box, -360, 0)))
    )
    SELECT cell, bounds FROM square WHERE depth = level
$$;
COMMENT ON FUNCTION geostore.cells_touching IS
    'Internal. The cells of a level above 0 whose bounds touch an area. Bounds may reach past 180 degrees.';
