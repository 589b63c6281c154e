import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psycopg
import pyogrio
import pytest
from psycopg.conninfo import conninfo_to_dict

from benchmarks import villages
from geostore import Client
from geostore.web.encoding import FeatureCollection
from geostore.web.routes.locating import Answer


def ids(features):
    return [feature["properties"]["id"] for feature in features]


def test_locate_answers_as_the_workers_do(http, trained):
    texts = [note["text"] for note in villages.notes(20, 20, "new", placed=False)] + [""]
    answers = http.post("/locate", json={"texts": texts, "collection": trained}).json()["answers"]
    with Client() as client:
        assert answers == client.locate_many(texts, trained)
    assert (answers[3]["lat"], answers[3]["lon"]) == pytest.approx(villages.village(3)[1:], abs=0.05)
    assert (answers[-1]["source"], answers[-1]["lat"]) == ("unlocated", None)
    single = http.post("/locate", json={"text": texts[3], "collection": trained}).json()
    assert single == answers[3]
    assert set(single) == set(Answer.model_validate(single).model_dump()) - {"explanation", "mentions"}


def test_locate_needs_no_collection_and_no_content_type(http):
    answer = http.post("/locate", content=json.dumps({"text": "The harbour of Reykjavík, Iceland\0 \ud800"})).json()
    assert (answer["country"], answer["model_id"]) == ("IS", None)


def test_locate_explains_withholds_and_confines(http, trained):
    question = {"text": f"🙂 News from {villages.village(2)[0]}", "collection": trained}
    explanation = http.post("/locate", json=question | {"explain": True}).json()["explanation"]
    assert villages.village(2)[0] in [question["text"][word["start"] : word["end"]] for word in explanation["words"]]
    assert int(explanation["similar"][0]["id"][1:]) % 20 == 2
    for limit in ({"max_radius_km": 1e-6}, {"within": "0,-89,1,-88"}):
        assert http.post("/locate", json=question | limit).json()["source"] == "unlocated"


def test_many_clients_at_once_each_get_their_own_answer(http, trained):
    def ask(number):
        terms = [{}, {"max_radius_km": 1e-6}, {"collection": "no such"}, {"within": "Qwxzland"}, {}][number % 5]
        question = {"text": f"A note from {villages.village(number % 20)[0]}", "collection": trained}
        # A client each: a shared pool may close a connection that another thread has just taken.
        with httpx.Client(base_url=http.base_url, timeout=300, trust_env=False, verify=False) as own:
            answer = own.post("/locate", json=question | terms).json()
        return {field: answer.get(field) for field in ("source", "field", "lat", "lon", "place")}

    alone = [ask(number) for number in range(20)]
    assert [answer.get("source") or answer["field"] for answer in alone[:4]] == [
        "predicted",
        "unlocated",
        "collection",
        "within",
    ]
    with ThreadPoolExecutor(64) as clients:
        assert list(clients.map(ask, range(320))) == [pytest.approx(answer, abs=1e-4) for answer in alone] * 16


def test_jobs_with_the_same_ids_at_once_all_go_through(store, read_all):
    collection = store([{"id": 0, "text": "Oslo"}])

    def send(number):
        store([{"id": id, "text": f"Oslo {number}"} for id in range(300)][:: 1 if number % 2 else -1], collection)

    with ThreadPoolExecutor(6) as clients:
        list(clients.map(send, range(12)))
    texts = [feature["properties"]["excerpt"] for feature in read_all("/results", collection=collection)]
    assert texts == texts[:1] * 300


def test_a_job_is_followed_to_its_results_and_can_be_sent_twice(http, store, read_all):
    documents = [
        {"id": "b", "title": "Ferry", "text": "It left Helsinki, Finland."},
        {"id": 7, "text": "Known", "lat": 1.5, "lon": -2},
        {"id": "a", "text": "", "lat": 0, "lon": 0},
    ]
    collection = store(documents)
    sent = http.post("/jobs", json={"collection": collection, "documents": documents[::-1]})
    assert sent.status_code == 202
    assert sent.json().items() >= {"state": "done", "documents": 3, "queued": 0, "failed": 0}.items()
    page = http.get(f"{sent.headers['location']}/results").json()
    FeatureCollection.model_validate(page)
    assert ids(page["features"]) == ["a", "7", "b"]
    assert [feature["properties"]["source"] for feature in page["features"]] == ["unlocated", "given", "predicted"]
    assert [feature["geometry"] for feature in page["features"][:2]] == [
        None,
        {"type": "Point", "coordinates": [-2, 1.5]},
    ]
    assert len(read_all("/results", collection=collection)) == 3


