import numpy as np
import pytest

from geostore.arrays import pack
from geostore.grids.sphere import EARTH_KM, unit_vectors
from geostore.methods.model import Model, compile_model
from geostore.methods.ranked.mixture import Mixture, likelihood_gradient, mixture_of, probabilities_within
from geostore.methods.settings import choose_settings
from geostore.methods.training.compare_versions import compare_models
from geostore.methods.training.corpus import Corpus
from geostore.methods.training.folds import Fold
from geostore.methods.training.in_memory import MemoryWorkspace
from geostore.methods.training.steps import count_changes, summary
from geostore.methods.training.suspect_examples import find_suspect_examples
from geostore.methods.training.workspace import Examples, Inventory


@pytest.fixture(params=["ranked", "svm"])
def settings(request):
    return choose_settings(request.param, held_out=400)


def examples_of(texts, positions, **columns):
    return Examples.numbered(texts, *np.array(positions, float).T, 0)._replace(**columns)


def train(settings, examples, workspace=None, **options):
    workspace = workspace or MemoryWorkspace()
    workspace.train(settings, examples, **options)
    return workspace, Model(settings, compile_model(settings, workspace))


def test_a_new_word_in_a_new_cell_is_learnt_and_other_nodes_are_shared(settings, world):
    workspace, _ = train(settings, examples_of(*world[:1000]))
    before = set(workspace.nodes())
    grown = examples_of([*world.texts[:1000], "ulmo ferrule depot"], [*world.positions[:1000], (-77.8, 166.7)])
    assert count_changes(workspace, Inventory(grown.keys, grown.revisions)) == 1
    _, model = train(settings, grown, workspace)
    assert model.locate(["the ulmo ferrule depot"]).lat[0] == pytest.approx(-77.8, abs=0.01)
    assert summary(workspace)["generation"] == 1
    assert 1 <= len(set(workspace.nodes()) - before) <= 2 < len(before)


