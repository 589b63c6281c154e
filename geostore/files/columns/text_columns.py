"""Chooses the columns that hold a row's id, title and text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from geostore.errors import InputError
from geostore.files.columns import synonyms
from geostore.files.columns.fields import SAMPLE_ROWS, Field, field_named
from geostore.files.options import NO_COLUMN, ReadOptions
from geostore.files.positions.geometry import is_geometry
from geostore.files.table import Table, listing
from geostore.files.values import as_labels

_PROSE_CHARACTERS = 40  # the mean length from which a column of unknown name is the text
_SENTENCE_WORDS = 4  # or the mean number of words
_NOTE_CHARACTERS = 12
_JUDGED_CHARACTERS = 300
_NOT_WORDS = re.compile(r"(https?://|www\.|/)\S*$|\S+@\S+$|[\W\d_TZ]*$|[-\w.:]*\d[-\w.:]*$", re.ASCII)
_LETTER = re.compile(r"[^\W\d_]")


class TextColumns(NamedTuple):
    title: Field | None
    text: list[Field]
    places: list[Field]  # such as town and country: read after the text, and kept as attributes too


def choose_id(table: Table, fields: Sequence[Field], options: ReadOptions) -> Field | None:
    if options.id:
        return None if options.id == NO_COLUMN else field_named(options.id, fields)
    columns = [field for field in fields if not field.keys and (field.filled or not field.sample)]
    by_name = {synonyms.squeezed(field.name): field for field in reversed(columns)}
    for name in synonyms.ID:
        if field := by_name.get(name):
            labels = as_labels(field.filled)
            if len(labels) < 10 or len(set(labels)) > len(labels) / 2:
                return field
    ranks = {field: rank for field in columns if (rank := _rank_as_key(field.name)) is not None}
    return next((field for field in sorted(ranks, key=ranks.__getitem__) if _is_unique(table, field)), None)


def _rank_as_key(name: str) -> int | None:
    """For names such as site_id and "Volcano Number". A row's number is no id, since sorting changes it."""
    words = synonyms.words(name)
    if (
        not words
        or synonyms.squeezed(name) in synonyms.ROW_NUMBER
        or set(words) & {*synonyms.PERSON_WORDS, *synonyms.NOT_ID_WORDS}
    ):
        return None
    return min(
        (synonyms.ID_WORDS.index(word) for word in (words[0], words[-1]) if word in synonyms.ID_WORDS), default=None
    )


def _is_unique(table: Table, field: Field) -> bool:
    """Checked to the last row: a wrong guess would reject good rows as repeats."""
    if len(set(as_labels(field.filled))) < len(field.sample):
        return False
    if len(field.sample) < SAMPLE_ROWS:
        return True
    hashes: set[int] = set()
    count = 0
    for batch in table.batches():
        labels = list(filter(None, as_labels(field.cells(batch.rows))))
        hashes.update(map(hash, labels))
        count += len(labels)
        if len(hashes) < count:
            return False
    return True


def choose_text(fields: Sequence[Field], taken: Sequence[Field], options: ReadOptions) -> TextColumns:
    text = [field_named(name, fields) for name in options.text]
    title = field_named(options.title, fields) if options.title not in (None, NO_COLUMN) else None
    free = [field for field in fields if field not in (*taken, *text, title) and _may_be_words(field)]
    free = [field for field in free if not synonyms.is_of_a_person(field.name)] or free
    if not text and _are_specimens(fields, free):
        return TextColumns(title, [], _places(free))
    free = [field for field in free if not synonyms.never_says_where(field.name)] or free
    exact = [field for field in free if synonyms.squeezed(field.name) in ("text", "fulltext")]
    if text or exact:  # beside such a text, a nested name is that of something else
        free = [field for field in free if not field.keys]
    if not options.title:
        title = _best_title(free)
        free = [field for field in free if field is not title]
    if text:
        return TextColumns(title, text, [])
    if exact and (any(field.filled for field in exact) or not any(map(_volume, _named_texts(free)))):
        return TextColumns(title, [max(exact, key=_volume)], [])
    places = [field for field in _places(free) if field.filled]
    free = [field for field in free if field not in places]
    text = _named_texts(free)
    if any(synonyms.squeezed(field.name) in synonyms.MAIN_TEXT for field in text) or title:
        text = [field for field in text if not _is_a_side_note(field)]
    named_volume = sum(map(_volume, text))
    unnamed = _unnamed_text([field for field in free if field not in text], not (title or places or named_volume))
    text += [field for field in unnamed if _volume(field) > 2 * named_volume]
    if not (title or text or places):
        candidates = listing(field.name for field in free or fields)
        raise InputError(f"which column holds the text? Name it with --text: {candidates}")
    return TextColumns(title, text, places)