def test_a_job_replaces_an_example_from_a_file_only_when_told_to(http, read_all, tmp_path):
    (example,) = villages.notes(1, 1, "e", placed=True)
    with Client() as client:
        client.add(villages.write(tmp_path / "examples.jsonl", [example]), collection=tmp_path.name)
    job = {"collection": tmp_path.name, "documents": [{"id": "new", "text": "Oslo"}, {"id": "e0", "text": "Lima"}]}
    refused = http.post("/jobs", json=job)
    assert (refused.status_code, refused.json()["field"]) == (409, "documents.1.id")
    assert http.post("/jobs", json=job | {"documents": [example]}).status_code == 202
    assert [each["properties"]["excerpt"] for each in read_all("/results", collection=tmp_path.name)] == [
        example["text"]
    ]
    assert http.post("/jobs?wait_s=60", json=job | {"update": True}).json()["state"] == "done"
    assert [each["properties"]["excerpt"] for each in read_all("/results", collection=tmp_path.name)] == [
        "Lima",
        "Oslo",
    ]


def test_results_by_box_distance_and_text(http, store, read_all):
    places = {"suva": (-18.1, 178.4), "apia": (-13.8, -171.8), "pole": (90, 0), "lyon": (45.76, 4.84)}
    collection = store([{"id": id, "text": f"Café in {id}", "lat": a, "lon": b} for id, (a, b) in places.items()])

    def found(**filters):
        return sorted(ids(read_all("/results", collection=collection, limit=1, **filters)))

    assert found() == found(search="cafe") == sorted(places)
    assert found(bbox="170,-20,-170,0") == ["apia", "suva"]
    assert found(bbox="170,-20,-170,0", search="café -suva") == ["apia"]
    assert found(lat=89.5, lon=120, distance_km=60) == ["pole"]
    assert found(lat=89.5, lon=120, distance_km=50) == []
    assert http.post("/text-index", json={"collection": collection}).is_success
    assert {"name": collection, "has_text_index": True} in http.get("/collections").json()["collections"]
    assert found(search="lyon or pole") == ["lyon", "pole"]
    extent = http.get("/extent", params={"collection": collection, "search": "suva or apia"}).json()
    assert extent["bbox"] == pytest.approx([178.4, -18.1, 188.2, -13.8])


def test_counts_and_pages_take_the_same_filters(http, read_all, trained):
    counts = http.get("/counts", params={"collection": trained, "source": "predicted,unlocated"}).json()
    assert counts == {
        "total": 21,
        "groups": [{"source": "predicted", "count": 20}, {"source": "unlocated", "count": 1}],
    }
    assert len(read_all("/results", collection=trained, source="predicted,unlocated", limit=8)) == 21
    assert http.get("/dates", params={"collection": trained}).json() == {"columns": []}
    for field, bad in (("since", "May"), ("source", "guessed"), ("by", "colour")):
        assert http.get("/counts", params={"collection": trained, field: bad}).json()["field"] == field
    assert "no date column" in http.get("/counts", params={"collection": trained, "since": "2020"}).json()["detail"]


def test_review_lists_the_least_sure_first(read_all, trained):
    doubts = read_all("/review", collection=trained, limit=7)
    radii = [doubt["properties"]["radius_km"] for doubt in doubts]
    assert sorted(ids(doubts)) == sorted(f"q{number}" for number in range(20))
    assert radii == sorted(radii, reverse=True)
    assert ids(read_all("/review", collection=trained, source="unlocated")) == ["empty"]
    assert len(read_all("/results", collection=trained, max_radius_km=min(radii) / 2)) == 200


