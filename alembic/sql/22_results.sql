-- The join to documents is a left join, so that a query which reads none of their columns never touches them.
CREATE OR REPLACE VIEW geostore.results AS
SELECT l.key, c.name AS collection, d.id, d.title, l.geom, l.lat, l.lon, l.source, l.radius_km, l.place, l.region,
       l.country, l.note, l.alternatives, l.cell, l.model_id, d.attributes::jsonb AS attributes, d.text
FROM geostore.locations l
JOIN geostore.collections c ON c.id = l.collection_id
LEFT JOIN geostore.documents d ON d.key = l.key AND d.collection_id = l.collection_id;

COMMENT ON VIEW geostore.results IS 'One row for each document that has been placed, or found to have no place.';
COMMENT ON COLUMN geostore.results.key IS 'A unique integer, for GIS programs.';
COMMENT ON COLUMN geostore.results.id IS 'The user''s own id.';
COMMENT ON COLUMN geostore.results.geom IS 'Null when unlocated. Indexed as it is, and as geom::geography.';
COMMENT ON COLUMN geostore.results.source IS 'given (by the source or a correction), predicted or unlocated.';
COMMENT ON COLUMN geostore.results.radius_km IS 'The truth lies within this distance of a prediction 90% of the time.';
COMMENT ON COLUMN geostore.results.alternatives IS 'Up to three other answers, each {latitude, longitude, probability}.';
COMMENT ON COLUMN geostore.results.cell IS 'The nested HEALPix cell at level 29. At level n it is cell >> (58 - 2 * n).';
COMMENT ON COLUMN geostore.results.model_id IS 'The model that answered. Null for the starter, and for given positions.';
COMMENT ON COLUMN geostore.results.attributes IS 'The other columns of the document''s row.';
