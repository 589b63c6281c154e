"""Names are marked with asterisks, so that the grammar is tested without a gazetteer."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geostore.mentions.offsets import finding as o
from geostore.text.tokens import tokenise

MILE = 1.609344
seeded = settings(derandomize=True, deadline=None, max_examples=200)


def offsets_in(marked):
    tokens = tokenise(["7", marked.replace("*", ""), "mi N"])
    edges = 1 + np.cumsum([len(piece.encode()) for piece in marked.split("*")])[:-1]
    first, after = np.searchsorted(tokens.spans[:, 0], edges).reshape(-1, 2).T
    return o.find_offsets(tokens, np.array([0, 0, len(first), len(first)]), first, after - 1)


@pytest.mark.parametrize(
    ("text", "degrees", "km"),
    [
        ("8 mi S *Lawrence*", 180, 8 * MILE),
        ("*Lawrence*, 8 mi S", 180, 8 * MILE),
        ("*Lawrence*, ca. 1.5 mi. E; Brookside Blvd.", 90, 1.5 * MILE),
        ("*Playa del Rey*, 1.5 miles northeast of", 45, 1.5 * MILE),
        ("*Lawrence*, S 8 mi", 180, 8 * MILE),
        ("8 mi. S. of *Lawrence*", 180, 8 * MILE),
        ("8 MI. N.N.E. *LAWRENCE*", 22.5, 8 * MILE),
        ("30 miles e of *alice springs*", 90, 30 * MILE),
        ("8 mi S, 6 mi W *Lawrence*", 216.87, 10 * MILE),
        ("8 mi S, 6 W *Lawrence*", 216.87, 10 * MILE),
        ("6 mi. S., 8 mi. E., *Ft. Morgan*", 126.87, 10 * MILE),
        ("8 miles south and 6 miles east of *Laramie*", 143.13, 10 * MILE),
        ("*Ottawa*, 4 miles S & 3 miles E", 143.13, 5 * MILE),
        ("8 km S e 6 km W de *Manaus*", 216.87, 10),
        ("7 1/2 mi S *Lawrence*", 180, 7.5 * MILE),
        ("7½ mi S *Lawrence*", 180, 7.5 * MILE),
        ("½ mi S *Lawrence*", 180, 0.5 * MILE),
        (".5 mi S *Lawrence*", 180, 0.5 * MILE),
        ("ca.5 mi S *Lawrence*", 180, 5 * MILE),
        ("3-4 mi NE *Seoul*", 45, 3.5 * MILE),
        ("3 to 4 km NE of *Seoul*", 45, 3.5),
        ("Hwy. 101 16 miles N of *Florence*", 0, 16 * MILE),
        ("Highway 5 N, 3 mi W of *Florence*", 270, 3 * MILE),
        ("one-half mile west of *Troy*", 270, 0.5 * MILE),
        ("a quarter of a mile west of *Troy*", 270, 0.25 * MILE),
        ("two and a half miles west of *Troy*", 270, 2.5 * MILE),
        ("twenty-five miles due west of *Troy*", 270, 25 * MILE),
        ("about a mile west of *Troy*", 270, MILE),
        ("two hundred yards west of *Troy*", 270, 0.183),
        ("1500 ft NE of *Troy*", 45, 0.457),
        ("1,200 m to the south-west of the town of *Kassel*", 225, 1.2),
        ("3.5 m. SW of *Bureau*", 225, 3.5 * MILE),
        ("1.9 km east south east of *Troy*", 112.5, 1.9),
        ("9km WNW of *Kassel*", 292.5, 9),
        ("5kmNE *Kassel*", 45, 5),
        ("1 mile (1.6 km) west of *Puerto Armuelles*", 270, MILE),
        ("8 mi S (13 km S) of *Lawrence*", 180, 8 * MILE),
        ("6 mi 130° off *Sandy Point*", 130, 6 * MILE),
        ("5 mi N *North Platte*", 0, 5 * MILE),
        ("5 miles south *West Point*", 180, 5 * MILE),
        ("2,5 km südöstlich von *Kassel*", 135, 2.5),
        ("5 km suedlich von *Kassel*", 180, 5),
        ("5 km nordoestl. *Kassel*", 45, 5),
        ("5 km al Nte. de *Toluca*", 0, 5),
        ("8 klm Sth of *Dubbo*", 180, 8),
        ("1 and 1/2 miles S *Lawrence*", 180, 1.5 * MILE),
        ("about 2 and a half miles S of *Lawrence*", 180, 2.5 * MILE),
        ("Hwy 5 and 1/2 mi S *Lawrence*", 180, 0.5 * MILE),
        ("à 1 200 m au nord de *Vizille*", 0, 1.2),
        ("Route 1 200 m N of *Troy*", 0, 0.2),
        ("3 km nördl. *Kassel*", 0, 3),
        ("3 km NO von *Kassel*", 45, 3),
        ("3 km al NO de *Lima*", 315, 3),
        ("a unos 30 km al este de *Lima*", 90, 30),
        ("*Lerdo*, dos kilómetros al sur", 180, 2),
        ("12 km ao norte de *Manaus*", 0, 12),
        ("à 10 km au sud-ouest d'*Ambohimiera*", 225, 10),
        ("à 4 km à l'est de *Dijon*", 90, 4),
    ],
)
def test_offsets_as_collectors_write_them(text, degrees, km):
    found = offsets_in(text)
    assert found.kinds.tolist() == [o.MEASURED] and not found.unanchored_km.any()
    expected = km * math.sin(math.radians(degrees)), km * math.cos(math.radians(degrees))
    assert (found.east_km[0], found.north_km[0]) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("a town in northern *Peru*", [o.SIDE]),
        ("just N of *Beaver*", [o.HEADING]),
        ("*Santa Marta* (south of)", [o.HEADING]),
        ("10 km from *Loja*", [o.DISTANCE]),
        ("Km 52 from *Loja*", [o.DISTANCE]),
        ("the nearest town is *Beaver*, 14 miles to the north", [o.DISTANCE]),
        ("between *Reno*, *Nevada* and *Elko*", [o.BETWEEN, o.NO_OFFSET, o.BETWEEN]),
        ("Halfway between *Reno* and *Elko*", [o.HALFWAY, o.HALFWAY]),
        ("zwischen *Kassel* und *Fulda*", [o.BETWEEN, o.BETWEEN]),
        ("*Cherry Co*.; 12 mi S, 4 mi E *Valentine*", [o.NO_OFFSET, o.MEASURED]),
        ("*Newark*, 3 km SE; *Becks Pond*", [o.MEASURED, o.NO_OFFSET]),
        ("*Lawrence*, *Douglas Co*., 8 mi S", [o.MEASURED, o.MEASURED]),
        ("3 mi *NE* *Ely*", [o.NOT_A_NAME, o.MEASURED]),
        ("*Omaha*, *NE*", [o.NO_OFFSET, o.NO_OFFSET]),
        ("*North Platte*", [o.NO_OFFSET]),
        ("il est de *Paris*, et il pleut sur *Lyon*", [o.NO_OFFSET, o.NO_OFFSET]),
        ("*Horse Camp*, 8100 ft., N slope", [o.NO_OFFSET]),
        ("25 square miles of *Kansas*, 80 km/h in *Ohio*", [o.NO_OFFSET, o.NO_OFFSET]),
        ("He ran 5 miles north. *Lawrence* followed", [o.NO_OFFSET]),
        ("93,000,000 miles from *Paris*", [o.NO_OFFSET]),
        ("401 N *Lincoln*", [o.SIDE]),
    ],
)
def test_what_is_said_of_each_name(text, kinds):
    assert offsets_in(text).kinds.tolist() == kinds


@pytest.mark.parametrize(
    "text",
    [
        "8 mi *Lawrence*",
        "8 mi SX *Lawrence*",
        "8 S *Lawrence*",
        "8 mi Soth of *Lawrence*",
        "15 km al Pte. de *Toluca*",
        "8 ml. S *Lawrence*",
        "3 leagues SW *Lima*",
        "? mi S *Lawrence*",
        "*Sacramento*, 10 mi below on River",
        "12 km O *Kassel*",
        "between Horse Camp and *Lawrence*",
        "14 km E of the bridge on the road to *Lawrence*",
        "km 22 carretera a *Mitla*",
    ],
)
def test_an_offset_that_cannot_be_applied_leaves_no_tight_radius(text):
    found = offsets_in(text)
    assert found.kinds[0] != o.MEASURED and max(found.uncertainty_km[0], found.unanchored_km[1]) >= 12


def test_the_manner_is_read_and_a_road_winds():
    road, air = offsets_in("8 mi S (by road) *Lawrence*"), offsets_in("8 air miles S of *Lawrence*")
    assert (road.manners[0], air.manners[0]) == (o.BY_ROAD, o.BY_AIR)
    assert air.north_km[0] < road.north_km[0] < -6 * MILE and road.uncertainty_km[0] > air.uncertainty_km[0]
    assert offsets_in("5 km al N por carretera de *Lima*").manners[0] == o.BY_ROAD
    assert offsets_in("5 km au nord à vol d'oiseau de *Dijon*").manners[0] == o.BY_AIR


def test_finer_words_are_more_certain():
    texts = ["10 km N *X*", "10 km NE *X*", "10 km NNE *X*", "10.1 km NNE *X*", "8.1 km N, 6.1 km E *X*"]
    assert (np.diff([offsets_in(text).uncertainty_km[0] for text in texts]) < 0).all()


POINTS = ["N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW"]
LANGUAGES = [
    ("north east south west", "{amount} {unit} {heading} of *Springfield*"),
    ("N E S W", "*Springfield*, {amount}{unit} {heading}"),
    ("N. E. S. W.", "Roadside; ca. {amount} {unit}. {heading} *Springfield*, 300 m"),
    ("norte este sur oeste", "a {amount} {unit} al {heading} de *San José*"),
    ("norte leste sul oeste", "{amount} {unit} a {heading} de *São Paulo*"),
    ("nord est sud ouest", "à {amount} {unit} au {heading} de *Dijon*"),
    ("Nord Ost Süd West", "{amount} {unit} {heading} von *Kassel*"),
]


@seeded
@given(
    st.integers(1, 999),
    st.sampled_from(".,"),
    st.sampled_from(["km", "mi"]),
    st.integers(0, 15),
    st.sampled_from(LANGUAGES),
)
def test_what_is_written_is_read_back(tenths, mark, unit, point, language):
    names, form = language
    heading = "-".join(names.split()["NESW".index(letter)] for letter in POINTS[point])
    found = offsets_in(form.format(amount=f"{tenths / 10:g}".replace(".", mark), unit=unit, heading=heading))
    km, angle = tenths / 10 * (MILE if unit == "mi" else 1), math.radians(point * 22.5)
    assert found.kinds[0] == o.MEASURED
    assert (found.east_km[0], found.north_km[0]) == pytest.approx(
        (km * math.sin(angle), km * math.cos(angle)), abs=0.01
    )


PIECES = [
    "0",
    "8",
    "1/2",
    "½",
    ".5",
    "1,200",
    "-",
    "mi",
    "km",
    "m",
    "N",
    "S",
    "O",
    "e",
    "north",
    "of",
    "de",
    "a",
    "half",
    "and",
    "between",
    "by",
    "road",
    "(",
    ")",
    ",",
    ";",
    ".",
    "°",
    "*X*",
    "é",
]


@seeded
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(["", " ", " "])), max_size=20))
def test_any_text_gives_finite_offsets(pieces):
    found = offsets_in("".join(f" {piece} " if "*" in piece else piece + gap for piece, gap in pieces))
    assert all(np.isfinite(column).all() for column in found) and (found.uncertainty_km >= 0).all()
