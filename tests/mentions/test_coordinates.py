import mgrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyproj import Proj

from geostore.errors import InputError
from geostore.grids.sphere import errors_km
from geostore.mentions.coordinates.finding import find_positions
from geostore.mentions.coordinates.reading import typed_position
from geostore.text.tokens import tokenise, unpack_text

seeded = settings(derandomize=True, deadline=None, max_examples=150)
AROUND = st.sampled_from([("", ""), ("Größe Wiese, ", "; 12 May 2019"), ("Km 105 (", "), 70 m"), ("在 ", " 附近")])


def found_in(text):
    """Between two texts that would change its numbers if they were read as one."""
    tokens = tokenise(["7-", text, "5 N"])
    found = find_positions(tokens)
    assert set(found.texts) <= {1}
    return found, [unpack_text(tokens.data[start:end]) for start, end in found.spans]


@pytest.mark.parametrize(
    ("text", "lat", "lon"),
    [
        ("Sandy bank under acacias, 19° 58.9' S, 23° 25.3' E", -19.9817, 23.4217),
        ("Vessel adrift at 43°12'N 009°48'W, crew safe", 43.2, -9.8),
        ("Lat: -25.3444 Lon: 131.0369", -25.3444, 131.0369),
        ('{"lng": 131.04, "lat": -25.34}', -25.34, 131.04),
        ("at 40.7 latitude, -74.0 longitude", 40.7, -74.0),
        ("Roadside ditch in Kansas (38.5000 N, 100.5000 W)", 38.5, -100.5),
        ("Road 5 38.5000 N, 100.5000 W", 38.5, -100.5),
        ("I-80 W 39.3802 N 70.0229 W", 39.3802, -70.0229),
        ("the eye was near 16.5N 61.2W", 16.5, -61.2),
        ("near latitude 16.5 north, longitude 61.2 west", 16.5, -61.2),
        ("34 degrees 3 minutes north and 118 degrees 15 minutes west", 34.05, -118.25),
        ("Km 105. S 31° 30' 01\" W 52° 36' 47\"", -31.5003, -52.6131),
        ("14°57′40″E 47°31′56″N", 47.5322, 14.9611),
        ("Site 12 41 9.647 S 146 36.648 E", -41.1608, 146.6108),
        ("Coordinates: 485004 N & 155327 E", 48.8344, 15.8908),
        ("adrift 4230N 07015W", 42.5, -70.25),
        ("Barco a la deriva en 43º12'N 9º48'O", 43.2, -9.8),
        ("Der Ort liegt bei 52° 31′ N, 13° 24′ O", 52.5167, 13.4),
        ("位于北纬39°54′，东经116°23′", 39.9, 116.3833),
        ("33°30′ ю. ш. 70°15′ з. д.", -33.5, -70.25),
        ("camp at -33°30', -70°15'", -33.5, -70.25),
        ("−33.4567, 151.2093", -33.4567, 151.2093),
        ("Port Orford, US (42.615, -124.398)", 42.615, -124.398),
        ("Cheney - 47.4291x-117.5552 - Dec 14, 2014", 47.4291, -117.5552),
        ("Corrientes (-27,5712,-56,6702)", -27.5712, -56.6702),
        ("Ytlings; 57.666667 18.466667", 57.6667, 18.4667),
        ("POINT(-70.25 -33.5)", -33.5, -70.25),
        ("GPS: 6.52, 3.38", 6.52, 3.38),
        ("maps/@48.8584,2.2945,17z", 48.8584, 2.2945),
        ("Meadow by the trailhead, UTM 13T 476000E 4429000N", 40.011, -105.281),
        ("creek bank, UTM zone 13N 476000 4429000", 40.011, -105.281),
        ("4429000 mN, 476000 mE, zone 13T", 40.011, -105.281),
        ("UTM 18S 323394 4307395", 38.8977, -77.0365),
        ("UTM 19S 345000 6297000", -33.4554, -70.6677),
        ("Observation post at MGRS 31U DQ 48251 11932", 48.858, 2.294),
        ("post at 31UDQ4825111932.", 48.858, 2.294),
        ("summit cairn, NN 166 712", 56.7966, -5.004),
        ("grid ref TQ3080", 51.508, -0.121),
    ],
)
def test_positions_as_people_write_them(text, lat, lon):
    found, _ = found_in(text)
    assert found.is_sure.tolist() == [True]
    assert (found.lat[0], found.lon[0]) == pytest.approx((lat, lon), abs=0.004)


