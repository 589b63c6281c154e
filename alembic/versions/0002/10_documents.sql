-- A watch's documents name it in a column of their own. The first release marked them with a negative twin.
ALTER TABLE geostore.documents
    ADD watch_id integer,
    ADD pasted_lat float8,  -- A prediction that came back as the document's own position, and so is not one.
    ADD pasted_lon float8,
    DROP CONSTRAINT documents_by_id;
UPDATE geostore.documents SET watch_id = -twin, twin = 0 WHERE twin < 0;
ALTER TABLE geostore.documents
    ADD CONSTRAINT documents_by_id UNIQUE NULLS NOT DISTINCT (collection_id, id, twin, watch_id);

ALTER TABLE geostore.sources ADD choice text;  -- Which columns its latest load read as what.

-- A rejected row can be removed by its id. A source's id column is the one that holds the id of its documents.
ALTER TABLE geostore.loose_rows ADD id text COLLATE "C";
WITH id_column AS MATERIALIZED (
    SELECT DISTINCT ON (s.id) s.id AS source_id, c.place::integer - 1 AS index
    FROM geostore.sources s
    LEFT JOIN LATERAL (
        SELECT id, originals FROM geostore.documents WHERE collection_id = s.collection_id AND source_id = s.id LIMIT 1
    ) d ON true,
    json_array_elements_text(s.columns) WITH ORDINALITY c (name, place),
    LATERAL (SELECT (d.originals -> c.name)::text = '0' OR d.originals -> c.name ->> 0 = d.id) m (holds_id)
    WHERE s.id IN (SELECT source_id FROM geostore.loose_rows WHERE problem IS NOT NULL)
      AND (m.holds_id OR lower(c.name) = 'id')
    ORDER BY s.id, m.holds_id IS TRUE DESC, c.place
)
UPDATE geostore.loose_rows r SET id = left(btrim(r.cells ->> c.index), 500)
FROM id_column c WHERE r.source_id = c.source_id AND r.problem IS NOT NULL;
CREATE INDEX loose_rows_by_id ON geostore.loose_rows (id) WHERE id IS NOT NULL;

-- A correction outlives its document, and remembers what it was made for.
ALTER TABLE geostore.corrections
    ALTER key DROP NOT NULL,  -- NULL while its document is gone.
    ALTER lat DROP NOT NULL,
    ALTER lon DROP NOT NULL,
    ADD kind text NOT NULL DEFAULT 'position' CHECK (kind IN ('position', 'not locatable', 'skipped')),
    ADD collection_id integer,
    ADD document_id text COLLATE "C",
    ADD text text,  -- The document's title and text when the correction was made,
    ADD own_lat float8,  -- and its own position then.
    ADD own_lon float8,
    ADD moved_in integer,  -- The source in which someone moved the point,
    ADD moved_from_lat float8,  -- and where the point had been there.
    ADD moved_from_lon float8,
    ADD made_with bigint,  -- The correction of another document with the same text, of which this is a repeat.
    ADD suspended_because text,
    ADD in_force boolean GENERATED ALWAYS AS (ended_at IS NULL AND suspended_because IS NULL) STORED;
UPDATE geostore.corrections c
SET collection_id = d.collection_id, document_id = d.id, own_lat = d.lat, own_lon = d.lon,
    text = concat_ws(E'\n', nullif(d.title, ''), nullif(d.text, ''))
FROM geostore.documents d WHERE d.key = c.key;
CREATE INDEX corrections_by_id ON geostore.corrections (collection_id, document_id);

ALTER TABLE geostore.locations
    ADD county text,
    ADD confidence float8,
    ADD correction_id bigint,  -- The correction that gave this result.
    ADD updated_at timestamptz NOT NULL DEFAULT now();
ALTER TABLE geostore.locations ALTER updated_at SET DEFAULT clock_timestamp();
UPDATE geostore.locations l SET correction_id = c.id
FROM (SELECT key, max(id) AS id FROM geostore.corrections WHERE in_force GROUP BY key) c
WHERE l.key = c.key AND l.source = 'given';
-- Results are written in order of time, so an index of block ranges finds the new ones, and costs a load nothing.
CREATE INDEX locations_by_time ON geostore.locations USING brin (updated_at timestamptz_minmax_multi_ops)
WITH (pages_per_range = 32, autosummarize = on);

-- Outputs outlive the results in them, so a replaced prediction may still come back as its document's position.
CREATE TABLE geostore.earlier_predictions (
    key bigint PRIMARY KEY,
    points point[] NOT NULL  -- As (lon, lat), the latest first.
);

ALTER TABLE geostore.collections ADD refresh_after_retraining boolean NOT NULL DEFAULT false;

ALTER TABLE geostore.watched_tables
    ALTER source DROP NOT NULL,
    ADD table_name text,  -- The table that a restored watch waits for, while its source is NULL.
    ADD is_restored boolean NOT NULL DEFAULT false,  -- Until its first scan after a restore ends.
    ADD within_column text,
    ADD country_column text,
    ADD state_column text,
    ADD county_column text,
    ADD municipality_column text,
    ADD within text,
    ADD max_radius_km float8;

-- What was filled is remembered beyond the end of its watch, because the points stay in the user's table.
ALTER TABLE geostore.watch_fills
    ALTER lat DROP NOT NULL,
    ALTER lon DROP NOT NULL,
    ADD column_name text,  -- The column that is known to hold this point. Any other value there is a person's move.
    ADD is_own_position boolean NOT NULL DEFAULT false,  -- The point came from the row's own position.
    ADD predictions point[] NOT NULL DEFAULT '{}',  -- The latest predictions written to the row, as (lon, lat).
    ADD text_digest uuid,  -- Recognises the row under another id, or in another table.
    ADD gone_at timestamptz;  -- When the row left its table.
UPDATE geostore.watch_fills f
SET column_name = w.fill_column,
    predictions = CASE WHEN f.predicted THEN ARRAY[point(f.lon, f.lat)] ELSE '{}' END,
    (is_own_position, text_digest) = (
        SELECT NOT f.predicted AND coalesce(bool_or((d.lat, d.lon) = (f.lat, f.lon)), false),
               min(md5(concat_ws(E'\n', nullif(d.title, ''), nullif(d.text, ''))))::uuid
        FROM geostore.documents d WHERE d.collection_id = w.collection_id AND d.id = f.id AND d.watch_id = w.id)
FROM geostore.watched_tables w WHERE w.id = f.watch_id;
ALTER TABLE geostore.watch_fills DROP predicted;
-- The first release forgot its fills in a backup and at the end of a watch. The results show what they were.
INSERT INTO geostore.watch_fills (watch_id, id, lat, lon, predictions, text_digest)
SELECT d.watch_id, d.id, l.lat, l.lon, CASE WHEN l.source = 'predicted' THEN ARRAY[point(l.lon, l.lat)] ELSE '{}' END,
       md5(concat_ws(E'\n', nullif(d.title, ''), nullif(d.text, '')))::uuid
FROM geostore.documents d JOIN geostore.locations l USING (key)
WHERE d.watch_id IS NOT NULL AND d.watch_id NOT IN (SELECT id FROM geostore.watched_tables)
  AND (l.source = 'predicted' OR l.correction_id IS NOT NULL)
ON CONFLICT DO NOTHING;
CREATE INDEX watch_fills_by_text ON geostore.watch_fills (text_digest) WHERE cardinality(predictions) > 0;
CREATE INDEX watch_fills_by_age ON geostore.watch_fills (gone_at) WHERE gone_at IS NOT NULL;
