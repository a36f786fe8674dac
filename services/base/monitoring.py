"""Keeps the metrics for Prometheus, and the ids that every log line within a job carries.

Like logging, it belongs to the process. Nothing is counted until a server asks for `registry`.
A label's value must come from a fixed list, and never from a person.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from prometheus_client import CollectorRegistry

logger = logging.getLogger(__name__)
COUNTERS = {
    "model_calls": ("Attempts at a model call, by ok or the error's code.", "outcome"),
    "model_tokens": ("Tokens that the model server reported.", "kind"),
    "tool_calls": ("Tool calls, without those answered from the journal.", "effect", "status"),
    "script_failovers": ("Scripts whose executor failed while it ran them.",),
}
TIMERS = {
    "http_request_seconds": ("Until the response begins.", "method", "route", "status"),
    "job_seconds": ("Jobs that ended in this process.", "workflow", "outcome"),
    "model_call_seconds": ("Attempts at a model call.",),
    "script_seconds": ("Scripts, plans and skills.", "language", "outcome"),
}
BUCKETS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180, 600)
current_job: ContextVar[dict[str, Any]] = ContextVar("job")
_instruments: dict[str, Any] = {}


@cache
def registry() -> "CollectorRegistry":
    from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, metrics

    metrics.disable_created_metrics()  # type: ignore[no-untyped-call]
    made = CollectorRegistry()
    ProcessCollector(registry=made)
    for name, (text, *labels) in COUNTERS.items():
        _instruments[name] = Counter(name, text, labels, "gofer", registry=made)
    for name, (text, *labels) in TIMERS.items():
        _instruments[name] = Histogram(name, text, labels, "gofer", registry=made, buckets=BUCKETS)
    return made


def count(name: str, *labels: str, amount: float = 1) -> None:
    if counter := _instruments.get(name):
        (counter.labels(*labels) if labels else counter).inc(amount)


def timed(name: str, began: float, *labels: str) -> None:
    """Records the time since `began`, which is a value of `time.monotonic`."""
    if timer := _instruments.get(name):
        (timer.labels(*labels) if labels else timer).observe(time.monotonic() - began)


@contextmanager
def job(workflow: str) -> Iterator[None]:
    fields: dict[str, Any] = {"workflow": workflow}
    began, outer = time.monotonic(), current_job.set(fields)
    try:
        yield
    except BaseException as error:
        fields["outcome"] = "crashed" if isinstance(error, Exception) else "interrupted"
        raise
    finally:
        timed("job_seconds", began, workflow, fields.setdefault("outcome", "done"))
        fields["duration_ms"] = round((time.monotonic() - began) * 1000)
        logger.info("A job ended")
        current_job.reset(outer)


def note(**fields: object) -> None:
    """Adds ids to the rest of this job's log lines, or sets the job's `outcome`."""
    current_job.get({}).update(fields)
