"""Packs' tables in, a gazetteer's arrays with those over the built-in places out.

Tables are taken one at a time, and names are ranked in shards, so that little memory is needed beyond the result.
"""

from collections.abc import Iterable
from tempfile import TemporaryFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geostore.arrays import Arrays
from geostore.gazetteer import name_index, records, spellings
from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.layers import NO_KEYS, Layer
from geostore.gazetteer.name_index import ALTERNATE, DERIVED, POSTCODE_KEY, PRIMARY, Spellings
from geostore.gazetteer.packs import features, matching, rows
from geostore.gazetteer.packs.shards import Shards
from geostore.gazetteer.records import COUNTRY, NOWHERE, Places
from geostore.grids.sphere import arc_km, centroids, unit_vectors
from geostore.text.tokens import pack_texts

_POSTCODES_A_STEP = 200_000
_POSTCODE_PROMINENCE = 2.0
# The least extent of a postcode. One of six characters or more is a street or a block in most countries.
_DISTRICT_KM, _BLOCK_KM, _BLOCK_CHARACTERS = 4.0, 1.5, 6
# Other names that are short, in capitals or in small letters are airport codes and machine transliterations.
_USABLE_OTHER_NAME = r"[^\x00-\x7f]|^[A-Z](?:[a-z].{2}|.[a-z].|.{2,}[a-z])"
_HAS_SHORT_FORM = r"\b(?:Sainte?|Ste?|Sankt|Sint|Mount|Mt|Mountains?|Fort|Ft|Township)\b| \("


def with_packs(packs: Iterable[Iterable[pa.Table]]) -> Arrays:
    """A place that is built in or in an earlier pack only gains the new names. Other names must follow their places."""
    with TemporaryFile() as file:
        merger = _Merger(Shards(file))
        for pack in packs:
            merger.ids.update()
            for table in pack:
                if table.num_rows:
                    merger.add(table)
        return merger.finish()


