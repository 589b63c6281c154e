import pytest
import shapely

from geostore.maps import backdrop
from geostore.maps.boxes import WORLD, Box


@pytest.mark.parametrize(
    ("kind", "box", "lat", "lon"),
    [("land", WORLD, 47, 19.5), ("land", Box(170, 60, 190, 70), 67, -178), ("lakes", Box(30, -5, 36, 2), -1, 33)],
)
def test_outlines_hold_their_land_and_lakes(kind, box, lat, lon):
    assert shapely.contains_xy(backdrop.shapes_in(kind, box, 0.05), lon, lat).sum() == 1


def test_regions_are_cut_to_the_view(http):
    lines = http.get("/map/regions", params={"west": -104, "south": 31, "east": -102, "north": 33}).text
    assert shapely.bounds(shapely.from_geojson(lines)) == pytest.approx([-104, 32, -103.06, 33], abs=0.05)


def test_labels_follow_the_view_across_the_antimeridian(http):
    def labels(west, south, east, north, zoom):
        view = {"west": west, "south": south, "east": east, "north": north, "zoom": zoom}
        return {each["properties"]["label"] for each in http.get("/map/labels", params=view).json()["features"]}

    assert "country:Brazil" in labels(-200, -80, 200, 80, 1.5)
    assert not any(label.startswith("town:") for label in labels(-200, -80, 200, 80, 1.5))
    assert {"town:Funafuti", "town:Apia"} <= labels(175, -20, 192, -7, 8.5)
    assert "town:Apia" not in labels(-5, 40, 10, 50, 7)
