"""Marked documents in, short pieces of them out, as people type them in headlines, posts and notes."""

import re
from collections.abc import Iterator

import numpy as np

from tools.mentions.corpora import NEWS, PLACE, Document, Mark, language_number

RESPELLING = str.maketrans("aeioubdgklmnrstBDGKLMNRST", "oiauedbkgrnmltsDBKGRNMLTS")


def restyled(documents: list[Document], rng: np.random.Generator) -> Iterator[Document]:
    cases = (str, str, str, str.lower, str.lower, str.upper, as_headline)
    changes = (_with_small_places, _with_hashtag, _with_new_names, _with_new_names)
    for document in documents:
        share = 4 if document.corpus in NEWS else 1.3 if document.language == language_number("en") else 0.3
        for style in rng.integers(11, size=rng.poisson(share * (len(document.text) / 600 + len(document.marks) / 6))):
            piece = _piece(document, rng)._replace(original=False)
            if style >= len(cases):
                yield changes[style - len(cases)](piece)
            elif len(text := cases[style](piece.text)) == len(piece.text):
                yield piece._replace(text=text)


def _piece(document: Document, rng: np.random.Generator) -> Document:
    """Some words around a mark or anywhere. It cuts no mark, and stays within a sentence more often than not."""
    text, marks = document.text, document.marks
    around = marks[rng.integers(len(marks))] if marks and rng.random() < 0.6 else None
    start, end = (around.start, around.end) if around else (int(rng.integers(len(text))),) * 2
    reach = rng.choice([0, 12, 40, 100], 2, p=[0.15, 0.2, 0.35, 0.3])
    opening = text.rfind(". ", 0, start) + 1
    start = max(text.rfind(" ", 0, max(start - reach[0], 0)), opening if rng.random() < 0.8 else 0)
    closing = text.find(" ", end + reach[1])
    end = len(text) if closing < 0 else closing
    inside = [mark for mark in marks if mark.end > start and mark.start < end]
    start, end = min([start, *(mark.start for mark in inside)]), max([end, *(mark.end for mark in inside)])
    moved = [mark._replace(start=mark.start - start, end=mark.end - start) for mark in inside]
    piece = re.sub(r"\w", lambda letter: letter[0].upper(), text[start:end], count=1)
    return document._replace(text=piece if len(piece) == end - start else text[start:end], marks=moved)


def as_headline(text: str) -> str:
    return re.sub(r"(?<![\w'’])\w", lambda letter: letter[0].upper(), text)


def _with_small_places(document: Document) -> Document:
    """Places in small letters in a text that has capitals, and as hashtags where there is room."""
    text = document.text
    for start, end, *_ in (mark for mark in document.marks if mark.type == PLACE):
        before = text[: start - 1] + "#" if start % 2 and text[start - 1] == " " else text[:start]
        text = before + (text[start:end] if start % 4 == 1 else text[start:end].lower()) + text[end:]
    return document._replace(text=text) if len(text) == len(document.text) else document


def _with_new_names(document: Document) -> Document:
    """Names respelt beyond recognition, so that only their context tells what they are."""
    text = document.text
    for start, end, *_ in document.marks:
        word = text[start:end].split(" ")[0]
        if len(word) > 3 and not word.endswith(("an", "ans", "ese", "ish")):
            text = text[:start] + word[:-2].translate(RESPELLING) + text[start + len(word) - 2 :]
    return document._replace(text=text, marks=[Mark(*mark[:3]) for mark in document.marks])


def _with_hashtag(document: Document) -> Document:
    """Up to four words, around a mark if there is one, run together into a hashtag."""
    text, words = document.text, list(re.finditer(r"\S+", document.text))
    middle = sum(word.end() <= document.marks[0].start for word in words) if document.marks else len(words) // 2
    chosen = words[max(middle - len(text) % 3, 0) : middle + 1 + len(words) % 2]
    if not chosen or not all(word[0].isascii() and word[0].isalpha() for word in chosen):
        return document
    start, end = chosen[0].start(), chosen[-1].end()

    def moved(at: int) -> int:
        return at if at < start else at + 1 - sum(map(str.isspace, text[start : min(at, end)]))

    tag = "#" + "".join(word[0][0].upper() + word[0][1:] for word in chosen)
    marks = [mark._replace(start=moved(mark.start), end=moved(mark.end)) for mark in document.marks]
    return document._replace(text=text[:start] + tag + text[end:], marks=marks)
