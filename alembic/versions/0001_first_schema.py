"""The first release's tables: those below, then those in the folder 0001. This migration is frozen.

Tables with a row for each document have no foreign keys, whose checks would cost as much as the load itself.
`geostore.remove_documents` keeps them consistent. docs/schema.md describes every table.
"""

from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import op
from geoalchemy2 import Geometry
from sqlalchemy.dialects.postgresql import ARRAY, BYTEA, JSON, JSONB, UUID

revision = "0001"
down_revision = None

TIME = sa.DateTime(timezone=True)
NEW_UUID = "gen_random_uuid()"


def upgrade() -> None:
    _create_collections()
    _create_documents()
    _create_queue()
    _create_models()
    _create_workers()
    _run_sql_files()


def _create_collections() -> None:
    _table("store", _required("id", UUID, NEW_UUID))
    op.execute("INSERT INTO geostore.store DEFAULT VALUES")
    _table(
        "collections",
        _serial("id", sa.Integer),
        _required("name", sa.Text, unique=True),
        sa.Column("home_source", sa.Text, unique=True),
        sa.Column("settings", JSONB),
        sa.Column("active_model_id", sa.Integer),
        _required("places_version", sa.BigInteger, "0"),
        sa.Column("retrain_after_changes", sa.Integer),
        sa.Column("retrain_every", sa.Interval),
        _required("keep_versions", sa.Integer, "10"),
        _required("created_at", TIME, "now()"),
        sa.CheckConstraint("length(name) BETWEEN 1 AND 200", name="collection_name_has_1_to_200_characters"),
    )
    _table(
        "own_places",
        _required("collection_id", sa.Integer),
        _required("source", sa.Integer),
        _required("name", sa.Text),
        _required("lat", sa.Double),
        _required("lon", sa.Double),
        sa.Column("population", sa.Double),
        sa.Index("own_places_by_source", "collection_id", "source"),
    )
    _table("place_sources", _serial("id", sa.Integer), _collection(), _required("identity", sa.Text))
    _table("ignored_names", _collection(primary_key=True), sa.Column("name", sa.Text, primary_key=True))


def _create_documents() -> None:
    _table(
        "sources",
        _serial("id", sa.Integer),
        _collection(),
        _required("identity", sa.Text),
        _required("columns", JSON, "'[]'"),
        _required("loaded_at", TIME, "now()"),
    )
    _table(
        "source_pages",
        _part_of("sources", "source_id", primary_key=True),
        sa.Column("page", sa.Integer, primary_key=True),
        _required("keys", ARRAY(sa.BigInteger)),
    )
    _table(
        "loose_rows",
        sa.Column("source_id", sa.Integer, primary_key=True),
        sa.Column("page", sa.Integer, primary_key=True),
        sa.Column("slot", sa.Integer, primary_key=True),
        sa.Column("key", sa.BigInteger, index=True),
        _required("line", sa.BigInteger),
        _required("cells", JSON),
        sa.Column("problem", sa.Text),
    )
    _table(
        "documents",
        _serial("key", sa.BigInteger),
        _required("collection_id", sa.Integer),
        _required("twin", sa.Integer, "0"),
        sa.Column("source_id", sa.Integer),
        _required("id", sa.Text(collation="C")),
        _required("title", sa.Text, "''"),
        _required("text", sa.Text),
        sa.Column("lat", sa.Double),
        sa.Column("lon", sa.Double),
        sa.Column("uncertainty_km", sa.Double),
        sa.Column("within", sa.Text),
        _required("attributes", JSON, "'{}'"),
        sa.Column("originals", JSON),
        sa.UniqueConstraint("collection_id", "id", "twin", name="documents_by_id"),
    )
    _table(
        "corrections",
        _serial("id", sa.BigInteger),
        _required("key", sa.BigInteger, index=True),
        _required("lat", sa.Double),
        _required("lon", sa.Double),
        _required("author", sa.Text),
        _required("made_at", TIME, "now()"),
        sa.Column("ended_at", TIME),
        sa.Column("ended_because", sa.Text),
    )
    _table(
        "example_changes",
        _required("collection_id", sa.Integer, index=True),
        _required("changed", sa.BigInteger),
        _required("retired", sa.BigInteger, "0"),
    )
    op.execute("CREATE SEQUENCE geostore.revisions START 2")


