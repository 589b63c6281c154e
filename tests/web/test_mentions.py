"""Mentions over HTTP."""

TEXT = "🙂 From Paris, Texas, to Lisbon"


def test_locate_lists_each_texts_mentions_when_asked(http):
    assert "mentions" not in http.post("/locate", json={"text": TEXT}).json()
    alone = http.post("/locate", json={"text": TEXT, "mentions": True}).json()["mentions"]
    assert [(TEXT[m["start"] : m["end"]], m["country"]) for m in alone] == [
        ("Paris", "US"),
        ("Texas", "US"),
        ("Lisbon", "PT"),
    ]
    answers = http.post("/locate", json={"texts": ["", "Snow in Lisbon, Ohio", TEXT], "mentions": True}).json()[
        "answers"
    ]
    assert answers[0]["mentions"] == [] and answers[2]["mentions"] == [m | {"id": 2} for m in alone]


def test_a_result_has_its_mentions_once_its_collection_keeps_them(http, store, read_all):
    collection = store([{"id": "given", "text": TEXT, "lat": 1, "lon": 2}])
    [result] = read_all("/results", collection=collection)
    assert http.get(f"/results/{result['id']}").json()["properties"]["mentions"] is None
    documents = [{"id": "given", "text": TEXT, "lat": 1, "lon": 2}]
    job = http.post("/jobs?wait_s=60", json={"collection": collection, "documents": documents, "mentions": True})
    assert job.json()["state"] == "done"
    mentions = http.get(f"/results/{result['id']}").json()["properties"]["mentions"]
    assert [(m["id"], m["text"]) for m in mentions] == [("given", "Paris"), ("given", "Texas"), ("given", "Lisbon")]
