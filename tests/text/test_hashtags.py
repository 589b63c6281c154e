import pytest

from geostore.text.tokens import tokenise, unpack_text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("#LondonRiots2011 McDonald", ["London", "Riots", "2011", "McDonald"]),
        ("#prayForSãoPaulo", ["pray", "For", "São", "Paulo"]),
        ("#NYCFlood #USA # iPhone", ["NYC", "Flood", "USA", "iPhone"]),
        ("#" + "A1" * 40, ["A", "1"] * 40),
        ("@BBCNews 41BX12", ["BBCNews", "41BX12"]),
    ],
)
def test_a_hashtag_is_split_into_its_words(text, words):
    tokens = tokenise([text])
    assert [unpack_text(tokens.data[start:end]) for start, end in tokens.spans] == words
