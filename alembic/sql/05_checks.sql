CREATE OR REPLACE FUNCTION geostore.require(condition boolean, message text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    IF condition IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = message;
    END IF;
    RETURN true;
END $$;
COMMENT ON FUNCTION geostore.require IS 'Internal. Raises an error unless the condition holds.';

CREATE OR REPLACE FUNCTION geostore.check_position(lat double precision, lon double precision) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF (lat BETWEEN -90 AND 90 AND lon BETWEEN -180 AND 180) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'Latitude %s, longitude %s is not a position: give degrees from -90 to 90, and from -180 to 180.',
            coalesce(lat::text, 'NULL'), coalesce(lon::text, 'NULL'));
    END IF;
    RETURN true;
END $$;
COMMENT ON FUNCTION geostore.check_position IS 'Internal. Raises an error unless this is a latitude and a longitude.';
