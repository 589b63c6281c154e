"""The places and names that have been gathered so far, as lists that become the gazetteer's arrays."""

from collections.abc import Iterable

import numpy as np

from geostore.gazetteer import name_index, records, spellings

NO_AREAS = (records.NOWHERE, records.NOWHERE, records.NOWHERE)


class Catalogue:
    def __init__(self) -> None:
        self.labels, self.kinds, self.types, self.geonames_ids = [""], [records.COUNTY], ["county"], [0]
        self.areas: list[tuple[int, ...]] = [NO_AREAS]
        self.numbers = {"": records.NOWHERE}  # of the areas, by their keys in the sources
        self._names: list[str] = []
        self._runs: list[tuple[int, int, int]] = []  # a place, a form, and where its names end

    def add(
        self, label: str, kind: int, areas: tuple[int, ...] = NO_AREAS, geonames_id: int = 0, type: str = ""
    ) -> int:
        place = len(self.labels)
        self.labels.append(label)
        self.kinds.append(kind)
        self.types.append(type or records.TYPES[kind])
        self.geonames_ids.append(geonames_id)
        self.areas.append((*areas[:kind], place, *areas[kind + 1 :]) if kind <= records.COUNTRY else areas)
        return place

    def name(self, place: int, form: int, names: Iterable[str | None]) -> None:
        self._names += filter(None, names)
        self._runs.append((place, form, len(self._names)))

    def name_in_full_and_short(self, place: int, form: int, names: Iterable[str]) -> None:
        self.name(place, form, [each for name in names for each in (name, *spellings.abbreviated(name))])

    def spellings(self) -> tuple[name_index.Spellings, np.ndarray]:
        """As `name_index.spell` gives them, with each Chinese name in both scripts."""
        places, forms, ends = np.array(self._runs).T
        places, forms = (column.repeat(np.diff(ends, prepend=0)) for column in (places, forms.astype(np.uint8)))
        chinese = [row for row, name in enumerate(self._names) if "\u3400" <= name < "\ua000"]
        simplified, traditional = spellings.in_chinese_scripts([self._names[row] for row in chinese])
        places, forms = (np.concatenate([each, each[chinese], each[chinese]]) for each in (places, forms))
        return name_index.spell(self._names + simplified + traditional, places, forms)
