import os
import socket
import subprocess
import sys

import httpx
import pytest

from geostore.errors import InputError
from geostore.web import accounts
from geostore.web.guard import MAX_BODY_BYTES, check_exposure


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.example:8000"},
        {"Host": "127.0.0.1.example"},
        {"Host": "[broken"},
        {"X-Forwarded-For": "192.0.2.1"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
    ],
    ids=str,
)
def test_what_a_foreign_page_sends_is_refused(http, headers):
    assert http.get("/status", headers=headers).status_code == 403
    job = {"collection": "planted", "documents": [{"id": "1", "text": "x"}]}
    refused = http.post("/jobs", json=job, headers=headers)
    assert refused.status_code == 403
    assert "access-control-allow-origin" not in refused.headers
    assert http.get("/results?collection=planted").status_code == 404


def test_own_pages_programs_and_links_to_the_map_are_answered(http, url):
    assert http.get("/status", headers={"Origin": url, "Sec-Fetch-Site": "same-origin"}).status_code == 200
    for host in ("localhost:9000", "LOCALHOST", "[::1]:8000"):
        assert http.get("/status", headers={"Host": host}).status_code == 200
    assert http.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}).status_code == 200
    assert http.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}).status_code == 403


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "maps.example"])
def test_any_other_address_needs_a_token(host):
    with pytest.raises(InputError, match="GEOSTORE_TOKEN"):
        check_exposure(host, None)
    check_exposure(host, "a" * 16)


def test_the_command_says_why_it_cannot_start(run_geostore):
    def complaint(*arguments, token=""):
        done = run_geostore("serve", *arguments, env={"GEOSTORE_TOKEN": token}, check=False)
        assert done.returncode == 1
        return done.stderr

    assert "16 or more" in complaint(token="short")
    assert "URL of raster tiles" in complaint("--basemap", "streets")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --host or --port" in complaint("--port", taken.getsockname()[1])


def test_with_a_token_every_route_needs_it_but_the_pages_and_health(guarded_url, token):
    with httpx.Client(base_url=guarded_url, timeout=60, trust_env=False) as http:
        description = http.get("/openapi.json").json()
        assert description["security"] == [{"token": []}]
        routes = [(method, path) for path, methods in description["paths"].items() for method in methods]
        for method, path in [*routes, ("get", "/map/land"), ("get", "/map/settings")]:
            for given in ({}, {"Authorization": f"Bearer {token}x"}, {"Authorization": "Bearer é".encode()}):
                assert http.request(method, path, headers=given).status_code == (200 if path == "/health" else 401)
        assert http.get("/").status_code == 200
        assert http.get("/static/%2e%2e/guard.py").status_code == 404
        assert http.get("/status", headers={"Authorization": f"Bearer {token}", "Host": "maps.example"}).is_success


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_the_limit_gets_413(http, chunked):
    pieces = [b" " * 1_000_000] * (MAX_BODY_BYTES // 1_000_000) + [b"{}"]
    refused = http.post("/locate", content=iter(pieces) if chunked else b"".join(pieces))
    assert refused.status_code == 413
    assert "32 MB" in refused.json()["detail"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another account")
def test_another_account_needs_a_token(url, guarded_url, token, system_program):
    def status(*arguments):
        command = [system_program("curl"), "-q", "-s", "-o", os.devnull, "-w", "%{http_code}", *arguments]
        return subprocess.run(command, user=65534, env={}, cwd="/", capture_output=True, text=True).stdout

    assert status(f"{url}/status") == status(f"{url}/metrics") == status(f"{url}/jobs", "-d", "{}") == "403"
    assert status(f"{url}/health") == status(f"{guarded_url}/status", "--oauth2-bearer", token) == "200"


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_a_connection_is_the_owners_only_while_its_program_holds_it(platform, monkeypatch):
    monkeypatch.setattr(accounts.sys, "platform", platform if sys.platform == "linux" else sys.platform)
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()) as caller:
        ends = caller.getsockname(), server.getsockname()
        assert accounts.is_own(*ends)
        caller.close()
        assert not accounts.is_own(*ends)
