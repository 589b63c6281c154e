"""One store with no workers for the whole folder. Each test has a collection of its own, and predicts by hand."""

import csv

import pytest

from geostore import Client
from geostore.client import Reporter


class Listener(Reporter):
    def __init__(self):
        self.lines = []

    def say(self, message):
        self.lines.append(message)


@pytest.fixture(scope="package")
def store_url(new_database):
    with Client(url := new_database()) as client:
        client.migrate()
    return url


@pytest.fixture
def store(store_url):
    with Client(store_url, Listener()) as client:
        client.said = client.session.reporter.lines
        yield client


@pytest.fixture
def predict(store):
    """Answers all that is queued: with the point given for its id, or else as unlocated."""

    def answer(points):
        query = """
            WITH taken AS (DELETE FROM geostore.queued_documents RETURNING *)
            INSERT INTO geostore.locations (key, collection_id, lat, lon, source, max_radius_km, within)
            SELECT key, q.collection_id, (point ->> 0)::float8, (point ->> 1)::float8,
                   CASE WHEN point IS NULL THEN 'unlocated' ELSE 'predicted' END, q.max_radius_km, q.within
            FROM taken q JOIN geostore.documents d USING (key), LATERAL (SELECT %s::jsonb -> d.id) p (point)"""
        store.connection.execute(query, [points])

    return answer


@pytest.fixture
def given(store, name):
    """The collection's examples, as positions by id."""
    return lambda of=name: {
        row["id"]: (row["lat"], row["lon"]) for row in store.results(of) if row["source"] == "given"
    }


@pytest.fixture
def edit():
    """Rewrites cells of a CSV file, given as a dict of columns for each id."""

    def rewrite(path, changes, save_as=None):
        with path.open(encoding="utf-8-sig", newline="") as stream:
            rows = [row | changes.get(row["id"], {}) for row in csv.DictReader(stream)]
        with (save_as or path).open("w", encoding="utf-8", newline="") as stream:
            writer = csv.DictWriter(stream, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return save_as or path

    return rewrite
