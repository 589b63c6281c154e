import pickle

import numpy as np
import pytest

from benchmarks import villages
from geostore import Geocoder
from geostore.errors import InputError
from geostore.grids.sphere import errors_km, unit_vectors
from geostore.methods.model import Model, compile_model
from geostore.methods.presets import PRESETS
from geostore.methods.registry import COMPONENTS
from geostore.methods.settings import choose_settings
from geostore.methods.terms.spread import geographic_spread
from geostore.methods.training.in_memory import MemoryWorkspace
from geostore.methods.training.steps import summary
from geostore.methods.training.workspace import Examples
from geostore.methods.tree.cell_tree import Leaves
from geostore.text.vectors import Rows


def texts_and_positions(rows):
    return [row["text"] for row in rows], np.array([(row["lat"], row["lon"]) for row in rows])


EXAMPLES = texts_and_positions(villages.notes(300, 30, "e", placed=True))
TESTS = texts_and_positions(villages.notes(60, 30, "t", placed=True))


def median_km(geocoder):
    return -geocoder.fit(*EXAMPLES).score(*TESTS)


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_learns_explains_and_declines_gibberish(preset):
    geocoder = Geocoder(preset=preset)
    assert median_km(geocoder) < 40
    assert np.isnan(geocoder.predict(["", "qqqj xzzt"])).all()
    deciding = [word["text"] for word in geocoder.explain(TESTS[0][0])["words"][:2]]
    assert villages.village(0)[0] in deciding
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(geocoder)).predict(TESTS[0]), geocoder.predict(TESTS[0]))


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("texts", [["Lonely mill"], ["Lonely mill", "...", "x"]])
def test_every_preset_trains_on_next_to_nothing(preset, texts):
    geocoder = Geocoder(preset=preset, point="centroid").fit(texts, [(10, 20 + 40 * i) for i in range(len(texts))])
    assert np.isfinite(geocoder.predict(["Lonely mill"])).all()


@pytest.mark.parametrize("node_model", COMPONENTS["node_model"])
@pytest.mark.parametrize(("grid", "levels"), [("healpix", (2, 512)), ("htm", (1, 10)), ("kdtree", (2, 6))])
def test_any_node_model_goes_with_any_grid(node_model, grid, levels):
    settings = {"node_model": node_model, "grid": grid, "held_out": 30}
    assert median_km(Geocoder("svm", levels=levels, settings=settings)) < 10


@pytest.mark.parametrize(
    ("setting", "name"), [(key, name) for key in ("weighting", "point") for name in COMPONENTS[key]]
)
def test_every_weighting_and_point(setting, name):
    assert median_km(Geocoder("svm", levels=(4, 512), settings={setting: name, "held_out": 0})) < 12


def test_midpoints_weigh_cells_by_probability_and_neighbours_leave_out_the_far():
    positions = [(0.3, 0.0), (1.0, 0.7), (0.3, 40.0)]
    fitted = Geocoder("svm", levels=(64,)).fit(["aa", "bb", "cc"], positions).model_.fitted
    numbers = (unit_vectors(*np.array(positions).T) @ fitted.leaves.centres.T).argmax(axis=1)
    leaves, centres = Leaves(numbers[None], np.array([[0.5, 0.3, 0.2]])), fitted.leaves.centres[numbers]
    for point, weights in (("likeliest", [0.5, 0.3, 0.2]), ("neighbours", [0.5, 0.3, 0])):
        expected = weights @ centres / np.linalg.norm(weights @ centres)
        np.testing.assert_allclose(choose_settings(point=point).component("point")(fitted, None, leaves)[0], expected)


def test_spread_is_groups_of_touching_cells_over_the_fullest():
    lat, lon = np.array([(0.5, 179.5), (0.5, 179.6), (1.5, -179.5), (40.5, 3.5), (89.9, 0.5), (0.5, 179.7)]).T
    postings = Rows(np.array([0, 3, 9, 10, 10]), np.array([0, 1, 2, 0, 1, 2, 3, 4, 5, 3], np.int32), np.empty(0, "f4"))
    assert geographic_spread(postings, unit_vectors(lat, lon)).tolist() == [1 / 2, 3 / 3, 1, 0]


def test_class_weights_give_a_rare_cell_its_due():
    texts, positions = ["old mill"] * 4 + ["new road"] * 40 + ["old mill"] * 2, [(10, 10)] * 44 + [(-40, 100)] * 2
    for balance, lat in ((0, 10), (1, -40)):
        geocoder = Geocoder("svm", settings={"balance": balance, "held_out": 0, "tolerance": 0.001})
        assert geocoder.fit(texts, positions).predict(["old mill"])[0, 0] == pytest.approx(lat, abs=0.01)


@pytest.mark.parametrize("preset", ["htm-characters", "htm-tokens", "flat-kl", "kdtree-logistic"])
def test_incremental_training_learns_a_new_village_and_forgets_a_deleted_one(preset):
    def train(keys):
        texts, positions = texts_and_positions([rows[key] for key in keys])
        unknown, corrected = np.full(len(keys), np.nan), np.zeros(len(keys), bool)
        workspace.train(settings, Examples(keys, np.zeros_like(keys), texts, *positions.T, unknown, corrected))
        return Model(settings, compile_model(settings, workspace))

    rows = villages.notes(300, 30, "e", placed=True) + villages.notes(25, 1, "n", placed=True, first_village=500)
    settings, workspace = choose_settings(preset=preset, point="similar"), MemoryWorkspace()
    train(np.arange(300))
    answers = train(np.array([key for key in range(325) if key % 30 or key >= 300])).locate(
        [rows[-1]["text"], *TESTS[0]]
    )
    error_km = errors_km(*np.vstack([villages.village(500)[1:], TESTS[1]]).T, answers.lat, answers.lon)
    assert summary(workspace)["generation"] == 1
    assert error_km[0] < 3 < error_km[1]
    assert np.median(error_km) < 3


@pytest.mark.parametrize("settings", [{"node_model": "tokens"}, {"order": 10}, {"smoothing": 0}, {"balance": "nan"}])
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError, match=str(next(iter(settings))).replace("_", " ")):
        choose_settings(**settings)
