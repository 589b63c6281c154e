from collections import Counter
from functools import partial
from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from geostore.methods.settings import Settings
from geostore.methods.tree.node_models import MARGIN_TO_LOG_ODDS, NodeProblem, log_prior
from geostore.methods.tree.node_models.dual_descent import fit_logistic, fit_quick_svm
from geostore.methods.tree.node_models.interpolation import fit_ngrams
from geostore.methods.tree.node_models.unigrams import fit_kl_divergence, fit_naive_bayes
from geostore.text.ngrams import character_symbols, count_ngrams, symbol_bits, token_symbols
from geostore.text.tokens import tokenise

END = None  # the boundary symbol
KINDS = {"characters": (character_symbols, ""), "tokens": (token_symbols, " ")}

sequences = st.lists(st.sampled_from("aaaabcé"), min_size=1, max_size=12)
children = st.lists(st.lists(sequences, min_size=1, max_size=3), min_size=2, max_size=4)


def events(sequence, order):
    ring = [*[END] * (order - 1), *sequence, *[END] * (order - 1)]
    return [(tuple(ring[at : at + order - 1]), ring[at + order - 1]) for at in range(len(ring) - order + 1)]


class Textbook:
    """The formula as it is written, with dictionaries."""

    def __init__(self, settings, texts_of_children):
        self.settings, self.uniform = settings, 0.5 ** symbol_bits(settings.order)
        self.children = list(map(self.followers, texts_of_children))
        self.node = self.followers([text for texts in texts_of_children for text in texts])

    def followers(self, texts):
        found = {}
        for context, symbol in (event for text in texts for event in events(text, self.settings.order)):
            for start in range(len(context) + 1):
                found.setdefault(context[start:], Counter())[symbol] += 1
        return found

    def probability(self, model, context, symbol):
        if 0 < self.settings.shared_above < sum(context in child for child in self.children):
            model = self.node
        if context:
            lower = self.probability(model, context[1:], symbol)
        else:
            lower = self.uniform if model is self.node else self.probability(self.node, (), symbol)
        seen = model.get(context)
        if seen and len(context) >= 6 and seen.total() == 1:
            return lower
        added = self.settings.smoothing * len(seen or ())
        return (seen[symbol] + added * lower) / (seen.total() + added) if seen else lower

    def log_probabilities(self, text):
        own = events(text, self.settings.order)
        return np.array([sum(log(self.probability(child, *event)) for event in own) for child in self.children])


def product_scores(kind, settings, texts_of_children, text):
    symbols, space = KINDS[kind]
    ends = np.cumsum([len(texts) for texts in texts_of_children])
    examples = symbols(tokenise([space.join(each) for texts in texts_of_children for each in texts]))
    fit = fit_ngrams(settings, examples, np.split(np.arange(ends[-1]), ends[:-1]))
    counts = dict(zip(*count_ngrams(symbols(tokenise([space.join(text)])), settings.order)[1:], strict=True))
    uses = np.repeat([counts.get(key, 0) for key in fit.keys], fit.sizes)
    return np.bincount(fit.children, uses * fit.weights.astype(float), len(ends))


@pytest.mark.parametrize("kind", KINDS)
def test_a_case_worked_out_by_hand(kind):
    # With $ as the boundary, one child has "aab$" and the other "b$". The node has a, b and $ twice each, so
    # P(x) = (2 + 3 / 2^31) / (6 + 3) = 2/9 for all three.
    #   first child:  P(b) = P($) = (1 + 3 * 2/9) / (4 + 3) = 5/21
    #                 P(b | $) = (0 + 5/21) / (1 + 1) = 5/42      P($ | b) = (1 + 5/21) / (1 + 1) = 13/21
    #   second child: P(b) = P($) = (1 + 2 * 2/9) / (2 + 2) = 13/36
    #                 P(b | $) = P($ | b) = (1 + 13/36) / (1 + 1) = 49/72
    settings, texts, expected = Settings(order=2), [["aab"], ["b"]], np.array([5 / 42 * 13 / 21, (49 / 72) ** 2])
    np.testing.assert_allclose(np.exp(Textbook(settings, texts).log_probabilities("b")), expected)
    shared_by_both = (2 / 9) ** 2
    np.testing.assert_allclose(np.exp(product_scores(kind, settings, texts, "b")) * shared_by_both, expected, rtol=3e-3)


