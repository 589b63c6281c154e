-- Writers have no rights on the tables. They call these functions, which act with the rights of the store's owner.
CREATE OR REPLACE FUNCTION geostore.writer_functions() RETURNS SETOF regprocedure LANGUAGE sql STABLE AS $$
    SELECT oid FROM pg_catalog.pg_proc
    WHERE pronamespace = 'geostore'::regnamespace
      AND proname IN ('enqueue', 'remove', 'correct', 'mark', 'undo_correction')
$$;
COMMENT ON FUNCTION geostore.writer_functions IS 'Internal. The functions that writers may call, and readers may not.';

DO $$
DECLARE
    routine regprocedure;
BEGIN
    FOR routine IN
        SELECT geostore.writer_functions()
        UNION SELECT unnest('{geostore.empty_inbox(), geostore.note_table_change()}'::regprocedure[])
    LOOP
        EXECUTE format('ALTER FUNCTION %s SECURITY DEFINER SET search_path = pg_catalog, pg_temp', routine);
        EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', routine);
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION geostore.revoke_access(grantee regrole) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM geostore.require(grantee <> nspowner, 'That role owns the store, and keeps its rights: name another.'),
            geostore.require(pg_has_role(nspowner, 'USAGE'), 'Only the owner of the store can change who may use it.')
    FROM pg_namespace WHERE nspname = 'geostore';
    EXECUTE format('REVOKE ALL ON ALL TABLES IN SCHEMA geostore FROM %1$s;'
                   ' REVOKE ALL ON ALL FUNCTIONS IN SCHEMA geostore FROM %1$s;'
                   ' REVOKE ALL ON SCHEMA geostore FROM %1$s', grantee);
END $$;
COMMENT ON FUNCTION geostore.revoke_access IS 'Takes back what grant_reader or grant_writer gave a role.';

CREATE OR REPLACE FUNCTION geostore.grant_reader(grantee regrole) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM geostore.revoke_access(grantee);
    EXECUTE format('GRANT USAGE ON SCHEMA geostore TO %1$s; GRANT SELECT ON %2$s, geostore.locations TO %1$s;'
                   ' GRANT SELECT (id, name) ON geostore.collections TO %1$s;'
                   ' GRANT SELECT (key, collection_id, title, text) ON geostore.documents TO %1$s', grantee,
        (SELECT string_agg(format('geostore.%I', viewname), ', ') FROM pg_views WHERE schemaname = 'geostore'));
END $$;
COMMENT ON FUNCTION geostore.grant_reader IS
    'Lets a role use the views and the queries of every collection, and no more.';

CREATE OR REPLACE FUNCTION geostore.grant_writer(grantee regrole) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM geostore.grant_reader(grantee);
    EXECUTE format('GRANT INSERT ON geostore.inbox TO %1$s; GRANT EXECUTE ON FUNCTION %2$s TO %1$s', grantee,
        (SELECT string_agg(routine::text, ', ') FROM geostore.writer_functions() routine));
END $$;
COMMENT ON FUNCTION geostore.grant_writer IS 'Lets a role read, and also enqueue, correct and remove documents.';
