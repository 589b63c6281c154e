from tests.sql.conftest import managed_database  # noqa: F401
