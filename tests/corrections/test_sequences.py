"""Random sequences of all that people do, beside a simple model: no correction is lost, and no prediction is learnt."""

import copy
import csv
import random
from dataclasses import dataclass
from typing import NamedTuple

import pytest

from geostore import GeostoreError
from geostore.embedded.programs import client_folder
from geostore.jobs.geocoding.active_model import active_model
from geostore.jobs.geocoding.batches import geocode_next_batch
from geostore.jobs.training.steps import run_next_step
from geostore.store import collections
from geostore.store.server import backups
from geostore.store.server.database import value

IDS = ["001", "002", "003", "004", "005", "006"]
TOWNS = ["Lisbon, Portugal", "Sydney, Australia", "Nairobi, Kenya"]
WORDINGS = ["Fire near the harbour of {}", "Fire near the old harbor of {}", "A fire near the harbour of {}."]


class Row(NamedTuple):
    town: str
    wording: str = WORDINGS[0]
    own: tuple | None = None
    pasted: tuple | None = None

    @property
    def text(self):
        return self.wording.format(self.town)


@dataclass
class Correction:
    id: str
    town: str
    own: tuple | None
    point: tuple
    has_ended: bool = False


class Story:
    """Each step acts on the store and on the model: `stored` and `corrections`."""

    def __init__(self, client, worker, folder, seed):
        self.client, self.worker, self.folder, self.chance = client, worker, folder, random.Random(seed)
        self.file = {id: Row(self.chance.choice(TOWNS)) for id in IDS}
        self.stored, self.corrections, self.exports, self.saved = {}, [], [], None

    def point(self):
        return round(self.chance.uniform(60, 70), 4), round(self.chance.uniform(60, 120), 4)

    def in_force(self, id):
        town = self.stored[id].town
        return [each for each in self.corrections if (each.id, each.town, each.has_ended) == (id, town, False)]

    def examples(self):
        points = {id: self.in_force(id)[-1].point if self.in_force(id) else row.own for id, row in self.stored.items()}
        return {id: point for id, point in points.items() if point}

    def write(self, name, rows):
        with (self.folder / name).open("w", newline="") as stream:
            writer = csv.DictWriter(stream, list(rows[0]) if rows else ["id", "text", "lat", "lon"])
            writer.writeheader()
            writer.writerows(rows)
        return self.folder / name

    def edit(self):
        id = self.chance.choice(IDS)
        row = self.file.setdefault(id, Row(self.chance.choice(TOWNS)))
        changes = [{"town": self.chance.choice(TOWNS)}, {"wording": self.chance.choice(WORDINGS)}]
        self.file[id] = row._replace(**self.chance.choice([*changes * 2, {"own": self.point()}, {"own": None}]))
        self.file[id] = self.file[id]._replace(pasted=None)

    def add(self, sync=False, file=None, confirm=False):
        file = self.file if file is None else file
        rows = [
            dict(zip(("id", "text", "lat", "lon"), (id, row.text, *(row.own or row.pasted or ("", ""))), strict=True))
            for id, row in file.items()
        ]
        missing = self.stored.keys() - file.keys() if sync else set()
        if len(missing) * 2 > len(self.stored) and not confirm:
            with pytest.raises(GeostoreError, match="would remove"):
                self.client.add(self.write("notes.csv", rows), collection="c", sync=True)
            return
        self.client.add(self.write("notes.csv", rows), collection="c", sync=sync, confirm=confirm)
        self.stored = {id: row for id, row in (self.stored | file).items() if id not in missing}
        for id, row in file.items():
            for each in self.in_force(id):
                each.has_ended = row.own not in (None, each.own)

    def sync(self):
        kept = self.chance.sample(sorted(self.file), self.chance.randint(0, len(self.file)))
        self.file = {id: row if id in kept else row._replace(pasted=None) for id, row in self.file.items()}
        self.add(True, {id: self.file[id] for id in kept}, confirm=self.chance.random() < 0.5)

    def paste(self):
        for result in list(self.client.results("c"))[:2]:
            if result["source"] == "predicted":
                pasted = round(result["lat"], 4), round(result["lon"], 4)
                self.file[result["id"]] = self.stored[result["id"]]._replace(pasted=pasted)
        self.add()

    def note_correction(self, id):
        self.corrections.append(Correction(id, self.stored[id].town, self.stored[id].own, self.point()))
        return self.corrections[-1].point

    def correct(self):
        for id in self.some_id():
            assert self.client.correct("c", id, *self.note_correction(id))

    def undo(self):
        for id in self.some_id():
            assert self.client.undo_correction("c", id) == bool(self.in_force(id))
            for each in self.in_force(id)[-1:]:
                each.has_ended = True

    def some_id(self):
        return self.chance.sample(sorted(self.stored), min(1, len(self.stored)))

    def export(self):
        self.client.export("c", self.folder / "out.csv")
        with (self.folder / "out.csv").open(encoding="utf-8-sig") as stream:
            self.exports.append(list(csv.DictReader(stream)))

    def read_back(self):
        """Any earlier export, as a spreadsheet saves it, with perhaps one point moved."""
        rows = [dict(row) for row in self.chance.choice(self.exports) if row["id"] in self.stored]
        rows = [row for row in rows if row["text"] == self.stored[row["id"]].text]
        for row in rows:
            if row is rows[0] and self.chance.random() < 0.6:
                row["geo_lat"], row["geo_lon"] = self.note_correction(row["id"])
            elif row["geo_lat"]:
                row["geo_lat"], row["geo_lon"] = f"{float(row['geo_lat']):g}", f"{float(row['geo_lon']):.2f}"
            row["id"] = row["id"].lstrip("0")
        for _ in range(2 if rows else 0):
            self.client.add(
                self.write(f"back-{len(self.corrections)}-{self.chance.random()}.csv", rows), collection="c"
            )

    def train(self):
        if self.examples():
            self.client.train("c", wait=False)
            self.worker.do(run_next_step)
            connection = self.client.connection
            keys = active_model(connection, collections.named(connection, "c").id).model.inventory.keys.tolist()
            learnt = value(connection, "SELECT array_agg(id) FROM geostore.documents WHERE key = ANY (%s)", [keys])
            assert sorted(learnt) == sorted(self.examples())
            self.client.refresh("c")

    def back_up(self):
        backups.write(self.client.connection, self.folder / "store.dump", client_folder())
        self.saved = copy.deepcopy((self.stored, self.corrections))

    def restore(self):
        backups.restore(self.client.connection, self.folder / "store.dump", client_folder(), replace=True)
        self.worker.report()
        self.stored, self.corrections = copy.deepcopy(self.saved)
        # The store of that time never made the later predictions, and so cannot know them without their geo_ columns.
        self.file = {id: row._replace(pasted=None) for id, row in self.file.items()}
        self.exports = [
            [row for row in rows if row["geo_source"] == "given" or not row["lat"]] for rows in self.exports
        ]

    def check(self):
        self.worker.do(geocode_next_batch)
        results = list(self.client.results("c"))
        assert [row["id"] for row in results] == sorted(self.stored)
        assert {row["id"]: (row["lat"], row["lon"]) for row in results if row["source"] == "given"} == self.examples()
        history = [(row["id"], (row["lat"], row["lon"])) for row in self.client.corrections("c")]
        assert history == [(each.id, each.point) for each in self.corrections]


@pytest.mark.parametrize("seed", range(2))
def test_no_correction_is_lost_and_no_prediction_is_learnt(idle, worker, tmp_path, seed):
    story = Story(idle, worker, tmp_path, seed)
    steps = ["edit"] * 30 + ["add", "correct", "read_back"] * 15 + ["sync", "undo", "export"] * 8 + ["paste"] * 4
    steps += ["train"] * 3 + ["back_up", "restore"]
    story.chance.shuffle(steps)
    for number, step in enumerate(["add", "correct", "export", "back_up", *steps]):
        print(number, step)
        getattr(story, step)()
        story.check()
