"""Reading the user's own database, however it is set up."""

import uuid

import psycopg
from psycopg.conninfo import conninfo_to_dict


def test_a_database_with_no_encoding_gives_text(servers, read, refusal):
    name = f"ascii_{uuid.uuid4().hex}"
    with psycopg.connect(servers[0], autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} ENCODING SQL_ASCII LOCALE 'C' TEMPLATE template0")
    url = servers[0].replace("/geostore?", f"/{name}?")
    assert read(url, query="SELECT 'Snow in Tromsø' AS body").texts == ["Snow in Tromsø"]
    western = r"SELECT E'Snow in Troms\370' AS body"
    assert "--encoding" in refusal(url, query=western)
    assert read(url, query=western, encoding="cp1252").texts == ["Snow in Tromsø"]


def test_times_are_read_whatever_their_style_and_range(new_database, read):
    url = new_database()
    with psycopg.connect(url) as connection:
        for setting in ("DateStyle = 'SQL, DMY'", "IntervalStyle = iso_8601", "extra_float_digits = -10"):
            connection.execute(f"ALTER DATABASE {conninfo_to_dict(url)['dbname']} SET {setting}")
    query = """
        SELECT 'Snow' AS body, 'infinity'::date a, '-infinity'::timestamptz b, '0044-03-15 BC'::date c, '24:00'::time d,
               '{infinity,2020-01-02}'::date[] e, '03/04/2020'::date f, '1 hour'::interval g, 1234.56789012::float8 h,
               '2020-01-02 12:00Z'::timestamptz j"""
    [cells] = read(url, query=query, text=("body",), position="none").values
    assert cells[1:6] == ["infinity", "-infinity", "0044-03-15 BC", "24:00:00", ["infinity", "2020-01-02"]]
    assert cells[6:9] == ["2020-04-03", "1:00:00", 1234.56789012] and cells[-1].startswith("2020-01-0")
