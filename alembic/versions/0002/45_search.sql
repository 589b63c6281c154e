-- With the key in it, the index of cells alone can count the results that match a search.
DROP INDEX geostore.locations_by_cell;
CREATE INDEX locations_by_cell ON geostore.locations (collection_id, cell) INCLUDE (key, radius_km, source);
