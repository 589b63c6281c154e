-- Shapes in longitude and latitude that stay valid at the poles and across the antimeridian.

CREATE OR REPLACE FUNCTION geostore.in_degrees(geom geometry) RETURNS geometry LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN ST_SRID(geom) IN (0, 4326) THEN ST_SetSRID(geom, 4326) ELSE ST_Transform(geom, 4326) END;
COMMENT ON FUNCTION geostore.in_degrees IS 'Internal. A geometry in EPSG:4326. One with no SRID is taken to be so.';

CREATE OR REPLACE FUNCTION geostore.wrap_longitudes(shape geometry) RETURNS geometry
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path FROM CURRENT AS $$
BEGIN
    IF ST_IsEmpty(shape) OR ST_XMin(shape) >= -180 AND ST_XMax(shape) <= 180 THEN
        RETURN ST_Multi(shape);
    END IF;
    RETURN (
        SELECT ST_Multi(ST_Union(ST_CollectionExtract(
            ST_Intersection(ST_Translate(shape, turn, 0), ST_MakeEnvelope(-180, -90, 180, 90, 4326)), 3)))
        FROM generate_series(-360, 360, 360) turn
        WHERE ST_XMax(shape) + turn > -180 AND ST_XMin(shape) + turn < 180);
END $$;
COMMENT ON FUNCTION geostore.wrap_longitudes IS
    'Internal. Cuts a polygon that reaches past 180 degrees east or west, and moves the excess to the other side.';

CREATE OR REPLACE FUNCTION geostore.box(west float8, south float8, east float8, north float8) RETURNS geometry
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM geostore.check_position(south, west), geostore.check_position(north, east),
            geostore.require(south <= north, 'A box is west, south, east, north, and its south lies above its north.');
    IF west <= east THEN
        RETURN ST_MakeEnvelope(west, south, east, north, 4326);
    END IF;
    RETURN ST_Collect(ST_MakeEnvelope(west, south, 180, north, 4326), ST_MakeEnvelope(-180, south, east, north, 4326));
END $$;
COMMENT ON FUNCTION geostore.box IS 'A box in degrees. It crosses the antimeridian if west is greater than east.';

CREATE OR REPLACE FUNCTION geostore.circle(lat float8, lon float8, radius_km float8) RETURNS geometry
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 5000 SET search_path FROM CURRENT AS $$
DECLARE
    km_per_degree constant float8 := 111.195;
    arc constant float8 := greatest(radius_km, 0.001) / km_per_degree;
    pole constant float8 := CASE WHEN lat + arc >= 90 THEN 90 WHEN lat - arc <= -90 THEN -90 END;  -- that it holds
    world constant geometry := ST_MakeEnvelope(-180, -90, 180, 90, 4326);
    steps constant integer := CASE WHEN abs(lat) + 3 * arc < 90 THEN 24 ELSE 180 END;
    east_half geometry;  -- from north to south, around longitude 0
    ring geometry;
BEGIN
    PERFORM geostore.check_position(lat, lon);
    IF arc >= 180 THEN
        RETURN ST_Multi(world);
    ELSIF arc > 90 + abs(lat) THEN  -- It holds both poles: all but a circle around the antipode.
        RETURN ST_Multi(ST_Difference(
            world, geostore.circle(-lat, lon + CASE WHEN lon > 0 THEN -180 ELSE 180 END, (180 - arc) * km_per_degree)));
    END IF;
    SELECT ST_MakeLine(ST_MakePoint(atan2d(abs(east), outward), atan2d(up, sqrt(east ^ 2 + outward ^ 2))) ORDER BY step)
    INTO east_half
    FROM generate_series(0, steps) step,
    LATERAL (SELECT sind(arc) * sind(180.0 * step / steps), sind(arc) * cosd(180.0 * step / steps)) t (east, north),
    LATERAL (SELECT cosd(lat) * cosd(arc) - sind(lat) * north AS outward,
                    sind(lat) * cosd(arc) + cosd(lat) * north AS up) turned;
    -- On the map a pole is a line, along which the outline closes.
    IF pole = 90 THEN
        east_half := ST_AddPoint(east_half, ST_MakePoint(ST_X(ST_StartPoint(east_half)), 90), 0);
    ELSIF pole = -90 THEN
        east_half := ST_AddPoint(east_half, ST_MakePoint(ST_X(ST_EndPoint(east_half)), -90));
    END IF;
    ring := ST_MakeLine(ARRAY[ST_Reverse(east_half), ST_Scale(east_half, -1, 1), ST_EndPoint(east_half)]);
    RETURN geostore.wrap_longitudes(ST_CollectionExtract(ST_MakeValid(
        ST_SetSRID(ST_Translate(ST_MakePolygon(ring), lon, 0), 4326)), 3));
END $$;
COMMENT ON FUNCTION geostore.circle IS
    'All that lies within a distance of a point on the sphere, as a MultiPolygon that is valid anywhere on Earth.';
