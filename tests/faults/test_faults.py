"""The short fault run. `python -m tests.faults` is the long one."""

import pytest

from tests.faults.run import run

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("postgres", "faults"), [(False, 3), (True, 6)], ids=["sqlite", "postgres"]
)
async def test_the_promises_hold_under_faults(tmp_path, postgres, faults):
    report = await run(tmp_path, seed=1, jobs=24, faults=faults, postgres=postgres)
    assert report.problems == []
    assert (report.faults.total(), report.outcome["messages answered"]) == (faults, 24)


async def test_the_checker_fails_without_the_journal(tmp_path):
    report = await run(tmp_path, seed=1, jobs=1, faults=0, journal=False)
    assert report.problems == ["pay:0 was paid 2 times"]


async def test_the_checker_fails_without_intents_and_with_a_careless_restore(tmp_path):
    report = await run(tmp_path, seed=1, jobs=3, faults=0, intents=False)
    assert set(report.problems) >= {
        "approve:1 was filed in Sent 0 times",
        "approve:1 is sent, and its draft is still there",
        "archive:2 was told a wrong count of archived mail",
        "2 messages were archived, and 0 have a note with Undo",
        "leave:1000001 is offered as unsent after a restore",
    }
