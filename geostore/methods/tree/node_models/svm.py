"""One-against-rest linear SVM."""

import warnings
from threading import Lock

import numpy as np
import sklearn
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from geostore.methods.tree.node_models import MARGIN_TO_LOG_ODDS, LinearFit, NodeProblem

_solver = Lock()  # liblinear has one random generator for the whole process


def fit_svm(problem: NodeProblem) -> LinearFit:
    settings = problem.settings
    svm = LinearSVC(C=settings.cost, tol=settings.tolerance, dual=True, random_state=settings.seed)
    with _solver, sklearn.config_context(assume_finite=True, skip_parameter_validation=True), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")  # usual in a cell with few examples
        svm.fit(problem.vectors, problem.children, problem.reliability)
    weights, bias = svm.coef_, svm.intercept_
    if len(bias) == 1:
        weights, bias = np.vstack([-weights, weights]), np.append(-bias, bias)
    kept = np.nonzero(np.abs(weights) > settings.smallest_weight)
    log_odds = sparse.coo_array((weights[kept] * MARGIN_TO_LOG_ODDS, kept), weights.shape)
    return LinearFit(log_odds, bias * MARGIN_TO_LOG_ODDS)
