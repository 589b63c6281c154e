"""Filters, counts and the address in a real browser, and a whole piece of work from one file to another."""

import csv

import pytest
from playwright.sync_api import expect

from geostore.files.options import ReadOptions
from tests.web.browser.pages import MARKUP, NARROW, WIDE, button, drawn, move_to, on_map, pixel_of, until

ROWS = [
    ["code", "headline", "story", "remarks", "day", "phone", "lat", "lon", "uncertainty_km"],
    ["1", "Flood", "Water in the streets of Lyon, France", "wet", "2021-03-04", "555-0101", "", "", ""],
    ["2", "Fire", "A fire at the port of Marseille, France", "dry", "2022-07-20", "555-0102", "", "", ""],
    ["3", "Snow", "Snow in Sapporo, Japan", "cold", "2023-01-15", "555-0103", "", "", ""],
    ["4", "Quake", "filler " * 800 + "aftershock", "loud", "2020-05-05", "555-0104", "-12.05", "-77.04", "500"],
    ["5", "Nothing", "qwxz vbnk", "none", "", "555-0105", "", "", ""],
    ["6", "Broken", "Off the globe", "bad", "", "555-0106", "95", "10", ""],
]


def write_rows(path):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(ROWS)
    return path


def add_rows(client, path):
    (load,) = client.add(write_rows(path), options=ReadOptions(id="code", text=("story",)))
    client.wait(load.collection)
    return load.collection


@pytest.mark.parametrize("viewport", [WIDE, NARROW], ids=["wide", "narrow"])
def test_from_a_dropped_file_to_a_downloaded_one(visit, viewport, name, tmp_path, trained):
    page = visit(collection=trained, viewport=viewport)
    expect(page.locator("#matches")).to_contain_text("documents")
    content = write_rows(tmp_path / "in.csv").read_text()
    carrying = "([text, name]) => { const d = new DataTransfer(); d.items.add(new File([text], name)); return d; }"
    page.dispatch_event("body", "drop", {"dataTransfer": page.evaluate_handle(carrying, [content, f"{name}.csv"])})
    dialog = page.locator("#uploading")
    expect(dialog).to_contain_text("6 rows: 4 to locate, 1 with a position to learn from, 1 that cannot be used.")
    expect(dialog.locator("[name=title]")).to_have_value("headline")
    expect(dialog.locator("[name='text:story']")).to_be_checked()
    dialog.locator("[name=id]").select_option("code")
    dialog.locator("[name=title]").select_option("remarks")
    expect(dialog.locator("#first-rows b").first).to_have_text("wet")
    button(page, "Locate the rows").click()
    expect(dialog).to_contain_text("5 added, 1 rejected")
    expect(dialog).to_contain_text("Line 7: rejected")
    button(page, "Show the map").click()
    expect(page.locator("#collection")).to_have_value(name)
    expect(page.locator("#matches")).to_have_text("5 documents")

    page.get_by_label("Search", exact=True).fill("France")
    page.keyboard.press("Enter")
    expect(page.locator("#matches")).to_have_text("2 of 5 match")
    page.locator("#browse-list .entry", has_text="wet").click()
    button(page, "Correct this document").click()
    move_to(page, "45.7, 4.8")
    button(page, "Save this position").click()
    expect(page.locator(".verdict")).to_contain_text("corrected by map")
    button(page, "← Back").click()
    button(page, "Download").click()
    expect(page.locator("#downloading h2")).to_have_text("Download 2 documents")
    with page.expect_download() as download:
        button(page, "Save the file").click()
    assert download.value.suggested_filename == f"{name}-located.csv"
    rows = list(csv.DictReader(download.value.path().read_text().splitlines()))
    assert [(row["code"], row["geo_source"]) for row in rows] == [("1", "given"), ("2", "predicted")]
    assert (rows[0]["geo_lat"], rows[0]["phone"]) == ("45.7", "555-0101")
    assert page.evaluate("[document.documentElement.scrollWidth, window.ran]") == [viewport["width"], None]


def test_a_file_that_would_be_read_by_its_titles_alone_says_so(visit):
    page = visit()
    expect(page.locator("#matches")).to_contain_text("document")
    content = b"headline,extra\nFlood,Lyon\nFire,Oslo\n"
    page.locator("#file").set_input_files({"name": "titles.csv", "mimeType": "text/csv", "buffer": content})
    expect(page.locator("#roles")).to_contain_text("only the title is read")
    page.locator("[name='text:extra']").check()
    expect(page.locator("#first-rows")).to_contain_text("Flood Lyon")
    expect(page.locator("#roles")).not_to_contain_text("only the title is read")


