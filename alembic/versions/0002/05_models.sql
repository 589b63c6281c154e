-- A model records what it was made with. The tokeniser's number is now part of the format's.
ALTER TABLE geostore.model_versions
    DROP tokeniser_version,
    ADD gazetteer_version text,
    ADD packs_version text NOT NULL DEFAULT '',
    ADD outdated text;
UPDATE geostore.model_versions SET outdated = 'another version of geostore made it' WHERE state = 'ready';

-- The format and the gazetteer that the store last answered with, and those of each worker.
ALTER TABLE geostore.store ADD engine text;
ALTER TABLE geostore.workers ADD engine text;

-- The collection whose model a request waits for.
ALTER TABLE geostore.requests ADD waits_for integer;
