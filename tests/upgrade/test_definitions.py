"""Functions and views are replaced whenever they change, and what users built on them goes on working."""

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from geostore.errors import GeostoreError
from geostore.store.server import schema
from geostore.store.server.database import connect, value
from geostore.store.server.schema import scripts

BEFORE = """
    CREATE OR REPLACE VIEW geostore.grows AS SELECT id, name COLLATE "C" FROM geostore.collections;
    CREATE OR REPLACE VIEW geostore.shuffled AS SELECT id, name, ST_Point(1, 2)::geometry(Point) AS geom
    FROM geostore.collections;
    CREATE OR REPLACE VIEW geostore.doomed AS SELECT 1 AS one;
    CREATE TYPE geostore.pair AS (a integer, b integer);
    CREATE OR REPLACE FUNCTION geostore.pairs(n integer) RETURNS SETOF geostore.pair LANGUAGE sql AS 'SELECT n, 2';
    CREATE OR REPLACE FUNCTION geostore.grown() RETURNS SETOF geostore.grows LANGUAGE sql AS 'TABLE geostore.grows';
    CREATE OR REPLACE FUNCTION geostore.twice(n integer DEFAULT 4) RETURNS integer IMMUTABLE RETURN 2 * n"""
AFTER = """
    CREATE OR REPLACE VIEW geostore.grows AS SELECT id, name COLLATE "C", 1 AS more FROM geostore.collections;
    CREATE OR REPLACE VIEW geostore.shuffled AS SELECT 1 AS more, ST_Point(1, 2)::geometry(Point) AS geom, name, id
    FROM geostore.collections;
    CREATE OR REPLACE VIEW geostore.newcomer AS SELECT 1 AS one;
    CREATE TYPE geostore.pair AS (a integer, middle text, b integer);
    CREATE OR REPLACE FUNCTION geostore.pairs(n integer) RETURNS SETOF geostore.pair
    LANGUAGE sql AS $$SELECT n, '', 3$$;
    CREATE OR REPLACE FUNCTION geostore.grown() RETURNS SETOF geostore.grows LANGUAGE sql AS 'TABLE geostore.grows';
    CREATE OR REPLACE FUNCTION geostore.twice(plus integer DEFAULT 0, n integer DEFAULT 4) RETURNS integer
    LANGUAGE sql IMMUTABLE RETURN 2 * n + plus"""
ANALYSTS_WORK = """
    CREATE VIEW report AS SELECT g.*, s.name AS again, p.*, f.name AS found, geostore.twice()
    FROM geostore.grows g, geostore.shuffled s, geostore.pairs(1) p, geostore.grown() f;
    CREATE MATERIALIZED VIEW kept AS SELECT * FROM report;
    CREATE TABLE numbers (n integer, doubled integer GENERATED ALWAYS AS (geostore.twice(n)) STORED)"""


@pytest.fixture
def install(monkeypatch):
    """Plays another version of geostore, whose definitions are today's and some more."""
    todays = scripts.definitions()

    def install(more):
        monkeypatch.setattr(scripts, "definitions", lambda: [*todays, more])
        scripts.version.cache_clear()

    yield install
    scripts.version.cache_clear()


@pytest.fixture
def store(servers, managed_database, install):
    """The owner's URL, and a reader who has a schema that the owner has no rights on."""
    install(BEFORE)
    schema.migrate(url := managed_database(servers[0]))
    with connect(url) as owner, connect(make_conninfo(url, user="geostore")) as admin:
        role = f"analyst_{owner.info.dbname}"
        admin.execute(f"CREATE ROLE {role} LOGIN; CREATE SCHEMA AUTHORIZATION {role}")
        owner.execute(f"SELECT geostore.grant_reader('{role}'), geostore.enqueue('notes', 'a', 'text')")
    with connect(make_conninfo(url, user=role, options=f"-c search_path={role}")) as analyst:
        yield url, analyst


def test_another_roles_views_and_columns_outlive_changed_definitions(store, install):
    url, analyst = store
    analyst.execute(ANALYSTS_WORK)
    install(AFTER)
    with connect(url) as owner, pytest.raises(GeostoreError, match="geostore migrate"):
        schema.check(owner)
    for release in (AFTER, AFTER + "; -- edited"):
        install(release)
        schema.migrate(url)
        assert schema.is_current(analyst)
        analyst.execute("REFRESH MATERIALIZED VIEW kept")
        assert analyst.execute("TABLE kept").fetchall() == [(1, "notes", "notes", 1, 3, "notes", 8)]
        assert value(analyst, "INSERT INTO numbers VALUES (5) RETURNING doubled") == 10
        assert (
            value(analyst, "SELECT geostore.twice(plus => 1) + more + one FROM geostore.grows, geostore.newcomer") == 11
        )
        assert value(analyst, "SELECT to_regclass('geostore.doomed')") is None
    leftovers = "SELECT count(*) FROM pg_proc WHERE pronamespace = 'geostore'::regnamespace AND proname ~ '__'"
    assert value(analyst, leftovers) == 2
    analyst.execute("DROP TABLE numbers; DROP VIEW report CASCADE")
    install(AFTER)
    schema.migrate(url)
    assert value(analyst, leftovers) == 0


def test_rights_stay_as_they_were_and_so_do_the_users_objects_and_the_owner(store, install):
    url, analyst = store
    role = analyst.info.user
    with connect(url) as owner:
        owner.execute(f"""
            REVOKE SELECT ON geostore.queue FROM {role}; REVOKE SELECT ON geostore.shuffled FROM {role};
            GRANT SELECT (name) ON geostore.shuffled TO {role}; REVOKE EXECUTE ON FUNCTION geostore.pairs FROM PUBLIC;
            CREATE VIEW geostore.mine AS SELECT name FROM geostore.grows; GRANT SELECT ON geostore.mine TO {role}""")
    install(AFTER)
    schema.migrate(make_conninfo(url, user="geostore"))
    assert value(analyst, "SELECT name FROM geostore.shuffled NATURAL JOIN geostore.mine") == "notes"
    for query in ("* FROM geostore.queue", "id FROM geostore.shuffled", "geostore.pairs(1)", "geostore.remove('', '')"):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            analyst.execute(f"SELECT {query}")
    owners = "SELECT count(DISTINCT proowner) FROM pg_proc WHERE pronamespace = 'geostore'::regnamespace"
    assert value(analyst, owners) == 1


def test_an_upgrade_that_cannot_be_made_names_the_cause_and_changes_nothing(store, install):
    url, analyst = store
    analyst.execute("CREATE VIEW needy AS TABLE geostore.doomed")
    install(AFTER)
    with pytest.raises(GeostoreError, match=r"geostore.doomed has to be made anew, but view \S*needy depends on"):
        schema.migrate(url)
    install(BEFORE)
    assert schema.is_current(analyst)
    assert value(analyst, "SELECT one + count(*) FROM needy, geostore.queue GROUP BY one") == 2
