CREATE TABLE geostore.jobs (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    collection_id integer NOT NULL REFERENCES geostore.collections ON DELETE CASCADE,
    keys bigint[] NOT NULL,
    submitted_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX jobs_by_age ON geostore.jobs (submitted_at);
COMMENT ON TABLE geostore.jobs IS 'Internal. The documents of one HTTP request, so that its sender can follow them.';
