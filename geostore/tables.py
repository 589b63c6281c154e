"""Every table and public view of the store, declared for SQLAlchemy Core and GeoAlchemy2.

`select(results).where(...)` then works in anyone's program. The migrations create the schema, with its defaults and
indexes, and a test holds these names, types and keys equal to it. docs/schema.md says what each row means.
"""

from typing import Any

from geoalchemy2 import Geometry
from sqlalchemy import (
    REAL,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    Integer,
    Interval,
    MetaData,
    SmallInteger,
    Table,
    Text,
)
from sqlalchemy.dialects.postgresql import ARRAY, BYTEA, JSON, JSONB, REGCLASS, UUID
from sqlalchemy.types import UserDefinedType

metadata = MetaData(schema="geostore")

_TIME = DateTime(timezone=True)
_POINT = Geometry("POINT", srid=4326, spatial_index=False)
_POLYGONS = Geometry("MULTIPOLYGON", srid=4326, spatial_index=False)


class _Pair(UserDefinedType):
    """PostgreSQL's own `point`, which needs no PostGIS."""

    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "point"


def _table(name: str, primary_key: str, /, **types: Any) -> Table:
    """`primary_key` names its columns with spaces between them, and is empty for a view."""
    columns = (Column(column, kind, primary_key=column in primary_key.split()) for column, kind in types.items())
    return Table(name, metadata, *columns)


def _view(name: str, /, **types: Any) -> Table:
    return _table(name, "", **types)


# The public views

results = _view(
    "results",
    key=BigInteger,
    collection=Text,
    id=Text,
    title=Text,
    geom=_POINT,
    lat=Double,
    lon=Double,
    source=Text,
    radius_km=Double,
    place=Text,
    region=Text,
    country=Text,
    note=Text,
    alternatives=ARRAY(REAL, dimensions=2),
    cell=BigInteger,
    model_id=Integer,
    attributes=JSONB,
    text=Text,
    county=Text,
    confidence=Double,
    updated_at=_TIME,
)
uncertainty_circles = _view(
    "uncertainty_circles",
    key=BigInteger,
    collection=Text,
    id=Text,
    title=Text,
    source=Text,
    radius_km=Double,
    place=Text,
    geom=_POLYGONS,
)
cells = _view(
    "cells",
    key=BigInteger,
    collection=Text,
    level=Integer,
    cell=BigInteger,
    count=BigInteger,
    examples=BigInteger,
    geom=_POLYGONS,
)
cell_memberships = _view(
    "cell_memberships",
    key=BigInteger,
    result_key=BigInteger,
    collection=Text,
    id=Text,
    level=Integer,
    cell=BigInteger,
    geom=_POINT,
)
mentions = _view(
    "mentions",
    key=BigInteger,
    result_key=BigInteger,
    collection=Text,
    id=Text,
    field=Text,
    start=Integer,
    end=Integer,
    text=Text,
    form=Text,
    name=Text,
    kind=Text,
    geonames_id=Integer,
    lat=Double,
    lon=Double,
    radius_km=Double,
    confidence=Double,
    county=Text,
    region=Text,
    country=Text,
    geom=_POINT,
)
areas = _view(
    "areas",
    key=Integer,
    kind=Text,
    name=Text,
    iso_code=Text,
    geonames_id=Integer,
    region=Text,
    country=Text,
    country_name=Text,
    geom=_POLYGONS,
)
queue = _view(
    "queue",
    key=BigInteger,
    collection=Text,
    id=Text,
    title=Text,
    state=Text,
    priority=SmallInteger,
    attempts=SmallInteger,
    queued_at=_TIME,
)
failures = _view("failures", key=BigInteger, collection=Text, id=Text, title=Text, error=Text, failed_at=_TIME)
models = _view(
    "models",
    key=Integer,
    model_id=Integer,
    collection=Text,
    active=Boolean,
    state=Text,
    method=Text,
    examples=BigInteger,
    automatic=Boolean,
    requested_at=_TIME,
    finished_at=_TIME,
    training_s=Double,
    note=Text,
    settings=JSONB,
    summary=JSONB,
)
correction_history = _view(
    "correction_history",
    number=BigInteger,
    collection=Text,
    id=Text,
    lat=Double,
    lon=Double,
    author=Text,
    made_at=_TIME,
    ended_at=_TIME,
    ended_because=Text,
    kind=Text,
    in_force=Boolean,
    suspended_because=Text,
    text=Text,
)
reviews = _view("reviews", key=BigInteger, collection=Text, id=Text, verdict=Text, author=Text, version=Text)
watches = _view(
    "watches",
    key=Integer,
    table_name=Text,
    collection=Text,
    id_column=Text,
    text_columns=ARRAY(Text),
    title_column=Text,
    lat_column=Text,
    lon_column=Text,
    geom_column=Text,
    fill_column=Text,
    scanning=Boolean,
    scanned_rows=BigInteger,
    waiting_changes=BigInteger,
    problem=Text,
    within_column=Text,
    country_column=Text,
    state_column=Text,
    county_column=Text,
    municipality_column=Text,
    within=Text,
    max_radius_km=Double,
)
rejected_rows = _view("rejected_rows", table_name=Text, id=Text, problem=Text)

