"""What trips geocoders, answered with no examples at all."""

import numpy as np
import pytest

from geostore import Geocoder, GeostoreError
from geostore.gazetteer.own_places import with_own_places
from geostore.grids.sphere import errors_km
from geostore.methods.model import starter_model

KATHMANDU, SAO_PAULO = (27.70, 85.32), (-23.55, -46.64)

CASES = [
    ("A fire broke out in Paris.", (48.85, 2.35)),
    ("A fire broke out in Paris, TX.", (33.66, -95.56)),
    ("A fire broke out in Springfield, IL on Monday.", (39.80, -89.64)),
    ("A fire broke out in Springfield, Mass., on Monday.", (42.10, -72.59)),
    ("a fire broke out in portland, me on monday", (43.66, -70.26)),
    ("NAIROBI (Reuters) - Police closed several roads on Tuesday, officials said.", (-1.28, 36.82)),
    ("FLOODS HIT KATHMANDU AFTER HEAVY RAIN", KATHMANDU),
    ("floods hit kathmandu after heavy rain", KATHMANDU),
    ("Hochwasser in Frankfurt (Oder)", (52.35, 14.55)),
    ("A market in São Paulo", SAO_PAULO),
    ("A market in Sao Paulo", SAO_PAULO),
    ("Reading the report, Victoria Hamilton said the nice weather helped the harvest near Mombasa.", (-4.05, 39.66)),
    ("The African elephant was seen near Arusha.", (-3.37, 36.68)),
    ("A European study of bridges in Osaka.", (34.69, 135.50)),
    ("The camp lies 14 miles north of Beaver, Utah.", (38.48, -112.64)),
    ("Das Dorf liegt 12 km südlich von Kassel.", (51.21, 9.50)),
    ("北京的一座古老寺庙", (39.91, 116.40)),
    ("京都の古い寺を訪れました", (35.02, 135.75)),
    ("서울에서 큰 화재가 발생했다", (37.57, 126.98)),
    ("Пожар в Новосибирске", (55.03, 82.93)),
    ("حريق في القاهرة", (30.06, 31.25)),
    ("น้ำท่วมที่เชียงใหม่", (18.79, 98.98)),
]


def miss_km(found, position):
    return errors_km(*position, *found)


@pytest.mark.parametrize(("text", "position"), CASES)
def test_the_place_is_found(starter, text, position):
    assert miss_km(starter.predict([text])[0], position) < 6


def test_a_handful_of_examples_elsewhere_spoils_nothing(world):
    few = Geocoder().fit(["A fire in the old market", "Heavy rain on Monday", *world.texts[:3]], world.positions[:5])
    found = few.predict([text for text, _ in CASES])
    assert max(miss_km(point, position) for point, (_, position) in zip(found, CASES, strict=True)) < 15


@pytest.mark.parametrize(
    ("text", "position", "within_km"),
    [
        ("An avalanche on Mount Everest", (27.99, 86.93), 10),
        ("Fishing on Lake Victoria", (-1, 33), 100),
        ("An oil spill in the Gulf of Mexico", (25, -90), 300),
        ("Un naufragio en el mar Caribe", (15, -75), 300),
        ("Землетрясение на Камчатке", (55, 159), 200),
        ("A penguin colony in Antarctica", (-90, 0), 2000),
        ("A slide in Balchaur, Mugu district", (29.5, 82.2), 100),  # a district with no town
        ("A slide in Leatherwood, KY, blocked one lane.", (37.5, -85), 250),  # a hamlet that is not listed
        ("A fair in Naseby, New Zealand", (-41, 173), 800),  # and one whose namesake is
    ],
)
def test_a_place_that_is_no_listed_town_is_found_and_inside_the_radius(starter, text, position, within_km):
    answer = starter.locate([text])
    assert miss_km((answer.lat[0], answer.lon[0]), position) < min(within_km, answer.radius_km[0])


@pytest.mark.parametrize(
    "text",
    [
        "xqzt vvbnm",
        "Lorem ipsum dolor sit amet",
        "The meeting was postponed until next week.",
        "Please call me back tomorrow",
        "the and of",
        "12345 678",
        "we had a split and a bath",
        "John Smith wrote to Mary.",
    ],
)
def test_words_that_only_happen_to_be_names_give_no_point(starter, text):
    assert starter.locate([text]).note == ["nothing in the text is known"]


@pytest.mark.parametrize(
    ("country", "code", "least_km", "most_km"),
    [("Luxembourg", "LU", 15, 100), ("France", "FR", 350, 1100), ("Peru", "PE", 500, 1800)],
)
def test_a_country_alone_gets_the_radius_of_the_country(starter, country, code, least_km, most_km):
    answer = starter.locate([f"Heavy rain fell in {country} last week."])
    assert least_km < answer.radius_km[0] < most_km
    assert answer.country == [code]
    assert answer.place == [None] or answer.radius_km[0] <= 60


def test_a_sure_answer_is_named_to_the_town(starter):
    answer = starter.locate(["Bindlach is a village near Bayreuth, in Bavaria, Germany."])
    assert (answer.place, answer.region, answer.country) == (["Bindlach"], ["Bavaria"], ["DE"])


def test_an_ambiguous_name_has_alternatives(starter):
    alternatives = starter.locate(["A parade in Springfield"]).alternatives[0]
    assert np.isfinite(alternatives).all()
    assert 1 > alternatives[:, 2].sum() > alternatives[0, 2] >= alternatives[1, 2] >= alternatives[2, 2] > 0


@pytest.mark.parametrize("within", ["Texas", "-100,30,-90,36", "US;Texas,Oklahoma"])
def test_an_answer_and_its_radius_are_confined(starter, within):
    answer = starter.locate(["A weekend in Paris"], within=within)
    assert miss_km((answer.lat[0], answer.lon[0]), (33.66, -95.56)) < 5
    assert answer.radius_km[0] < 1500


def test_a_box_may_cross_the_antimeridian(starter):
    assert starter.locate(["A storm over Suva", "A storm over Oslo"], within="170,-25,-170,-10").country == ["FJ", None]


@pytest.mark.parametrize(("within", "message"), [("Narnia", "is called 'Narnia'"), ("1,2,3", "four numbers")])
def test_a_bad_confinement_is_refused(starter, within, message):
    with pytest.raises(GeostoreError, match=message):
        starter.locate(["Paris"], within=within)


def test_each_name_is_resolved_in_the_light_of_the_text(starter):
    text = "Éclairs were sold in Paris, Texas, and later in Dallas."
    places = {text[place["start"] : place["end"]]: place for place in starter.explain(text)["places"]}
    assert {name: place["country"] for name, place in places.items()} == {"Paris": "US", "Texas": "US", "Dallas": "US"}
    assert max(place["weight"] for place in places.values()) > 0.1


def test_own_places_count_and_ignored_names_do_not():
    places = with_own_places(["Trench KX-9", "Oslo Annex"], [12.5, -40.0], [44.25, 170.0], [0, 0], ["Victoria"])
    answers = starter_model(places).locate(
        ["Sherds from trench KX-9", "Kept in the Oslo Annex", "A letter to Victoria"]
    )
    assert answers.lat[:2] == pytest.approx([12.5, -40.0], abs=0.01)
    assert answers.note[2] == "nothing in the text is known"
