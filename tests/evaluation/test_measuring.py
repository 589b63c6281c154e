import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from geostore.errors import InputError
from geostore.evaluation.candidates import candidates, named_settings, parse_choices
from geostore.evaluation.documents import Document
from geostore.evaluation.experiments import texts_for
from geostore.evaluation.metrics import error_figures, mean_interval, paired_figures, radius_figures
from geostore.evaluation.report.charts import Line
from geostore.evaluation.report.evaluation_page import _tail
from geostore.evaluation.report.maps import View, backdrop_definition
from geostore.evaluation.results import level_label
from geostore.evaluation.splits import given_split, seeded_split
from geostore.evaluation.trials import Trial

ERRORS_KM = np.random.default_rng(1).lognormal(3, 1.5, 400)


def document(text, group="", **fields):
    return Document(text, "", text, 1.0, 2.0, group=group)._replace(**fields)


@given(
    rows=st.lists(st.tuples(st.integers(0, 30), st.sampled_from(["", "", "a", "b", "c"]), st.booleans()), max_size=50),
    seed=st.integers(0, 9),
    folds=st.sampled_from([None, 2, 3]),
)
def test_duplicates_and_groups_stay_on_one_side_in_any_order(rows, seed, folds):
    documents = [document(f"NOTE {n}!" if shouts else f"note {n}", group) for n, group, shouts in rows]
    documents += [document(text) for text in ("one", "two", "three")]
    sides = seeded_split(documents, seed, 0.3, folds).folds
    assert len(set(sides)) == (folds or 2)
    for (n, group, _), side in zip(rows, sides, strict=False):
        kin = [row for row, other in enumerate(rows) if other[0] == n or (group and other[1] == group)]
        assert set(sides[kin]) == {side}
    np.testing.assert_array_equal(seeded_split(documents[::-1], seed, 0.3, folds).folds[::-1], sides)


def test_the_share_is_met_and_the_seed_matters():
    documents = [document(f"note {n}") for n in range(200)]
    first, second = (seeded_split(documents, seed, 0.25).tested for seed in (0, 1))
    assert len(first) == len(second) == 50
    assert set(first) != set(second)


def test_one_group_cannot_be_split():
    with pytest.raises(InputError, match="neither duplicates nor of one group"):
        seeded_split([document("one", "a"), document("two", "a")], 0)


def test_a_test_file_has_its_duplicates_named_and_its_groups_left_out():
    split = given_split([document("Café"), document("two", "a")], [document("cafe."), document("three", "a")])
    assert (split.duplicated, split.left_out, len(split.documents)) == (["cafe."], 1, 3)


def test_intervals_agree_with_scipy():
    figures = error_figures(ERRORS_KM, np.arange(400))
    assert figures["mean_interval_km"] == pytest.approx(stats.ttest_1samp(ERRORS_KM, 0).confidence_interval(), abs=0.05)
    peer = stats.bootstrap((ERRORS_KM,), np.median, method="percentile", random_state=0).confidence_interval
    assert figures["median_interval_km"] == pytest.approx(peer, rel=0.03)


def test_copies_of_a_document_do_not_narrow_an_interval():
    alone = mean_interval(ERRORS_KM, np.arange(400))
    assert mean_interval(ERRORS_KM.repeat(5), np.arange(400).repeat(5)) == pytest.approx(alone)
    assert error_figures(np.array([3.0]), np.array([0]))["median_interval_km"] is None


def test_a_paired_difference_sees_a_small_steady_loss():
    figures = paired_figures(ERRORS_KM + 0.5, ERRORS_KM, np.arange(400))
    assert figures["mean_interval_km"] == figures["median_interval_km"] == [0.5, 0.5]


def test_shares_include_their_bound_and_coverage_counts_stated_radii():
    error_km = np.array([1.0, 10, 161, 10_000])
    figures = error_figures(error_km, np.arange(4)) | radius_figures(error_km, np.array([2, 9, 161, np.nan]))
    assert [figures[f"within_{km}_km"] for km in (1, 10, 161, 1000)] == [0.25, 0.5, 0.75, 0.75]
    assert figures["radius_coverage"] == 0.6667


