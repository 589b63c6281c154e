"""Stored models are trained again only when FORMAT_VERSION changes, so the engine must not change unnoticed."""

import ast
import hashlib

from geostore import config
from geostore.methods.versions import FORMAT_VERSION

# The format's number, and the digest of the engine's code and data when someone last checked that the number was right.
CHECKED = (2, "2a3c312e2085")

ENGINE = ("gazetteer", "grids", "mentions", "methods", "text")


def code_of(path):
    """A file's bytes, or for Python its lines of code without comments and docstrings."""
    if path.suffix != ".py":
        return path.read_bytes()
    source = path.read_text(encoding="utf-8")
    strings = (n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Expr) and isinstance(n.value, ast.Constant))
    prose = {number for node in strings for number in range(node.lineno, node.end_lineno + 1)}
    lines = (line.partition("  # ")[0].strip() for n, line in enumerate(source.split("\n"), 1) if n not in prose)
    return "\n".join(line for line in lines if line and not line.startswith("#")).encode()


def test_the_features_and_the_gazetteer_do_not_change_without_their_number():
    paths = (path for folder in ENGINE for path in (config.INSTALL_ROOT / "geostore" / folder).rglob("[!.]*.*"))
    codes = sorted(code_of(path) for path in paths if "__pycache__" not in path.parts)
    now = (FORMAT_VERSION, hashlib.sha256(b"".join(codes)).hexdigest()[:12])
    assert now == CHECKED, (
        "The engine has changed. If a model stored by the last release would now be read or scored differently, "
        f"raise FORMAT_VERSION in geostore/methods/versions.py. Then, in this file, set CHECKED = {now}."
    )
