CREATE OR REPLACE VIEW geostore.areas AS
SELECT key, kind, name, iso_code, geonames_id, region, country, country_name, geom FROM geostore.area_outlines;

COMMENT ON VIEW geostore.areas IS
    'Countries, regions and outlined counties as polygons, from Natural Earth and the US Census. Filter by kind.';
COMMENT ON COLUMN geostore.areas.kind IS 'country, region or county.';
COMMENT ON COLUMN geostore.areas.name IS 'In English. A region''s or a county''s is as in geostore.results.';
COMMENT ON COLUMN geostore.areas.iso_code IS 'ISO 3166, such as FR or US-TX, where the area has one.';
COMMENT ON COLUMN geostore.areas.region IS 'The name of the region that it is or lies in, as in geostore.results.';
COMMENT ON COLUMN geostore.areas.country IS 'The code of the country that it is or lies in, as in geostore.results.';