def test_filters_are_counted_and_kept_in_the_address(visit, client, tmp_path):
    page = visit(collection=add_rows(client, tmp_path / "finding.csv"))
    matches, listed, search = page.locator("#matches"), page.locator("#browse-list"), page.locator("#search")
    expect(matches).to_have_text("5 documents")
    search.fill("aftershock")  # past the 4,000th character
    page.get_by_role("slider", name="Radius").press("ArrowLeft")
    expect(listed.locator(".entry b")).to_have_text(["Quake"])
    page.get_by_role("slider", name="Radius").fill("9")  # an example that is vaguer than 100 km goes too
    expect(listed).to_contain_text("No document matches, anywhere.")
    button(page, "Clear the filters").click()
    expect(search).to_have_value("")

    page.locator("#more-filters summary").click()
    page.get_by_label("Country or region").fill("France")
    page.keyboard.press("Enter")
    expect(matches).to_have_text("2 of 5 match")
    page.get_by_label("Since").fill("2022")
    page.keyboard.press("Enter")
    expect(listed.locator(".entry b")).to_have_text(["Fire"])
    until(page, f"{drawn('points')}.length === 1")
    on_map(page, "void map.jumpTo({ center: [100, 10], zoom: 5 })")
    expect(listed).to_contain_text("None is in view, and 1 is elsewhere.")
    page.reload()
    expect(listed).to_contain_text("None is in view")
    assert on_map(page, "[map.getZoom(), map.getCenter().lng]") == pytest.approx([5, 100])
    button(page, "Show on the map").click()
    listed.locator(".entry").click()
    expect(page.locator("#detail h2")).to_have_text("Fire")
    page.go_back()
    expect(page.locator("#detail")).to_be_hidden()
    expect(matches).to_have_text("1 of 5 matches")

    button(page, "Clear").click()
    page.locator("#source").select_option("unlocated")
    expect(listed.locator(".entry b")).to_have_text(["Nothing"])
    page.get_by_label("Country or region").fill("Atlantisxq")
    page.keyboard.press("Enter")
    expect(listed).to_contain_text("Atlantisxq")
    expect(page.locator("#browse h2")).to_have_text("Not listed")


def test_a_small_screen_and_a_keyboard_reach_everything(visit, trained):
    page = visit(collection=trained, viewport={"width": 568, "height": 320})
    expect(page.locator("#browse-list .entry")).to_have_count(50)
    controls = ["#legend", "#streets", ".maplibregl-ctrl-group", ".maplibregl-ctrl-scale", ".maplibregl-ctrl-attrib"]
    boxes = [page.locator(each).bounding_box() for each in [*controls, "header", "#scroller", "footer"]]
    for number, a in enumerate(boxes):
        for b in boxes[:number]:
            sides = [("x", "width"), ("y", "height")]
            assert any(a[at] + a[size] <= b[at] + 0.5 or b[at] + b[size] <= a[at] + 0.5 for at, size in sides), (a, b)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#map canvas")).to_be_focused()
    assert page.locator("#browse-list .entry[tabindex='0']").count() == 1

    on_map(page, "void map.jumpTo({ center: [33, -1], zoom: 4 })")
    until(page, "map.queryRenderedFeatures(map.project([33, -1]), { layers: ['lakes'] }).length")


def test_predictions_lie_over_examples(visit, trained, read_all):
    (prediction,) = read_all("/results", collection=trained, search="q3")
    lon, lat = prediction["geometry"]["coordinates"]
    page = visit(collection=trained, view=f"2/{lat}/{lon}")
    pixel_of(page, lat, lon)
    until(page, f"{drawn('points')}.length")
    at = f"map.project([{lon}, {lat}])"
    pile = on_map(page, f"map.queryRenderedFeatures({at}, {{ layers: ['points'] }}).map((p) => p.properties.source)")
    assert "given" in pile
    assert on_map(page, "map.getLayoutProperty('points', 'circle-sort-key')")[-2:] == [0, 1]


def test_a_map_to_send_opens_from_disk_and_holds_only_what_it_shows(visit, client, store, tmp_path):
    news = add_rows(client, tmp_path / "sent.csv")
    store([{"id": "markup", "title": MARKUP, "text": MARKUP, "lat": 10, "lon": 10}], news)  # a file's would be stripped
    client.export_mentions(news, tmp_path / "places.html")
    counts = client.export(news, path := tmp_path / "map.html")
    assert (counts["given"], counts["predicted"]) == (2, 3)
    assert "555-01" not in path.read_text()
    page = visit(tmp_path.as_uri(), "/map.html")
    matches = page.locator("#matches")
    expect(matches).to_have_text("5 documents")
    until(page, f"{drawn('points')}.length >= 4 && {drawn('land')}.length")
    page.locator("#list .entry", has_text="script").click()
    expect(page.locator(".popup h3")).to_have_text(MARKUP)
    page.locator("#search").fill("france -fire or AFTERSHOCK")
    expect(page.locator("#list .entry b")).to_have_text(["Flood", "Quake"])
    expect(page.locator("#list .entry", has_text="Quake")).to_contain_text("± 500")
    page.get_by_label("Since").press("ArrowRight")
    expect(matches).to_have_text("1 of 5 documents")
    until(page, f"{drawn('points')}.length === 1")
    point = on_map(page, f"{drawn('points')}[0].geometry.coordinates")
    page.mouse.click(*pixel_of(page, *point[::-1]))
    expect(page.locator(".popup")).to_contain_text("Water in the streets")
    expect(page.locator(".popup")).to_contain_text("2021-03-04")
    page.get_by_label("Places mentioned").check()
    expect(page.locator("#list .entry")).to_have_count(2)
    expect(page.locator("#list .hint", has_text="Lyon")).to_have_count(1)
    assert page.evaluate("window.ran") is None
    assert '"first_layer":"mentions"' in (tmp_path / "places.html").read_text()
