CREATE OR REPLACE FUNCTION geostore.spread_bits(bits bigint) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
    bits := (bits | (bits << 16)) & x'0000FFFF0000FFFF'::bigint;
    bits := (bits | (bits << 8)) & x'00FF00FF00FF00FF'::bigint;
    bits := (bits | (bits << 4)) & x'0F0F0F0F0F0F0F0F'::bigint;
    bits := (bits | (bits << 2)) & x'3333333333333333'::bigint;
    RETURN (bits | (bits << 1)) & x'5555555555555555'::bigint;
END $$;
COMMENT ON FUNCTION geostore.spread_bits IS 'Internal. Moves bit n of a number to bit 2n.';

CREATE OR REPLACE FUNCTION geostore.healpix_cell(lat double precision, lon double precision, level integer DEFAULT 29)
RETURNS bigint LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    side constant bigint := 1 << 29;
    height constant double precision := sin(radians(lat));
    quarters double precision := CASE WHEN lon < 0 THEN lon / 90 + 4 ELSE lon / 90 END;
    rising bigint;  -- The cell edges form two families of lines, and these count the lines of each.
    falling bigint;
    from_pole double precision;
    face bigint;
    x bigint;
    y bigint;
BEGIN
    quarters := quarters - 4 * floor(quarters / 4);
    IF abs(height) <= 2 / 3::double precision THEN
        rising := floor(side * (0.5 + quarters) - side * height * 0.75);
        falling := floor(side * (0.5 + quarters) + side * height * 0.75);
        face := CASE sign(rising / side - falling / side)
            WHEN 0 THEN (rising / side) | 4 WHEN -1 THEN rising / side ELSE falling / side + 8 END;
        x := falling % side;
        y := side - 1 - rising % side;
    ELSE
        face := floor(quarters);
        from_pole := side * cos(radians(lat)) / sqrt((1 + abs(height)) / 3);
        rising := least(floor((quarters - face) * from_pole), side - 1);
        falling := least(floor((1 - (quarters - face)) * from_pole), side - 1);
        x := CASE WHEN height > 0 THEN side - 1 - falling ELSE rising END;
        y := CASE WHEN height > 0 THEN side - 1 - rising ELSE falling END;
        face := CASE WHEN height > 0 THEN face ELSE face + 8 END;
    END IF;
    RETURN ((face << 58) | geostore.spread_bits(x) | (geostore.spread_bits(y) << 1)) >> (2 * (29 - level));
END $$;
COMMENT ON FUNCTION geostore.healpix_cell IS
    'The nested HEALPix cell of a point at a level from 0 to 29, where Nside is 2 to the power of the level.';