@pytest.mark.parametrize(
    ("kind", "order", "tolerance"), [("characters", 3, 0.03), ("characters", 8, 0.1), ("tokens", 2, 0.03)]
)
@given(texts=children, text=sequences, shared_above=st.integers(0, 3), smoothing=st.sampled_from([0.5, 1.0, 6.0]))
def test_the_weights_add_up_to_a_model_whose_probabilities_sum_to_one(
    kind, order, tolerance, texts, text, shared_above, smoothing
):
    settings = Settings(order=order, shared_above=shared_above, smoothing=smoothing)
    textbook, known = Textbook(settings, texts), [*"abcé", END]
    for context, _ in events(text, settings.order):
        for child in textbook.children:
            unknown = textbook.probability(child, context, "z") * (1 / textbook.uniform - len(known))
            assert sum(textbook.probability(child, context, symbol) for symbol in known) + unknown == pytest.approx(1)
    expected, scores = textbook.log_probabilities(text), product_scores(kind, settings, texts, text)
    np.testing.assert_allclose(scores - scores[0], expected - expected[0], atol=tolerance)


def test_characters_are_code_points():
    assert character_symbols(tokenise(["", "Łód, 北京"])).columns.tolist() == list(map(ord, "Łód, 北京"))


def test_the_prior_adds_one_example_to_each_child():
    np.testing.assert_allclose(np.exp(log_prior(np.array([0, 0, 0, 1]), np.ones(4))), [4 / 6, 2 / 6])


def test_naive_bayes_and_kl_divergence_by_hand():
    # The children count (3, 1, 0) and (0, 1, 1), so the node's shares are (1/2, 1/3, 1/6). Half of each is mixed.
    counts = sparse.csr_matrix([[2.0, 0, 0], [1, 1, 0], [0, 1, 1]])
    problem = NodeProblem(Settings(), counts, np.array([0, 0, 1]), np.ones(3))
    expected = np.array([[5 / 8, 7 / 24, 1 / 12], [1 / 4, 5 / 12, 1 / 3]])
    for fit, bias in ((fit_naive_bayes(problem), np.log([3 / 5, 2 / 5])), (fit_kl_divergence(problem), [0, 0])):
        probabilities = np.exp(fit.weights.toarray()) * [1 / 4, 1 / 6, 1 / 12]
        np.testing.assert_allclose(probabilities, expected)
        np.testing.assert_allclose(probabilities.sum(axis=1), 1)
        np.testing.assert_allclose(fit.bias, bias)


@pytest.mark.parametrize(
    ("fit_node", "liblinear", "scale", "cost"),
    [
        *((fit_logistic, partial(LogisticRegression, solver="liblinear"), 1, cost) for cost in (1.0, 10.0)),
        *((fit_quick_svm, LinearSVC, MARGIN_TO_LOG_ODDS, cost) for cost in (0.3, 1.0, 3.0)),
    ],
)
def test_dual_descent_finds_liblinears_weights(cost, fit_node, liblinear, scale):
    chance = np.random.default_rng(0)
    vectors = sparse.csr_matrix(chance.random((210, 40)) * (chance.random((210, 40)) < 0.1))
    classes, reliability = np.arange(210) % 70, chance.uniform(0.5, 1, 210)
    settings = Settings(cost=cost, tolerance=1e-4, smallest_weight=0)
    fit = fit_node(NodeProblem(settings, vectors, classes, reliability))
    for child in (0, 69):
        peer = liblinear(C=cost, tol=1e-8).fit(vectors, classes == child, reliability)
        np.testing.assert_allclose(fit.weights.toarray()[child] / scale, peer.coef_[0], atol=5e-3)
        assert fit.bias[child] / scale == pytest.approx(peer.intercept_[0], abs=5e-3)
