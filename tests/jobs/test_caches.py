"""What a process keeps of models: damaged files are built again, and old models are let go."""

import gc
import os
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geostore import arrays, checked_files, compiling
from geostore.jobs import model_cache
from geostore.jobs.geocoding.active_model import active_model


def zero_second_half(path):
    with path.open("r+b") as file:
        file.seek(half := path.stat().st_size // 2)
        file.write(bytes(path.stat().st_size - half))


@given(st.integers(0, 10**6), st.binary(max_size=20), st.booleans())
def test_any_damage_is_noticed(tmp_path_factory, where, noise, is_cut):
    path, content = tmp_path_factory.mktemp("cache") / "file", {"numbers": np.arange(1, 500)}
    arrays.save(path, content)
    whole = path.read_bytes()
    at = where % len(whole)
    path.write_bytes(whole[:at] + noise + (b"" if is_cut else whole[at + len(noise) :]))
    assert np.array_equal(arrays.mapped(path, lambda: content)["numbers"], content["numbers"])
    assert path.read_bytes() == whole


def test_a_large_file_is_read_through_again_only_after_a_write_or_a_day(tmp_path, monkeypatch):
    monkeypatch.setattr(checked_files, "_ALWAYS_READ_BYTES", 0)
    arrays.save(path := tmp_path / "file", {"numbers": np.arange(1, 200_000)})
    marked_ns, in_use = path.stat().st_mtime_ns, checked_files.load(path)
    assert not checked_files.any_damaged()
    with path.open("r+b") as file:
        file.write(b"?")
    assert checked_files.any_damaged() and in_use[:1] == b"?"
    assert checked_files.load(path) is None
    for days, is_trusted in ((0, True), (2, False)):
        os.utime(path, ns=(marked_ns, marked_ns - days * 86_400 * 10**9))
        assert (checked_files.load(path) is not None) == is_trusted


@pytest.mark.parametrize("in_process", [True, False])
def test_damaged_copies_of_a_loaded_model_change_no_answer(client, trained, queries, in_process):
    texts = [line.split('"')[7] for line in queries.read_text().splitlines()]
    before = client.locate_many(texts, trained, in_process=in_process)
    assert all(answer["source"] == "predicted" for answer in before)
    for path in model_cache.folder(client.connection).iterdir():
        zero_second_half(path)
    for _ in range(3):  # whichever process answers
        assert client.locate_many(texts, trained, in_process=in_process) == before


def test_a_replaced_model_is_freed_without_the_garbage_collectors_own_schedule(client, trained):
    collection_id = client.train(trained, full=True).collection_id
    gc.disable()
    try:
        first = weakref.ref(active_model(client.connection, collection_id).model)
        client.train(trained, full=True)
        active_model(client.connection, collection_id)
        assert first() is None
    finally:
        gc.enable()


def test_a_damaged_kernel_is_compiled_again(tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "_cache_folder", lambda module: str(tmp_path))
    monkeypatch.setattr(compiling, "kernels", [])
    assert compiling.kernel(doubled)(2) == 4
    [compiled] = tmp_path.rglob("*.nbc")
    zero_second_half(compiled)
    assert compiling.kernel(doubled)(3) == 6


def doubled(number):
    return 2 * number
