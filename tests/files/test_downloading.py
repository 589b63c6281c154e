import random

import pytest

from geostore.errors import GeostoreError
from geostore.files.gazetteer.downloading import NotServed, download

BODY, NEWER = (random.Random(seed).randbytes(5000) for seed in (1, 2))


@pytest.fixture
def fetch(mirror, tmp_path):
    mirror.files["/NL.zip"] = BODY
    return lambda show=lambda done, total: None, name="NL.zip": download(f"{mirror.url}/{name}", tmp_path, show)


def test_a_download_that_is_cut_off_goes_on_and_shows_its_progress(mirror, fetch):
    mirror.cuts, shown = [1000, 2001], []
    assert fetch(lambda *progress: shown.append(progress)).read_bytes() == BODY
    assert [stretch for _, stretch in mirror.asked] == [None, "bytes=999-", "bytes=2999-"]
    assert shown == [(1000, 5000), (3000, 5000), (5000, 5000)]


def test_a_short_file_is_refused_and_the_next_run_fetches_only_the_rest(mirror, fetch):
    mirror.cuts = [4000, 1, 1, 1]
    with pytest.raises(GeostoreError, match="4,000 of its 5,000 bytes arrived.*again"):
        fetch()
    assert fetch().read_bytes() == BODY
    assert fetch().read_bytes() == BODY
    assert [stretch for _, stretch in mirror.asked[-2:]] == ["bytes=3999-", "bytes=4999-"]


@pytest.mark.parametrize(("resumes", "is_careless"), [(True, False), (True, True), (False, False)])
def test_halves_of_two_versions_are_never_joined(mirror, fetch, resumes, is_careless):
    mirror.cuts = [4000, 1, 1, 1]
    with pytest.raises(GeostoreError):
        fetch()
    mirror.files["/NL.zip"], mirror.resumes, mirror.is_careless = NEWER, resumes, is_careless
    assert fetch().read_bytes() == NEWER


def test_a_file_larger_than_the_free_space_is_refused_before_it_is_fetched(mirror, fetch):
    mirror.stated_size = 10**16
    with pytest.raises(GeostoreError, match="needs 10,000,000,000 MB.*free some space"):
        fetch()
    assert len(mirror.asked) == 1


def test_a_missing_file_is_told_apart_and_leaves_nothing(fetch, tmp_path):
    with pytest.raises(NotServed, match="XX.zip"):
        fetch(name="XX.zip")
    assert not list(tmp_path.iterdir())
