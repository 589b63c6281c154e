import pytest
from geopy.exc import GeocoderQueryError
from geopy.geocoders import Nominatim


@pytest.fixture(scope="module")
def geocode(url):
    domain = url.removeprefix("http://")
    return Nominatim(domain=domain, scheme="http", user_agent="tests", timeout=120, proxies={}).geocode


def test_lookup_answers_as_the_client_does(http, client):
    found = http.get("/lookup", params={"name": "Springfeld", "within": "US", "limit": 3}).json()["places"]
    assert len(found) == 3 and found == client.lookup("Springfeld", "US", 3)
    assert http.get("/lookup", params={"name": "Zorquilvania"}).json() == {"places": []}
    for wrong in ({}, {"name": "Paris", "within": "Zorquilvania"}, {"name": "Paris", "limt": 1}):
        assert http.get("/lookup", params=wrong).status_code == 422


def test_geopy_finds_a_place_with_its_address(geocode):
    paris = geocode("Paris, Texas", addressdetails=True, language="en", extratags=True, namedetails=True)
    assert (paris.latitude, paris.longitude) == pytest.approx((33.66, -95.56), abs=0.02)
    assert paris.address == "Paris, Lamar County, Texas, United States"
    assert (paris.raw["address"]["city"], paris.raw["address"]["country_code"]) == ("Paris", "us")
    south, north, west, east = map(float, paris.raw["boundingbox"])
    assert south < paris.latitude < north and west < paris.longitude < east
    assert (paris.raw["class"], paris.raw["type"]) == ("place", "city")
    assert geocode("Zorquilvania") is None and geocode("Zorquil, Texas") is None


def test_geopys_filters_apply(geocode):
    texas = [(34, -96), (33, -95)]
    assert len(geocode("Springfield", exactly_one=False, limit=3)) == 3
    assert "United States" in geocode("Paris", country_codes=["us", "mx"]).address
    assert len(geocode("Paris", viewbox=texas, bounded=True, exactly_one=False)) == 1
    assert [round(each.latitude) for each in geocode("Paris", viewbox=texas, exactly_one=False)[:2]] == [34, 49]
    assert geocode("Georgia", featuretype="state").address == "Georgia, United States"
    with pytest.raises(GeocoderQueryError):
        geocode(" ")


def test_an_address_gets_its_town(geocode):
    parts = {"street": "1 Zorquil Road", "city": "Springfield", "state": "Oregon", "postalcode": "97477"}
    assert geocode(parts).latitude == pytest.approx(44.05, abs=0.05)
    assert geocode("1 Zorquil Road, Springfield, Oregon").latitude == pytest.approx(44.05, abs=0.05)
    assert geocode({"street": "1 Zorquil Road", "state": "Oregon"}) is None


def test_the_other_formats(http):
    assert http.get("/search", params={"q": "Lima"}).json()[0]["category"] == "place"
    feature = http.get("/search", params={"q": "Lima", "format": "geojson"}).json()["features"][0]
    assert feature["geometry"]["coordinates"] == pytest.approx([-77.03, -12.04], abs=0.05)