def _places(fields: Sequence[Field]) -> list[Field]:
    """From the finest to the coarsest."""
    places = [field for field in fields if synonyms.is_of_a_place(field.own_name)]
    return sorted(places, key=lambda field: (synonyms.rank(field.own_name, synonyms.PLACE) or 0) % len(synonyms.PLACE))


def _are_specimens(fields: Sequence[Field], free: Sequence[Field]) -> bool:
    """Whether the rows are records with a locality, beside which no title or remark need be read."""
    names = {synonyms.squeezed(field.name) for field in fields}
    if "text" in names or not any(field.filled or not field.sample for field in _places(free)):
        return False
    is_of_taxa = any(synonyms.never_says_where(field.name) for field in fields)
    return "occurrenceid" in names or (is_of_taxa and not names.isdisjoint(synonyms.LOCALITY))


def _wordy_cells(field: Field) -> list[str]:
    cells = [" ".join(map(str, cell)) if _is_list_of_text(cell) else cell for cell in field.filled]
    return [cell for cell in cells if isinstance(cell, str) and _are_words(cell[:_JUDGED_CHARACTERS])]


def _are_words(text: str) -> bool:
    return bool(_LETTER.search(text)) and not _NOT_WORDS.match(text)


def _is_list_of_text(cell: object) -> bool:
    return isinstance(cell, list) and all(isinstance(item, str) for item in cell)


def _may_be_words(field: Field) -> bool:
    if any(isinstance(cell, dict) or is_geometry(cell) for cell in field.filled[:20]):
        return False
    is_named_so = synonyms.squeezed(field.name) in ("text", "title", "name")
    return is_named_so or len(_wordy_cells(field)) >= len(field.filled) / 2


def _volume(field: Field) -> int:
    """How much a column says. A phrase that repeats counts once."""
    return sum(map(len, set(_wordy_cells(field))))


def _best_title(fields: Sequence[Field]) -> Field | None:
    ranked = []
    for field in fields:
        rank = synonyms.rank(field.own_name, synonyms.TITLE)
        if rank is None:
            continue
        if synonyms.is_of_a_place(field.own_name) or (field.sample and not field.filled):
            continue
        if rank >= len(synonyms.TITLE):  # among "Site name" and "Region name", the one that varies
            variety = len(set(_wordy_cells(field))) / max(len(field.sample), 1)
            rank = len(synonyms.TITLE) + round(4 * (1 - variety))
        ranked.append(((len(field.keys), rank), field))
    return min(ranked, key=lambda pair: pair[0])[1] if ranked else None


def _named_texts(fields: Sequence[Field]) -> list[Field]:
    """The fullest column for each word such as "summary" or "body", if it says enough to matter."""
    fullest: dict[int, Field] = {}
    for field in sorted(fields, key=_volume, reverse=True):
        rank = synonyms.rank(field.own_name, synonyms.TEXT)
        if rank is not None:
            fullest.setdefault(rank % len(synonyms.TEXT), field)
    most = max(map(_volume, fields), default=0)
    return [
        field
        for field in fields
        if field in fullest.values()
        and (synonyms.squeezed(field.name) in synonyms.MAIN_TEXT or _volume(field) > most / 5)
    ]


def _is_a_side_note(field: Field) -> bool:
    """A column such as "notes" that holds only a word or two, like "checked"."""
    is_short = _volume(field) < _NOTE_CHARACTERS * len(field.filled)
    return is_short and synonyms.rank(field.own_name, synonyms.MAIN_TEXT) is None


def _holds_sentences(field: Field) -> bool:
    """Short ones too, and some may repeat. A column of categories has only a few different values."""
    cells = _wordy_cells(field)
    is_varied = len(set(cells)) >= max(len(field.sample) / 6, min(len(field.sample), 3))
    return is_varied and sum(len(cell.split()) for cell in cells) >= _SENTENCE_WORDS * len(field.sample)


def _unnamed_text(fields: Sequence[Field], is_needed: bool) -> list[Field]:
    """Columns of prose, or else the one column that has clearly more words than the others."""
    ordered = sorted(filter(_volume, fields), key=_volume, reverse=True)
    if not ordered:
        return []
    most = _volume(ordered[0])
    prose = [field for field in ordered if _volume(field) >= max(_PROSE_CHARACTERS * len(field.sample), most / 5)]
    prose = prose or [field for field in ordered[:1] if _holds_sentences(field)]
    if prose:
        return [field for field in fields if field in prose]
    stands_out = len(ordered) == 1 or most >= 2 * _volume(ordered[1])
    return ordered[:1] if is_needed and stands_out else []
