import pytest
import shapely
from shapely.geometry import shape

from geostore.gazetteer.outlines import as_geojson, lakes, land


@pytest.mark.parametrize(
    ("name", "lat", "lon"), [("Hungary", 47, 19.5), ("Myanmar", 21, 96), ("Russia", 67, -178), ("Chad", 15, 19)]
)
def test_outlines_hold_their_countries(name, lat, lon):
    holding = [
        each for each in as_geojson(land())["features"] if shapely.contains_xy(shape(each["geometry"]), lon, lat)
    ]
    assert [each["properties"]["name"] for each in holding] == [name]


def test_lakes_are_drawn():
    holding = [each for each in as_geojson(lakes())["features"] if shapely.contains_xy(shape(each["geometry"]), 33, -1)]
    assert [each["properties"] for each in holding] == [{"name": "Lake Victoria", "kind": "lake"}]


def test_labels_follow_the_view_across_the_antimeridian(http):
    def labels(west, south, east, north, zoom):
        view = {"west": west, "south": south, "east": east, "north": north, "zoom": zoom}
        return {each["properties"]["label"] for each in http.get("/map/labels", params=view).json()["features"]}

    assert "country:Brazil" in labels(-200, -80, 200, 80, 1.5)
    assert not any(label.startswith("town:") for label in labels(-200, -80, 200, 80, 1.5))
    assert {"town:Funafuti", "town:Apia"} <= labels(175, -20, 192, -7, 8.5)
    assert "town:Apia" not in labels(-5, 40, 10, 50, 7)
