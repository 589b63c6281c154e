import bz2
import csv
import gzip
import io
import lzma
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from geostore.files import limits
from geostore.files.opening import streams

CLEAN = 'id,text,lat,lon\n007,"Die Brücke über den Fluß, schön",50.94,6.96\n008,Ein Café in München,,\n'
TEXTS = ["Die Brücke über den Fluß, schön", "Ein Café in München"]
SEMICOLONS = "id;text;lat;lon\n007;Die Brücke über den Fluß, schön;50,94;6,96\n008;Ein Café in München;;\n"
WAYS_TO_SAVE = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "pipes": SEMICOLONS.replace(";", "|"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "title rows": "Bridges of Germany,,,\nExported,2024,,\n\n" + CLEAN,
    "group names": "Item,Item,Where,Where\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,,\n  \n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "capitals": CLEAN.replace("id,text,lat,lon", "ID ,Text , LAT,Lon"),
    "padded": 'id, text, lat, lon\n007, "Die Brücke über den Fluß, schön", 50.94, 6.96\n008, Ein Café in München, , \n',
    "gzip": gzip.compress(CLEAN.encode()),
    "bz2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_every_way_to_save_gives_the_same_rows(way, saved, read):
    result = read(saved(WAYS_TO_SAVE[way]))
    assert (result.ids, result.texts, result.points) == (["007", "008"], TEXTS, [(50.94, 6.96), None])
    assert len(result.columns) == 4 and not result.problems


def test_standard_input_is_known_by_its_content(read, monkeypatch):
    results = []
    for content in (CLEAN, CLEAN, '{"text": "Lyon"}\n{"text": "Nice"}\n'):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
        results.append(read("-"))
    assert results[0].texts == TEXTS and results[2].texts == ["Lyon", "Nice"]
    assert results[0].identity == results[1].identity != results[2].identity


def test_bad_rows_are_named_by_line_and_the_rest_go_through(saved, read):
    result = read(
        saved('id,text,lat,lon\n1,"two\nlines",1,2\n2,,1,2\n3,c,91,2\n4,d,1,\n5,e,1,2,3\n6,f,1,181\n7,g,3,4\n')
    )
    assert list(result.problems) == [4, 5, 6, 7, 8]
    for problem, cause in zip(result.problems.values(), ["no text", "91", "half", "5 cells", "181"], strict=True):
        assert cause in problem
    assert result.points == [(1, 2), None, None, None, None, None, (3, 4)]


def test_a_stray_quote_swallows_no_rows(saved, read):
    result = read(saved('id,text\n1,"Open quote\n2,plain\n3,"Big" house\n4,"said \\"hi\\", left"\n5,"a, b"\n'))
    assert result.texts == ['"Open quote', "plain", '"Big" house', 'said "hi", left', "a, b"]


def test_one_column_keeps_its_commas(saved, read):
    texts = ["Flood in Lyon, France", "Fire near Perth, Australia", "Quake in Chile"]
    assert read(saved("\n".join(["text", *texts]))).texts == texts
    assert read(saved('text\n"Lyon, France"\nPerth; WA\n')).texts == ["Lyon, France", "Perth; WA"]


def test_a_file_with_no_header_loses_no_row(saved, read):
    path = saved("The old mill by the river,50.9412,6.9583\nA church,48.1374,11.5755\n")
    assert read(path, lat="column_2", lon="column_3").texts == ["The old mill by the river", "A church"]


def test_a_list_of_sentences_and_a_table_from_r(saved, read):
    assert len(read(saved("Flood in Paris after heavy rain\nFire near Rome destroyed a barn\n")).rows) == 2
    assert read(saved('"text","lat","lon"\n"1","Mill",48.8,2.3\n')).values == [["1", "Mill", "48.8", "2.3"]]


def test_a_row_of_totals_is_no_example(saved, read):
    assert read(saved("name,lat,lon\nBonn,10.5,7.1\nUlm,11.5,9.9\nTotal,22,17\n")).problems == {
        4: "it is a row of totals"
    }


def test_nul_is_dropped(saved, read):
    assert read(saved(CLEAN.replace("Café", "Café\0"))).texts == TEXTS


def test_utf8_that_starts_late_is_read_and_other_bytes_are_named(saved, read, monkeypatch):
    monkeypatch.setattr(streams, "_SAMPLE_BYTES", 100)
    result = read(saved(b"id,text\n" + b"1,plain\n" * 30 + "2,Zürich\n".encode() + b"3,Z\xfcrich\n"))
    assert result.texts[30] == "Zürich" and "--encoding" in result.problems[33]


def test_a_stated_encoding_wins(saved, read, refusal):
    path = saved("text\nØrsta\n".encode("cp850"))
    assert read(path, encoding="cp850").texts == ["Ørsta"]
    assert "no encoding" in refusal(path, encoding="klingon")


def test_damaged_missing_and_empty_files(saved, refusal, tmp_path):
    assert "cut short" in refusal(saved(gzip.compress(CLEAN.encode() * 50)[:-20], "data.csv.gz"))
    assert "No such file" in refusal(tmp_path / "absent.csv")
    assert "empty" in refusal(saved(""))


def test_limits_are_named(saved, read, refusal):
    long_text = "x" * (limits.MAX_DOCUMENT_CHARACTERS + 1)
    assert "5,000,000" in read(saved(f"id,text\n1,fine\n2,{long_text}\n")).problems[3]
    assert "50,000,000" in refusal(saved(gzip.compress(b"id,text\n1," + b"x" * 51_000_000, 1), "bomb.csv.gz"))
    assert "2,000 columns" in refusal(saved("text," + ",".join(f"c{number}" for number in range(2_000))))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text(' ,;"\n\rab\t', max_size=12), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_any_cell_survives_however_the_chunks_fall(saved, read, monkeypatch, notes, separator):
    monkeypatch.setattr(streams, "_CHUNK_CHARACTERS", 16)
    rows = [[str(number), "x", note] for number, note in enumerate(notes)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["id", "text", "other"], *rows])
    assert read(saved(text.getvalue())).values == rows


@pytest.mark.parametrize(
    ("first", "is_header"),
    [
        ("text", True),
        ("Incident description", True),
        ("Meldung", True),
        ("Flood in Leeds", False),
        ("Oslo, Norway", False),
    ],
)
def test_a_single_column_loses_no_row_to_a_header(first, is_header, saved, read):
    rows = read(saved(f'"{first}"\nFire in York\nStorm in Hull\n')).rows
    assert [row.title or row.text for row in rows] == [first, "Fire in York", "Storm in Hull"][is_header:]
