import gzip

import pyarrow as pa
import pytest

from geostore.errors import InputError
from geostore.files.gazetteer.packs import read_pack
from tests.fixtures.packs import other_name, place, postcode, zipped

LINES = [
    place(1, 'Café "De Zwaan"', 52.1, 5.1, "S.REST", "Zwaan,Лебедь"),
    place(2, "Kwarnoog", 53.2, 6.2, population=40),
]
TEXT = "\n".join(LINES) + "\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="XX.txt"):
        (tmp_path / name).write_bytes(content)
        rejected = []
        tables = list(read_pack(tmp_path / name, lambda *rejection: rejected.append(rejection)))
        return pa.concat_tables(tables).to_pylist(), sorted(rejected)

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("XX.zip", zipped(LINES)),
        ("XX.txt.gz", gzip.compress(TEXT.encode())),
        ("XX.txt", TEXT.replace("\n", "\r\n").encode("utf-8-sig")),
        ("XX.txt", TEXT.encode("utf-16")),
        ("XX.txt", TEXT.replace("\n", "\t\n").replace("52.1", "5.21E+01").replace("\tNL", "\tnl ").encode()),
        ("XX.txt", ("\n" + TEXT.replace("\n", "\n\n")).rstrip().encode()),
        ("XX.tsv", ("\t".join(["geonameid", *"bcdefghijklmnopqrs"]) + "\n" + TEXT).encode()),
    ],
    ids=["zipped", "gzipped", "from Windows", "UTF-16", "retyped", "blank lines", "a header"],
)
def test_a_dump_reads_the_same_however_it_was_saved(read, name, content):
    rows, rejected = read(content, name)
    assert (rows, rejected) == read(TEXT.encode(), "plain.txt")
    assert [(row["id"], row["feature"], row["population"]) for row in rows] == [(1, "S.REST", 0), (2, "P.PPL", 40)]
    assert (rows[0]["name"], rows[0]["other_names"]) == ('Café "De Zwaan"', ["Zwaan", "Лебедь"])


def test_bad_rows_are_named_by_line_and_the_rest_are_kept(read):
    lines = [LINES[0], "3\tcut short", place(4, "Far", 95, 5), "5\t6", "", place(6, "", 1, 1), place(7, "X", 1, "1x")]
    rows, rejected = read("\n".join([*lines, LINES[1]]).encode())
    assert [row["id"] for row in rows] == [1, 2]
    assert [(line, reason[:7]) for line, reason in rejected] == [
        *((2, "2 colum"), (3, "its lat"), (4, "2 colum"), (6, "no name"), (7, "its lon"))
    ]


def test_links_and_codes_are_not_other_names(read):
    lines = [other_name(2, "Quarn Eye", preferred=1), other_name(2, "Q42", "wkdt"), other_name(2, "Kwarn", "fy")]
    assert read(zipped(lines), "names.zip")[0] == [
        {"id": 2, "name": "Quarn Eye", "is_preferred": True},
        {"id": 2, "name": "Kwarn", "is_preferred": False},
    ]


def test_a_postcode_keeps_its_zeros_and_namibia_is_no_missing_value(read):
    [row], _ = read(postcode("NA", "04210", "None", 44.1, -70.2).encode())
    assert row == {"code": "04210", "name": "None", "country": "NA", "lat": 44.1, "lon": -70.2}


def test_any_table_of_names_and_positions_is_a_pack(read):
    rows, rejected = read(b"name;lat;lon;aliases\nHut Seven;46,5;8,1;H7|Top Hut\nNowhere;;;\n", "huts.csv")
    assert [(row["name"], row["lat"], row["other_names"]) for row in rows] == [("Hut Seven", 46.5, ["H7", "Top Hut"])]
    assert rejected == [(3, "no position")]


def test_an_archive_that_is_damaged_inside_is_refused(read):
    content = bytearray(zipped([place(i, f"Spot {i**7}", 1, 1) for i in range(1, 9000)]))
    content[-2000:-1900] = bytes(100)
    with pytest.raises(InputError, match="XX.zip is damaged"):
        read(content, "XX.zip")


def test_a_file_that_was_cut_short_is_refused(read):
    for name, content in (("XX.zip", zipped(LINES)), ("XX.txt.gz", gzip.compress(TEXT.encode()))):
        with pytest.raises(InputError, match=f"{name} is damaged or cut short"):
            read(content[:-20], name)
