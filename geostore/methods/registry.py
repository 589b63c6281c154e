"""The parts that a method is composed of, by setting and name. Each is imported when it is first used."""

from functools import cache
from pkgutil import resolve_name
from typing import Any

COMPONENTS = {
    "method": {
        "ranked": "geostore.methods.ranked.method:Ranked",
        "svm": "geostore.methods.tree.descent:Descent",
    },
    "grid": {
        "healpix": "geostore.grids.healpix:Healpix",
        "htm": "geostore.grids.triangular:TriangularMesh",
        "kdtree": "geostore.grids.kdtree:KdTree",
    },
    "terms": {
        "words": "geostore.text.terms:count_words",
        "salient": "geostore.text.terms:count_salient",
    },
    "weighting": {
        "tfidf": "geostore.methods.terms.weighting:TFIDF",
        "tfidf-icf": "geostore.methods.terms.weighting:TFIDF_ICF",
        "local": "geostore.methods.terms.weighting:LOCAL",
        "spread": "geostore.methods.terms.weighting:SPREAD",
        "spread-selection": "geostore.methods.terms.weighting:SPREAD_SELECTION",
        "counts": "geostore.methods.terms.weighting:COUNTS",
    },
    "node_model": {
        "svm": "geostore.methods.tree.node_models.svm:fit_svm",
        "quick-svm": "geostore.methods.tree.node_models.dual_descent:fit_quick_svm",
        "logistic": "geostore.methods.tree.node_models.dual_descent:fit_logistic",
        "naive-bayes": "geostore.methods.tree.node_models.unigrams:fit_naive_bayes",
        "kl": "geostore.methods.tree.node_models.unigrams:fit_kl_divergence",
        "characters": "geostore.methods.tree.node_models.language_models:CharacterModels",
        "tokens": "geostore.methods.tree.node_models.language_models:TokenModels",
    },
    "point": {
        "centre": "geostore.methods.tree.points:cell_centre",
        "centroid": "geostore.methods.tree.points:examples_centroid",
        "likeliest": "geostore.methods.tree.points:likeliest_cells_midpoint",
        "neighbours": "geostore.methods.tree.points:neighbouring_cells_midpoint",
        "similar": "geostore.methods.tree.points:similar_examples_midpoint",
    },
}

# Node models that read a text in order. Each is also the method that descends its tree.
LANGUAGE_MODELS = [name for name, path in COMPONENTS["node_model"].items() if ".language_models:" in path]


@cache
def component(setting: str, name: str) -> Any:
    return resolve_name(COMPONENTS[setting][name])
