ALTER TABLE geostore.collections
    ADD keeps_mentions boolean NOT NULL DEFAULT false,
    ADD mentions_checked bigint;  -- The geostore.gazetteer_stamp for which every document is known to have been queued.

ALTER TABLE geostore.queued_documents ADD mentions_only boolean NOT NULL DEFAULT false;  -- Its result stays as it is.

-- A document whose mentions have been found, even if it has none, and what they were found with.
CREATE TABLE geostore.mention_lists (
    key bigint PRIMARY KEY,
    gazetteer bigint NOT NULL,
    survey bigint NOT NULL,
    collection_id integer NOT NULL,
    model_id integer
);

-- Most mentions repeat a few places. Each place is stored once, so that a mention costs no entry in a spatial index.
CREATE TABLE geostore.mentioned_places (
    id bigint NOT NULL,  -- A hash of the other columns, which workers agree on without asking.
    collection_id integer NOT NULL,
    geonames_id integer,
    lat float8 NOT NULL,
    lon float8 NOT NULL,
    radius_km float8,
    geom geometry(Point, 4326) GENERATED ALWAYS AS (ST_SetSRID(ST_MakePoint(lon, lat), 4326)) STORED,
    name text,
    kind text,
    county text,
    region text,
    country text,
    PRIMARY KEY (collection_id, id)
);
CREATE INDEX mentioned_places_by_geom ON geostore.mentioned_places USING gist (geom);
CREATE INDEX mentioned_places_by_geography ON geostore.mentioned_places USING gist ((geom::geography));
CREATE INDEX mentioned_places_by_name ON geostore.mentioned_places USING hash (name);
CREATE INDEX mentioned_places_by_geonames_id ON geostore.mentioned_places (geonames_id);

CREATE TABLE geostore.mention_spans (
    key bigint NOT NULL,  -- The document's.
    place_id bigint,  -- NULL for a name that the gazetteer lacks.
    confidence float8,
    collection_id integer NOT NULL,
    number integer NOT NULL,  -- From 0, in the order of reading.
    start integer NOT NULL,
    "end" integer NOT NULL,
    field text NOT NULL,
    form text NOT NULL,
    text text NOT NULL,
    PRIMARY KEY (key, number)
);
CREATE INDEX mention_spans_by_place ON geostore.mention_spans (collection_id, place_id);

-- Which areas a sample of a collection's documents is about. It decides between namesakes, alike in every batch.
CREATE TABLE geostore.mention_surveys (
    collection_id integer PRIMARY KEY REFERENCES geostore.collections ON DELETE CASCADE,
    digest bigint NOT NULL,
    areas_version text NOT NULL,  -- The built-in gazetteer, whose numbers these areas have.
    gazetteer bigint NOT NULL,
    good_until_key bigint NOT NULL,  -- Once a document has this key, the collection may have doubled.
    areas integer[] NOT NULL,
    counts float8[] NOT NULL
);
