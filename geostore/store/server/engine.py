"""A SQLAlchemy engine on the store, for the user's own queries."""

from collections.abc import Callable

import sqlalchemy

from geostore.store.server.database import USE_POSTGIS, Connection


def create_engine(connect: Callable[[], Connection]) -> sqlalchemy.Engine:
    def connect_for_transactions() -> Connection:
        connection = connect()
        connection.autocommit = False
        return connection

    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=connect_for_transactions, pool_pre_ping=True)

    @sqlalchemy.event.listens_for(engine, "begin")
    def use_postgis(connection: sqlalchemy.Connection) -> None:
        connection.connection.cursor().execute(f"SELECT {USE_POSTGIS}")

    return engine
