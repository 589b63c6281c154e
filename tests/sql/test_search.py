"""Search against a plain model of it, with an index and without, and days read from cells."""

import random
from datetime import date

import pytest

WORDS = ["snow", "rain", "the", "mill", "quay", "lima", "upper"]


def found(column, search):
    return set(column("SELECT id FROM geostore.find('words', search => %s)", search))


@pytest.fixture(params=["scanned", "indexed"])
def store(request, db):
    def put(texts):
        for id, text in texts.items():
            db.execute("SELECT geostore.enqueue('words', %s, %s, lat => 1, lon => 1)", [id, text])
        if request.param == "indexed":
            db.execute("SELECT geostore.index_text('words')")

    return put


def test_the_end_of_a_long_text_is_searched(store, column):
    many_words = " ".join(f"the w{number}x{number}" for number in range(9000))
    store({"long": f"{many_words} the old lighthouse", "chinese": "的一" * 3000 + "的北京", "short": "old the"})
    for search in ("lighthouse", '"the old lighthouse"', "w1x1 lighthouse", '"w99x99 the w100x100"'):
        assert found(column, search) == {"long"}
    assert found(column, "old -lighthouse") == found(column, '"old the"') == {"short"}
    assert found(column, "的北京") == {"chinese"} and not found(column, "京北")


def test_random_searches_of_texts_and_place_names(store, db, column):
    draw = random.Random(1)
    texts = {str(number): " ".join(draw.choices(WORDS[:6], k=4)) for number in range(40)}
    store(texts)
    names = {id: draw.choice(["Upper Lima", "Quay", "Elsewhere"]) for id in texts}
    db.execute("UPDATE geostore.locations SET region = NULL, county = NULL WHERE lat = 1")
    rename = "UPDATE geostore.locations SET place = %s WHERE key = geostore.document_key('words', %s)"
    db.cursor().executemany(rename, [(name, id) for id, name in names.items()])

    def term():
        return draw.random() < 0.3, " ".join(draw.choices(WORDS, k=draw.choice([1, 1, 2])))

    def meets(id, is_excluded, words):
        return any(f" {words} " in f" {text.lower()} " for text in (texts[id], names[id])) != is_excluded

    for _ in range(80):
        alternatives = [[term() for _ in range(draw.randint(1, 3))] for _ in range(draw.randint(1, 2))]
        search = " or ".join(" ".join(f'{"-" * no}"{words}"' for no, words in terms) for terms in alternatives)
        expected = {id for id in texts if any(all(meets(id, *term) for term in terms) for terms in alternatives)}
        assert found(column, search) == expected, search


def test_thousands_of_matches_are_exact(db, column):
    db.execute("""
        INSERT INTO geostore.inbox (collection, id, text, lat, lon)
        SELECT 'words', n, CASE WHEN n BETWEEN 200 AND 5800 AND n % 11 > 0 THEN 'snow' ELSE 'rain' END, 1, n % 100
        FROM generate_series(1, 6000) n""")
    tile = "SELECT geostore.tile('words', 0, 0, 0, search => 'snow')"
    scanned = column(tile)
    db.execute("SELECT geostore.index_text('words')")
    assert "get_bit" in column("SELECT geostore.filter_sql('words', NULL, 'snow')")[0]
    assert found(column, "snow") == {str(n) for n in range(200, 5801) if n % 11}
    assert len(column(tile)[0]) == len(scanned[0]) > 0


def test_days_are_read_as_people_write_them(column):
    fourth = [
        *("2027-01-04", "2027-01-04T10:00:00Z", "2027/1/4 10:00", "20270104", "4.1.2027", "1/4/2027 12:00:00 AM"),
        *("Mon, 04 Jan 2027 10:00:00 GMT", "January 4th, 2027", "4-Jan-2027", " 2027-01-04/2027-01-09"),
    ]
    expected = dict.fromkeys(fourth, date(2027, 1, 4)) | {"2027": date(2027, 1, 1), "2027.0": date(2027, 1, 1)}
    expected |= dict.fromkeys(["2027-12", "Dec 2027"], date(2027, 12, 1))
    expected |= dict.fromkeys(["", "2027-02-30", "0000-00-00", "13/13/2027", "snow 2027", "1234.56", "٢٠٢٧", "9" * 50])
    days = column("SELECT geostore.day_of(cell, false) FROM unnest(%s::text[]) cell", list(expected))
    assert dict(zip(expected, days, strict=True)) == expected
    assert column("SELECT geostore.day_of('1/4/2027', true)") == [date(2027, 4, 1)]
