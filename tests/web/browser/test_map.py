"""The map in a real browser."""

import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks import villages
from geostore import Client
from tests.web.browser.pages import MARKUP, NARROW, button, drag, drawn, on_map, pixel_of, until


def test_locate_a_pasted_text_on_a_narrow_screen(visit, trained):
    page = visit(collection=trained, viewport=NARROW)
    until(page, f"{drawn('land')}.length")
    page.get_by_role("tab", name="Locate").click()
    name, lat, lon = villages.village(5)
    page.get_by_label("Text to locate").fill(f"🙂🙂 Snow in {name} {MARKUP}")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#answer .radius")).to_contain_text("±")
    expect(page.locator("#answer .text")).to_contain_text(MARKUP)
    assert name in page.locator("#answer mark").all_inner_texts()
    until(page, f"{drawn('circle')}.length")
    assert on_map(page, f"map.getBounds().contains([{lon}, {lat}])")
    assert page.evaluate("[document.documentElement.scrollWidth, window.ran]") == [NARROW["width"], None]


def test_search_filter_and_inspect(visit, trained, read_all):
    page = visit(collection=trained)
    # A name becomes an image when it is laid out. MapLibre fails to query symbols whose data was set twice in a row.
    until(page, f"{drawn('points')}.length >= 220 && map.hasImage('country:Brazil')")
    page.keyboard.press("/")
    page.keyboard.type("q7\n")
    expect(page.locator("#browse-list .entry")).to_have_count(1)
    until(page, f"{drawn('points')}.length === 1 && map.getZoom() > 10")
    (result,) = read_all("/results", collection=trained, search="q7")
    page.mouse.click(*pixel_of(page, *result["geometry"]["coordinates"][::-1]))

    detail = page.locator("#detail")
    expect(detail.locator(".text")).to_have_text(result["properties"]["excerpt"])
    expect(detail.locator(".chips")).to_contain_text(villages.village(7)[0])
    assert not {"from", "in", "note"} & set(detail.locator(".chips > *").all_inner_texts())
    expect(page.locator("#map .rank")).to_have_count(len(result["properties"]["alternatives"]))
    until(page, f"{drawn('circle')}.length")
    detail.locator(".entry:has(.ring)").first.click()
    expect(detail.locator(".verdict")).to_contain_text("example")

    page.keyboard.press("Escape")
    page.get_by_role("slider", name="Radius").press("Home")
    expect(page.locator("#browse-list")).to_contain_text("No document matches, anywhere.")
    until(page, f"{drawn('points')}.length === 0")


def test_drag_the_least_sure_to_its_place_then_train(visit, store, read_all):
    documents = [{"id": "sure", "text": "The old town of Tallinn, Estonia"}, {"id": "vague", "text": "In Brazil"}]
    collection = store(documents)
    page = visit(collection=collection, tab="review")
    expect(page.locator("#review-list .entry b")).to_have_text(["In Brazil", "The old town of Tallinn, Estonia"])
    page.locator("#review-list .entry").first.click()
    expect(page.locator(".pin.movable")).to_be_visible()
    (before,) = read_all("/results", collection=collection, search="Brazil")
    start, end = pixel_of(page, *before["geometry"]["coordinates"][::-1]), pixel_of(page, -8, -45)
    drag(page, (start[0], start[1] - 20), (end[0], end[1] - 20))
    button(page, "Save this position").click()
    expect(page.locator("#detail .verdict")).to_contain_text("corrected by map")
    (after,) = read_all("/results", collection=collection, search="Brazil")
    assert after["properties"]["source"] == "given"
    until(page, f"{drawn('points')}.some((point) => point.properties.source === 'given')")
    assert after["geometry"]["coordinates"] == pytest.approx([-45, -8], abs=0.5)

    page.get_by_role("button", name="Train on 1 change").click()
    expect(page.locator("#train")).to_be_hidden()
    page.get_by_role("button", name="Undo the correction").click()
    expect(page.locator("#detail .verdict")).to_contain_text("predicted")
    expect(page.locator("#counts")).to_have_text("0 examples · 2 predicted · 0 unlocated")


def test_place_an_unlocated_document_by_keyboard_alone(visit, store, read_all):
    collection = store([{"id": "lost", "text": "qwxz vbnk"}])
    page = visit(collection=collection)
    keys = page.keyboard

    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(20):
            keys.press("Tab")
            if target.evaluate("node => node === document.activeElement"):
                return
        pytest.fail(f"Tab never reaches {target}")

    expect(page.locator("#browse h2")).to_have_text("1 listed")
    tab_to(page.get_by_role("tab", name="Browse"))
    keys.press("ArrowRight")
    tab_to(page.get_by_label("Least sure"))
    keys.press("ArrowRight")
    tab_to(page.locator("#review-list .entry"))
    keys.press("Enter")
    tab_to(page.get_by_label("Move to"))
    keys.type("-17.5, 179.99\n")
    expect(page.locator(".proposed")).to_be_visible()
    tab_to(page.get_by_role("button", name="Move by keys"))
    for key in ("Enter", "Shift+ArrowRight", "Enter"):
        keys.press(key)
    expect(page.locator("#detail .verdict")).to_contain_text("corrected by map")
    lon, lat = read_all("/results", collection=collection)[0]["geometry"]["coordinates"]
    assert lat == pytest.approx(-17.5, abs=0.001)
    assert -180 < lon < -179


