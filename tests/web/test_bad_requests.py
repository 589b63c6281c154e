import json
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

DOCUMENT = {"id": "1", "text": "x"}


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("/locate", {}, "text"),
        ("/locate", [], "body"),
        ("/locate", dict.fromkeys(range(100_000)), "body"),
        ("/locate", {"text": 5}, "text"),
        ("/locate", {"text": "x" * 5_000_001}, "text"),
        ("/locate", {"text": "x", "texts": []}, "texts"),
        ("/locate", {"texts": ["x", None]}, "texts.1"),
        ("/locate", {"texts": ["x"] * 10_001}, "texts"),
        ("/locate", {"texts": ["x"] * 101, "explain": True}, "explain"),
        ("/locate", {"text": "x", "colection": "a"}, "colection"),
        ("/locate", {"text": "x", "collection": "a\0"}, "collection"),
        ("/locate", {"text": "x", "max_radius_km": float("nan")}, "max_radius_km"),
        ("/locate", {"text": "x", "within": "1,2,3"}, "within"),
        ("/locate", {"text": "x", "within": "Qwxzland"}, "within"),
        ("/jobs", {"collection": "a", "documents": []}, "documents"),
        ("/jobs", {"collection": " ", "documents": [DOCUMENT]}, "collection"),
        ("/jobs", {"collection": "a", "documents": [DOCUMENT, DOCUMENT | {"id": 1}]}, "documents.1.id"),
        ("/jobs", {"collection": "a", "documents": [DOCUMENT | {"id": "\0"}]}, "documents.0.id"),
        ("/jobs", {"collection": "a", "documents": [DOCUMENT | {"lat": 1}]}, "documents.0"),
        ("/jobs", {"collection": "a", "documents": [DOCUMENT | {"lat": 91, "lon": 0}]}, "documents.0.lat"),
        ("/corrections", {"collection": "a", "id": "1", "lat": True, "lon": 0}, "lat"),
        ("/corrections", {"collection": "a", "id": "1", "lat": 0, "lon": 181}, "lon"),
        ("/train", {"collection": "a", "method": "guessing"}, "method"),
        ("/train", {"collection": "a", "preset": "guessing"}, "preset"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_body_gets_422_with_its_field(http, path, body, field):
    refused = http.post(path, content=json.dumps(body))
    assert (refused.status_code, refused.json()["field"]) == (422, field)
    assert len(refused.text) < 500


@pytest.mark.parametrize("body", [b"", b"{", b"text=x", b"\xff\xfe\xfd", b"[" * 100_000, b"9" * 10_000], ids=len)
def test_a_body_that_is_no_json_object_gets_422(http, body):
    refused = http.post("/locate", content=body)
    assert (refused.status_code, refused.json()["field"]) == (422, "body")


@pytest.mark.parametrize(
    ("path", "field"),
    [
        ("/results", "collection"),
        ("/results?collection=a&bbox=1,2,3", "bbox"),
        ("/results?collection=a&bbox=0,50,10,40", "bbox"),
        ("/results?collection=a&bbox=nan,0,1,1", "bbox"),
        ("/results?collection=a&lat=1&lon=2", "distance_km"),
        ("/results?collection=a&limit=0", "limit"),
        ("/results?collection=a&box=0,0,1,1", "box"),
        (f"/results?collection=a&search={'x' * 1001}", "search"),
        (f"/results/{2**63}", "key"),
        ("/tiles/1/2/0.mvt?collection=a", "x"),
        ("/tiles/25/0/0.mvt?collection=a", "z"),
        ("/jobs/7", "id"),
    ],
    ids=lambda value: value[:50],
)
def test_a_bad_parameter_gets_422_with_its_name(http, path, field):
    refused = http.get(path)
    assert (refused.status_code, refused.json()["field"]) == (422, field)


def test_what_does_not_exist_gets_404(http, trained):
    lost = {"collection": "no such"}
    position = {"id": "no such", "lat": 1, "lon": 2}
    for refused, field in [
        *((http.get(path, params=lost), "collection") for path in ("/results", "/review", "/tiles/0/0/0.mvt")),
        *((http.post(path, json=lost), "collection") for path in ("/train", "/refresh", "/text-index")),
        (http.post("/locate", json=lost | {"text": "x"}), "collection"),
        (http.post("/corrections", json=lost | position), "collection"),
        (http.post("/corrections", json={"collection": trained} | position), "id"),
        (http.get(f"/jobs/{uuid.uuid4()}"), "id"),
        (http.get("/trainings/2000000000"), "id"),
        (http.get("/results/0"), "key"),
    ]:
        assert (refused.status_code, refused.json()["field"]) == (404, field), refused.url


_ANY_TEXT = st.text(st.characters(exclude_categories=()) | st.sampled_from("%'\"\\\0\ud800-:&!( "), max_size=12)
_ANY_VALUE = st.none() | st.booleans() | st.floats() | st.integers() | _ANY_TEXT | st.lists(_ANY_TEXT, max_size=2)
_FIELDS = st.sampled_from(["text", "texts", "within", "max_radius_km", "explain", "collection"]) | _ANY_TEXT


@given(st.dictionaries(_FIELDS, _ANY_VALUE, max_size=2))
def test_no_question_makes_the_server_fail(http, trained, fields):
    answer = http.post("/locate", content=json.dumps({"text": "x", "collection": trained} | fields))
    assert answer.status_code in (200, 404, 422), answer.text


@given(st.text("%s'\"\\\0-:&!() or mill", max_size=12))
def test_a_search_stays_text(http, trained, search):
    for path in ("/results", "/review", "/extent"):
        assert http.get(path, params={"collection": trained, "search": search}).status_code == 200
