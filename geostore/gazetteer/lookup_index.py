"""A gazetteer in, the rows from which SQL looks its names up out.

Rows come in batches. A batch has the rows' numbers, where each row's elements start, and columns of elements, which
the store cuts into one array a row.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from geostore.gazetteer import name_index, records
from geostore.gazetteer.gazetteer import Gazetteer
from geostore.grids.sphere import lat_lon
from geostore.text import characters
from geostore.text.hashing import find_all

# alembic/sql/70_name_keys.sql and 71_lookup.sql rely on these four.
_CHARACTERS_A_PAGE, _PLACES_A_PAGE = 128, 32
_STEPS_A_DEGREE, _STEPS_A_SCORE = 100_000, 100

_ENTRIES_A_BUCKET = 50  # at most, on average
_BATCH = 1 << 18
_BATCH_BITS = 6


class Batch(NamedTuple):
    numbers: np.ndarray
    starts: np.ndarray
    columns: dict[str, np.ndarray | pa.Array]


def bucket_shift(gazetteer: Gazetteer) -> int:
    """A name's bucket is its key, as a signed number, shifted right by this."""
    return 64 - (len(gazetteer.names.places) // _ENTRIES_A_BUCKET).bit_length()


def name_rows(gazetteer: Gazetteer) -> Iterator[Batch]:
    """For each bucket, every place that its names can mean, with a score and its areas. Derived forms are left out."""
    names, places, facts = gazetteer.names, gazetteer.places, gazetteer.borders.facts
    batches = (names.keys.view(np.int64) >> 64 - _BATCH_BITS).astype(np.int8)
    for batch in np.unique(batches):
        numbers = np.flatnonzero(batches == batch)
        numbers = numbers[find_all(names.table, names.keys[numbers]) == numbers]
        entries, owners = name_index.entries_of(names, numbers)
        is_kept = names.forms[entries] != name_index.DERIVED
        entries, owners = entries[is_kept], owners[is_kept]
        meant, forms, areas = names.places[entries], names.forms[entries], names.areas[entries]
        scores = np.rint(name_index.score_of(forms, places.prominence[meant]) * _STEPS_A_SCORE).astype(np.int16)
        _put_towns_first(places, owners, meant, forms, scores)
        # An area that is newer than the outlines holds the towns that GeoNames lists in it, which get a second entry.
        built = np.flatnonzero(meant < len(facts.listed))
        moved = built[facts.overruled[facts.listed[meant[built]]].any(axis=1) & (meant[built] >= gazetteer.area_count)]
        areas = np.vstack([areas, facts.listed[meant[moved]]])
        owners, meant = np.append(owners, owners[moved]), np.append(meant, meant[moved])
        scores = np.append(scores, scores[moved] - 1)
        areas[places.kinds[areas[:, records.COUNTY]] != records.COUNTY, records.COUNTY] = records.NOWHERE
        keys = names.keys[numbers].view(np.int64)[owners]
        order = np.argsort(keys)
        buckets, starts = np.unique(keys[order] >> bucket_shift(gazetteer), return_index=True)
        columns = {"keys": keys, "places": meant, "scores": scores}
        columns |= dict(zip(("counties", "regions", "countries"), areas.T, strict=True))
        yield Batch(buckets, np.append(starts, len(keys)), {name: column[order] for name, column in columns.items()})


def place_rows(gazetteer: Gazetteer) -> Iterator[Batch]:
    places = gazetteer.places
    for start in range(0, len(places.kinds), _BATCH):
        rows = slice(start, start + _BATCH)
        offsets = np.append(places.label_ends[start - 1] if start else 0, places.label_ends[rows])
        labels = pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(places.labels))
        lats, lons = (np.rint(each * _STEPS_A_DEGREE).astype(np.int32) for each in lat_lon(places.points[rows]))
        columns = {
            "names": labels,
            "kinds": pa.array(records.TYPES, pa.large_string()).take(places.types[rows]),
            "geonames_ids": places.geonames_ids[rows].astype(np.int32),
            "lats": lats,
            "lons": lons,
            "extents_km": places.extent_km[rows],
        }
        yield _paged(start, len(lats), _PLACES_A_PAGE, columns)


def character_rows() -> Iterator[Batch]:
    """What each character folds to, in the form that `geostore.name_letters` describes."""
    kinds, folded = (column[: characters.TABLE_END].astype(np.int64) for column in characters.characters())
    cases = [kinds == characters.SYLLABLE, kinds > characters.IGNORED, kinds == characters.IGNORED]
    yield _paged(0, len(kinds), _CHARACTERS_A_PAGE, {"letters": np.select(cases, [-folded, folded, 0], -1)})


def country_rows(gazetteer: Gazetteer) -> list[tuple[int, list[str], str | None]]:
    """Each country's place, its codes of two and three letters, and its English name."""
    import pycountry

    countries = np.flatnonzero(gazetteer.places.kinds[: gazetteer.area_count] == records.COUNTRY)
    long_codes = {country.alpha_2: country.alpha_3 for country in pycountry.countries}
    codes = [list(filter(None, (code, long_codes.get(code or "")))) for code in gazetteer.labels(countries)]
    return list(zip(countries.tolist(), codes, gazetteer.english_names(countries), strict=True))


def _paged(first: int, count: int, size: int, columns: dict[str, np.ndarray | pa.Array]) -> Batch:
    starts = np.arange(0, count, size)
    return Batch((first + starts) // size, np.append(starts, count), columns)


def _put_towns_first(
    places: records.Places, names: np.ndarray, meant: np.ndarray, forms: np.ndarray, scores: np.ndarray
) -> None:
    """Whoever looks up "Madrid" wants the city, though the region that is named after it has more people."""
    areas = np.flatnonzero(places.kinds[meant] <= records.REGION)
    towns = np.flatnonzero((forms == name_index.PRIMARY) & np.isin(meant, places.seats[meant[areas]]))
    town_scores = {(names[town], meant[town]): scores[town] for town in towns}
    for area in areas:
        if (score := town_scores.get((names[area], places.seats[meant[area]]))) is not None:
            scores[area] = min(scores[area], score - 1)
