import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from geostore import Geocoder
from geostore.errors import InputError
from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.own_places import with_own_places
from geostore.mentions.tagging import tag
from geostore.methods.model import starter_model
from geostore.text.tokens import tokenise

TEXAS = ["Hail fell in Lubbock, Texas.", "A rodeo opened in Waco, Texas.", "Flooding in Houston.", "Fire in Dallas."]


def mentions(text, **options):
    return list(Geocoder().mentions([text], **options).records())


def words(text):
    return [mention["text"] for mention in mentions(text)]


def regions(text, **options):
    return [mention["region"] for mention in mentions(text, **options)]


def test_a_mention_has_the_whole_record():
    (found,) = mentions("🌊 The harbour of Lisbon reopened.")
    assert [found[key] for key in ("id", "field", "start", "end", "text", "form")] == [
        0,
        "text",
        17,
        23,
        "Lisbon",
        "name",
    ]
    assert [found[key] for key in ("name", "kind", "geonames_id", "country")] == ["Lisbon", "town", 2267057, "PT"]
    assert (round(found["lat"]), round(found["lon"])) == (39, -9) and found["region"]
    assert 1 <= found["radius_km"] < 30 and 0.7 < found["confidence"] <= 1


def test_a_landform_is_not_its_own_county():
    found = mentions("Ferries cross the Mediterranean Sea, and barges go up the Danube River, far from Lima, Ohio.")
    counties = {mention["kind"]: mention["county"] for mention in found}
    assert counties == {"sea": None, "river": None, "town": "Allen County", "region": None}


def test_the_manual_shows_what_its_example_prints(capsys):
    page = (Path(__file__).parents[2] / "docs" / "mentions.md").read_text("utf-8")
    example = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^# (.*)", example, re.MULTILINE)


def test_a_title_is_its_own_field():
    found = starter_model().mentions(["Ferries to Oslo stopped.", "Rain in Lima."], titles=["Storm in Bergen", None])
    assert found.field == ["title", "text", "text"] and found.id.tolist() == [0, 0, 1]
    assert found.start.tolist() == [9, 11, 8] and found.text == ["Bergen", "Oslo", "Lima"]


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("Coroner Mary Lancaster told the AP that the man died in Toledo.", ["Toledo"]),
        ("Police Hunt Thieves After Raid In Marseille", ["Marseille"]),
        ("HEAVY SNOW CLOSES SCHOOLS IN DENVER", ["DENVER"]),
        ("my flight to nairobi is late again", ["nairobi"]),
        ("Stay safe everyone #PrayForManila", ["Manila"]),
        ("Please send the report by Friday.", []),
    ],
)
def test_places_are_told_from_other_words(text, places):
    assert words(text) == places


def test_a_surname_is_the_person_who_was_named_in_full():
    sentence = "The council has heard nothing from Preston since May."
    spans = tag(tokenise([sentence, f"Mr. David Preston resigned, he said. {sentence}"]), built_in())
    assert spans.place[0] > 0.5 > spans.place[spans.starts[1] :].max(initial=0)


@pytest.mark.parametrize(
    ("text", "word", "country"),
    [
        ("Wczoraj w Krakowie padał deszcz.", "Krakowie", "PL"),
        ("Oulussa on tänään kylmä.", "Oulussa", "FI"),
        ("A fesztivált Debrecenben rendezik meg.", "Debrecenben", "HU"),
        ("Nehoda se stala v Ostravě.", "Ostravě", "CZ"),
        ("Учора у Львові відкрили новий міст.", "Львові", "UA"),
        ("Он живёт в Нижнем Новгороде.", "Нижнем Новгороде", "RU"),
        ("افتتح المعرض بدمشق أمس", "بدمشق", "SY"),
        ("昨日、札幌で雪が降った。", "札幌", "JP"),
        ("他在武汉工作。", "武汉", "CN"),
    ],
)
def test_names_as_languages_write_them(text, word, country):
    assert [(found["text"], found["form"], found["country"]) for found in mentions(text)] == [(word, "name", country)]


def test_adjectives_and_coordinates_have_their_own_forms():
    adjective, position = mentions("Syrian engineers drilled at 34.5512 N, 38.2841 E on Monday with pump 12.5.")
    assert (adjective["form"], adjective["name"], adjective["kind"]) == ("adjective", "Syria", "country")
    assert (position["form"], position["lat"], position["country"]) == ("coordinates", 34.5512, "SY")


def test_the_words_of_an_offset_are_no_place():
    assert words("Collected 3 mi NE Ely, Nevada") == ["Ely", "Nevada"]


