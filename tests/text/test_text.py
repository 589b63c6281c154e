from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geostore.arrays import pack, unpack
from geostore.text.hashing import Numbering, find_all, table_of
from geostore.text.terms import count_salient, count_words
from geostore.text.tokens import UNCASED, phrase_keys, tokenise, unpack_text
from geostore.text.vectors import Rows, damping_table, keep_best, transpose, weigh, whole_counts

ANY_TEXT = st.text(st.characters(), max_size=60)


def words_of(text):
    tokens = tokenise([text])
    return [unpack_text(tokens.data[start:end]) for start, end in tokens.spans]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("St. John's, 14km N-NE", ["St", "John", "s", "14km", "N", "NE"]),
        ("北京abc東京", ["北", "京", "abc", "東", "京"]),
        ("नई दिल्ली", ["नई", "दिल्ली"]),
        ("a\0b 🙂 c", ["a", "b", "c"]),
    ],
)
def test_words_are_found_in_every_script(text, words):
    assert words_of(text) == words


@pytest.mark.parametrize(
    "spellings",
    [
        ("São Paulo", "SAO PAULO", "sa\u0303o-paulo"),
        ("Łódź", "Lodz", "ＬＯＤＺ"),
        ("Gießen", "GIESSEN", "Gie\u00adssen"),
        ("İzmir", "Izmir", "ızmır"),
        ("Αθήνα", "ΑΘΗΝΑ", "αθηνα"),
        ("القاهرة", "اَلْقَاهِرَة", "القاهـرة"),
    ],
)
def test_case_and_accents_do_not_change_a_key(spellings):
    assert len(set(phrase_keys(spellings).tolist())) == 1


def test_case_counts_only_where_it_marks_names():
    flags = [tokenise([text]).flags[-1] & UNCASED for text in ("rain in Lima", "rain in lima", "RAIN IN LIMA")]
    assert flags == [0, UNCASED, UNCASED]


@given(st.lists(ANY_TEXT, max_size=6))
def test_a_text_has_the_same_terms_alone_as_in_a_batch(texts):
    together = count_salient(tokenise(texts))
    for i, text in enumerate(texts):
        alone, own = count_salient(tokenise([text])), slice(*together.starts[i : i + 2])
        assert alone.keys.tolist() == together.keys[own].tolist()
        assert alone.counts.tolist() == together.counts[own].tolist()


@given(st.lists(st.text("abc", min_size=1, max_size=3), max_size=40))
def test_words_of_two_letters_or_more_are_counted(words):
    expected, found = Counter(word for word in words if len(word) > 1), count_words(tokenise([" ".join(words)]))
    assert found.keys.tolist() == phrase_keys(list(expected)).tolist()
    assert found.counts.tolist() == list(expected.values())


@given(st.lists(st.lists(st.integers(0, 2**64 - 1), max_size=30), max_size=5))
def test_keys_are_numbered_in_order_of_first_use(batches):
    numbering, expected = Numbering(np.empty(0, np.uint64)), {}
    for batch in batches:
        numbers = numbering.number(np.array(batch, np.uint64))
        assert numbers.tolist() == [expected.setdefault(key, len(expected)) for key in batch]
    found = find_all(table_of(numbering.keys), np.array([*expected, 12345], np.uint64))
    assert found.tolist() == [*range(len(expected)), expected.get(12345, -1)]


@given(st.permutations(range(1, 41)), st.integers(1, 50))
def test_the_best_terms_are_kept_and_weighed_to_unit_length(counts, most):
    rows = Rows(np.array([0, 40]), np.arange(40, dtype=np.int32), whole_counts(np.array(counts, np.float32)))
    ones, damping = np.ones(40, np.float32), damping_table(logarithmic=True)
    kept = keep_best(rows, damping, ones, most)
    assert kept.columns.tolist() == sorted(np.argsort(counts)[-most:].tolist())
    vectors, expected = weigh(kept, np.array([0]), damping, ones, True), np.log2(1 + np.array(counts)[kept.columns])
    assert vectors.values == pytest.approx(expected / np.linalg.norm(expected), rel=1e-5)
    assert transpose(vectors, 40).values.tolist() == vectors.values.tolist()


def test_arrays_come_back_from_their_buffer():
    arrays = {"scalar": np.array(2.5), "empty": np.empty((0, 3), "f4"), "strided": np.arange(12).reshape(3, 4).T}
    for name, array in unpack(pack(arrays)).items():
        np.testing.assert_array_equal(array, arrays[name], strict=True)
