CREATE OR REPLACE FUNCTION geostore.require(condition boolean, message text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    IF condition IS NOT TRUE THEN
        RAISE invalid_parameter_value USING MESSAGE = message;
    END IF;
    RETURN true;
END $$;
COMMENT ON FUNCTION geostore.require IS 'Internal. Raises an error unless the condition holds.';

CREATE OR REPLACE FUNCTION geostore.position_problem(lat float8, lon float8) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN (lat BETWEEN -90 AND 90 AND lon BETWEEN -180 AND 180) IS NOT TRUE
    THEN 'Latitude ' || coalesce(lat::text, 'NULL') || ', longitude ' || coalesce(lon::text, 'NULL')
        || ' is not a position: give degrees from -90 to 90, and from -180 to 180.' END;
COMMENT ON FUNCTION geostore.position_problem IS 'Internal. Why these are no latitude and longitude, or NULL.';

CREATE OR REPLACE FUNCTION geostore.check_position(lat double precision, lon double precision) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN geostore.require(geostore.position_problem(lat, lon) IS NULL, geostore.position_problem(lat, lon));
COMMENT ON FUNCTION geostore.check_position IS 'Internal. Raises an error unless this is a latitude and a longitude.';

-- The file readers apply the same limits first, so that they can name a line. A test holds the two equal.
CREATE OR REPLACE FUNCTION geostore.document_problem(id text, title text, body text, lat float8, lon float8)
RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE
    WHEN coalesce(id, '') = '' OR octet_length(id) > 500 AND length(id) > 500
    THEN 'A document needs an id of 1 to 500 characters.'
    WHEN coalesce(octet_length(title), 0) + coalesce(octet_length(body), 0) > 5000000
         AND coalesce(length(title), 0) + coalesce(length(body), 0) > 5000000
    THEN 'Document ' || quote_literal(id) || ' has over 5,000,000 characters in its title and text: split it.'
    WHEN lat IS NOT NULL OR lon IS NOT NULL THEN geostore.position_problem(lat, lon) END;
COMMENT ON FUNCTION geostore.document_problem IS 'Internal. Why a document cannot be stored, or NULL.';
