"""A quote that is never closed, in a file far larger than the piece that is parsed at a time."""

import tracemalloc

import pytest

from geostore.files.opening import streams
from geostore.files.readers import delimited


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(delimited, "MAX_ROW_CHARACTERS", 400_000)
    monkeypatch.setattr(streams, "_CHUNK_CHARACTERS", 10_000)


@pytest.mark.parametrize("line", ["a\n", "2,b\n", 'a""\n', '","\n'])
def test_past_the_limit_of_a_row_it_is_refused_in_little_memory(saved, refusal, line):
    path = saved('id,text\n1,"Snow\n' + line * 1_000_000)
    tracemalloc.start()
    message = refusal(path, encoding="utf-8")
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "line 2 opens a quote" in message and peak_bytes < 25_000_000


def test_within_the_limit_the_rows_after_it_are_read(saved, read):
    rows = "".join(f"{number},rain\n" for number in range(2, 30_000))
    result = read(saved(f'id,text\n1,"Snow\n{rows}'))
    assert result.texts[:2] == ['"Snow', "rain"] and result.ids == list(map(str, range(1, 30_000)))
    assert result.rows[-1].line == 30_000


def test_a_long_quoted_cell_stays_whole(saved, read):
    result = read(saved('id,text\n1,"' + "snow\n" * 20_000 + '"\n2,rain\n'))
    assert [text.count("snow") for text in result.texts] == [20_000, 0] and result.rows[1].line == 20_003
