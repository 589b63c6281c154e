import copy
import pickle
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from geostore import Geocoder, GeostoreError
from geostore.methods.ranked.place_names.reader import PlaceNameReader

PHRASES = st.sampled_from(["Paris", ", TX", "3 km north of ", "Peru", "北京", "\n", "Andean", " ", "1,5 mi SE of "])


def test_unseen_texts_land_on_their_sites_within_their_radius(trained_geocoder, world):
    test = world[1500:]
    answers = trained_geocoder.locate(test.texts)
    errors_km = test.errors_km(np.column_stack([answers.lat, answers.lon]))
    assert np.median(errors_km) < 2.5
    assert 0.85 <= np.mean(errors_km <= answers.radius_km) <= 0.96
    assert trained_geocoder.score(test.texts, test.positions) == pytest.approx(-np.median(errors_km), rel=1e-3)


@given(texts=st.lists(st.lists(PHRASES | st.text(max_size=8), max_size=8).map("".join), max_size=5))
def test_any_text_gets_a_whole_answer_or_a_reason_whatever_its_batch(trained_geocoder, world, texts):
    texts = [*texts, world.texts[0] + "".join(texts)]
    together = trained_geocoder.locate(texts)
    for i, text in enumerate(texts):
        assert np.isnan(together.lat[i]) == np.isnan(together.radius_km[i]) == (together.note[i] is not None)
        for alone, batched in zip(trained_geocoder.locate([text]), together, strict=True):
            np.testing.assert_array_equal(alone[0], batched[i])
    assert together.note[-1] is None or texts[-1] != world.texts[0]


def test_no_evidence_gives_no_point(trained_geocoder):
    answers = trained_geocoder.locate(["", "  \n", "fhtr mmnnp ujjy"])
    assert np.isnan(answers.lat).all()
    assert answers.note == ["the text is empty", "the text is empty", "nothing in the text is known"]


def test_vague_answers_are_withheld(trained_geocoder, world):
    answers = trained_geocoder.locate(world.texts[1500:1503], max_radius_km=0.001)
    assert np.isnan(answers.lat).all()
    assert "over the limit of 0.001 km" in answers.note[0]


def test_the_explanation_names_the_site_words_and_examples(trained_geocoder, world):
    text = "é " + world.texts[600]
    explanation = trained_geocoder.explain(text)
    assert explanation["words"][0]["text"].split()[0] in text.split()[1:5]
    assert all(text[word["start"] : word["end"]] == word["text"] for word in explanation["words"])
    assert explanation["similar"][0]["key"] == 600


def test_threads_and_pickling_change_no_answer(trained_geocoder, world):
    loaded = pickle.loads(pickle.dumps(trained_geocoder)).set_params(n_jobs=2)
    np.testing.assert_array_equal(loaded.predict(world.texts), trained_geocoder.predict(world.texts))


@pytest.mark.parametrize("method", ["ranked", "svm"])
def test_threads_train_the_same_model(world, method):
    one, several = (Geocoder(method, n_jobs=n).fit(world.texts[:600], world.positions[:600]) for n in (1, 3))
    np.testing.assert_array_equal(one.predict(world.texts), several.predict(world.texts))


def test_threads_do_not_take_turns_at_their_batches(trained_geocoder, world, monkeypatch):
    both_inside, read = threading.Barrier(2, timeout=20), PlaceNameReader.read
    monkeypatch.setattr(PlaceNameReader, "read", lambda *arguments: (both_inside.wait(), read(*arguments))[1])
    assert np.isfinite(copy.copy(trained_geocoder).set_params(n_jobs=2).predict(world.texts[:20])).all()


def test_it_works_in_a_pipeline_under_grid_search(world):
    pipeline = make_pipeline(FunctionTransformer(lambda texts: [text.upper() for text in texts]), Geocoder("svm"))
    grid = {"geocoder__point": ["centre", "similar"]}
    search = GridSearchCV(clone(pipeline), grid, cv=2).fit(world.texts[:600], world.positions[:600])
    assert search.best_params_ == {"geocoder__point": "similar"}


def test_the_thesis_preset_answers_with_the_centre_of_a_leaf(world):
    import healpy

    geocoder = Geocoder(preset="thesis").fit(world.texts[:500], world.positions[:500])
    lat, lon = geocoder.predict(world.texts[1500:1550]).T
    centre_lon, centre_lat = healpy.pix2ang(1024, healpy.ang2pix(1024, lon, lat, True, True), True, True)
    assert geocoder.settings_.levels == (4, 64, 256, 1024)
    assert np.column_stack([lat, lon % 360]) == pytest.approx(np.column_stack([centre_lat, centre_lon]), abs=1e-5)


@pytest.mark.parametrize("options", [{}, {"method": "svm"}, {"preset": "thesis"}])
@pytest.mark.parametrize("texts", [["the kiln yard"], ["the kiln yard", "the dye works", ""]])
def test_one_example_or_one_cell_still_trains(options, texts):
    found = Geocoder(**options).fit(texts, [(48.2, 16.37)] * len(texts)).predict(["the kiln yard"])
    assert found[0] == pytest.approx((48.2, 16.37), abs=0.06)


@pytest.mark.parametrize("method", ["ranked", "svm"])
def test_texts_without_spaces_are_learnt(method):
    texts = ["青瓷窑场出土的碗", "窑场旁的青瓷碎片", "捕鲸码头的旧仓库", "码头上的捕鲸船"]
    geocoder = Geocoder(method).fit(texts, [(30, 120), (30, 120), (-33, 151), (-33, 151)])
    assert geocoder.predict(["窑场出土的青瓷", "捕鲸码头旧仓库"]) == pytest.approx(
        np.array([(30, 120), (-33, 151)]), abs=0.5
    )


def test_a_collection_in_one_city_is_answered_to_the_street(invent):
    city = invent(900, district_degrees=0.02, origin=(52.37, 4.9), seed=1)
    answers = Geocoder().fit(city.texts[:700], city.positions[:700]).locate(city.texts[700:])
    assert np.median(city[700:].errors_km(np.column_stack([answers.lat, answers.lon]))) < 0.05
    assert np.median(answers.radius_km) < 0.5


def test_vague_examples_count_less():
    texts, positions = ["the old tannery by the weir"] * 2, [(10, 10), (10.5, 10.5)]
    for uncertainty_km, expected in (([0, 500], 10), ([500, 0], 10.5)):
        found = Geocoder().fit(texts, positions, uncertainty_km).predict(texts[:1])
        assert found[0, 0] == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize(
    ("options", "texts", "y", "message"),
    [
        ({}, "one text", [(0, 0)], "as one list"),
        ({}, ["a", None], [(0, 0), (1, 1)], "Text 1 is None"),
        ({}, ["a"], [(120, 40)], "latitude, then longitude"),
        ({}, ["a", "b"], [(1, 1)], "for each of 2 texts"),
        ({"method": "magic"}, ["a"], [(1, 1)], "Choose from: ranked, svm"),
        ({"levels": (3, 9)}, ["a"], [(1, 1)], "powers of two"),
        ({"settings": {"beam": "wide"}}, ["a"], [(1, 1)], "beam takes a value like"),
    ],
)
def test_bad_input_names_its_cause(options, texts, y, message):
    with pytest.raises(GeostoreError, match=message):
        Geocoder(**options).fit(texts, y)
