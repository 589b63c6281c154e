-- A table, since only a table's trigger sees a whole statement's rows at once. It is empty between statements.
CREATE UNLOGGED TABLE geostore.inbox (collection text, id text, text text, title text, lat float8, lon float8);
ALTER TABLE geostore.inbox ALTER text SET STORAGE EXTERNAL;
COMMENT ON TABLE geostore.inbox IS
    'geostore.enqueue for many rows: INSERT or COPY them here. Of rows with the same id, the last counts.';
