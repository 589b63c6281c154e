"""A frame in, a GeoDataFrame out."""

import geopandas
import pandas as pd
import pytest

from geostore import GeostoreError


def test_every_row_comes_back_under_its_index_and_nothing_is_kept(client):
    texts = ["Floods in Lisbon, Portugal", None, "Floods in Lisbon, Portugal", float("nan"), " ", "Hut Seven"]
    frame = pd.DataFrame(
        {"id": 1, "report": texts, "lat": [None] * 5 + [46.0], "lon": [None] * 5 + [7.7]},
        index=pd.MultiIndex.from_tuples([("b", 2), ("a", 1), ("a", 1), ("c", 0), ("c", 1), ("c", 2)], names=["k", "n"]),
    )
    before = frame.copy()
    located = client.geocode_frame(frame, text="report")
    assert frame.equals(before) and pd.DataFrame(located[list(frame)]).equals(frame)
    assert list(located["geo_source"]) == ["predicted", "unlocated", "predicted", "unlocated", "unlocated", "given"]
    assert list(located.geometry.isna()) == [False, True, False, True, True, False]
    assert located.crs == 4326 and located.geometry.iloc[0].x == pytest.approx(-9.1, abs=0.5)
    assert not [each for each in client.browse.collections() if each["name"].startswith("frame-")]


def test_a_series_and_frames_with_no_text(client, name):
    assert list(client.geocode_frame(pd.Series(["Snow in Sapporo, Japan"], index=[7]), name)["geo_country"]) == ["JP"]
    assert len(list(client.results(name))) == 1
    for texts in ([], [None, pd.NA]):
        located = client.geocode_frame(pd.DataFrame({"text": texts}))
        assert isinstance(located, geopandas.GeoDataFrame) and list(located["geo_source"]) == ["unlocated"] * len(texts)
    with pytest.raises(GeostoreError, match="no column 'body'"):
        client.geocode_frame(pd.DataFrame({"text": ["Snow"]}), text="body")


def test_a_missing_text_in_a_list_is_unlocated(client):
    answers = client.locate_many(pd.Series(["Lisbon, Portugal", None, pd.NA, float("nan")], dtype=object))
    assert [answer["source"] for answer in answers] == ["predicted", "unlocated", "unlocated", "unlocated"]