@pytest.mark.parametrize(
    "text",
    [
        "Inventory closed 14 NOV 23 at 0900 GMT",
        "Sailed 12 SEP 2023 1400, back 13MAR2024",
        "on 12.11.1999, 13.11.1999",
        "They won 6.4, 7.5 and lost 3-1",
        "scores 9.8750, 9.9250",
        "upgrade from 3.10.12, 3.11.4 or version 2.1000, 12.2000",
        "odds ratio 1.5 (95% CI 1.234, 12.345)",
        "correlations (-0.1234, 0.4567)",
        "laps of 23.4561, 24.8123, 27.9001",
        "it cost $12.5000, 45.7500",
        "a sheet of 12.1250 x 14.3750 mm",
        "from 30 °C (86 °F) to 5°C",
        "angles of 30°, 60°",
        "T18N R1E sec 19; 107N;10W; 4500 N 1200 E",
        "2.5 N, 1.5 E of Lawrence",
        "in the 1980s and 1990s",
        "JPY 4,900,000,000 (12,500, 45,250)",
        "95°12'N 20°10'E",
        "serial SN123456, flight NZ1234, 18 USC 1030",
        "call 555 123456 7654321",
    ],
)
def test_other_numbers_are_no_sure_positions(text):
    assert not found_in(text)[0].is_sure.any()


@pytest.mark.parametrize("text", ["Ufer, 52°31'N 13°24'O", "Zone 11; 3971224N 402995E"])
def test_an_unknown_hemisphere_gives_both_readings(text):
    found, spans = found_in(text)
    assert found.is_sure.tolist() == [False, False] and spans[0] == spans[1]


def test_precision_follows_the_last_digit_or_a_stated_error():
    texts = ["12°N 45°E", "12°30'N 45°10'E", "12.34567 N 45.12345 E", "12.34567 N 45.12345 E ±600 m", "OS NN1671"]
    assert find_positions(tokenise(texts)).precision_km == pytest.approx([155, 2.6, 0.03, 0.6, 0.71], rel=0.02)


def sexagesimal(value, letters):
    minutes, seconds = divmod(round(abs(value) * 3600), 60)
    return f"{minutes // 60}°{minutes % 60:02}′{seconds:02}″{letters[value < 0]}"


def as_utm(lat, lon):
    zone = int((lon + 180) // 6) + 1
    easting, northing = Proj(proj="utm", zone=zone, south=lat < 0, ellps="WGS84")(lon, lat)
    band = "CDEFGHJKLMNPQRSTUVWX"[int((lat + 80) // 8)].replace("S", "N")
    return f"{zone}{band} {easting:.0f}E {northing:.0f}N"


WRITERS = [
    lambda lat, lon: f"{lat:.5f}, {lon:.5f}",
    lambda lat, lon: f"{abs(lat):.4f}° {'NS'[lat < 0]}, {abs(lon):.4f}° {'EW'[lon < 0]}",
    lambda lat, lon: f"{'NS'[lat < 0]}{abs(lat):.3f} {'EW'[lon < 0]}{abs(lon):.3f}",
    lambda lat, lon: f"lon={lon:.2f} lat={lat:.2f}",
    lambda lat, lon: f"{sexagesimal(lat, 'NS')} {sexagesimal(lon, 'EW')}",
    lambda lat, lon: mgrs.MGRS().toMGRS(lat, lon, MGRSPrecision=4),
    as_utm,
]


@seeded
@given(st.floats(1.5, 79), st.booleans(), st.floats(-179.9, 179.9), st.sampled_from(WRITERS), AROUND)
def test_what_is_written_is_read_back(lat, is_south, lon, write, around):
    lat = -lat if is_south else lat
    written = write(lat, lon)
    found, spans = found_in(written.join(around))
    assert spans == [written] and found.is_sure[0]
    assert errors_km(lat, lon, found.lat[0], found.lon[0]) <= found.precision_km[0]
    assert errors_km(lat, lon, *typed_position(written)) <= found.precision_km[0]


PIECES = [
    "1",
    "23",
    "4.5",
    "67,891",
    "476000",
    "4429000",
    "°",
    "'",
    '"',
    "N",
    "S",
    "E",
    "W",
    "O",
    "-",
    ",",
    ";",
    "(",
    "lat",
    "lon",
    "UTM",
    "13T",
    "NN",
    "31UDQ",
    "north",
    "度",
    "é",
    "�",
    "١",
    "İ",
    "ſ",
]


@seeded
@given(st.lists(st.sampled_from([*PIECES, " ", " ", "\n"]), max_size=30).map("".join))
def test_any_text_gives_points_on_earth(text):
    found, _ = found_in(text)
    assert (abs(found.lat) <= 90).all() and (abs(found.lon) <= 180).all() and (found.precision_km > 0).all()


@pytest.mark.parametrize("typed", ["29.5607° N, 104.3721° W", "(29.5607, -104.3721)", "104.3721W 29.5607N"])
def test_a_typed_position(typed):
    assert typed_position(typed) == (29.5607, -104.3721)


@pytest.mark.parametrize(
    ("typed", "cause"), [("95, 10", "not on Earth"), ("48.1x 11", "cannot be read"), ("52N 13O", "east")]
)
def test_a_typed_mistake_is_named(typed, cause):
    with pytest.raises(InputError, match=cause):
        typed_position(typed)
