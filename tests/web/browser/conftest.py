from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.browser.pages import PATIENCE_MS, WIDE


@pytest.fixture(scope="module")
def browser(system_program):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        # Only loopback resolves, as on a machine that is offline.
        flags = ["--enable-unsafe-swiftshader", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=system_program("chromium"), args=flags)


@pytest.fixture
def visit(browser, url):
    """Opens a page. Afterwards, no script may have failed, and nothing may have been asked of another host."""
    context = browser.new_context(viewport=WIDE, reduced_motion="reduce", has_touch=True)
    context.set_default_timeout(PATIENCE_MS)
    faults, asked, allowed = [], [], ["blob:", "data:"]
    context.on("request", lambda request: asked.append(request.url))
    context.on("weberror", lambda error: faults.append(error.error.stack))
    context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))

    def open_page(server=url, path="/", viewport=WIDE, also=(), **choices):
        allowed.extend([f"{server}/", *also])
        page = context.new_page()
        page.set_viewport_size(viewport)
        page.goto(f"{server}{path}#{urlencode(choices)}")
        return page

    yield open_page
    context.close()
    assert faults == []
    assert [address for address in asked if not address.startswith(tuple(allowed))] == []


@pytest.fixture
def key_of(read_all):
    def find(collection, id):
        return next(
            each["id"] for each in read_all("/results", collection=collection) if each["properties"]["id"] == id
        )

    return find


@pytest.fixture
def history(client):
    """The verdicts in force, as the store has them."""

    def read(collection):
        return [
            (row["id"], row["kind"], row["lat"], row["lon"])
            for row in client.corrections(collection)
            if row["in_force"]
        ]

    return read