class _Merger:
    def __init__(self, shards: Shards) -> None:
        self._built_in = built_in()
        self._layer, self.ids = Layer(self._built_in.arrays), matching.Ids(self._built_in.places)
        countries = np.flatnonzero(self._built_in.places.kinds == COUNTRY)
        self._country_codes = pa.array(self._built_in.labels(countries))
        self._countries = np.append(countries, NOWHERE)
        self._shards = shards
        self._postcodes: list[pa.RecordBatch] = []

    def add(self, table: pa.Table) -> None:
        ways = {"places": self._add_places, "other_names": self._add_names, "postcodes": self._postcodes.append}
        for batch in table.combine_chunks().to_batches():
            ways[rows.kind_of(table)](batch)

    def finish(self) -> Arrays:
        if self._postcodes:
            self._add_postcodes(pa.Table.from_batches(self._postcodes))
        del self.ids
        pa.default_memory_pool().release_unused()
        self._layer.add_names(self._shards)
        return self._layer.arrays

    def _add_places(self, table: pa.RecordBatch) -> None:
        names, others = table["name"], table["other_names"]
        described = features.describe(
            table["feature"], table["population"].to_numpy(), others.value_lengths().to_numpy()
        )
        points = unit_vectors(table["lat"].to_numpy(), table["lon"].to_numpy())
        new = self._places(points, table["country"], table["id"].to_numpy(), described)
        spelt, beginnings = _spell(names, others)
        numbers = matching.with_same_id(self.ids, self._layer.places, new)
        numbers = np.where(numbers == NOWHERE, matching.with_same_name(self._built_in, new, spelt), numbers)
        is_new = numbers == NOWHERE
        numbers[is_new] = self._add_labelled(Places(*(column[is_new] for column in new)), names.filter(is_new))
        self.ids.note(new.geonames_ids, numbers)
        self._shards.add(spelt._replace(places=numbers[spelt.places]), beginnings)

    def _add_names(self, table: pa.RecordBatch) -> None:
        self.ids.update()
        places = self.ids.find(table["id"].to_numpy())
        is_usable = (places != NOWHERE) & _matches(table["name"], _USABLE_OTHER_NAME)
        forms = np.where(table["is_preferred"].to_numpy(zero_copy_only=False), PRIMARY, ALTERNATE)
        self._shards.add(
            *name_index.spell(table["name"].filter(is_usable).to_pylist(), places[is_usable], forms[is_usable])
        )

    def _add_postcodes(self, table: pa.Table) -> None:
        """A code has a row for each place that it serves. It becomes one place in their middle."""
        codes = pc.replace_substring_regex(table["code"], r"[\s-]", "").combine_chunks()
        groups = pc.binary_join_element_wise(table["country"].combine_chunks(), codes, " ").dictionary_encode()
        groups = groups.indices.to_numpy()
        firsts = np.unique(groups, return_index=True)[1]
        spots = unit_vectors(table["lat"].to_numpy(), table["lon"].to_numpy())
        points = centroids(spots, groups, len(firsts))
        spread_km = np.sqrt(np.bincount(groups, arc_km(spots, points[groups]) ** 2) / np.bincount(groups))
        least_km = np.where(pc.utf8_length(codes).to_numpy()[firsts] < _BLOCK_CHARACTERS, _DISTRICT_KM, _BLOCK_KM)
        alike = records.TYPES.index("postcode"), _POSTCODE_PROMINENCE, np.log10(records.UNCOUNTED_PEOPLE)
        types, prominence, log_population = (np.full(len(firsts), each) for each in alike)
        described = features.Features(types, np.maximum(1.5 * spread_km, least_km), prominence, log_population)
        new = self._places(points, table["country"].take(firsts), np.zeros(len(firsts)), described)
        places = self._add_labelled(new, table["code"].take(firsts))[groups]
        self._layer.arrays["postcodes"] = np.array([len(firsts)])  # only a gazetteer that has some has this count
        # A code followed by the name of a place that it serves is a name too, by which a text can confirm the code.
        served = pc.binary_join_element_wise(codes, table["name"].combine_chunks(), " ")
        for texts, form in ((codes, PRIMARY), (served, DERIVED)):
            for start in range(0, len(texts), _POSTCODES_A_STEP):
                step = slice(start, start + _POSTCODES_A_STEP)
                spelt, _ = name_index.spell(texts[step].to_pylist(), places[step], np.full(len(places[step]), form))
                self._shards.add(spelt._replace(keys=spelt.keys ^ POSTCODE_KEY), NO_KEYS)

    def _places(self, points: np.ndarray, codes: pa.Array, ids: np.ndarray, described: features.Features) -> Places:
        """With no labels yet. The borders say where a place lies, and out at sea its country's code does."""
        areas = self._built_in.areas_at(points).copy()
        stated = self._countries[np.asarray(pc.index_in(codes, self._country_codes).fill_null(-1))]
        # A postcode is of its own country even if its middle is across the border.
        is_foreign = (described.types == records.TYPES.index("postcode")) & (stated != areas[:, COUNTRY])
        areas[is_foreign] = NOWHERE
        areas[:, COUNTRY] = np.where(areas[:, COUNTRY] == NOWHERE, stated, areas[:, COUNTRY])
        nothing = np.zeros(len(points), np.int32)
        return Places(
            points=points,
            kinds=np.full(len(points), records.TOWN),
            areas=areas,
            seats=nothing,
            geonames_ids=ids,
            label_ends=nothing,
            labels=nothing,
            **described._asdict(),
        )

    def _add_labelled(self, places: Places, names: pa.Array) -> np.ndarray:
        label_ends, labels = pack_texts(names.to_pylist())
        return self._layer.add_places(places._replace(label_ends=label_ends, labels=labels))


def _spell(names: pa.Array, others: pa.Array) -> tuple[Spellings, np.ndarray]:
    """The spellings of each row's names, and the keys of their beginnings. A name with no letter is no name."""
    is_usable = _matches(others.flatten(), _USABLE_OTHER_NAME)
    is_worded, long = _matches(names, r"\pL"), np.flatnonzero(_matches(names, _HAS_SHORT_FORM))
    pairs = zip(long, names.take(long).to_pylist(), strict=True)
    short = [(row, form) for row, name in pairs for form in _short_forms(name)]
    texts = names.filter(is_worded).to_pylist() + others.flatten().filter(is_usable).to_pylist()
    owners = np.flatnonzero(is_worded), others.value_parent_indices().to_numpy()[is_usable], [row for row, _ in short]
    forms = np.repeat([PRIMARY, ALTERNATE, ALTERNATE], list(map(len, owners)))
    return name_index.spell(texts + [form for _, form in short], np.concatenate(owners).astype(np.int64), forms)


def _short_forms(name: str) -> list[str]:
    return spellings.abbreviated(name) + ([spellings.unqualified(name)] if " (" in name else [])


def _matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)
