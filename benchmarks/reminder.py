"""What a reminder costs in model calls and request text, in a new conversation."""

import json
from collections.abc import AsyncIterator

from benchmarks.common import Figure, gofer
from benchmarks.jobs import answer
from tests.harness import Assistant


async def measure() -> AsyncIterator[Figure]:
    async with gofer(Assistant) as (assistant, model):
        model.otherwise = answer
        await assistant.hears("Reminders")
        calls = len(model.requests)
        size = sum(len(json.dumps(request)) for request in model.requests)
        yield Figure("Setting a reminder: model calls", calls, 3, unit="")
        yield Figure("Setting a reminder: characters sent", size, 26_000, "whole requests", "")

        await assistant.at("2099-01-01T09:00Z")
        assert await assistant.said("reminder") == ["Stretch"]
        yield Figure("Firing it: model calls", len(model.requests) - calls, 0, unit="")
