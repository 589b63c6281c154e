import bz2
from xml.sax.saxutils import escape

import pytest

from geostore.files.readers import wikipedia
from geostore.files.wikipedia.position import primary_position

PAGES = [
    (
        "Old Mill",
        0,
        "{{coord|50.5|7.25|display=title}}The '''mill'''<ref>A book</ref> is at 50°30′N 7°15′E.[[Category:Mills]]",
    ),
    ("The mill", 0, "#REDIRECT [[Old_Mill#History]]"),
    ("Flour", 0, "It is ground in [[the mill|a watermill]] by the weir.\nSee [[old Mill]] at {{coord|1|2}}."),
    ("Talk:Old Mill", 1, "{{coord|3|4|display=title}} [[Old Mill|chatter]]"),
]


def dump():
    pages = "".join(
        f"<page><title>{title}</title><ns>{namespace}</ns><id>{id}</id>"
        f"<revision><id>99</id><text>{escape(text)}</text></revision></page>"
        for id, (title, namespace, text) in enumerate(PAGES, 1)
    )
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{pages}</mediawiki>'.encode()


@pytest.mark.parametrize(
    "wikitext",
    [
        "{{Coord|1|2}} {{coord|33|30|S|70|15|W|type:city|display=inline,title}}",
        "{{Infobox town|latd=1|longd=2}} {{coord|-33.5|-70.25|display=t}}",
        "{{Infobox town|coordinates={{coord|33.5|S|70.25|W}}}}",
        "{{Infobox town|latd=33|latm=30|lats=|latNS=S|longd=70 <!-- checked -->|longm=15|longEW=W}}",
        "{{Coordinate|text=DMS|NS=1|EW=2}} {{Coordinate |NS=33/30//S |EW=70/15/0/W |type=city}}",
        "{{Infobox Ort|Breitengrad=33/30/00/S|Längengrad=-70.25}}",
        "{{Infobox Berg|BREITE=-33.5|LÄNGE=-70.25|REGION-ISO=CL}}",
        "{{coord|33|30|S|70|15|O|display=título}}",
        "{{Ficha de localidad|coor={{coord|-33.5|-70.25}}}}",
        "{{Ficha de ciudad|mapa=<mapframe zoom=9 latitude=-33.5 longitude=-70.25 />}}",
        "{{geocoordenadas|33_30_00_S_70_15_00_W|33° 30' S}}",
        "{{Info/Município|latP=S|latG=33|latM=30|latS=0|lonP=O|lonG=70|lonM=15|lonS=0}}",
    ],
)
def test_an_articles_own_position(wikitext):
    assert primary_position(wikitext) == (-33.5, -70.25)


@pytest.mark.parametrize(
    "wikitext",
    [
        "It sank at {{coord|33|30|S|70|15|W}}.",
        "{{Infobox spaceflight|landing_site={{coord|8|8|N|165|1|W}}}}",
        "{{coord|9.6|N|20.1|W|globe:Moon|display=title}}",
        "{{Infobox lunar crater|latitude=9.6|longitude=20.1}}",
        "{{Infobox Brücke|BREITE=12|LÄNGE=85}}",
        "{{Location map|lat=1|long=2}}",
        "<!-- {{coord|1|2|display=title}} -->",
        "{{coord|95|2|display=title}}",
    ],
)
def test_no_position_of_its_own(wikitext):
    assert primary_position(wikitext) is None


@pytest.mark.parametrize("parallel_from_bytes", [0, 10**9])
def test_a_dump_gives_geotagged_articles_with_their_anchors(parallel_from_bytes, saved, read, monkeypatch):
    monkeypatch.setattr(wikipedia, "_PARALLEL_FROM_BYTES", parallel_from_bytes)
    result = read(saved(bz2.compress(dump()), "enwiki-pages-articles1.xml-p1p9.bz2"))
    contexts = "It is ground in by the weir.\nSee at ."
    assert result.values == [["1", "Old Mill", "The mill is at .", 50.5, 7.25, "a watermill\nold Mill", contexts]]
    assert result.columns[-2:] == ["anchors", "anchor_contexts"] and result.points == [(50.5, 7.25)]


def test_geo_tags_give_the_positions(saved, read):
    rows = (
        "(1,1,'earth',0,1.0,2.0,9,NULL),(2,3,'earth',1,-33.50000000,-70.25000000,9,'a,b'),(3,1,'moon',1,5.0,6.0,9,NULL)"
    )
    tags = saved(f"INSERT INTO `geo_tags` VALUES {rows};\n", "geo_tags.sql")
    result = read(saved(dump(), "wiki.xml"), geo_tags=str(tags))
    assert (result.titles, result.points) == (["Flour"], [(-33.5, -70.25)])


def test_a_dump_that_is_cut_short(saved, refusal):
    assert "cut short" in refusal(saved(dump()[:-40], "wiki.xml"))
