from types import SimpleNamespace

import pytest

from geostore.errors import InputError
from geostore.files.reading import ReadOptions, open_source


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes under a name, and gives the path."""

    def save(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read():
    """All that a source yields."""

    def read_all(what, **options):
        with open_source(what, ReadOptions(**options)) as source:
            rows = [row for batch in source.batches() for row in batch]
            return SimpleNamespace(
                rows=rows,
                columns=list(source.columns),
                choice=source.choice,
                identity=source.identity,
                values=[list(row.values) for row in rows],
                ids=[row.id for row in rows],
                titles=[row.title for row in rows],
                texts=[row.text for row in rows],
                points=[None if row.lat is None else (round(row.lat, 5), round(row.lon, 5)) for row in rows],
                problems={row.line: row.problem for row in rows if row.problem},
            )

    return read_all


@pytest.fixture
def refusal(read):
    """The one-line message with which a source is refused."""

    def message(what, **options):
        with pytest.raises(InputError) as caught:
            read(what, **options)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return message
