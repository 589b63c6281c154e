"""A collection's examples with their ids and attributes, as an evaluation needs them."""

from collections.abc import Iterator

from geostore.store.server.database import Connection, value


def read(connection: Connection, collection_id: int, with_attributes: bool) -> Iterator[tuple]:
    """Id, title, text, latitude, longitude, uncertainty, area and attributes, in order of key."""
    query = """
        SELECT d.id, d.title, d.text, l.lat, l.lon, l.radius_km, d.within, CASE WHEN %s THEN d.attributes ELSE '{}' END
        FROM geostore.locations l JOIN geostore.documents d USING (key)
        WHERE l.collection_id = %s AND l.source = 'given' ORDER BY key"""
    with connection.transaction(), connection.cursor("example_rows") as cursor:
        cursor.itersize = 4000
        yield from cursor.execute(query, [with_attributes, collection_id])


def count_documents(connection: Connection, collection_id: int) -> int:
    return value(connection, "SELECT count(*) FROM geostore.documents WHERE collection_id = %s", [collection_id])
