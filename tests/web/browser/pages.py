"""What the browser tests ask of a page."""

import pytest

MARKUP = '<script>window.ran = 1</script><img src="x" onerror="window.ran = 1">'
WIDE, NARROW = {"width": 900, "height": 620}, {"width": 360, "height": 700}
PATIENCE_MS = 120_000


def on_map(page, expression):
    found = "window.geostoreMap" if page.url.startswith("file:") else "(await import('/static/main.js')).map"
    return page.evaluate(f"async () => {{ const map = {found}; return map && ({expression}); }}")


def until(page, expression):
    for _ in range(PATIENCE_MS // 100):
        if on_map(page, f"Boolean({expression})"):
            return
        page.wait_for_timeout(100)
    pytest.fail(f"Never true: {expression}")


def drawn(layer):
    return f"map.queryRenderedFeatures({{ layers: ['{layer}'] }})"


def pixel_of(page, lat, lon):
    until(page, "map.loaded() && !map.isMoving()")
    corner, point = page.locator("#map").bounding_box(), on_map(page, f"map.project([{lon}, {lat}])")
    return corner["x"] + point["x"], corner["y"] + point["y"]


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def middle_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def move_to(page, typed):
    page.get_by_label("Move to").fill(typed)
    page.keyboard.press("Enter")
