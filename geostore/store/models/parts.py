"""The chunks and nodes that models are made of. They never change, and versions share them through manifests."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from uuid import UUID

import psycopg

from geostore.store.server.database import Connection, copy_rows, draw_ids

_PIECE_BYTES = 16_000_000  # a field holds at most 1 GB, and a chunk may be larger
_CHUNK_TYPES = {"uuid": "uuid", "piece": "int4", "collection_id": "int4", "data": "bytea"}
_NODE_TYPES = {"id": "int8", "collection_id": "int4", "arrays": "bytea"}
_MANIFEST_TYPES = {"model_id": "int4", "level": "int4", "cell": "int8", "generation": "int4", "node_id": "int8"}


def inherit(connection: Connection, model_id: int, parent_id: int) -> None:
    for table, columns in (("model_chunks", "name, uuid"), ("model_nodes", "level, cell, generation, node_id")):
        query = f"""
            INSERT INTO geostore.{table} (model_id, {columns})
            SELECT %s, {columns} FROM geostore.{table} WHERE model_id = %s"""
        connection.execute(query, [model_id, parent_id])


def chunk_names(connection: Connection, model_id: int) -> dict[str, UUID]:
    query = 'SELECT name, uuid FROM geostore.model_chunks WHERE model_id = %s ORDER BY name COLLATE "C"'
    return dict(connection.execute(query, [model_id]).fetchall())


def read_chunk(connection: Connection, uuid: UUID) -> bytes:
    query = "SELECT data FROM geostore.chunks WHERE uuid = %s ORDER BY piece"
    pieces = [data for (data,) in connection.cursor(binary=True).stream(query, [uuid])]
    if not pieces:
        raise LookupError(f"chunk {uuid} has been deleted")
    return b"".join(pieces)


def add_chunk(connection: Connection, collection_id: int, model_id: int, name: str, uuid: UUID, file: Path) -> None:
    with file.open("rb") as data:
        pieces = enumerate(iter(lambda: data.read(_PIECE_BYTES), b""))
        copy_rows(
            connection, "chunks", _CHUNK_TYPES, ((uuid, number, collection_id, piece) for number, piece in pieces)
        )
    connection.execute("INSERT INTO geostore.model_chunks VALUES (%s, %s, %s)", [model_id, name, uuid])


def discard_chunks(connection: Connection, model_id: int, names: Iterable[str]) -> None:
    query = """
        WITH gone AS (
            DELETE FROM geostore.model_chunks WHERE model_id = %(id)s AND name = ANY (%(names)s) RETURNING uuid
        )
        DELETE FROM geostore.chunks c WHERE uuid IN (SELECT uuid FROM gone)
            AND NOT EXISTS (SELECT FROM geostore.model_chunks m WHERE m.uuid = c.uuid AND m.model_id <> %(id)s)"""
    connection.execute(query, {"id": model_id, "names": list(names)})


def read_nodes(connection: Connection, model_id: int) -> list[tuple[int, int, int, bytes]]:
    """Level, cell, generation and arrays."""
    query = """
        SELECT level, cell, generation, (SELECT arrays FROM geostore.nodes WHERE id = node_id)
        FROM geostore.model_nodes WHERE model_id = %s ORDER BY level, cell"""
    return connection.execute(query, [model_id], binary=True).fetchall()


def node_generations(connection: Connection, model_id: int) -> dict[tuple[int, int], int]:
    rows = connection.execute(
        "SELECT level, cell, generation FROM geostore.model_nodes WHERE model_id = %s", [model_id]
    )
    return {(level, cell): generation for level, cell, generation in rows}


def add_nodes(connection: Connection, collection_id: int, model_id: int, nodes: Sequence[tuple]) -> None:
    """Each node is its level, cell, generation and arrays."""
    numbered = list(zip(draw_ids(connection, "nodes", "id", len(nodes)), nodes, strict=True))
    copy_rows(connection, "nodes", _NODE_TYPES, ((id, collection_id, node[3]) for id, node in numbered))
    copy_rows(connection, "model_nodes", _MANIFEST_TYPES, ((model_id, *node[:3], id) for id, node in numbered))


def discard_nodes(connection: Connection, model_id: int, keys: Sequence[tuple[int, int]]) -> None:
    query = """
        DELETE FROM geostore.model_nodes WHERE ctid = ANY (ARRAY(
            SELECT (SELECT ctid FROM geostore.model_nodes m
                    WHERE (m.model_id, m.level, m.cell) = (%s, old.level, old.cell))
            FROM unnest(%s::int[], %s::bigint[]) old (level, cell)))"""
    connection.execute(query, [model_id, *map(list, zip(*keys, strict=True))])


def release(connection: Connection, collection_id: int, model_ids: list[int]) -> None:
    """Empty the manifests of these versions, and delete the parts that no other version has."""
    for table in ("model_chunks", "model_nodes"):
        connection.execute(f"DELETE FROM geostore.{table} WHERE model_id = ANY (%s)", [model_ids])
    versions = "model_id IN (SELECT id FROM geostore.model_versions WHERE collection_id = %(id)s)"
    for table, column, manifest in (
        ("chunks", "uuid", "uuid FROM geostore.model_chunks"),
        ("nodes", "id", "node_id FROM geostore.model_nodes"),
    ):
        query = f"""
            DELETE FROM geostore.{table} WHERE {column} = ANY (ARRAY(
                SELECT {column} FROM geostore.{table} WHERE collection_id = %(id)s
                EXCEPT SELECT {manifest} WHERE {versions}))"""
        connection.execute(query, {"id": collection_id})


def compact(connection: Connection) -> None:
    """Give the space of deleted parts back to the disk. If the tables are busy, autovacuum makes it reusable later."""
    try:
        connection.execute("VACUUM (FULL, SKIP_LOCKED) geostore.chunks, geostore.nodes, geostore.model_nodes")
    except psycopg.errors.DiskFull:
        connection.execute("VACUUM geostore.chunks, geostore.nodes, geostore.model_nodes")


def files_in_use(connection: Connection) -> set[str]:
    """The names that workers should keep in their caches: what answers now, and what trainings build on."""
    query = """
        WITH current AS (
            SELECT id, uuid FROM geostore.model_versions
            WHERE state = 'training' OR id IN (SELECT active_model_id FROM geostore.collections)
        )
        SELECT uuid::text FROM current
        UNION ALL SELECT uuid::text FROM geostore.model_chunks WHERE model_id IN (SELECT id FROM current)
        UNION ALL SELECT 'places-' || id || '-' || places_version FROM geostore.collections"""
    return {name for (name,) in connection.execute(query)}
