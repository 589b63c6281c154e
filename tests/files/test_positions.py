import pytest
from hypothesis import given
from hypothesis import strategies as st

from geostore.files.positions.coordinates import parse_coordinate, parse_pair

CITIES = [(52.5201, 13.4051), (48.1374, 11.5755), (50.9412, 6.9583), (53.5511, 9.9937), (51.3397, 12.3731)]


def table(header, cells):
    return f"text;{header}\n" + "".join(f"word;{cell}\n" for cell in cells)


@pytest.mark.parametrize(
    "cells",
    [
        "-33.5;-70.25",
        "-33,5;-70,25",
        "−33.5°;−70.25°",
        "33.5 S;70.25W",
        "S33.5;W 70.25",
        "33°30′00″S;70°15′00″W",
        "33º 30' 0'' S;70º 15' 0'' O",
        "33 30 S;70 15 Oeste",
        "-33:30:00;-70:15",
        "33d30m0sS;70d15mW",
        "333000S;07015W",
        "-3.35e1;-7.025E+1",
    ],
)
def test_two_columns_as_people_write_them(cells, saved, read):
    assert read(saved(table("latitud;longitud", [cells]))).points == [(-33.5, -70.25)]


@pytest.mark.parametrize(
    "cell",
    [
        "-33.5, -70.25",
        "(-33.5,-70.25)",
        "-33,5 -70,25",
        "-33,5, -70,25",
        "33°30'S 70°15'W",
        "70°15'W, 33°30'S",
        "S 33° 30.000 W 070° 15.000",
        "POINT (-70.25 -33.5)",
        "point z(-70.25 -33.5 12)",
        '"{""type"": ""Point"", ""coordinates"": [-70.25, -33.5]}"',
        '"SRID=3857;POINT(-7820194.228 -3961860.217)"',
    ],
)
def test_one_column_as_people_write_it(cell, saved, read):
    assert read(saved(table("coordinates", [cell]))).points == [(-33.5, -70.25)]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("lat_deg;lat_min;lat_sec;lat_dir;lon_deg;lon_min;lon_sec;lon_dir", "33;30;0;S;70;15;0;W"),
        ("latd;latm;longd;longm", "-33;30;-70;15"),
        ("Latitude;NS;Longitude;EW", "33.5;S;70.25;W"),
        ("Latitud Sur;Longitud Oeste", "33,5;70,25"),
        ("Latitude (°S);Longitude (°W)", "33.5;-70.25"),
    ],
)
def test_parts_in_other_columns_or_in_the_name(header, cells, saved, read):
    assert read(saved(table(header, [cells]))).points == [(-33.5, -70.25)]


def test_a_column_of_grid_references_is_the_position_but_one_of_codes_is_not(saved, read):
    assert read(saved(table("Grid ref", ["TQ30038038"]))).points[0] == pytest.approx((51.5074, -0.1278), abs=0.001)
    assert read(saved(table("serial", ["SN123456", "SN123457"]))).points == [None, None]


def test_an_address_among_positions_is_queued(saved, read):
    result = read(saved(table("Location 1", ['"1 Main St\n(42.65, -73.75)"'] * 2 + ["2 Main St"])))
    assert result.points[1:] == [(42.65, -73.75), None] and not result.problems


def test_the_letter_o_follows_the_language_or_is_asked_about(saved, read, refusal):
    assert read(saved(table("Breite;Länge", ["50°30'N;7°15'O"]))).points == [(50.5, 7.25)]
    assert read(saved(table("município;latitude;longitude", ["Rio;22°54'S;43°12'O"]))).points == [(-22.9, -43.2)]
    assert "write E or W" in refusal(saved(table("lat;lon", ["50°30'N;7°15'O"] * 2)))


def test_a_polygon_gives_a_point_inside_it(saved, read):
    horseshoe = "POLYGON ((10 50, 13 50, 13 53, 12 53, 12 51, 11 51, 11 53, 10 53, 10 50))"
    ((lat, lon),) = read(saved(table("shape", [horseshoe]))).points
    assert 50 < lat < 53 and 10 < lon < 13 and not (lat > 51 and 11 < lon < 12)


def test_positions_that_start_late_are_found(saved, read):
    assert read(saved(table("spot", [""] * 5_000 + ["POINT (9 50)"]))).points[-1] == (50, 9)