# Collections and their places

store = _table("store", "", id=UUID, engine=Text)
collections = _table(
    "collections",
    "id",
    id=Integer,
    name=Text,
    home_source=Text,
    settings=JSONB,
    active_model_id=Integer,
    places_version=BigInteger,
    retrain_after_changes=Integer,
    retrain_every=Interval,
    keep_versions=Integer,
    refresh_after_retraining=Boolean,
    keeps_mentions=Boolean,
    mentions_checked=BigInteger,
    created_at=_TIME,
)
area_outlines = _table(
    "area_outlines",
    "key",
    key=Integer,
    kind=Text,
    name=Text,
    iso_code=Text,
    geonames_id=Integer,
    region=Text,
    country=Text,
    country_name=Text,
    geom=_POLYGONS,
)
own_places = _table(
    "own_places", "", collection_id=Integer, source=Integer, name=Text, lat=Double, lon=Double, population=Double
)
place_sources = _table("place_sources", "id", id=Integer, collection_id=Integer, identity=Text)
ignored_names = _table("ignored_names", "collection_id name", collection_id=Integer, name=Text)

# The gazetteer's packs, and the look-up index

packs = _table(
    "packs",
    "id",
    id=Integer,
    name=Text,
    source=Text,
    digest=Text,
    places=BigInteger,
    other_names=BigInteger,
    postcodes=BigInteger,
    added_at=_TIME,
)
pack_parts = _table("pack_parts", "pack_id number", pack_id=Integer, number=Integer, data=BYTEA)
lookup_state = _table("lookup_state", "", packs_version=Text, code_version=Text, bucket_shift=Integer)
lookup_characters = _table("lookup_characters", "page", page=Integer, letters=ARRAY(BigInteger))
lookup_countries = _table("lookup_countries", "place", place=Integer, codes=ARRAY(Text), name=Text)
lookup_names = _table(
    "lookup_names",
    "bucket",
    bucket=Integer,
    keys=ARRAY(BigInteger),
    places=ARRAY(Integer),
    scores=ARRAY(SmallInteger),
    counties=ARRAY(Integer),
    regions=ARRAY(Integer),
    countries=ARRAY(Integer),
)
lookup_places = _table(
    "lookup_places",
    "page",
    page=Integer,
    names=ARRAY(Text),
    kinds=ARRAY(Text),
    geonames_ids=ARRAY(Integer),
    lats=ARRAY(Integer),
    lons=ARRAY(Integer),
    extents_km=ARRAY(REAL),
)

# Documents and their results

