CREATE TABLE geostore.watched_tables (
    id integer PRIMARY KEY,  -- its documents have twin = -id
    collection_id integer NOT NULL REFERENCES geostore.collections ON DELETE CASCADE,
    made_collection boolean NOT NULL,
    source regclass NOT NULL UNIQUE,
    id_column text NOT NULL,
    text_columns text[] NOT NULL,
    title_column text,
    lat_column text,
    lon_column text,
    geom_column text,
    fill_column text,
    scanning text DEFAULT 'rows' CHECK (scanning IN ('rows', 'documents')),  -- a full comparison, in two passes
    scanned_to text,
    scanned_rows bigint NOT NULL DEFAULT 0,
    is_new boolean NOT NULL DEFAULT true,  -- until its first scan ends
    problem text,
    retry_at timestamptz NOT NULL DEFAULT now()
);
COMMENT ON TABLE geostore.watched_tables IS 'Internal. See the view geostore.watches.';

CREATE TABLE geostore.watch_changes (
    watch_id integer NOT NULL,
    number bigint GENERATED ALWAYS AS IDENTITY,
    id text COLLATE "C",
    PRIMARY KEY (watch_id, number)
);
COMMENT ON TABLE geostore.watch_changes IS 'Internal. Ids of rows to look at again. NULL asks for a full comparison.';

CREATE TABLE geostore.watch_fills (
    watch_id integer, id text COLLATE "C", lat float8 NOT NULL, lon float8 NOT NULL, predicted boolean NOT NULL,
    PRIMARY KEY (watch_id, id)
);
COMMENT ON TABLE geostore.watch_fills IS
    'Internal. What was written to a filled column, to tell it from a user''s value.';

CREATE TABLE geostore.watch_problems (watch_id integer, id text COLLATE "C", problem text NOT NULL);
CREATE INDEX watch_problems_by_id ON geostore.watch_problems (watch_id, left(id, 500));
COMMENT ON TABLE geostore.watch_problems IS 'Internal. See the view geostore.rejected_rows.';