def test_no_position(saved, read):
    result = read(saved(table("lat;lon", [";", "NA;NA", "0;0", "nan;NaN", "-999;-999", "n/a;#N/A", "0;5"])))
    assert result.points == [None] * 6 + [(0, 5)] and not result.problems


def test_projected_numbers_need_a_crs_and_load_with_the_flags_named(saved, read, refusal):
    path = saved(table("UTM_X;UTM_Y", ["5538630.7;500000", "5538630.7;500100"]))
    assert "swapped: pass --lat UTM_X --lon UTM_Y --crs" in refusal(path)
    assert "look swapped" in refusal(path, crs="EPSG:25832")
    assert read(path, lat="UTM_X", lon="UTM_Y", crs="EPSG:25832").points[0] == (50, 9)
    assert "not known" in refusal(path, crs="EPSG:1")


def test_degrees_are_preferred_to_a_projected_pair(saved, read, refusal):
    assert read(saved(table("x;y;lat;lon", ["500000;5538630;50;9"]))).points == [(50, 9)]
    assert "are degrees" in refusal(saved(table("lat;lon", ["50;9"])), crs="EPSG:25832")


def test_swapped_columns_are_refused(saved, read, refusal):
    assert "--lat lon --lon lat" in refusal(saved(table("lat;lon", ["151.2;-33.9", "144.9;-37.8"])))
    in_range = saved(table("lat;lon", [f"{lon};{lat}" for lat, lon in CITIES]))
    assert "look swapped" in refusal(in_range)
    assert read(in_range, lat="lon", lon="lat").points == CITIES
    assert read(in_range, lat="lat", lon="lon").points[0] == (13.4051, 52.5201)


def test_a_swapped_pair_is_refused(saved, read, refusal):
    path = saved(table("coordinates", [f"{lon}, {lat}" for lat, lon in CITIES]))
    assert "pass --axes lon,lat" in refusal(path)
    assert read(path, axes="lon,lat").points == CITIES


def test_a_swap_that_shows_late_is_refused(saved, refusal):
    assert "look swapped" in refusal(saved(table("lat;lon", ["10;20"] * 60_000 + ["120;20"] * 9_000)))


@pytest.mark.parametrize(
    ("header", "cells", "remedy"),
    [
        ("lat;lon", ["fifty;nine"] * 3, "cannot be read"),
        ("lat;lon", ["50.941.234;6.958.345"] * 3, "lost their decimal point"),
        ("coordinates", ["9C3X GV4C+XV"] * 3, "cannot be read"),
        ("latitude;other", ["50.5;7"], "no partner"),
        ("a;b", [f"{lat};{lon}" for lat, lon in CITIES], "--lat a --lon b"),
        ("from_lat;from_lon;to_lat;to_lon", ["1;2;3;4"], "--lat from_lat --lon from_lon or --lat to_lat"),
    ],
)
def test_what_looks_like_a_position_is_never_dropped_in_silence(header, cells, remedy, saved, read, refusal):
    path = saved(table(header, cells))
    assert remedy in refusal(path)
    assert set(read(path, position="none").points) == {None}


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("x;y", "12;40"),
        ("Breite;Länge", "12;85"),
        ("Breite (m);Länge (m)", "50;8"),
        ("location", "Room 12"),
        ("plate;balloon", "1.5;2.5"),
    ],
)
def test_other_numbers_are_no_position(header, cells, saved, read):
    result = read(saved(table(header, [cells])))
    assert result.points == [None] and not result.problems


@given(st.integers(0, 89), st.integers(0, 59), st.integers(0, 5_999), st.sampled_from("NS"))
def test_degrees_minutes_seconds(degrees, minutes, hundredths, letter):
    angle = parse_coordinate(f"{degrees}°{minutes}'{hundredths / 100}\"{letter}")
    assert angle.value == pytest.approx((degrees + minutes / 60 + hundredths / 360_000) * (1 if letter == "N" else -1))


@given(st.floats(-90, 90), st.floats(-180, 180), st.sampled_from([", ", ",", " ", "; "]), st.sampled_from(".,"))
def test_any_pair_of_decimals(lat, lon, separator, point):
    pair = parse_pair(separator.join(f"{value:.5f}".replace(".", point) for value in (lat, lon)))
    assert [angle.value for angle in pair] == pytest.approx([lat, lon], abs=1e-5)
