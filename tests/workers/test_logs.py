"""The worker's log tells of each training and failure, and quotes no document."""

import logging
import re

from workers.logs import log_to_stderr


def test_a_training_is_logged_from_start_to_end(client, trained, home):
    model_id = client.models.versions(trained)[0]["id"]
    ended = rf"INFO \[\d+\] Training {model_id} of collection '{trained}' ended \(full, 300 examples"
    client.session.wait_until(lambda _: re.search(ended, (home / "logs" / "worker.log").read_text()))
    assert re.search(rf"Training {model_id} of collection \d+ started", (home / "logs" / "worker.log").read_text())


def test_an_error_that_quotes_a_document_is_logged_without_its_message(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    log_to_stderr()
    text = "a private text"
    try:
        float(text)
    except ValueError as error:
        logging.getLogger("geostore.jobs").exception("Document 7 failed: %s", error)
    logged = capsys.readouterr().err
    assert "Document 7 failed: ValueError" in logged and "float(text)" in logged
    assert text not in logged
