-- The rows that geostore.merge_documents takes, and how each is matched with a stored document.

CREATE TYPE geostore.origin AS (
    collection_id integer,
    source_id integer,  -- The file that the rows come from,
    watch_id integer,  -- or the watch. With neither, they were enqueued.
    may_replace boolean,  -- Whether they may replace documents that other files brought.
    unrelated integer[],  -- Sources in which the same id means another document: a file and its training file.
    last_old_key bigint,  -- For a file, the collection's highest key before its load began, or 0.
    author text  -- Of the corrections that moved points make.
);
COMMENT ON TYPE geostore.origin IS 'Internal. Where rows come from, and what they may do.';

CREATE TYPE geostore.incoming_row AS (
    id text, title text, text text, lat float8, lon float8, uncertainty_km float8, within text,
    attributes text, originals text,  -- A file's own cells, as JSON.
    cell bigint,  -- The position's HEALPix cell, if the caller has worked it out,
    names text,  -- and likewise its place, county, region and country, with tabs between them.
    has_own_id boolean,  -- False if the id is a hash of the text.
    is_pasted boolean,  -- The caller knows that the position is a point which geostore wrote.
    is_output boolean,  -- The row comes from a file that geostore wrote, and then
    own point,  -- this is the position in the row's own cells,
    shown point,  -- this is the point that geostore wrote,
    moved point  -- and this is where someone has put it since. Points are (lon, lat).
);
COMMENT ON TYPE geostore.incoming_row IS 'Internal. A row on its way to being a document. NULL is false, or nothing.';

CREATE TYPE geostore.matched_row AS (
    key bigint,
    outcome text,  -- twin (a new document), refused, changed, other cells, unchanged, or shared with another source
    lat float8, lon float8, pasted_lat float8, pasted_lon float8, uncertainty_km float8, within text
);
COMMENT ON TYPE geostore.matched_row IS 'Internal. The stored document that a row is, and what that is to hold.';

CREATE TYPE geostore.merge_report AS (
    keys bigint[],  -- Of each row in order. For a refused row, that of the document which has its id.
    outcomes text[],  -- Of each row: added, or as in geostore.matched_row.
    queued bigint[],  -- New or changed, and with no position of their own.
    kept bigint[],  -- As they were, and with no position of their own.
    notices geostore.notice[]
);
COMMENT ON TYPE geostore.merge_report IS 'Internal. What a merge did.';

CREATE OR REPLACE FUNCTION geostore.match_rows(origin geostore.origin, incoming geostore.incoming_row[])
RETURNS geostore.matched_row[] LANGUAGE plpgsql AS $$
DECLARE
    is_file constant boolean := origin.source_id IS NOT NULL;
    is_enqueued constant boolean := NOT is_file AND origin.watch_id IS NULL;
    may_replace constant boolean := origin.may_replace IS TRUE;
BEGIN
    RETURN ARRAY(SELECT (
        SELECT ROW(d.key, CASE
            WHEN NOT (is_own OR is_same OR is_rival) THEN 'twin'
            WHEN NOT (is_own OR may_replace) THEN CASE WHEN is_same THEN 'shared' ELSE 'refused' END
            WHEN NOT is_same THEN 'changed'
            WHEN is_file AND (d.attributes::text, d.originals::text) IS DISTINCT FROM (r.attributes, r.originals)
                OR d.pasted_lat IS DISTINCT FROM wanted.pasted_lat THEN 'other cells'
            WHEN is_own THEN 'unchanged' ELSE 'shared' END, wanted.lat, wanted.lon, wanted.pasted_lat,
            wanted.pasted_lon, wanted.uncertainty_km, wanted.within)::geostore.matched_row
        FROM geostore.documents d,
        LATERAL (
            SELECT d.source_id IS NOT DISTINCT FROM origin.source_id OR origin.watch_id IS NOT NULL AS is_own,
                   d.title = r.title AND d.text = r.text AS has_same_text,
                   NOT is_file OR (r.has_own_id OR may_replace) AND (d.source_id = ANY (origin.unrelated)) IS NOT TRUE
                       AS is_rival
            OFFSET 0
        ) relation,
        -- An output says nothing new about where a document's own source put it, unless its own cells were edited.
        LATERAL (SELECT r.is_output IS TRUE AND has_same_text AND (r.moved IS NOT NULL OR NOT is_own)) e (is_echo),
        LATERAL (
            SELECT is_echo AND (r.moved IS NOT NULL OR r.own IS NULL
                                OR geostore.is_copy(r.own[1], r.own[0], d.lat, d.lon, 2)) AS stays,
                   CASE WHEN is_echo THEN r.own[1] ELSE r.lat END AS lat,
                   CASE WHEN is_echo THEN r.own[0] ELSE r.lon END AS lon,
                   -- A prediction never becomes an example by being copied into the document's position.
                   r.lat IS NOT NULL AND (r.lat, r.lon) IS DISTINCT FROM (d.lat, d.lon) AND (
                       r.is_pasted IS TRUE OR geostore.is_copy(r.lat, r.lon, d.pasted_lat, d.pasted_lon)
                       OR coalesce((SELECT geostore.is_copy(r.lat, r.lon, l.lat, l.lon) FROM geostore.locations l
                                    WHERE l.key = d.key AND l.source = 'predicted'), false)
                       OR EXISTS (SELECT FROM geostore.earlier_predictions e, unnest(e.points) p
                                  WHERE e.key = d.key AND geostore.is_copy(r.lat, r.lon, p[1], p[0]) OFFSET 0)
                   ) AS is_pasted
            OFFSET 0
        ) given,
        LATERAL (
            SELECT CASE WHEN stays THEN d.lat WHEN NOT given.is_pasted THEN given.lat END AS lat,
                   CASE WHEN stays THEN d.lon WHEN NOT given.is_pasted THEN given.lon END AS lon,
                   CASE WHEN stays THEN d.pasted_lat WHEN given.is_pasted THEN given.lat END AS pasted_lat,
                   CASE WHEN stays THEN d.pasted_lon WHEN given.is_pasted THEN given.lon END AS pasted_lon,
                   CASE WHEN is_enqueued OR is_echo THEN d.uncertainty_km ELSE r.uncertainty_km END AS uncertainty_km,
                   CASE WHEN is_enqueued OR is_echo THEN d.within ELSE r.within END AS within
        ) wanted,
        LATERAL (
            SELECT has_same_text AND (d.lat, d.lon, d.uncertainty_km, d.within)
                IS NOT DISTINCT FROM (wanted.lat, wanted.lon, wanted.uncertainty_km, wanted.within)
        ) s (is_same)
        WHERE d.collection_id = origin.collection_id AND d.id = r.id
          AND (is_file OR d.twin = 0 AND d.watch_id IS NOT DISTINCT FROM origin.watch_id)
        ORDER BY is_own DESC, is_same DESC, is_rival DESC, (d.lat IS NULL) <> (r.lat IS NULL), d.twin, d.key LIMIT 1
    ) FROM unnest(incoming) r);
END $$;
COMMENT ON FUNCTION geostore.match_rows IS 'Internal. For each row, the document that has its id, or NULL.';
