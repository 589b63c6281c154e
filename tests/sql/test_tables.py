"""`geostore.tables` against the schema that the migrations make."""

from sqlalchemy.dialects import postgresql

from geostore import tables

COLUMNS = """
    SELECT relname, attname, atttypid, EXISTS (
        SELECT FROM pg_index WHERE indrelid = attrelid AND indisprimary AND attnum = ANY (indkey))
    FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
    WHERE relnamespace = 'geostore'::regnamespace AND relkind IN ('r', 'p', 'v', 'm')
      AND relname <> 'alembic_version'"""


def test_every_table_and_view_is_declared_with_its_columns_types_and_key(idle):
    def type_id(column):
        name = column.type.compile(postgresql.dialect())
        return idle.connection.execute("SELECT %s::regtype::oid", [name]).fetchone()[0]

    declared = {
        (table.name, column.name, type_id(column), column.primary_key)
        for table in tables.metadata.tables.values()
        for column in table.columns
    }
    assert declared == set(idle.connection.execute(COLUMNS))
