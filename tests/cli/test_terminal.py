"""A document's control characters never reach a terminal, and always reach a pipe."""

import json
import sys

import pytest

from geostore.cli._terminal import print_json

TEXT = "Snow \x1b]0;title\x07 \x1b[2J \x9b31m \x08\x7f in Tromsø"


@pytest.mark.parametrize("is_terminal", [True, False])
def test_export(idle, capsys, monkeypatch, is_terminal):
    idle.enqueue("notes", "1", TEXT)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    idle.export("notes")
    printed = capsys.readouterr().out
    assert "in Tromsø" in printed
    assert printed.replace("\n", "").isprintable() if is_terminal else TEXT in printed


def test_json_keeps_its_value(capsys):
    print_json({"text": TEXT})
    printed = capsys.readouterr().out
    assert printed.replace("\n", "").isprintable() and json.loads(printed) == {"text": TEXT}
