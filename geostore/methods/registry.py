"""The parts that a method is composed of, by setting and name. Each is imported when it is first used."""

from functools import cache
from pkgutil import resolve_name
from typing import Any

COMPONENTS = {
    "method": {
        "ranked": "geostore.methods.ranked.method:Ranked",
        "svm": "geostore.methods.descent:Descent",
    },
    "grid": {
        "healpix": "geostore.grids.healpix:Healpix",
    },
    "terms": {
        "words": "geostore.text.terms:count_words",
        "salient": "geostore.text.terms:count_salient",
    },
    "weighting": {
        "tfidf": "geostore.methods.weighting:TFIDF",
        "tfidf-icf": "geostore.methods.weighting:TFIDF_ICF",
        "local": "geostore.methods.weighting:LOCAL",
    },
    "node_model": {
        "svm": "geostore.methods.node_models.svm:fit_svm",
    },
    "point": {
        "centre": "geostore.methods.points:cell_centre",
        "centroid": "geostore.methods.points:examples_centroid",
        "similar": "geostore.methods.points:similar_examples_midpoint",
    },
}


@cache
def component(setting: str, name: str) -> Any:
    return resolve_name(COMPONENTS[setting][name])