def test_markup_shows_as_text_everywhere(visit, store):
    collection = store([{"id": MARKUP, "title": MARKUP, "text": f"Oslo, Norway {MARKUP}"}], f"{MARKUP} notes")
    page = visit(collection=collection)
    expect(page.locator("#browse-list .entry b")).to_have_text(MARKUP)
    until(page, f"{drawn('points')}.length === 1 && map.getZoom() > 10")
    centre = on_map(page, "map.getCenter()")
    page.mouse.move(*pixel_of(page, centre["lat"], centre["lng"]))
    expect(page.locator("#tooltip")).to_have_text(MARKUP)
    page.locator("#browse-list .entry").click()
    expect(page.locator("#detail mark").first).to_have_text(re.compile("Oslo"))
    expect(page.locator("#detail h2")).to_have_text(MARKUP)
    expect(page.locator("#detail .text")).to_have_text(f"Oslo, Norway {MARKUP}")
    expect(page.locator("#collection option:checked")).to_have_text(collection)
    assert page.locator("body script, img[src=x]").count() == 0
    assert page.evaluate("window.ran") is None


def test_many_results_are_cells_and_a_pile_is_a_list(visit, store):
    grid = [{"id": n, "text": "x", "lat": 1 + n // 80 / 10, "lon": 1 + n % 80 / 10} for n in range(5600)]
    page = visit(collection=store([*grid, {"id": "twin", "text": "y", "lat": 1, "lon": 1}]))
    until(page, "map.getZoom() > 4")
    on_map(page, "void map.jumpTo({ zoom: 1 })")
    expect(page.locator("#ramp")).to_be_visible()
    counts = f"new Map({drawn('cells')}.map(({{ properties }}) => [properties.cell, properties.count])).values()"
    until(page, f"[...{counts}].reduce((sum, count) => sum + count, 0) === 5601")
    on_map(page, "void map.jumpTo({ center: [1, 1], zoom: 10 })")
    until(page, f"{drawn('points')}.length")
    page.mouse.click(*pixel_of(page, 1, 1))
    expect(page.locator("#browse h2")).to_have_text("2 documents here")


def test_the_token_is_asked_for_and_only_the_switch_calls_the_basemap(visit, start_server, trained, token):
    heard = []

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.headers)
            self.send_response(200 if self.path.startswith("/3/") else 503)
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()
            self.wfile.write((Path(__file__).parents[3] / "docs" / "map.png").read_bytes())

    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as tiles:
        threading.Thread(target=tiles.serve_forever, daemon=True).start()
        host = f"http://127.0.0.1:{tiles.server_port}/"
        with start_server("--basemap", host + "{z}/{x}/{y}.png", token=token) as server:
            page = visit(server, also=[host], collection=trained)
            for attempt in ("wrong", token):
                page.get_by_label("Token").fill(attempt)
                page.keyboard.press("Enter")
                expect(page.get_by_text("That is not the token.")).to_be_visible(visible=attempt == "wrong")
            until(page, f"{drawn('points')}.length && {drawn('land')}.length")
            assert heard == []
            on_map(page, "void map.jumpTo({ zoom: 2 })")
            page.get_by_label("Streets").check()
            until(page, "map.isSourceLoaded('streets')")
            expect(page.locator("#notice")).to_be_empty()
            on_map(page, "void map.jumpTo({ zoom: 4 })")
            expect(page.locator("#notice")).to_contain_text("street tiles cannot be loaded")
            page.close()
        tiles.shutdown()
    assert heard
    assert token not in "".join(map(str, heard))


def test_an_empty_store_locates_shows_documents_waiting_and_outlasts_a_restart(visit, start_server, new_database):
    with Client(database := new_database()) as client:
        client.migrate()
        with start_server(env={"GEOSTORE_DATABASE_URL": database}) as server:
            page = visit(server)
            expect(page.locator("#browse-list")).to_contain_text("Nothing is stored yet")
            page.get_by_role("tab", name="Locate").click()
            page.get_by_label("Text to locate").fill("Rain in Nairobi, Kenya")
            button(page, "Locate").click()
            expect(page.locator("#answer .verdict")).to_contain_text("Kenya")

            client.enqueue_many("first", {"1": "Oslo", "2": "Lima"})
            client.correct("first", "1", 59.9, 10.7)
            expect(page.locator("#queue")).to_have_text("Locating: 1 in the queue")
            expect(page.locator("#trouble")).to_contain_text("No worker is running")
            page.evaluate("location.hash += '&key=2'")
            expect(page.locator("#detail")).to_contain_text("This document waits to be located.")
            page.keyboard.press("Escape")
            page.get_by_role("button", name="Train on 1 change").click()
            expect(page.locator("#training")).to_have_text("Training: starting")
        expect(page.locator("#trouble")).to_contain_text("The server does not answer")
        page.get_by_role("tab", name="Browse").click()
        expect(page.locator("#browse-list")).to_contain_text("The server does not answer")
        with start_server("--port", server.rpartition(":")[2], env={"GEOSTORE_DATABASE_URL": database}):
            expect(page.locator("#browse-list")).not_to_contain_text("The server does not answer")
            expect(page.locator("#matches")).to_have_text("1 document")
            page.close()


def test_the_openapi_page_works_offline(visit):
    page = visit(path="/docs")
    page.locator(".opblock-summary-path", has_text="/locate").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"NO"')
    page.locator(".opblock-post .opblock-summary-path", has_text="/jobs").click()
    sample = page.locator(".opblock.is-open", has_text="/jobs").locator("textarea").input_value()
    assert '"collection": "scratch"' in sample
