"""Which areas a collection's documents are about, as counted in a sample of them."""

from typing import NamedTuple

from geostore.store.server.database import Connection, snapshot, value

_SAMPLE_DOCUMENTS, _SAMPLE_CHARACTERS = 1000, 20_000
_NEWEST_KEY = "(SELECT coalesce(max(key), 0) FROM geostore.documents)"


class Survey(NamedTuple):
    digest: int  # of the areas and their counts
    areas_version: str
    gazetteer: int
    good_until_key: int
    areas: list[int]
    counts: list[float]


_COLUMNS = ", ".join(Survey._fields)


def read(connection: Connection, collection_id: int) -> Survey | None:
    query = f"SELECT {_COLUMNS} FROM geostore.mention_surveys WHERE collection_id = %s"
    row = connection.execute(query, [collection_id], binary=True).fetchone()
    return Survey(*row) if row else None


def is_outgrown(connection: Connection, survey: Survey) -> bool:
    """Whether the collection may have doubled. The keys of all collections tell that without a count."""
    return value(connection, f"SELECT {_NEWEST_KEY}") >= survey.good_until_key


def sample(connection: Connection, collection_id: int) -> tuple[list[str], int]:
    """Texts that are chosen by their ids, whatever order they came in, and the `good_until_key` of their survey."""
    texts = f"""
        SELECT left(geostore.full_text(title, text), {_SAMPLE_CHARACTERS}) FROM unnest(ARRAY(
            SELECT key FROM geostore.documents WHERE collection_id = %s
            ORDER BY hashtextextended(id, 0), key LIMIT {_SAMPLE_DOCUMENTS})
        ) WITH ORDINALITY chosen (key, place) JOIN geostore.documents USING (key) ORDER BY place"""
    doubled = f"SELECT {_NEWEST_KEY} + greatest(count(*), 1) FROM geostore.documents WHERE collection_id = %s"
    with snapshot(connection):
        chosen = [text for (text,) in connection.execute(texts, [collection_id])]
        return chosen, value(connection, doubled, [collection_id])


def write(connection: Connection, collection_id: int, survey: Survey) -> None:
    query = f"""
        INSERT INTO geostore.mention_surveys ({_COLUMNS}, collection_id)
        SELECT %s, %s, %s, %s, %s::integer[], %s::float8[], id FROM geostore.collections WHERE id = %s FOR KEY SHARE
        ON CONFLICT (collection_id)
        DO UPDATE SET ({_COLUMNS}) = ({", ".join(f"excluded.{column}" for column in Survey._fields)})"""
    connection.execute(query, [*survey, collection_id])
