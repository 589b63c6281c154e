import json

import pytest

from geostore.files.readers import json_text, large_json

RECORDS = [{"id": 1, "text": "Mill", "lat": 50.5, "lon": 7.25}, {"id": 2, "text": "Café", "lat": None, "lon": None}]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
SHAPES = {
    "lines": LINES,
    "array": json.dumps(RECORDS, indent=2),
    "one record a line": "[\n" + ",\n".join(map(json.dumps, RECORDS)) + "\n]",
    "wrapped": json.dumps({"meta": {"count": 2}, "result": {"items": RECORDS}}),
    "split": json.dumps({"columns": list(RECORDS[0]), "data": [list(record.values()) for record in RECORDS]}),
    "by column": json.dumps({key: {"0": RECORDS[0][key], "1": RECORDS[1][key]} for key in RECORDS[0]}),
    "keyed": json.dumps({"1": {"text": "Mill", "lat": 50.5, "lon": 7.25}, "2": {"text": "Café"}}),
    "nan": json.dumps(RECORDS).replace("null", "NaN"),
    "utf-16": LINES.encode("utf-16"),
    "bom": json.dumps(RECORDS).encode("utf-8-sig"),
}


@pytest.mark.parametrize(
    ("shape", "name"), [*((shape, "data.json") for shape in SHAPES), ("lines", "data.jsonl"), ("array", "data.jsonl")]
)
def test_every_shape_gives_the_same_rows(shape, name, saved, read):
    result = read(saved(SHAPES[shape], name))
    assert (result.ids, result.texts, result.points) == (["1", "2"], ["Mill", "Café"], [(50.5, 7.25), None])


def test_a_large_document_is_streamed(saved, read, refusal, monkeypatch):
    monkeypatch.setattr(json_text, "_WHOLE_DOCUMENT_CHARACTERS", 50)
    monkeypatch.setattr(large_json, "_READ_CHARACTERS", 7)
    for shape in ("nan", "bom", "one record a line"):
        assert read(saved(SHAPES[shape], "data.json")).points == [(50.5, 7.25), None]
    assert read(saved(SHAPES["wrapped"], "data.json")).values == [list(record.values()) for record in RECORDS]
    feature = '{"type": "Feature", "properties": {"name": "a"}, "geometry": {"type": "Point", "coordinates": [%s, 35]}}'
    collection = '{"features": [' + feature % "-80.823147756146284" + "]}"
    assert read(saved(collection, "data.geojson")).points == [(35, -80.82315)]
    assert "not valid JSON" in refusal(saved(SHAPES["array"][:-9], "data.json"))


def test_keys_that_appear_late_are_columns(saved, read):
    result = read(saved('{"text": "a"}\n' * 3_000 + '{"text": "b", "lat": 1.5, "lon": 2.5}\n', "data.jsonl"))
    assert result.columns == ["text", "lat", "lon"] and result.points[-1] == (1.5, 2.5)


def test_bad_lines_are_rejected_alone(saved, read):
    deep = '{"text": "x", "a": ' + "[" * 5_000 + "]" * 5_000 + "}"
    result = read(saved(f'{{"text": "a"}}\n{{"text": \n\n7\n{deep}\n{{"text": "b"}}\n', "data.jsonl"))
    assert list(result.problems) == [2, 4, 5] and "64 levels" in result.problems[5]
    assert result.texts[-1] == "b"


def test_nul_surrogates_and_long_numbers_become_storable(saved, read):
    lines = '{"id": 123456789012345678901234, "text": "a\\u0000b"}\n{"id": 2, "text": "c\\ud800"}\n'
    assert read(saved(lines, "data.jsonl")).values == [["123456789012345678901234", "ab"], [2, "c\ufffd"]]


def test_nested_values_are_found_and_kept(saved, read):
    record = {"id": 1, "user": {"name": "ann"}, "doc": {"body": "Mill"}, "location": {"lat": 50.5, "lng": 7.25}}
    result = read(saved(json.dumps([record]), "data.json"))
    assert (result.titles, result.texts, result.points) == ([""], ["Mill"], [(50.5, 7.25)])
    assert result.values == [list(record.values())]


def test_geojson_in_a_stated_crs(saved, read):
    features = [
        {"type": "Feature", "id": 4, "properties": {"name": "Dom"}, "geometry": geometry}
        for geometry in ({"type": "Point", "coordinates": [500_000, 5_538_630.7]}, None)
    ]
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::25832"}}
    result = read(saved(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}), "a.geojson"))
    assert result.points == [(50.0, 9.0), None] and result.values[0] == [4, "Dom"]


def test_a_post_is_not_confused_with_its_author_or_its_tagged_place(saved, read):
    post = {"full_text": "Sun!", "user": {"description": "A long life story " * 9}, "place": {"name": "Leeds"}}
    result = read(saved(json.dumps([post]), "data.json"))
    assert (result.titles, result.texts) == ([""], ["Sun!"])


def test_arcgis_json(saved, read):
    features = [{"attributes": {"NAME": "Dom"}, "geometry": {"x": 500_000, "y": 5_538_630.7}}]
    assert read(saved(json.dumps({"spatialReference": {"wkid": 25832}, "features": features}), "a.json")).points == [
        (50, 9)
    ]


def test_invalid_json_names_the_place(saved, refusal):
    assert "line 3" in refusal(saved('[\n{"text": "a"},\n]', "data.json"))
