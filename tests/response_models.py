"""Holds every answer and every event of every test to its declared model."""

import logging
from typing import get_type_hints

import pytest
from pydantic import TypeAdapter, ValidationError

from gofer.server.http import error_responses
from gofer.server.http.routes.events import ServerEvents
from gofer.services.base.storage import Tx

EVENTS = {name: TypeAdapter(shape) for name, shape in get_type_hints(ServerEvents).items()}


@pytest.fixture(autouse=True)
def misfits(monkeypatch):
    """Fails a test in which Gofer sent JSON that its model does not describe."""
    found, emit = [], Tx.emit

    def checked_emit(tx, name, /, **data):
        try:
            EVENTS[name].validate_python(data)
        except (KeyError, ValidationError) as error:
            found.append(f"The event {name} does not fit its model: {error}")
        emit(tx, name, **data)

    def note_error(record):
        if record.levelno >= logging.ERROR:
            found.append(record.getMessage())
        return True

    monkeypatch.setattr(Tx, "emit", checked_emit)
    monkeypatch.setattr(error_responses.logger, "filters", [note_error])
    yield found
    assert found == []
