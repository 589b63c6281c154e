"""Files in and out over HTTP."""

import io
import socket
import zipfile
from urllib.parse import urlsplit

import pytest

from geostore.errors import InputError
from geostore.maps.standalone import contents
from geostore.maps.standalone.contents import Contents, Document, Point
from geostore.web.guard import MAX_BODY_BYTES, MAX_UPLOAD_BYTES

NOTES = "id,text\n1,=A ferry from Piraeus\n2,Snow in Sapporo\n"


@pytest.fixture
def send(http):
    sent = []

    def post(content, name="notes.csv"):
        sent.append(
            http.post("/uploads", params={"name": name}, content=content).raise_for_status().headers["location"]
        )
        return sent[-1]

    yield post
    for path in sent:
        http.delete(path)


def load(http, path, collection, **more):
    return http.post(f"{path}/load?wait_s=60", json={"collection": collection, **more}).json()


def test_a_file_that_is_sent_again_is_the_same_source(http, send, name, client):
    first = send(NOTES)
    assert load(http, first, name, options={"text": ["story"]})["state"] == "failed"
    assert load(http, first, name)["load"]["added"] == 2
    assert http.post(f"{first}/load", json={"collection": name}).status_code == 409
    again = load(http, send(NOTES.replace("Snow", "Hail")), name)["load"]
    assert (again["added"], again["changed"], again["unchanged"]) == (0, 1, 1)
    assert load(http, send(NOTES.replace("Snow", "Fog"), "other.csv"), name)["load"]["rejected"] == 1

    client.wait(name)
    got = http.get("/download", params={"collection": name, "search": "ferry"})
    assert [line[:24] for line in got.text.splitlines()[1:]] == ["1,'=A ferry from Piraeus"]
    workbook = http.get("/download", params={"collection": name, "format": "xlsx"})
    assert "xl/workbook.xml" in zipfile.ZipFile(io.BytesIO(workbook.content)).namelist()
    assert http.get("/download", params={"collection": "no such"}).status_code == 404


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("empty.csv", "", "empty.csv: it is empty"),
        ("cut.xlsx", b"PK\x03\x04cut", "cut.xlsx"),
        ("numbers.csv", "a,b\n1,2\n", "numbers.csv: which column holds the text?"),
        ("virtual.kml", "<OGRVRTDataSource><!-- <kml --></OGRVRTDataSource>", "virtual.kml: it is a virtual layer"),
    ],
)
def test_a_preview_names_the_problem_and_no_folder_of_the_server(http, send, name, content, problem):
    found = http.post(f"{send(content, name)}/preview", json={}).json()
    assert found["problem"].startswith(problem)
    assert "geostore-upload" not in found["problem"]


def test_names_and_sizes_are_checked(http, url, send):
    for name in ("../notes.csv", "..", "", "é" * 200):
        assert http.post("/uploads", params={"name": name}, content="x").json()["field"] == "name"
    path = send(b"x" * (MAX_BODY_BYTES + 1))
    assert http.post(f"{path}/preview", json={"geo_tags": "tags.sql"}).status_code == 422
    assert http.delete(path).status_code == 204
    assert "send it again" in http.get(path).json()["detail"]

    server = urlsplit(url)
    with socket.create_connection((server.hostname, server.port)) as connection:
        head = f"POST /uploads?name=a.csv HTTP/1.1\r\nHost: localhost\r\nContent-Length: {MAX_UPLOAD_BYTES + 1}\r\n\r\n"
        connection.sendall(head.encode())
        assert connection.recv(1000).startswith(b"HTTP/1.1 413")


def test_abandoned_files_make_room_for_new_ones(http, send):
    paths = [send(NOTES) for _ in range(11)]
    assert [http.get(path).status_code for path in paths] == [404] + [200] * 10


def test_a_first_geocode_to_a_map_has_its_dates(client, run_geostore, write_csv, tmp_path):
    path = write_csv("dated.csv", "text,date", '"Oslo, Norway",2024-03-01', '"Lima, Peru",15 May 2024')
    run_geostore("geocode", path, "-o", tmp_path / "map.html")
    assert '"days":["2024-03-01","2024-05-15"]' in (tmp_path / "map.html").read_text()


def test_a_map_cuts_its_texts_evenly_and_refuses_too_many_points(monkeypatch):
    monkeypatch.setattr(contents, "TEXT_BUDGET_CHARACTERS", 10_000)
    monkeypatch.setattr(contents, "MOST_POINTS", 100)
    document = Document("", "x" * 500, None, Point(1, 2, "given", (None, None, None)), [])
    data = Contents([document] * 100 + [document._replace(point=None)]).as_data()
    assert 80 <= data["text_limit"] <= 100
    assert ({len(text) for text in data["texts"]}, data["left_out"]) == ({data["text_limit"]}, 1)
    with pytest.raises(InputError, match="at most 100 points"):
        Contents([document] * 101)
