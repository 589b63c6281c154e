"""Named sets of settings. What they leave out has the default in `Settings`."""

from typing import Any

METHOD_DEFAULTS: dict[str, dict[str, Any]] = {
    "ranked": {"method": "ranked"},
    "svm": {"method": "svm", "levels": (1, 4, 16, 64), "point": "similar", "similar_examples": 5, "held_out": 2000},
}

# Published methods see every word of every example, and give no radius.
_PUBLISHED = {"method": "svm", "terms": "words", "terms_per_document": 0, "examples_per_node": 0, "held_out": 0}

PRESETS: dict[str, dict[str, Any]] = {
    "thesis": _PUBLISHED
    | {
        "levels": (4, 64, 256, 1024),
        "weighting": "tfidf-icf",
        "tolerance": 1e-4,
        "smallest_weight": 0.005,
        "beam": 1,
        "point": "centre",
    },
}
