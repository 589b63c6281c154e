"""What an operator sees: `GET /metrics`, and the log of requests."""

import time

from prometheus_client.parser import text_string_to_metric_families
from starlette.testclient import TestClient

from geostore import Client
from geostore.web.app import create_app


def samples(page):
    families = text_string_to_metric_families(page.text)
    return {(each.name, *sorted(each.labels.values())): each.value for family in families for each in family.samples}


def test_the_store_and_the_requests_are_measured(http, trained):
    http.get("/results/0")
    found = samples(http.get("/metrics"))

    def read(name, *labels):
        return found[f"geostore_{name}", *sorted(labels)]

    assert [read("documents", trained, outcome) for outcome in ("given", "predicted", "failed")] == [200, 20, 0]
    assert read("store_up") == 1 and read("workers", "ready") >= 1 and read("queued_documents", trained) == 0
    assert read("training_duration_seconds", trained) > 0 and 0 < read("model_age_seconds", trained) < 3600
    assert read("http_request_duration_seconds_count", "GET", "/results/{key}", "404") >= 1


def serve(client, token):
    return TestClient(
        create_app(client, token, "http://localhost/{z}/{x}/{y}.png"), headers={"Authorization": f"Bearer {token}"}
    )


def test_a_backlog_shows_and_the_log_holds_no_text(idle, token, capfd):
    http = serve(idle, token)
    http.post("/jobs", json={"collection": "secret", "documents": [{"id": "secret", "text": "secret"}]})
    for path in ("/counts?collection=secret&search=secret", "/secret", "/results/secret", "/map/settings"):
        http.get(path)
    found = samples(http.get("/metrics"))
    assert found["geostore_queue_depth",] == 1 and found["geostore_queue_oldest_wait_seconds",] > 0
    log, deadline = "", time.monotonic() + 30
    while "/metrics" not in log and time.monotonic() < deadline:
        log += capfd.readouterr().err
    assert "secret" not in log and token not in log
    lines = ("POST /jobs 202", "GET /counts 200", "GET - 404", "GET /results/{key} 422", "GET /map/settings 200")
    assert all(line in log for line in lines), log


def test_an_outage_is_a_figure(token, tmp_path):
    with Client(f"postgresql:///store?host={tmp_path}") as client:
        assert samples(serve(client, token).get("/metrics"))["geostore_store_up",] == 0
