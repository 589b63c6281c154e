-- Every upgrade and restore fills this anew from the outlines in the package.
CREATE TABLE geostore.area_outlines (
    key integer PRIMARY KEY,
    kind text NOT NULL,
    name text NOT NULL,
    iso_code text,
    geonames_id integer,
    region text,
    country text NOT NULL,
    country_name text NOT NULL,
    geom geometry(MultiPolygon, 4326) NOT NULL
);
-- Coordinates hardly compress, and trying would slow both the load and every query.
ALTER TABLE geostore.area_outlines ALTER geom SET STORAGE EXTERNAL;
CREATE INDEX area_outlines_by_geom ON geostore.area_outlines USING gist (geom);

-- A given position is stored without names, and a worker adds them.
ALTER TABLE geostore.locations ADD is_given_named boolean NOT NULL DEFAULT false;
CREATE INDEX locations_to_name ON geostore.locations (key) WHERE source = 'given' AND NOT is_given_named;
