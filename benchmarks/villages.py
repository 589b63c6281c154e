"""A seeded, made-up corpus: notes about villages whose names no gazetteer has. It serves faults and timings only."""

import json
import random
from collections.abc import Iterable
from pathlib import Path

_SYLLABLES = ("zor", "quil", "vex", "thra", "ulm", "brix", "oph", "gnar", "ysk", "drem", "kwa", "plox")
_WORDS = ("road", "market", "bridge", "harvest", "school", "flood", "mill", "orchard", "ferry", "quarry", "festival")


def village(number: int) -> tuple[str, float, float]:
    """Its name, latitude and longitude. Ten villages make a district, a degree across."""
    district, own = random.Random(f"district {number // 10}"), random.Random(f"village {number}")
    lat, lon = district.uniform(-55, 65) + own.uniform(-0.5, 0.5), district.uniform(-175, 175) + own.uniform(-0.5, 0.5)
    return _name(number, "ton"), round(lat, 4), round(lon, 4)


def notes(count: int, villages: int, prefix: str, placed: bool, first_village: int = 0) -> list[dict]:
    chance = random.Random(prefix)
    rows = []
    for number in range(count):
        which = first_village + number % villages
        name, lat, lon = village(which)
        words = " ".join(chance.choices(_WORDS, k=12))
        text = f"A note from {name}, in {_name(which // 10, 'shire')}: {words} {prefix}{number}."
        position = {
            "lat": round(lat + chance.uniform(-0.01, 0.01), 5),
            "lon": round(lon + chance.uniform(-0.01, 0.01), 5),
        }
        rows.append({"id": f"{prefix}{number}", "text": text} | (position if placed else {}))
    return rows


def write(path: Path, rows: Iterable[dict]) -> Path:
    with path.open("w", encoding="utf-8") as lines:
        lines.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def _name(number: int, ending: str) -> str:
    base = len(_SYLLABLES)
    return ("".join(_SYLLABLES[number // base**place % base] for place in range(4)) + ending).capitalize()