def test_a_moved_example_is_followed_and_a_deleted_one_forgotten(settings, world):
    texts, positions = [*world.texts[:600], "ulmo depot", "yarrow quay"], [*world.positions[:600], (70, 30), (75, 90)]
    workspace, _ = train(settings, examples_of(texts, positions))
    changed = examples_of(texts[:-1], [*positions[:600], (-70, -30)], revisions=np.arange(601) // 600)
    assert count_changes(workspace, Inventory(changed.keys, changed.revisions)) == 2
    answers = train(settings, changed, workspace)[1].locate(texts[600:])
    assert answers.lat[0] == pytest.approx(-70, abs=0.01)
    assert not answers.lat[1] > 70
    assert summary(workspace)["generation"] == 1


def test_enough_changes_bring_a_full_training_equal_to_a_fresh_one(settings, world):
    workspace, _ = train(settings, examples_of(*world[:500]))
    generations = []
    for size in (540, 580, 620):
        train(settings, examples_of(*world[:size]), workspace)
        generations.append(summary(workspace)["generation"])
    assert generations == [1, 2, 0]
    fresh, _ = train(settings, examples_of(*world[:620]))
    assert pack(compile_model(settings, workspace)) == pack(compile_model(settings, fresh))


def test_a_hidden_example_leaves_the_explanation(settings, world):
    _, model = train(settings, examples_of(*world[:500]))
    assert model.explain(world.texts[7])["similar"][0]["key"] == 7
    model.hide(np.array([7]))
    assert 7 not in [example["key"] for example in model.explain(world.texts[7])["similar"]]


def test_duplicates_share_a_fold(world):
    texts = [*world.texts[:200], *(text.upper() + "!" for text in world.texts[:200])]
    workspace, model = train(choose_settings("svm"), examples_of(texts, np.tile(world.positions[:200], (2, 1))))
    hidden = Fold(0, 0.25).hides(Corpus.read(model.fitted.settings, workspace))
    assert hidden.any()
    assert hidden[:200].tolist() == hidden[200:].tolist()


def test_held_out_errors_have_not_seen_their_examples(settings, world):
    shuffled = np.random.default_rng(0).permutation(world.positions[:600])
    assert summary(train(settings, examples_of(world.texts[:600], shuffled))[0])["median_km"] > 2000


def test_a_model_spoilt_by_bad_examples_is_clearly_worse(settings, world):
    good = train(settings, examples_of(*world[:500]))[0]
    more = train(settings, examples_of(*world[:700]))[0]
    wrong = np.vstack([world.positions[:500], world.positions[500:, ::-1].clip(-80, 80)])
    spoilt = train(settings, examples_of(world.texts, wrong))[0]
    assert not compare_models(good, more).clearly_worse
    assert compare_models(good, spoilt).clearly_worse


def test_slips_and_pile_ups_are_found(world):
    positions = world.positions[:1000].copy()
    slipped = int(np.argmax(np.abs(positions[:100, 1])))
    positions[slipped, 1] *= -1
    texts = [*world.texts[:1000], "Bindlach is a village near Bayreuth, Bavaria.", *(f"note {i}" for i in range(12))]
    examples = examples_of(texts, [*positions, (11.61, 49.98), *[(5, 5)] * 12])
    doubts = find_suspect_examples(train(choose_settings(), examples)[1], [examples])
    reasons = {doubt.key: doubt.reason for doubt in doubts}
    assert reasons.pop(slipped) == "the longitude has the wrong sign"
    assert reasons.pop(1000) == "latitude and longitude are swapped"
    assert reasons.pop(1001) == "12 examples share this exact point"
    assert len(reasons) < 10


def test_the_probability_of_a_circle_matches_sampling():
    rng, spread_km, offset_km, radius_km = np.random.default_rng(0), 20.0, 30.0, 40.0
    distances_km, angles = spread_km * np.sqrt(rng.random(200_000) ** -0.5 - 1), rng.uniform(0, 2 * np.pi, 200_000)
    sampled = np.mean(np.hypot(distances_km * np.cos(angles) - offset_km, distances_km * np.sin(angles)) < radius_km)
    candidate, centre = unit_vectors(np.zeros(2), np.degrees([0, offset_km / EARTH_KM])).astype("f4")
    mixture = Mixture(candidate.reshape(1, 3, 1), np.ones((1, 1), "f4"), np.full((1, 1), spread_km**2, "f4"))
    assert probabilities_within(mixture, centre[None], np.array([radius_km]))[0] == pytest.approx(sampled, abs=0.005)


def test_the_rankers_gradient_is_that_of_its_likelihood():
    rng = np.random.default_rng(0)
    truth, *candidates = unit_vectors(*rng.normal(10, 0.2, (2, 5)))
    points, outputs = np.array(candidates).T[None], rng.normal(0, 0.5, (1, 4, 4))

    def loss(outputs):
        _, beliefs, spreads = mixture_of(points, outputs)
        squared_km = ((points.repeat(2, axis=2) - truth[:, None]) ** 2).sum(axis=1) * EARTH_KM**2
        return -np.log((beliefs * spreads**2 / (spreads + squared_km) ** 3).sum())

    numeric = [(loss(outputs + 1e-6 * step) - loss(outputs)) / 1e-6 for step in np.eye(16).reshape(16, 1, 4, 4)]
    assert likelihood_gradient(mixture_of(points, outputs), truth[None]).ravel() == pytest.approx(numeric, abs=1e-4)


@pytest.mark.parametrize(
    "chosen",
    [{}, {"method": "svm", "weighting": "local", "grid": "kdtree", "levels": "2,4,6"}, {"preset": "htm-tokens"}],
)
def test_a_training_that_is_split_for_many_workers_gives_the_same_model(chosen, world, monkeypatch):
    monkeypatch.setattr("geostore.methods.training.shares._SMALLEST_SHARE", 150)
    monkeypatch.setattr("geostore.methods.training.stages._CHEAPEST_BATCH", 1000)
    settings, examples = choose_settings(**chosen, held_out=60), examples_of(*world[:500])
    whole, split = (train(settings, examples, split=split)[0] for split in (False, True))
    assert len(split.names()) == len(whole.names()) + 2
    assert pack(compile_model(settings, split)) == pack(compile_model(settings, whole))
    assert summary(split) == summary(whole)
