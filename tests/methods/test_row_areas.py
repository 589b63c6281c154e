"""Rows whose own columns name their areas, with no examples."""

from pathlib import Path

import numpy as np
import pytest

from geostore.files.reading import open_source
from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.row_areas import AreaResolver
from geostore.gazetteer.within import LEVELS, row_areas
from geostore.grids.sphere import errors_km
from geostore.methods.model import starter_model

CASES = Path(__file__).parents[1] / "files" / "cases"


@pytest.fixture(scope="module")
def model():
    return starter_model()


def locate(model, text, *values, within=None):
    own = row_areas(zip(LEVELS, values, strict=False))
    return model.locate([text], within=[f"{own};{within}" if within else own])


def locate_file(model, name):
    with open_source(CASES / name) as source:
        rows = [row for batch in source.batches() for row in batch]
    return model.locate([row.text for row in rows], within=[row.within for row in rows])


@pytest.mark.parametrize(
    ("values", "area", "passed_over"),
    [
        (("U.S.A.", "Georgia"), "Georgia", None),
        (("USA", "IN", "Washington Co."), "Washington County", None),
        (("Brasil", "PA"), "Pará", None),
        (("Japan", "Saitama Pref."), "Saitama", None),
        (("United States", "Ohio", "Hamiltion"), "Hamilton County", None),
        (("United States", "Puerto Rico"), "Puerto Rico", None),
        (("United States", "Florida"), "Florida", None),
        (("Korea, Republic of",), "South Korea", None),
        (("Korea, South",), "South Korea", None),
        (("Congo, Democratic Republic of the",), "Kinshasa", None),
        (("Congo (Democratic Republic of the)",), "Kinshasa", None),
        (("Gambia, The",), "Gambia", None),
        (("Switzerland", "BE"), "Bern", None),
        (("Norway", "Viken", "Lier"), "Lier", None),
        (("", "Granada"), None, None),
        (("", "Texas"), "Texas", None),
        (("", "WA", "", "Spokane"), "Spokane County", None),
        (("Scotland",), "Scotland", None),
        (("", "Kansas", "Douglas"), "Douglas County", None),
        (("United States", "Kansas", "Atlantis"), "Kansas", "county 'Atlantis' is not known in Kansas"),
        (("United States", "Bavaria"), "United States", "state 'Bavaria' does not fit"),
        (("Iceland", "Kansas", "Douglas"), "Douglas County", "country 'Iceland' does not fit"),
        (("Narnia",), None, "country 'Narnia' is not known"),
    ],
)
def test_areas_are_resolved_from_the_top_down(values, area, passed_over):
    found = AreaResolver(built_in()).resolve(tuple(pair for pair in zip(LEVELS, values, strict=False) if pair[1]))
    assert (built_in().english_names(np.array([found.area]))[0] or "").count(area or "") and bool(found.area) == bool(
        area
    )
    assert passed_over in found.note if passed_over else found.note is None


def test_each_row_is_in_its_country_and_state(model):
    assert locate_file(model, "country_codes.csv").country == ["CR", "AU", "GB", "VE", "ES"]
    answers = locate_file(model, "state_codes.csv")
    assert answers.country == ["TT", "BR", "US", "GE", "US", "US", "US"]
    assert answers.place[1:] == ["Manaus", "Athens", "Telavi", "Davis", "Dover", "Salem"]


def test_a_row_of_nothing_but_areas_gets_the_finest(model):
    answers = locate_file(model, "town_state_country.csv")
    assert answers.place == ["Aberdeen", "Alexandria", "Athens", "Rome", "Canton", "Paris", "Cambridge"]
    assert answers.radius_km.max() < 25 and not any(answers.note)


@pytest.mark.parametrize("text", ["", "Elko, Nevada, United States", "under a rock, Elko, Nevada, United States"])
def test_a_countys_name_is_the_county_and_not_its_town(text, model):
    answers = locate(model, text, "United States", "Nevada", "Elko")
    assert 80 < answers.radius_km[0] < 200 and errors_km(41.15, -115.35, answers.lat, answers.lon) < 25


@pytest.mark.parametrize(
    ("text", "note"),
    [("Flooding in Nairobi", "Nairobi, in the text, is outside Kansas"), ("48.8584 N, 2.2945 E", "the position in")],
)
def test_a_text_that_contradicts_its_columns_says_so(text, note, model):
    answers = locate(model, text, "US", "Kansas")
    assert note in answers.note[0] and errors_km(38.5, -98.4, answers.lat, answers.lon) < 350


def test_a_limit_for_the_whole_run_holds_too(model):
    assert np.isnan(locate(model, "Lawrence", "US", "Kansas", within="FR").lat[0])


def test_the_town_is_meant_where_the_locality_names_it(model):
    for text in ("Elko", "Elko, Elko, Nevada, United States"):
        assert locate(model, text, "United States", "Nevada", "Elko").radius_km[0] < 25


def test_offsets_are_applied_inside_their_rows_areas(model):
    answers = locate_file(model, "offsets.csv")
    south, west = np.transpose(
        [(0, 0), *[(8, 0)] * 3, (8, 6), (8, 0), (7.5, 0), (8, 0), (8, 0), (0.5, 0), (0.5, 0)]
        + [(-30, 0), (-30, 0), (-30, 20), (-40, 0), (0, -30), (0, -40)]
    )
    towns = [(38.972, -95.235)] * 11 + [(35.198, -111.651)] * 3 + [(40.832, -115.763), (36.748, -119.772)]
    lat, lon = np.transpose([*towns, (32.725, -114.624)])
    error_km = errors_km(lat - south / 69, lon - west / 69.2 / np.cos(np.radians(lat)), answers.lat, answers.lon)
    assert error_km.max() < 3 and (error_km < answers.radius_km).all(), error_km.round(1)


def test_an_offset_may_lead_from_a_town_over_the_line(model):
    answers = locate(model, "12 mi SE Reno", "US", "Nevada", "Storey")
    assert errors_km(39.407, -119.655, answers.lat, answers.lon) < 3 and answers.note == [None]


def test_an_offset_that_cannot_be_read_leaves_no_tight_radius(model):
    assert locate(model, "40 mi Elko", "US", "Nevada", "Elko").radius_km[0] > 60


def test_a_word_that_is_also_a_town_does_not_contradict_a_position(model):
    answers = model.locate(["Sandy bank under acacias, 19° 58.9' S, 23° 25.3' E"])
    assert answers.radius_km[0] < 1 and answers.note == [None]
