"""Texts and their rows' areas in, a note out for each text that clearly lies somewhere else."""

from collections.abc import Sequence

import numpy as np

from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.name_index import ALTERNATE, PRIMARY, entries_of
from geostore.gazetteer.records import CONTINENT, COUNTRY, NOWHERE, REGION, TOWN
from geostore.gazetteer.row_areas import RowAreas
from geostore.grids.sphere import arc_km, unit_vectors
from geostore.mentions import roles
from geostore.mentions.coordinates.finding import Positions
from geostore.mentions.offsets.finding import NO_OFFSET, SIDE, find_offsets
from geostore.mentions.tagging import tag
from geostore.text.tokens import Tokens, unpack_text

_SURE_NAME = 0.7
_WELL_KNOWN = 5.5  # the prominence below which a name is as likely some hamlet or creek that no gazetteer lists
_CLEARLY_OUTSIDE_KM = 50.0


def contradictions(
    gazetteer: Gazetteer, tokens: Tokens, positions: Positions, rows: Sequence[RowAreas], answers: np.ndarray
) -> list[str | None]:
    notes: list[str | None] = [None] * len(rows)
    areas = np.array([row.area for row in rows], np.int32)
    found = _names_outside(gazetteer, tokens, rows, areas)
    is_unused = arc_km(unit_vectors(positions.lat, positions.lon), answers[positions.texts]) > (
        positions.precision_km + _CLEARLY_OUTSIDE_KM / 2
    )
    for text in set(positions.texts[positions.is_sure]) - set(positions.texts[~is_unused]):
        found[text] = "the position in the text"
    texts = np.array([text for text in found if areas[text] != NOWHERE], int)
    for text, area in zip(texts, gazetteer.english_names(areas[texts]), strict=True):
        notes[text] = f"{found[text]} is outside {area}, which the row names"
    return notes


def _names_outside(gazetteer: Gazetteer, tokens: Tokens, rows: Sequence[RowAreas], areas: np.ndarray) -> dict[int, str]:
    """For each text that has one, a well-known name none of whose places is in or near the text's area."""
    places, spans = gazetteer.places, tag(tokens, gazetteer)
    offsets = find_offsets(tokens, spans.starts, spans.first, spans.last)
    # "100 km N of Perth" and "between Reno and Elko" may lead out of the area.
    is_plain = np.isin(offsets.kinds, (NO_OFFSET, SIDE)) & (spans.roles[:, roles.NAME] > _SURE_NAME)
    chosen = np.flatnonzero(is_plain & (spans.run_last - spans.run_first <= spans.last - spans.first))
    texts = np.searchsorted(spans.starts, chosen, side="right") - 1
    entries, owners = entries_of(gazetteer.names, spans.names[chosen])
    meant, own = gazetteer.names.places[entries], areas[texts[owners]]
    kinds, reach_km = places.kinds[meant], gazetteer.borders.facts.reach_km[own]
    apart_km = arc_km(places.points[meant], places.points[own]) - reach_km - places.extent_km[meant]
    is_around = (places.areas[own] == meant[:, None]).any(axis=1) | (places.areas[meant] == own[:, None]).any(axis=1)
    is_near = is_around | (apart_km < _CLEARLY_OUTSIDE_KM) | (kinds == CONTINENT)
    forms = gazetteer.names.forms[entries]
    is_own_name = (forms == PRIMARY) | ((forms == ALTERNATE) & (kinds == COUNTRY))
    is_well_known = is_own_name & np.isin(kinds, (REGION, COUNTRY, TOWN)) & (places.prominence[meant] >= _WELL_KNOWN)
    near, well_known = (np.bincount(owners, each, len(chosen)) > 0 for each in (is_near, is_well_known))
    found: dict[int, str] = {}
    for text, span in zip(texts[well_known & ~near].tolist(), chosen[well_known & ~near], strict=True):
        name = unpack_text(tokens.data[tokens.spans[spans.first[span], 0] : tokens.spans[spans.last[span], 1]])
        if name not in rows[text].values:  # a column's own value has its own note
            found.setdefault(text, f"{name}, in the text,")
    return found
