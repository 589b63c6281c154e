import csv

import pytest

from geostore.files.options import ReadOptions
from geostore.files.round_trip.darwin_core import TERMS, filled
from geostore.files.rows import OutputRow
from geostore.files.writing import write_rows

COLUMNS = ["occurrenceID", "locality", "decimalLatitude", "decimalLongitude", "geodeticDatum", "georeferenceRemarks"]


def predicted(*cells):
    return OutputRow(list(cells), 38.123456, -122.5, 2.5, "Novato", "California", "US", "predicted", None)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def rewrite(path, rows, keep=lambda name: not name.startswith("geo_")):
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(filter(keep, rows[0])), extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture
def written(tmp_path):
    def write(*rows, columns=COLUMNS):
        write_rows(tmp_path / "out.csv", *filled(columns, [list(rows)]))
        return rows_of(tmp_path / "out.csv")

    return write


def test_empty_cells_are_filled_and_no_other(written):
    plain, stated, half = written(
        predicted("1", "x", "", "", "", ""),
        predicted("2", "x", "", "", "NAD27", "label is torn"),
        predicted("3", "x", "9999.99", "", "", ""),
    )
    assert [plain[term] for term in TERMS[:5]] == ["38.123456", "-122.5", "EPSG:4326", "2500", "geostore"]
    assert (stated["geodeticDatum"], stated["georeferenceRemarks"]) == ("NAD27", "label is torn")
    assert float(stated["decimalLongitude"]) == pytest.approx(-122.4989, abs=2e-4)
    assert [half[term] for term in TERMS] == ["9999.99", *[""] * 9] and "not written" in half["geo_note"]


@pytest.mark.parametrize("dropped", [(), ("geo_",), ("geo_", "georeferenceRemarks", "georeferenceProtocol")])
def test_predictions_come_back_as_predictions(dropped, written, read, tmp_path):
    rows = written(predicted("1", "x", "", "", "", ""), predicted("2", "x", "", "", "NAD27", "label is torn"))
    rows[0]["decimalLatitude"] = "38.1235"
    back = read(rewrite(tmp_path / "back.csv", rows, lambda name: not name.startswith(dropped)))
    assert back.points == [None, None] and not back.problems and back.texts == ["x", "x"]


@pytest.mark.parametrize("datum", ["NAD27", "ED50", "Tokyo"])
@pytest.mark.parametrize("decimals", [2, 3, 4, 6])
@pytest.mark.parametrize("dropped", [(), ("geo_",), ("geo_", "geodeticDatum")])
def test_a_rounded_prediction_in_another_datum_stays_one(datum, decimals, dropped, written, read, tmp_path):
    lat, lon = {"NAD27": (38.123456, -122.5), "ED50": (40.031234, -3.604321), "Tokyo": (35.012345, 135.771234)}[datum]
    [row] = written(predicted("1", "x", "", "", datum, "")._replace(lat=lat, lon=lon))
    rounded = row | {term: round(float(row[term]), decimals) for term in TERMS[:2]}
    converted = row | dict(zip(TERMS, (lat, lon, "WGS84"), strict=False)) | {"occurrenceID": "2"}
    moved = row | {"decimalLatitude": lat + 0.1, "occurrenceID": "3"}
    back = read(rewrite(tmp_path / "back.csv", [rounded, converted, moved], lambda name: not name.startswith(dropped)))
    assert back.points[:2] == [None, None] and back.points[2]


def test_an_uncertainty_that_was_there_is_not_passed_off_as_the_predictions(written):
    [row] = written(predicted("x", "10"), columns=["locality", TERMS[3]])
    assert row[TERMS[3]] == "10" and row["decimalLatitude"] == "38.123456"
    assert all("uncertainty is 2500 m" in row[column] for column in ("georeferenceRemarks", "geo_note"))


def test_a_prediction_that_was_moved_comes_back_as_an_example(written, read, tmp_path):
    [row] = written(predicted("1", "x", "", "", "", ""))
    assert read(rewrite(tmp_path / "back.csv", [row | {"decimalLatitude": "38.2"}])).points == [(38.2, -122.5)]


def test_a_prediction_that_cannot_be_marked_is_not_written(written):
    [row] = written(predicted("x", "a", "b", "c", "d"), columns=["locality", TERMS[4], *TERMS[6:9]])
    assert not row["decimalLatitude"] and "not written" in row["geo_note"]


def test_from_a_file_to_the_store_and_back(client, name, write_csv, tmp_path):
    records = write_csv(
        "records.csv",
        "occurrenceID,scientificName,country,stateProvince,locality,decimalLatitude,decimalLongitude,informationWithheld",
        "given,Aus bus,Portugal,,Lisbon,38.72,-9.14,",
        "predicted,Aus bus,United States,Kansas,Lawrence,,,",
        "corrected,Aus bus,United States,Kansas,Topeka,,,",
        "withheld,Aus bus,United States,Kansas,Wichita,,,sensitive",
    )
    client.geocode(records, collection=name, options=ReadOptions(include_withheld=True))
    client.correct(name, "corrected", 39.1, -95.7, "Ada")
    client.export(name, tmp_path / "out.csv", darwin_core=True)
    given, guessed, corrected, withheld = rows = rows_of(tmp_path / "out.csv")
    assert [given[term] for term in TERMS] == ["38.72", "-9.14", *[""] * 8]
    assert all(guessed[term] for term in TERMS) and float(guessed["decimalLatitude"]) == pytest.approx(38.97, abs=0.1)
    assert (corrected["decimalLatitude"], corrected["georeferencedBy"]) == ("39.1", "Ada") and corrected[TERMS[5]]
    assert not any(withheld[column] for column in (*TERMS, "geo_lat", "geo_place", "geo_check"))

    for path in (tmp_path / "out.csv", rewrite(tmp_path / "bare.csv", rows)):
        [load] = client.add(path, collection=f"{name}-{path.stem}")
        assert (load.examples, load.to_locate, load.rejected) == (2, 1, 1)
    [load] = client.add(tmp_path / "out.csv", collection=name, update=True)
    assert not (load.corrected or load.overruled or load.suspended)
