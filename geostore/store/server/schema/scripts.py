"""The installed migrations and SQL files: in the package in a wheel, and beside it in a checkout."""

import hashlib
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[3]
FOLDER = _PACKAGE / "migrations" if (_PACKAGE / "migrations").is_dir() else _PACKAGE.parent / "alembic"


def definitions() -> list[str]:
    """The SQL that creates today's functions, views, composite types and triggers, in order of the files' numbers."""
    paths = sorted((FOLDER / "sql").rglob("*.sql"), key=lambda path: path.name)
    return [path.read_text(encoding="utf-8") for path in paths]


@cache
def version(revision: str) -> str:
    """The tables' revision with a hash of the definitions and the outlines, so that any edit reaches every store."""
    outline_sizes = [str(path.stat().st_size) for path in sorted(_PACKAGE.glob("gazetteer/data/outlines.*"))]
    return f"{revision}-{hashlib.sha256(''.join(definitions() + outline_sizes).encode()).hexdigest()[:12]}"
