"""Correcting in a real browser: nothing is stored but what the user meant, and nothing that they meant is dropped."""

import pytest
from playwright.sync_api import expect

from tests.web.browser.pages import NARROW, button, drag, middle_of, move_to, pixel_of, until

TWO = [{"id": "a", "text": "A storm in Lyon, France"}, {"id": "b", "text": "Snow in Sapporo, Japan"}]


def test_move_to_takes_a_named_match_or_a_position_and_never_guesses(visit, store, key_of, history):
    collection = store(TWO)
    page = visit(collection=collection, tab="review", key=key_of(collection, "a"))
    proposed, matches = page.locator(".proposed"), page.locator(".correction .matches")
    for typed, refusal in [("Qwzzlethorpe Vxby", "No place is called"), ("104.37, 29.56", "latitude comes first")]:
        move_to(page, typed)
        expect(matches).to_contain_text(refusal)
        expect(proposed).to_be_hidden()
    for typed, shown in [("29.5607° N, 104.3721° W",) * 2, ("(30.2672, -97.7431)", "30.2672° N, 97.7431° W")]:
        move_to(page, typed)
        expect(proposed).to_contain_text(shown)
    move_to(page, "Springfield")
    matches.get_by_role("button", name="Springfield, Missouri").first.click()
    expect(proposed).to_contain_text("Missouri")
    move_to(page, "San Elizario, Texas")
    expect(proposed).to_contain_text("San Elizario")
    assert history(collection) == []
    button(page, "Save this position").click()
    expect(page.locator(".verdict")).to_contain_text("corrected by map")
    ((_, _, *point),) = history(collection)
    assert point == pytest.approx([31.585, -106.273], abs=0.002)


def test_a_stale_card_updates_and_its_writes_are_refused(visit, store, key_of, history, client):
    collection = store(TWO)
    page = visit(collection=collection, tab="review", key=key_of(collection, "a"))
    card, notice = page.locator(".verdict"), page.locator("#notice")
    expect(button(page, "It is right here")).to_be_visible()
    page.route("**/status", lambda route: None)  # held, so that the page cannot learn of a change in time
    client.correct(collection, "a", 10, 20, "ann")
    button(page, "It is right here").click()
    expect(notice).to_contain_text("changed elsewhere")
    expect(card).to_contain_text("corrected by ann")

    client.correct(collection, "a", 11, 21, "bo")
    button(page, "Undo the correction").click()
    expect(card).to_contain_text("corrected by bo")
    assert [row[2] for row in history(collection)] == [10, 11]

    page.unroute_all(behavior="ignoreErrors")
    button(page, "Undo the correction").dblclick(delay=150)
    expect(card).to_contain_text("corrected by ann")
    assert history(collection) == [("a", "position", 10, 20)]
    client.correct(collection, "a", 12, 22, "cy")
    expect(card).to_contain_text("corrected by cy")


def test_browsing_changes_nothing(visit, store, key_of, history):
    collection = store([*TWO, {"id": "given", "text": "Lima", "lat": -12, "lon": -77}])
    page = visit(collection=collection, key=key_of(collection, "given"), viewport=NARROW)
    expect(page.locator(".pin")).to_be_visible()
    pixel_of(page, -12, -77)
    x, y = middle_of(page.locator(".pin"))
    touch = page.context.new_cdp_session(page)
    for kind, points in [("Start", [x]), ("Move", [x + 30]), ("Move", [x + 60]), ("End", [])]:
        touch.send(
            "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": [{"x": at, "y": y} for at in points]}
        )

    page.evaluate(f"location.hash = location.hash.replace(/key=\\d+/, 'key={key_of(collection, 'a')}')")
    chip = page.locator(".chips button").first
    for is_correcting in (False, True):
        chip.press("Enter")
        page.keyboard.press("Enter")
        expect(page.locator(".proposed")).to_be_visible(visible=is_correcting)
        button(page, "Cancel" if is_correcting else "Correct this document").click()
    until(page, "!map.isMoving()")
    x, y = middle_of(page.locator(".pin"))
    drag(page, (x, y), (x + 4, y))
    expect(page.locator(".proposed")).to_be_hidden()
    assert history(collection) == []


