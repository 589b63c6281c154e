"""What is known of each place in, how often people mean it out.

The weights are a Poisson regression of how many annotated news articles name each place; `tools.gazetteer.prominence`
fits them. They are scaled so that an ordinary town's prominence is about its log population.
"""

import numpy as np
import orjson

from geostore.gazetteer.building.towns import Towns
from geostore.gazetteer.outlines import DATA
from geostore.gazetteer.records import CONTINENT, COUNTRY, COUNTY, LANDFORM, NOWHERE, REGION, TOWN, Places

WEIGHTS = DATA / "prominence.json"

_BELOW_NAMESAKE = 1.0
_BELOW_RENOWN = 0.5  # news names too few landforms to learn from, so theirs follows from how early a map shows them


def features(places: Places, towns: Towns) -> dict[str, np.ndarray]:
    kinds, numbers = places.kinds, np.arange(len(places.kinds))
    is_town, other_names, is_capital = kinds == TOWN, np.zeros(len(kinds)), np.zeros(len(kinds))
    other_names[is_town], is_capital[is_town] = np.log10(1 + towns.other_names), towns.is_capital
    return {
        "constant": np.ones(len(kinds)),
        "log population": places.log_population,
        "log other names": other_names,
        "capital": is_capital,
        "largest in its region": is_town & (places.seats[places.areas[:, REGION]] == numbers),
        "largest in its county": is_town & (places.seats[places.areas[:, COUNTY]] == numbers),
        "county": kinds == COUNTY,
        "region": (kinds == REGION) | (kinds == CONTINENT),
        "country": kinds == COUNTRY,
    }


def prominence(places: Places, towns: Towns, namesakes: np.ndarray) -> np.ndarray:
    """`namesakes` has for each area the town that it is named after, or NOWHERE. That name mostly means the town."""
    weights = orjson.loads(WEIGHTS.read_bytes())
    scores = np.asarray(sum(weights[name] * column for name, column in features(places, towns).items()), np.float32)
    scores = np.where(places.kinds == LANDFORM, places.log_population - np.float32(_BELOW_RENOWN), scores)
    areas = np.flatnonzero(namesakes != NOWHERE)
    scores[areas] = np.minimum(scores[areas], scores[namesakes[areas]] - _BELOW_NAMESAKE)
    return scores.clip(1)