sources = _table(
    "sources", "id", id=Integer, collection_id=Integer, identity=Text, columns=JSON, loaded_at=_TIME, choice=Text
)
source_pages = _table("source_pages", "source_id page", source_id=Integer, page=Integer, keys=ARRAY(BigInteger))
loose_rows = _table(
    "loose_rows",
    "source_id page slot",
    source_id=Integer,
    page=Integer,
    slot=Integer,
    key=BigInteger,
    line=BigInteger,
    cells=JSON,
    problem=Text,
    id=Text,
)
documents = _table(
    "documents",
    "key",
    key=BigInteger,
    collection_id=Integer,
    twin=Integer,
    source_id=Integer,
    id=Text,
    title=Text,
    text=Text,
    lat=Double,
    lon=Double,
    uncertainty_km=Double,
    within=Text,
    attributes=JSON,
    originals=JSON,
    watch_id=Integer,
    pasted_lat=Double,
    pasted_lon=Double,
)
corrections = _table(
    "corrections",
    "id",
    id=BigInteger,
    key=BigInteger,
    lat=Double,
    lon=Double,
    author=Text,
    made_at=_TIME,
    ended_at=_TIME,
    ended_because=Text,
    kind=Text,
    collection_id=Integer,
    document_id=Text,
    text=Text,
    own_lat=Double,
    own_lon=Double,
    moved_in=Integer,
    moved_from_lat=Double,
    moved_from_lon=Double,
    made_with=BigInteger,
    suspended_because=Text,
    in_force=Boolean,
)
earlier_predictions = _table("earlier_predictions", "key", key=BigInteger, points=ARRAY(_Pair))
example_changes = _table("example_changes", "", collection_id=Integer, changed=BigInteger, retired=BigInteger)
locations = _table(
    "locations",
    "key",
    key=BigInteger,
    collection_id=Integer,
    model_id=Integer,
    lat=Double,
    lon=Double,
    cell=BigInteger,
    radius_km=Double,
    revision=BigInteger,
    places_version=BigInteger,
    max_radius_km=Double,
    geom=_POINT,
    source=Text,
    is_given_named=Boolean,
    place=Text,
    region=Text,
    country=Text,
    note=Text,
    within=Text,
    alternatives=ARRAY(REAL, dimensions=2),
    county=Text,
    confidence=Double,
    correction_id=BigInteger,
    updated_at=_TIME,
)
mention_lists = _table(
    "mention_lists",
    "key",
    key=BigInteger,
    gazetteer=BigInteger,
    survey=BigInteger,
    collection_id=Integer,
    model_id=Integer,
)
mentioned_places = _table(
    "mentioned_places",
    "collection_id id",
    id=BigInteger,
    collection_id=Integer,
    geonames_id=Integer,
    lat=Double,
    lon=Double,
    radius_km=Double,
    geom=_POINT,
    name=Text,
    kind=Text,
    county=Text,
    region=Text,
    country=Text,
)
mention_spans = _table(
    "mention_spans",
    "key number",
    key=BigInteger,
    place_id=BigInteger,
    confidence=Double,
    collection_id=Integer,
    number=Integer,
    start=Integer,
    end=Integer,
    field=Text,
    form=Text,
    text=Text,
)
mention_surveys = _table(
    "mention_surveys",
    "collection_id",
    collection_id=Integer,
    digest=BigInteger,
    areas_version=Text,
    gazetteer=BigInteger,
    good_until_key=BigInteger,
    areas=ARRAY(Integer),
    counts=ARRAY(Double),
)
inbox = _table("inbox", "", collection=Text, id=Text, text=Text, title=Text, lat=Double, lon=Double)
jobs = _table("jobs", "id", id=UUID, collection_id=Integer, keys=ARRAY(BigInteger), submitted_at=_TIME)

# Watched tables

