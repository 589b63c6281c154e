import pytest

from geostore.files.reading import ReadOptions, open_sources

PROSE = "The river rose overnight and flooded the lower streets of the town"


@pytest.mark.parametrize(
    "header",
    [
        "ID,Title,Description,Latitude,Longitude",
        "Nr,Bezeichnung,Kurzbeschreibung,Breitengrad,Längengrad",
        "CÓDIGO,NOMBRE,DESCRIPCIÓN,LATITUD,LONGITUD",
        "id_bem,título,descrição,latitude,longitude",
        "Référence,Nom,Résumé,Lat,Long",
        "site_id,siteName,whatHappened,geoLat,geoLng",
        "gbifID,siteName,locality,decimalLatitude,decimalLongitude",
        "uuid,headline,body,POINT_Y,POINT_X",
    ],
)
def test_columns_are_found_in_five_languages(header, saved, read):
    (row,) = read(saved(f"{header}\n1,Flood,{PROSE},50.5,7.25\n")).rows
    assert (row.id, row.title, row.text, row.lat, row.lon) == ("1", "Flood", PROSE, 50.5, 7.25)


def test_the_choice_is_one_line(saved, read):
    choice = read(saved("id,name,description,town,url,lat,lon\n1,Mill,Old,Ulm,http://a.example/b,1,2\n")).choice
    assert choice == "id: id; title: name; text: description, town; position: lat, lon"


def test_the_fuller_of_two_descriptions_wins(saved, read):
    assert read(saved(f"description,description_long\nOpen daily,{PROSE}\n")).texts == [PROSE]


def test_short_notes_beside_a_name_are_no_text(saved, read):
    assert read(saved("name,notes\nMill,checked\nWeir,checked\n")).texts == ["", ""]
    assert read(saved(f"name,notes\nMill,{PROSE}\n")).texts == [PROSE]


def test_short_sentences_beside_a_title_are_the_text_and_categories_are_not(saved, read):
    rows = [f"Report {n},Flooding closed roads in town {n % 12}.,Open to the public {n % 2}" for n in range(48)]
    assert read(saved("\n".join(["Headline,Was geschah,Zugang", *rows]))).texts[0] == "Flooding closed roads in town 0."
    categories = [f"Report {n},Open to the public on day {n % 3}" for n in range(48)]
    assert read(saved("\n".join(["Headline,Zugang", *categories]))).texts[0] == ""


def test_a_key_that_repeats_late_is_no_id(saved, read):
    rows = "".join(f"{number % 1_500},word\n" for number in range(1_600))
    assert set(read(saved("site_no,text\n" + rows)).ids) == {None}
    assert read(saved("user_id,text\n1,a\n2,b\n")).ids == [None, None]


def test_unclear_text_gets_a_question_and_flags_settle_it(saved, read, refusal):
    path = saved("foo,bar,n\nred fox,old oak,1\n")
    assert "--text: foo, bar" in refusal(path)
    assert read(path, text=("BAR", "foo"), id="n").texts == ["old oak\nred fox"]
    assert "no column 'baz'" in refusal(path, text=("baz",))


def test_options_apply_to_those_inputs_that_have_the_column(saved):
    paths = [saved("text\nMill\n", "queries.csv"), saved("story,n,e\nWeir,5538630.7,500000\n", "train.csv")]
    with open_sources(paths, ReadOptions(text=("story",), lat="n", lon="e", crs="25832")) as sources:
        assert [source.choice for source in sources] == [
            "text: text; position: none",
            "text: story; position: n, e in EPSG:25832",
        ]


def test_columns_limits_what_is_kept(saved, read):
    result = read(saved("id,text,phone,year\n1,Mill,555,1900\n"), columns=("year",))
    assert (result.columns, result.values, result.texts) == (["id", "year"], [["1", "1900"]], ["Mill"])


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<p>Near <b>K&ouml;ln</b></p><p>Bonn</p><script>x()</script>", "Near Köln\nBonn"),
        ("&lt;p&gt;Caf&amp;eacute;&lt;/p&gt;", "Café"),
        ("depth <5 m and >2 m; R&D &copy it", "depth <5 m and >2 m; R&D &copy it"),
        ("See **[Ulm](https://a.example/ulm)**", "See Ulm"),
        ("Ko\u0308ln", "Köln"),
    ],
)
def test_markup_is_read_as_text_and_the_cell_is_kept(cell, text, saved, read):
    result = read(saved(f"id,text\n1,{cell}\n"))
    assert result.texts == [text] and result.values == [["1", cell]]


def test_darwin_core(saved, read):
    path = saved(
        "occurrenceID\tlocality\tcountry\tdecimalLatitude\tdecimalLongitude\tcoordinateUncertaintyInMeters"
        "\tinformationWithheld\tdataGeneralizations\n"
        "a\t3 km N of Lota\tChile\t-37.06\t-73.16\t500\t\t\n"
        "b\tNest site\tChile\t-37\t-73\t\t\trounded to a degree\n"
        "c\tCave\tChile\t\t\t\tlocation withheld\t\n",
        "occurrence.txt",
    )
    result = read(path)
    assert (result.texts[0], result.rows[0].uncertainty_km) == ("3 km N of Lota, Chile", 0.5)
    assert list(result.problems) == [3, 4] and result.points[1] is None
    assert not read(path, include_withheld=True).problems


def test_an_uncertainty_is_read_only_when_named(saved, read):
    path = saved("text,accuracy,country\na,5,NA\nb,250 m,\nc,exact,DE\n")
    rows = read(path, uncertainty="accuracy", within_column="country").rows
    assert [(row.uncertainty_km, row.within) for row in rows] == [(5, "NA"), (0.25, None), (None, "DE")]
    assert {row.uncertainty_km for row in read(path).rows} == {None}


def test_posts_are_joined_by_author(saved, read):
    posts = "user,text,lat,lon\nbo,hi,,\nal,rain,1,2\nbo,at work,3,4\n,lost,,\nbo,home,5,6\ncy,,,\nal,bad,91,0\n"
    result = read(saved(posts), group_by="user")
    assert result.values[:2] == [["bo", 3, "hi\nat work\nhome", 3, 4], ["al", 1, "rain", 1, 2]]
    assert result.ids[:2] == ["bo", "al"] and list(result.problems) == [5, 7, 8]
