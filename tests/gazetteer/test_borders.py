"""Which county, region and country a point is in, and what it is called."""

import numpy as np
import pytest
import shapely

from geostore.errors import InputError
from geostore.gazetteer import outlines
from geostore.gazetteer.confinement import Confinement, area_called
from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.records import REGION, TYPES
from geostore.grids.sphere import arc_km, normalised, unit_vectors


def at(*positions):
    return unit_vectors(*np.array(positions, float).T)


def named(lat, lon, median_km=0.0):
    return [names[0] for names in built_in().name(at((lat, lon)), np.array([median_km]))]


@pytest.mark.parametrize(
    ("lat", "lon", "expected"),
    [
        (44.4605, -110.8281, ["Teton County", "Wyoming", "US"]),  # Old Faithful, whose nearest town is in Montana
        (43.6, 3.88, ["Hérault", "Occitanie", "FR"]),
        (48.5730, 7.8152, ["Baden-Württemberg", "DE"]),  # Kehl, on the Rhine
        (47.2, -87.0, ["Michigan", "US"]),  # far out on Lake Superior
        (38.6, -9.6, ["PT"]),  # 15 km off the coast
        (38.0, -12.0, [None, None, None, None]),
        (45.2, 34.2, ["Crimea", "UA"]),
        (4.0, -53.0, ["GF"]),
        (21.9, 33.7, [None, None]),  # Bir Tawil, which no country claims
        (66.5, -179.99, ["RU"]),
        (-16.8, 180.0, ["FJ"]),
        (-90.0, 0.0, ["AQ"]),
        (90.0, 0.0, [None]),
        (np.nan, np.nan, [None, None, None, None]),
    ],
)
def test_a_point_is_named_by_the_outlines(lat, lon, expected):
    assert named(lat, lon)[-len(expected) :] == expected


def test_a_point_is_not_named_after_a_town_across_the_border():
    assert named(44.4605, -110.8281)[0] != "West Yellowstone"


def test_a_point_is_named_after_the_city_that_holds_it_unless_it_is_at_a_smaller_place():
    assert (named(51.513, -0.15)[0], named(34.14778, -118.14452)[0]) == ("London", "Pasadena")


def test_a_vague_point_gets_only_its_wider_areas():
    assert [named(41.26, -95.94, km) for km in (1, 100, 800, 9000)] == [
        ["Omaha", "Douglas County", "Nebraska", "US"],
        [None, None, "Nebraska", "US"],
        [None, None, None, "US"],
        [None, None, None, None],
    ]


def test_the_compiled_search_agrees_with_shapely():
    rng, gazetteer = np.random.default_rng(1), built_in()
    regions, shapes = zip(*outlines.shapes("region"), strict=True)
    corners = shapely.get_coordinates(shapes)
    lon, lat = (rng.choice(corners, 3000) + rng.normal(0, 0.05, (3000, 2))).clip((-180, -90), (180, 90)).T
    found = gazetteer.borders.locate(unit_vectors(lat, lon))
    holding, rows = shapely.STRtree(shapely.points(lon, lat)).query(shapes, "contains")
    clear = ~gazetteer.borders.facts.misplaced[found.towns[rows]]
    assert clear.sum() > 2000
    assert gazetteer.labels(found.areas[rows[clear], REGION]) == [regions[each].name for each in holding[clear]]


def test_the_nearest_town_is_the_nearest_of_all():
    rng, gazetteer = np.random.default_rng(2), built_in()
    towns = gazetteer.places.points[gazetteer.places.types == TYPES.index("town")].astype(float)
    points = np.vstack([normalised(rng.choice(towns, 30) + rng.normal(0, 0.01, (30, 3))), at((-16.5, -179.99))])
    truth = [arc_km(towns[(towns @ point).argsort()[-5:]], point).min() for point in points]
    assert gazetteer.borders.nearest_towns(points, 500)[1] == pytest.approx(truth, rel=1e-3)


def test_a_town_is_in_the_areas_of_its_own_point():
    places = built_in().places
    towns = np.flatnonzero(places.types == TYPES.index("town"))
    differing = (built_in().areas_at(places.points[towns]) != places.areas[towns]).any(axis=1)
    assert differing.mean() < 0.001  # some towns share a point


def test_within_follows_the_border():
    wyoming = Confinement(built_in(), "Wyoming")
    assert wyoming.holds(at((44.4605, -110.8281), (44.66, -111.10), (np.nan, np.nan))).tolist() == [True, False, False]
    assert 355 < wyoming.reach_km(at((43.0, -107.55)))[0] < 400  # from its middle to its corners


def test_within_knows_a_region_that_is_newer_than_the_outlines():
    assert Confinement(built_in(), "Central Papua").holds(at((-3.36, 135.5), (-2.53, 140.72))).tolist() == [True, False]


def test_an_area_is_told_from_its_namesakes_by_the_area_around_it():
    gazetteer = built_in()
    found = np.array([area_called(gazetteer, text) for text in ("Georgia", "Georgia, US", "FR")])
    assert gazetteer.labels(found) == ["GE", "Georgia", "FR"]
    assert Confinement.of_areas(gazetteer, found[1:2]).holds(at((33.7, -84.4), (41.7, 44.8))).tolist() == [True, False]
    with pytest.raises(InputError, match="No area is called"):
        area_called(gazetteer, "Texas, France")