def test_gdal_reads_the_tiles_and_the_pages(http, trained, tmp_path):
    for name, path, count in (("0-0-0.mvt", "/tiles/0/0/0.mvt", 220), ("page.geojson", "/results", 221)):
        (tmp_path / name).write_bytes(http.get(path, params={"collection": trained}).content)
        assert pyogrio.read_info(tmp_path / name, force_feature_count=True)["features"] == count


def test_a_stale_write_is_refused_and_a_marked_document_leaves_the_review(http, store, read_all):
    collection = store([{"id": "1", "text": "Snow in Oslo, Norway"}])
    (feature,) = read_all("/review", collection=collection)
    seen = http.get(f"/results/{feature['id']}").json()["properties"]["version"]
    document = {"collection": collection, "id": "1", "seen": seen}
    assert http.post("/marks", json=document | {"verdict": "skipped"}).json() == {"changed": True}
    assert read_all("/review", collection=collection) == []
    assert http.post("/corrections", json=document | {"lat": 1, "lon": 2}).status_code == 409
    assert http.delete("/corrections", params=document).status_code == 409


def test_a_correction_is_learnt_and_can_be_undone(http, store, train, read_all):
    text = "Lambing began at Quorvane steading."
    collection = store([*villages.notes(40, 4, "e", placed=True), {"id": "a/b c", "text": text}])
    first = train(collection)["id"]
    assert http.post("/train", json={"collection": collection}).json().items() >= {"id": None, "state": "done"}.items()

    document = {"collection": collection, "id": "a/b c"}
    correction = document | {"lat": 57.5, "lon": -4.25, "author": "shepherd"}
    assert [http.post("/corrections", json=correction).json()["changed"] for _ in range(2)] == [True, False]
    (feature,) = read_all("/results", collection=collection, search="lambing")
    whole = http.get(f"/results/{feature['id']}").json()["properties"]
    assert (
        whole.items() >= {"source": "given", "corrected": True, "text": text, "note": "corrected by shepherd"}.items()
    )

    second = train(collection)["id"]
    answer = http.post("/locate", json={"text": text, "collection": collection}).json()
    assert (answer["model_id"], answer["lat"]) == (second, pytest.approx(57.5, abs=0.1))
    versions = http.get("/models", params={"collection": collection}).json()["models"]
    assert [(version["id"], version["active"]) for version in versions] == [(first, False), (second, True)]
    assert [http.delete("/corrections", params=document).json()["changed"] for _ in range(2)] == [True, False]


def test_status(http, trained):
    (collection,) = [each for each in http.get("/status").json()["collections"] if each["name"] == trained]
    assert (collection["examples"], collection["predicted"], collection["unlocated"]) == (200, 20, 1)


def test_the_server_reports_an_outage_and_outlasts_it(start_server, new_database, servers):
    database = new_database()
    name = conninfo_to_dict(database)["dbname"]
    with Client(database) as client:
        client.migrate()
    with (
        start_server(env={"GEOSTORE_DATABASE_URL": database}) as url,
        httpx.Client(base_url=url, timeout=60, trust_env=False) as http,
        psycopg.connect(servers[0], autocommit=True) as owner,
    ):
        for is_open, status in ((True, 200), (True, 200), (False, 503), (True, 200)):
            owner.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS {is_open}")
            owner.execute("SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = %s", [name])
            assert [http.get(path).status_code for path in ("/health", "/status") * 3] == [status] * 6


def test_the_manual_has_every_route_and_its_examples_run(http, url, system_program):
    root = Path(__file__).parents[2]
    manual = (root / "docs" / "http.md").read_text()
    for path, methods in http.get("/openapi.json").json()["paths"].items():
        assert all(f"`{method.upper()} {path}`" in manual for method in methods), path
    curl = f"{system_program('curl')} --silent --fail-with-body --noproxy '*' "
    examples = [block for block in re.findall(r"```sh\n(.*?)```", manual, re.DOTALL) if "localhost:8000" in block]
    assert len(examples) >= 4
    for example in examples:
        script = example.replace("curl ", curl).replace("localhost:8000", url)
        done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, timeout=300, cwd=root)
        assert done.returncode == 0, example + done.stdout