def _create_queue() -> None:
    _table(
        "queued_documents",
        sa.Column("key", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("lease", sa.BigInteger),
        _required("queued_at", TIME, "now()"),
        _required("collection_id", sa.Integer),
        _required("training_id", sa.Integer, "0"),
        _required("size", sa.Integer),
        _required("priority", sa.SmallInteger, "0"),
        _required("attempts", sa.SmallInteger, "0"),
        _required("replaces", sa.Boolean, "false"),
        sa.Column("max_radius_km", sa.Double),
        sa.Column("within", sa.Text),
        sa.Index("queued_documents_in_order", "priority", "collection_id", "training_id", "key"),
    )
    point = Geometry("POINT", srid=4326, spatial_index=False)
    _table(
        "locations",
        sa.Column("key", sa.BigInteger, primary_key=True, autoincrement=False),
        _required("collection_id", sa.Integer),
        sa.Column("model_id", sa.Integer),
        sa.Column("lat", sa.Double),
        sa.Column("lon", sa.Double),
        sa.Column("cell", sa.BigInteger),
        sa.Column("radius_km", sa.Double),
        sa.Column("revision", sa.BigInteger),
        sa.Column("places_version", sa.BigInteger),
        sa.Column("max_radius_km", sa.Double),
        sa.Column("geom", point, sa.Computed("ST_SetSRID(ST_MakePoint(lon, lat), 4326)", persisted=True)),
        _required("source", sa.Text),
        sa.Column("place", sa.Text),
        sa.Column("region", sa.Text),
        sa.Column("country", sa.Text),
        sa.Column("note", sa.Text),
        sa.Column("within", sa.Text),
        sa.Column("alternatives", ARRAY(sa.REAL, dimensions=2)),
        sa.Index("locations_by_cell", "collection_id", "cell", postgresql_include=["radius_km", "source"]),
        sa.Index("locations_by_geom", "geom", postgresql_using="gist"),
        sa.Index("locations_by_geography", sa.text("(geom::geography)"), postgresql_using="gist"),
    )
    _table(
        "failed_documents",
        sa.Column("key", sa.BigInteger, primary_key=True, autoincrement=False),
        _required("collection_id", sa.Integer),
        _required("error", sa.Text),
        _required("failed_at", TIME, "now()"),
    )


def _create_models() -> None:
    only_one_training = sa.text("state = 'training'")
    _table(
        "model_versions",
        _serial("id", sa.Integer),
        _collection(),
        _required("uuid", UUID, NEW_UUID),
        sa.Column("parent_id", sa.Integer),
        _required("state", sa.Text, "'waiting'"),
        _required("settings", JSONB),
        _required("from_scratch", sa.Boolean),
        _required("automatic", sa.Boolean),
        sa.Column("format_version", sa.Integer),
        sa.Column("tokeniser_version", sa.Integer),
        sa.Column("examples", sa.BigInteger),
        sa.Column("changes_seen", sa.BigInteger),
        sa.Column("retired_seen", sa.BigInteger),
        sa.Column("summary", JSONB),
        sa.Column("note", sa.Text),
        _required("requested_at", TIME, "clock_timestamp()"),
        sa.Column("started_at", TIME),
        sa.Column("finished_at", TIME),
        sa.CheckConstraint("state IN ('waiting', 'training', 'ready', 'failed')", name="known_state"),
        sa.Index("one_training_at_a_time", "collection_id", unique=True, postgresql_where=only_one_training),
    )
    _table(
        "training_steps",
        _serial("id", sa.BigInteger),
        _part_of("model_versions", "model_id", index=True),
        _required("stage", sa.Integer),
        _required("kind", sa.Text),
        _required("arguments", JSON, "'{}'"),
        _required("cost", sa.Double, "0"),
        sa.Column("lease", sa.BigInteger),
        _required("attempts", sa.SmallInteger, "0"),
        _required("done", sa.Boolean, "false"),
    )
    _table(
        "chunks",
        sa.Column("uuid", UUID, primary_key=True),
        sa.Column("piece", sa.Integer, primary_key=True),
        _required("collection_id", sa.Integer),
        _required("data", BYTEA),
    )
    _table(
        "model_chunks",
        _part_of("model_versions", "model_id", primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        _required("uuid", UUID, index=True),
    )
    _table("nodes", _serial("id", sa.BigInteger), _required("collection_id", sa.Integer), _required("arrays", BYTEA))
    _table(
        "model_nodes",
        sa.Column("model_id", sa.Integer, primary_key=True),
        sa.Column("level", sa.Integer, primary_key=True),
        sa.Column("cell", sa.BigInteger, primary_key=True),
        _required("node_id", sa.BigInteger),
        _required("generation", sa.Integer),
    )


def _create_workers() -> None:
    _table(
        "workers",
        sa.Column("id", UUID, primary_key=True),
        _required("host", sa.Text),
        _required("pid", sa.Integer),
        _required("processes", sa.Integer),
        _required("code_version", sa.Text),
        _required("ready", sa.Boolean),
        _required("kernels", sa.Integer, "0"),
        sa.Column("problem", sa.Text),
        _required("started_at", TIME, "now()"),
        _required("seen_at", TIME, "now()"),
    )
    _table(
        "leases",
        _serial("token", sa.BigInteger),
        _required("worker_id", UUID),
        _required("pid", sa.Integer),
        _required("kind", sa.Text),
        _required("taken_at", TIME, "now()"),
    )
    _table(
        "requests",
        _serial("id", sa.BigInteger),
        _required("question", JSON),
        sa.Column("answer", JSON),
        sa.Column("lease", sa.BigInteger),
        _required("asked_at", TIME, "now()"),
    )
    _table(
        "finished_batches",
        _required("documents", sa.Integer),
        _required("started_at", TIME),
        _required("finished_at", TIME, "clock_timestamp()"),
    )


def _run_sql_files() -> None:
    connection = op.get_bind().connection.driver_connection
    for path in sorted((Path(__file__).parent / revision).glob("*.sql")):
        connection.execute(path.read_text(encoding="utf-8"))


def _table(name: str, *items: Any) -> None:
    op.create_table(name, *items, schema="geostore")


def _serial(name: str, kind: Any) -> sa.Column:
    return sa.Column(name, kind, sa.Identity(), primary_key=True)


def _required(name: str, kind: Any, default: str | None = None, **options: Any) -> sa.Column:
    return sa.Column(name, kind, nullable=False, server_default=sa.text(default) if default else None, **options)


def _part_of(table: str, column: str, **options: Any) -> sa.Column:
    owner = sa.ForeignKey(f"geostore.{table}.id", ondelete="CASCADE")
    return sa.Column(column, sa.Integer, owner, nullable=False, **options)


def _collection(**options: Any) -> sa.Column:
    return _part_of("collections", "collection_id", **options)
