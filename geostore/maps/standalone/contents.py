"""Documents and their mentions in, the columns that the map's page reads out. Nothing else of a row reaches it."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, NamedTuple

from geostore.errors import InputError

MOST_POINTS = 500_000
TEXT_BUDGET_CHARACTERS = 20_000_000
_LONGEST_TEXT, _LONGEST_TITLE = 20_000, 300


class Point(NamedTuple):
    lat: float
    lon: float
    source: str  # given, predicted or mention
    names: tuple[str | None, str | None, str | None]  # of its place and region, and its country's code
    radius_km: float | None = None


class Document(NamedTuple):
    title: str
    text: str
    day: date | None
    point: Point | None
    mentions: Sequence[Point]


class Contents:
    """Texts are cut, all to one length, as far as is needed to keep the file small enough to send."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self.layers: dict[str, dict[str, list[Any]]] = {}
        self._titles: list[str] = []
        self._texts: list[str] = []
        self._days: list[str | None] = []
        self._places: dict[tuple[str | None, ...], int] = {}
        self._text_limit, self._characters, self._points, self._left_out = _LONGEST_TEXT, 0, 0, 0
        self._is_cut = False
        for document in documents:
            self._add(document)

    def as_data(self) -> dict[str, Any]:
        return {
            "titles": self._titles,
            "texts": self._texts,
            "days": self._days,
            "places": list(self._places),
            "layers": self.layers,
            "left_out": self._left_out,
            "text_limit": self._text_limit if self._is_cut else None,
        }

    def _add(self, document: Document) -> None:
        if not (document.point or document.mentions):
            self._left_out += 1
            return
        if document.point:
            self._add_point("documents", document.point)
        for mention in dict.fromkeys(document.mentions):  # each place once for a document
            self._add_point("mentions", mention)
        self._titles.append(document.title[:_LONGEST_TITLE])
        self._days.append(document.day.isoformat() if document.day else None)
        self._add_text(document.text)

    def _add_point(self, layer: str, point: Point) -> None:
        self._points += 1
        if self._points > MOST_POINTS:
            remedy = "export a part, with --search, --in or --since, or write another format"
            raise InputError(f"A map in one file holds at most {MOST_POINTS:,} points: {remedy}.")
        cells = {
            "document": len(self._titles),
            "lat": round(point.lat, 5),
            "lon": round(point.lon, 5),
            "source": point.source,
            "place": self._places.setdefault(point.names, len(self._places)),
            "radius_km": point.radius_km and round(point.radius_km, 2),
        }
        columns = self.layers.setdefault(layer, {})
        for name, cell in cells.items():
            columns.setdefault(name, []).append(cell)

    def _add_text(self, text: str) -> None:
        self._is_cut |= len(text) > self._text_limit
        self._texts.append(text[: self._text_limit])
        self._characters += len(self._texts[-1])
        while self._characters > TEXT_BUDGET_CHARACTERS:
            self._text_limit, self._is_cut = self._text_limit * 4 // 5, True
            self._texts = [each[: self._text_limit] for each in self._texts]
            self._characters = sum(map(len, self._texts))