watched_tables = _table(
    "watched_tables",
    "id",
    id=Integer,
    collection_id=Integer,
    made_collection=Boolean,
    source=REGCLASS,
    id_column=Text,
    text_columns=ARRAY(Text),
    title_column=Text,
    lat_column=Text,
    lon_column=Text,
    geom_column=Text,
    fill_column=Text,
    scanning=Text,
    scanned_to=Text,
    scanned_rows=BigInteger,
    is_new=Boolean,
    problem=Text,
    retry_at=_TIME,
    table_name=Text,
    is_restored=Boolean,
    within_column=Text,
    country_column=Text,
    state_column=Text,
    county_column=Text,
    municipality_column=Text,
    within=Text,
    max_radius_km=Double,
)
watch_changes = _table("watch_changes", "watch_id number", watch_id=Integer, number=BigInteger, id=Text)
watch_fills = _table(
    "watch_fills",
    "watch_id id",
    watch_id=Integer,
    id=Text,
    lat=Double,
    lon=Double,
    column_name=Text,
    is_own_position=Boolean,
    predictions=ARRAY(_Pair),
    text_digest=UUID,
    gone_at=_TIME,
)
watch_problems = _table("watch_problems", "", watch_id=Integer, id=Text, problem=Text)

# The queue and the workers

queued_documents = _table(
    "queued_documents",
    "key",
    key=BigInteger,
    lease=BigInteger,
    queued_at=_TIME,
    collection_id=Integer,
    training_id=Integer,
    size=Integer,
    priority=SmallInteger,
    attempts=SmallInteger,
    replaces=Boolean,
    mentions_only=Boolean,
    max_radius_km=Double,
    within=Text,
)
failed_documents = _table("failed_documents", "key", key=BigInteger, collection_id=Integer, error=Text, failed_at=_TIME)
finished_batches = _table("finished_batches", "", documents=Integer, started_at=_TIME, finished_at=_TIME)
workers = _table(
    "workers",
    "id",
    id=UUID,
    host=Text,
    pid=Integer,
    processes=Integer,
    code_version=Text,
    ready=Boolean,
    kernels=Integer,
    problem=Text,
    engine=Text,
    started_at=_TIME,
    seen_at=_TIME,
)
leases = _table("leases", "token", token=BigInteger, worker_id=UUID, pid=Integer, kind=Text, taken_at=_TIME)
requests = _table(
    "requests", "id", id=BigInteger, question=JSON, answer=JSON, lease=BigInteger, asked_at=_TIME, waits_for=Integer
)

# Models

model_versions = _table(
    "model_versions",
    "id",
    id=Integer,
    collection_id=Integer,
    uuid=UUID,
    parent_id=Integer,
    state=Text,
    settings=JSONB,
    from_scratch=Boolean,
    automatic=Boolean,
    format_version=Integer,
    gazetteer_version=Text,
    packs_version=Text,
    outdated=Text,
    examples=BigInteger,
    changes_seen=BigInteger,
    retired_seen=BigInteger,
    summary=JSONB,
    note=Text,
    requested_at=_TIME,
    started_at=_TIME,
    finished_at=_TIME,
)
training_steps = _table(
    "training_steps",
    "id",
    id=BigInteger,
    model_id=Integer,
    stage=Integer,
    kind=Text,
    arguments=JSON,
    cost=Double,
    lease=BigInteger,
    attempts=SmallInteger,
    done=Boolean,
)
chunks = _table("chunks", "uuid piece", uuid=UUID, piece=Integer, collection_id=Integer, data=BYTEA)
model_chunks = _table("model_chunks", "model_id name", model_id=Integer, name=Text, uuid=UUID)
nodes = _table("nodes", "id", id=BigInteger, collection_id=Integer, arrays=BYTEA)
model_nodes = _table(
    "model_nodes",
    "model_id level cell",
    model_id=Integer,
    level=Integer,
    cell=BigInteger,
    node_id=BigInteger,
    generation=Integer,
)