def test_a_typed_position_is_asked_about(visit, store, read_all, history):
    collection = store(TWO)
    first, second = (each["properties"]["id"] for each in read_all("/review", collection=collection))
    page = visit(collection=collection, tab="review")
    page.locator("#review-list .entry").first.click()
    page.get_by_label("Move to").fill("60.5, 90.25")
    button(page, "Next →").click()
    expect(page.locator("#unsaved")).to_contain_text("60.5000° N, 90.2500° E")
    button(page, "Stay").click()
    page.go_back()
    button(page, "Stay").click()
    assert "key=" in page.url
    button(page, "Next →").click()
    button(page, "Save it").click()
    expect(page.locator("#detail h2")).to_have_text(f"Document {second}")
    assert history(collection) == [(first, "position", 60.5, 90.25)]

    page.get_by_label("Move to").fill("1.5, 2.5")
    button(page, "It is right here").click()
    button(page, "Save it").click()
    expect(page.locator(".verdict")).to_contain_text("1.5000° N, 2.5000° E")


def test_marks_alike_rows_and_alternatives(visit, store, key_of, history):
    collection = store([{"id": str(n), "text": "A fire in Springfield"} for n in range(3)])
    page = visit(collection=collection, tab="review", key=key_of(collection, "0"))
    expect(page.locator("#detail > .verdict + .stack")).to_contain_text("Alternatives")
    page.locator("#map button.rank").first.dispatch_event("click")
    page.get_by_label("Also the 2 other documents").check()
    button(page, "Save this position").click()
    expect(page.locator("#notice")).to_contain_text("with 2 other documents")
    assert len(history(collection)) == 3
    assert len({row[2:] for row in history(collection)}) == 1

    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.locator("#notice").get_by_role("button", name="Undo").click()
    expect(page.locator(".verdict")).to_contain_text("predicted")
    assert history(collection) == []
    page.get_by_label("Also the 2 other documents").uncheck()
    button(page, "Skip").click()
    expect(page.locator("#detail h2")).to_have_text("Document 1")
    button(page, "Not locatable").click()
    expect(page.locator(".verdict")).to_contain_text("Unlocated")
    assert [row[:2] for row in history(collection)] == [("0", "skipped"), ("1", "not locatable")]
    button(page, "← Back").click()
    expect(page.locator("#review-list .entry")).to_have_count(1)


def test_next_works_past_the_fiftieth_and_after_a_reload(visit, store, read_all):
    collection = store([{"id": str(n), "text": f"Rain in {('Brazil', 'Oslo, Norway')[n % 2]}"} for n in range(54)])
    order = [each["properties"]["id"] for each in read_all("/review", collection=collection)]
    page = visit(collection=collection, tab="review")
    page.locator("#review-list .entry").nth(49).click()
    title = page.locator("#detail h2")
    expect(title).to_have_text(f"Document {order[49]}")
    page.keyboard.press("n")
    expect(title).to_have_text(f"Document {order[50]}")
    button(page, "It is right here").click()
    expect(page.locator(".verdict")).to_contain_text("corrected by map")
    page.reload()
    button(page, "Next →").click()
    expect(title).to_have_text(f"Document {order[51]}")


def test_each_mention_has_a_marker(visit, http, name, key_of):
    documents = [{"id": "1", "text": "The ferry left Helsinki for Tallinn, and then Stockholm."}]
    http.post("/jobs?wait_s=60", json={"collection": name, "documents": documents, "mentions": True}).raise_for_status()
    page = visit(collection=name, tab="review", key=key_of(name, "1"))
    expect(page.locator(".chips.mentions button")).to_have_text(["Helsinki", "Tallinn", "Stockholm"])
    page.locator("#map .mention").last.dispatch_event("click")
    expect(page.locator(".proposed")).to_contain_text("Sweden")
