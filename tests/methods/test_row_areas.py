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