def test_an_unknown_place_is_listed_without_a_point():
    (found,) = mentions("Rescuers reached the village of Karvomesh on Monday.")
    assert found["text"] == "Karvomesh" and {found[key] for key in ("name", "lat", "confidence", "country")} == {None}


def test_names_are_resolved_together():
    assert regions("The fair moved to Paris, Texas.") == ["Texas", "Texas"]
    assert regions("Crews from Dayton, Hamilton and Middletown fought the fire.") == ["Ohio"] * 3
    assert [found["kind"] for found in mentions("She lives in New York, New York.")] == ["town", "region"]
    twice = mentions("He flew from Portland, Maine, to Portland, Oregon.")
    assert [found["region"] for found in twice] == ["Maine", "Maine", "Oregon", "Oregon"]


def test_within_favours_a_namesake_and_rules_nothing_out():
    text = "The mayor of Paris visited Shanghai and Mexico."
    found = Geocoder().mentions([text, text], within=[None, "Texas"])
    assert found.country == ["FR", "CN", "MX", "US", "CN", "MX"]
    assert regions("He moved to Paris, France.", within="Texas")[0] != "Texas"


def test_the_collection_favours_a_namesake():
    text, model = "A barn burned near Athens.", starter_model()
    assert model.mentions([text]).country == ["GR"]
    assert model.mentions([*TEXAS * 10, text]).region[-1] == "Texas"
    assert model.mentions([text], others=model.count_areas(TEXAS * 10)).region == ["Texas"]
    positions = np.random.default_rng(0).uniform((30, -100), (33, -96), (40, 2))
    assert Geocoder().fit(TEXAS * 10, positions).mentions([text]).region == ["Texas"]


def test_own_places_and_ignored_names_count_at_once():
    model = starter_model(with_own_places(["Hut Seven", "trench 9"], [46.5, 46.6], [8.0, 8.1], [0, 0], ["Geneva"]))
    found = model.mentions(["Hut Seven was cold, so we left trench 9 and drove from Geneva to Bern."])
    assert found.text == ["Hut Seven", "trench 9", "Bern"] and found.kind[:2] == ["own", "own"]
    assert found.lat[:2] == pytest.approx([46.5, 46.6], abs=1e-4) and found.confidence.min() > 0.7


def test_nothing_is_skipped_in_a_long_text():
    gazetteer = built_in()
    towns = np.flatnonzero((gazetteer.places.prominence > 5.8) & (gazetteer.places.types == 5))[:300]
    text = " ".join(f"We then drove to the city of {name}." for name in gazetteer.labels(towns)) * 10
    found = Geocoder().mentions([text])
    assert len(found.text) > 2800 and len(set(found.name)) > 270 and found.end[-1] > len(text) - 100


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match="2 areas for 1 texts"):
        Geocoder().mentions(["Oslo"], within=["NO", "SE"])
    with pytest.raises(InputError, match="Atlantisia"):
        Geocoder().mentions(["Oslo"], within="Atlantisia")
    assert list(Geocoder().mentions([]).records()) == []


PIECES = [
    "Paris",
    "Texas",
    "New York",
    "in",
    "St.",
    "W.Va.",
    "#",
    "@",
    ",",
    ".",
    "\n",
    "Krakowie",
    "東京",
    "市",
    "بدمشق",
]
PIECES += ["John", "Lake", "of", "12.3456 N 7.6543 E", "\ud800", "é", "", "us", "A" * 50]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=14).map(" ".join)


@seed(1)
@settings(max_examples=150, deadline=None)
@given(st.lists(TEXTS, max_size=4))
def test_mentions_are_in_order_and_the_same_in_any_batch(texts):
    model = starter_model()
    nobody = model.count_areas([])
    together = list(model.mentions(texts, others=nobody).records())
    alone = [row | {"id": i} for i, text in enumerate(texts) for row in model.mentions([text], others=nobody).records()]
    assert together == alone
    assert all(texts[row["id"]][row["start"] : row["end"]] == row["text"] != "" for row in together)
    assert all((a["id"], a["end"]) <= (b["id"], b["start"]) for a, b in zip(together, together[1:], strict=False))


@seed(2)
@settings(max_examples=100, deadline=None)
@given(st.lists(TEXTS, max_size=4))
def test_looking_for_unknown_names_changes_nothing_for_the_others(texts):
    named, every = (tag(tokenise(texts), built_in(), unknown) for unknown in (False, True))
    assert np.array_equal(named.place, every.place[every.names >= 0])


def test_threads_change_no_answer():
    texts = [f"{text} {'Nothing else happened that day. ' * 200}" for text in TEXAS * 30]
    assert list(Geocoder(n_jobs=2).mentions(texts).records()) == list(Geocoder().mentions(texts).records())
