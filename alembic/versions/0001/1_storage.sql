-- Arrays of numbers hardly compress, and trying costs more than storing them.
ALTER TABLE geostore.chunks ALTER data SET STORAGE EXTERNAL;
ALTER TABLE geostore.nodes ALTER arrays SET STORAGE EXTERNAL;
ALTER TABLE geostore.source_pages ALTER keys SET STORAGE EXTERNAL;

-- Room on each page lets a lease be written beside its row, with no new index entries.
ALTER TABLE geostore.queued_documents SET (fillfactor = 45, autovacuum_vacuum_scale_factor = 0.05);

DO $$
BEGIN
    ALTER TABLE geostore.documents ALTER text SET COMPRESSION lz4, ALTER originals SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    NULL;  -- A server built without lz4 keeps its slower default.
END $$;
