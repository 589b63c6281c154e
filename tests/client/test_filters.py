"""One set of filters gives the same rows through every way of reading them."""

import geopandas
import pytest
from geoalchemy2 import Geography
from sqlalchemy import cast, func, select

from geostore import Client, GeostoreError
from geostore.client import Filter
from geostore.tables import results

COLUMNS = ("id", "text", "lat", "lon", "modified", "happened", "height")
ROWS = [
    ("austin", "Snow at the 100%(x)s mill", 30.27, -97.74, "2026-01-01", "03/04/2020", 1200),
    ("atlanta", "Rain at the mill", 33.75, -84.39, "2026-01-01", "25/12/2020", 1300),
    ("tbilisi", "Snow on the quay", 41.72, 44.79, "2026-01-01", "01/01/2021", 1400),
    ("suva", "Rain on the quay", -18.14, 178.44, "2026-01-01", "", 1500),
]
AREAS = {"austin": ("US", "Texas"), "atlanta": ("US", "Georgia"), "tbilisi": ("GE", "Tbilisi"), "suva": ("FJ", None)}


@pytest.fixture(scope="module")
def store(new_database):
    with Client(new_database()) as client:
        client.migrate()
        client.add([dict(zip(COLUMNS, row, strict=True)) for row in ROWS], collection="notes")
        label = "UPDATE geostore.locations SET country = %s, region = %s WHERE key = geostore.document_key('notes', %s)"
        client.connection.cursor().executemany(label, [(*area, id) for id, area in AREAS.items()])
        yield client


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ({"search": " "}, "atlanta austin suva tbilisi"),
        ({"search": "snow", "area": "United States"}, "austin"),
        ({"search": "texas or quay -rain"}, "austin tbilisi"),
        ({"search": "100%(x)s ' :x -$1"}, "austin"),
        ({"area": "Texas"}, "austin"),
        ({"area": "Georgia"}, "tbilisi"),
        ({"area": "Georgia, US"}, "atlanta"),
        ({"area": "FJ,GE"}, "suva tbilisi"),
        ({"source": "predicted,unlocated"}, ""),
        ({"source": "given", "box": (170, -20, -90, 31)}, "austin suva"),
        ({"near": (30, -97, 100)}, "austin"),
        ({"since": "2020-04-03", "until": "2020"}, "atlanta austin"),
        ({"until": "2020-03"}, ""),
        ({"since": 2026, "date_column": "modified", "search": "rain"}, "atlanta suva"),
    ],
    ids=str,
)
def test_every_door_gives_the_same_rows(store, filters, ids, tmp_path, read_csv):
    ids, wanted = ids.split(), Filter(**filters)
    store.export("notes", tmp_path / "out.csv", **filters)
    assert sorted(row["id"] for row in read_csv((tmp_path / "out.csv").read_text())) == ids
    assert [row["id"] for row in store.results("notes", **filters)] == ids
    assert sorted(row["id"] for row in store.browse.page("notes", wanted)) == ids
    assert sorted(row["id"] for row in store.browse.least_sure("notes", wanted)) == ids
    assert sum(group["count"] for group in store.browse.counts("notes", wanted)) == len(ids)
    assert bool(store.browse.extent("notes", wanted)) == bool(ids)
    tile = store.browse.tile("notes", wanted, 0, 0, 0)
    assert [id for id in sorted(AREAS) if id.encode() in tile] == ids


def test_counts_by_area_and_period(store):
    assert store.browse.date_columns("notes") == ["happened", "modified"]
    assert store.browse.counts("notes", by="country")[0] == {"country": "US", "count": 2}
    assert {"country": "US", "region": "Texas", "count": 1} in store.browse.counts("notes", by="region")
    years = store.browse.counts("notes", by="year")
    assert [(group["year"], group["count"]) for group in years] == [("2020", 2), ("2021", 1), (None, 1)]


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"area": "Atlantis Minor"}, "Atlantis Minor"),
        ({"area": "Texas, France"}, "No area is called"),
        ({"area": ","}, "Name a country"),
        ({"source": "guessed"}, "one of given"),
        ({"since": "yesterday"}, "such as 2024"),
        ({"since": "2021", "until": "2020"}, "swap"),
        ({"since": "2020", "date_column": "text"}, "choose from happened, modified"),
        ({"country": "FR"}, "no filter 'country'"),
    ],
    ids=str,
)
def test_a_bad_filter_is_named(store, filters, message, tmp_path):
    with pytest.raises(GeostoreError, match=message):
        store.export("notes", tmp_path / "out.csv", **filters)
    assert not list(tmp_path.iterdir())


def test_dates_whose_order_is_unknown_are_not_guessed(store):
    store.add([{"id": 1, "text": "Snow", "lat": 1, "lon": 1, "date": "03/04/2020"}], collection="unclear")
    with pytest.raises(GeostoreError, match="day or the month first"):
        store.browse.page("unclear", Filter(since="2020-04"))


def test_results_come_in_pages(store, monkeypatch):
    monkeypatch.setattr("geostore.client.browsing._PAGE_ROWS", 3)
    assert [row["id"] for row in store.results("notes")] == sorted(AREAS)
    assert [row["id"] for row in store.results("notes", ["suva", "absent"])] == ["suva"]


def test_a_select_on_the_view_goes_to_geopandas(store):
    is_near = func.ST_DWithin(cast(results.c.geom, Geography), func.ST_Point(-97, 30, 4326), 100_000)
    frame = geopandas.read_postgis(select(results).where(is_near), store.engine)
    assert list(frame["id"]) == ["austin"] and frame.crs == 4326 and frame.geometry[0].y == 30.27
