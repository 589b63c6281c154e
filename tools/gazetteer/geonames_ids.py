"""python -m tools.gazetteer.geonames_ids MENTIONS: annotated news in, ids for landforms and parts of the world out.

No package has their GeoNames ids, but the annotators of the news gave some.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import orjson

from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.outlines import DATA
from geostore.gazetteer.records import CONTINENT, LANDFORM
from geostore.grids.sphere import arc_km, unit_vectors
from geostore.text.hashing import find_all
from geostore.text.tokens import phrase_keys
from tools.gazetteer.prominence import annotated


def main(folder: Path) -> None:
    gazetteer, votes = built_in(), defaultdict(Counter)
    places, names = gazetteer.places, gazetteer.names
    taken = set(places.geonames_ids[~np.isin(places.kinds, (CONTINENT, LANDFORM))].tolist())
    for _, _, toponyms in annotated(folder):
        for toponym, number in zip(
            toponyms, find_all(names.table, phrase_keys([each["name"] for each in toponyms])), strict=True
        ):
            id = int(toponym["geonames_id"] or 0)
            if id and id not in taken and number >= 0 and (toponym["feature"] or "L")[0] in "HLT":
                for place in names.places[names.starts[number] : names.starts[number + 1]][:1]:
                    away_km = arc_km(places.points[place], unit_vectors(toponym["lat"], toponym["lon"]))
                    if places.kinds[place] in (CONTINENT, LANDFORM) and away_km < 1.5 * places.extent_km[place]:
                        votes[place][id] += 1
    uses = Counter(gazetteer.labels(np.flatnonzero(np.isin(places.kinds, (CONTINENT, LANDFORM)))))
    labelled = zip(gazetteer.labels(np.array([*votes])), votes.values(), strict=True)
    ids = {label: counts.most_common(1)[0][0] for label, counts in labelled if uses[label] == 1}
    options = orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS | orjson.OPT_APPEND_NEWLINE
    (DATA / "geonames_ids.json").write_bytes(orjson.dumps(ids, option=options))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
