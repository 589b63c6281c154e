from tests.sql.conftest import eventually, managed_database, system_server  # noqa: F401
