"""Named sets of settings. What they leave out has the default in `Settings`."""

from typing import Any

METHOD_DEFAULTS: dict[str, dict[str, Any]] = {
    "ranked": {"method": "ranked"},
    "svm": {
        "method": "svm",
        "node_model": "svm",
        "weighting": "local",
        "terms_per_document": 40,
        "smallest_weight": 0.08,
        "balance": 0.5,
        "beam": 3,
        "point": "similar",
        "similar_examples": 5,
        "held_out": 2000,
    },
}

# Published methods see every word of every example, and give no radius.
_PUBLISHED = {"method": "svm", "terms": "words", "terms_per_document": 0, "examples_per_node": 0, "held_out": 0}

_THESIS = _PUBLISHED | {
    "node_model": "svm",
    "levels": (4, 64, 256, 1024),
    "weighting": "tfidf-icf",
    "tolerance": 1e-4,
    "smallest_weight": 0.005,
    "beam": 1,
    "point": "centre",
}
_LOGISTIC = {"node_model": "logistic", "tolerance": 0.05}
_MESH = _PUBLISHED | {"grid": "htm", "levels": (1, 8), "weighting": "tfidf", "beam": 1, "point": "centre"}
_CHARACTERS = _MESH | {"node_model": "characters", "order": 6, "smoothing": 6.0, "shared_above": 24}
_FLAT = _PUBLISHED | {"levels": (256,), "weighting": "counts", "beam": 1, "point": "centre", "shared_above": 2000}

PRESETS: dict[str, dict[str, Any]] = {
    "thesis": _THESIS,
    "thesis-tfidf": _THESIS | {"weighting": "tfidf"},
    "thesis-logistic": _THESIS | _LOGISTIC,
    "htm-characters": _CHARACTERS,
    "htm-tokens": _MESH | {"node_model": "tokens", "order": 2, "smoothing": 2.0},
    "htm-similar": _CHARACTERS | {"order": 8, "point": "similar", "similar_examples": 5},
    "flat-naive-bayes": _FLAT | {"node_model": "naive-bayes"},
    "flat-kl": _FLAT | {"node_model": "kl"},
    "kdtree-kl": _FLAT | {"node_model": "kl", "grid": "kdtree", "levels": (12,), "point": "centroid"},
    "kdtree-logistic": _THESIS
    | _LOGISTIC
    | {"grid": "kdtree", "levels": (4, 8, 12), "weighting": "tfidf", "cost": 10.0, "beam": 4, "point": "centroid"},
}