@pytest.mark.parametrize(
    ("experiment", "words"),
    [
        ("plain", "Zorb Mill (ruin) A façade near São Paulo and Quil Hall"),
        ("no-titles", ") A façade near São Paulo and"),
        ("anchors-only", "the mill"),
        ("contexts-only", "walk to the mill in Lisbon"),
        ("contexts-only+no-places", "walk to the mill in"),
        ("anchors", "Zorb Mill (ruin) A façade near São Paulo and Quil Hall the mill"),
    ],
)
def test_text_experiments(experiment, words):
    links = {"anchors": "the mill", "anchor_contexts": "walk to the mill in Lisbon"}
    mill = document("A façade near São Paulo and Quil Hall", title="Zorb Mill (ruin)", **links)
    assert texts_for(experiment, [mill, document("Other", title="Quil Hall, Ohio")])[0].split() == words.split()


def test_place_names_go_and_other_words_stay():
    documents = [document("a façade near São Paulo, Brazil"), document("it rained in New Zealand")]
    assert texts_for("no-places", documents) == ["a façade near , ", "it rained in "]


def test_every_combination_is_a_candidate():
    found = candidates(named_settings(["svm"], []), parse_choices(["levels=4/64,8", "beam=2"]), ["plain", "no-places"])
    assert [each.name for each in found[:2]] == ["svm levels=4/64 beam=2", "svm levels=4/64 beam=2 no-places"]
    assert [each.settings.levels for each in found] == [(4, 64), (4, 64), (8,), (8,)]


def test_an_inland_map_has_names_regions_and_a_scale():
    drawn = backdrop_definition(View.around(np.array([38.0, 41.0]), np.array([-106.0, -100.0])))
    assert all(part in drawn for part in (">Denver<", 'class="regions" d="M', ">100 km<"))


def test_the_tail_ends_at_the_worst_error():
    error_km, km = np.array([1.0, 2, 4, 128]), np.array([1.0, 10, 100, 1000])
    tail = _tail(Line(0, "", km, np.array([0.25, 0.75, 0.75, 1])), error_km)
    assert (tail.x.tolist(), tail.y.tolist()) == ([1, 10, 100, 128], [0.75, 0.25, 0.25, 0.25])


def test_the_worst_misses_begin_with_the_unlocated_and_leave_room_for_the_rest():
    answers = np.vstack([np.zeros((20, 3)), np.full((8, 3), np.nan)])
    trial = Trial("", None, answers, np.append(np.arange(20.0), [10_000] * 8), None)
    assert trial.worst_misses().tolist() == [20, 21, 22, 23, 24, 19, 18, 17, 16, 15]


def test_a_level_has_its_cell_size():
    levels = [("healpix", 4), ("healpix", 1024), ("htm", 8), ("kdtree", 6)]
    assert [level_label(*each) for each in levels] == [
        "4 (1,600 km)",
        "1024 (6.4 km)",
        "8 (31 km)",
        "6 (up to 64 cells)",
    ]


def test_a_map_of_fiji_is_not_a_map_of_the_world():
    lat, lon = np.array([-17.0, -18.0]), np.array([178.0, -179.0])
    view = View.around(lat, lon)
    (west, _), (east, _) = view.place(lat, lon)
    assert view.width_degrees < 10
    assert 0 < west < east < 1000
    assert len(view.outlines("land"))


def test_near_duplicates_of_one_point_stay_in_one_fold():
    texts = [f"{n} mi N of town{n} by creek{n}, oak woods; no. {copy}" for n in range(30) for copy in range(100, 105)]
    together = [document(text, lat=float(row // 5)) for row, text in enumerate(texts)]
    assert (np.ptp(seeded_split(together, 0, folds=5).folds.reshape(30, 5), axis=1) == 0).all()
    apart = [document(text, lat=row / 10) for row, text in enumerate(texts)]
    assert len(set(seeded_split(apart, 0, folds=5).kin)) == 150


def test_coverage_is_given_for_each_band_of_radius():
    bands = radius_figures(np.array([9.0, 1, 1, 1, 1]), np.array([2, 5, 30, 900, np.nan]))["radius_bands"]
    assert [tuple(band.values()) for band in bands] == [(5, 2, 0.5), (50, 1, 1), (500, 0, None), (None, 1, 1)]
