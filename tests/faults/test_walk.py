"""Each delivery matches one approval of what was on show, and the walk notices when it does not."""

import os

import pytest

from gofer.server.http.auth import Visitors
from gofer.services.base.storage import new_id
from gofer.services.core.toolbox import approvals
from gofer.services.features.mail import drafts, intents
from tests.fakes.mail_servers import mail_servers
from tests.fakes.model import say
from tests.faults.walk import Broken, Walk
from tests.harness import Assistant, Spawned

pytestmark = pytest.mark.slow
SEED, ROUNDS = int(os.environ.get("WALK_SEED", 1)), int(os.environ.get("WALK_ROUNDS", 2))


@pytest.fixture
def walk(home, model, tmp_path):
    async def run(kind, seed, rounds):
        model.otherwise = say("Noted.")
        async with mail_servers(tmp_path) as servers:
            assistant = kind(home, model.url, imap_url=servers.imap_url, smtp_url=servers.smtp_url)
            try:
                walked = Walk(await assistant.start(), servers, seed)
                await walked.run(rounds)
            finally:
                await assistant.stop()
        return walked.tally

    return run


async def test_each_delivery_matches_one_approval_of_what_was_on_show(walk):
    tally = await walk(Spawned, SEED, ROUNDS)
    assert tally["delivered"] >= 5
    assert tally["approvals refused"] >= 1


def leftover_draft_is_offered(patch):
    card_for = drafts.card_for

    async def as_if_unsent(store, *rest):
        card_id, is_known = await card_for(store, *rest)
        is_sent = is_known and (await store.read(approvals.find, card_id)).status == "sent"
        return (new_id(), False) if is_sent else (card_id, is_known)

    patch(drafts, "card_for", as_if_unsent)
    patch(intents, "_postpone", lambda tx, intent, pace: intents.remove(tx, intent.id))


def cookie_outlives_signing_out(patch):
    async def only_clear(visitors, request, response):
        response.delete_cookie(visitors.cookie_name)

    patch(Visitors, "sign_out", only_clear)


def digest_is_not_checked(patch):
    decide = approvals.decide

    def whatever_was_seen(tx, card_id, approve, seen, *rest):
        return decide(tx, card_id, approve, approvals.find(tx, card_id).digest, *rest)

    patch(approvals, "decide", whatever_was_seen)


@pytest.mark.parametrize(
    ("put_back", "found"),
    [
        (leftover_draft_is_offered, "left twice"),
        (cookie_outlives_signing_out, "no approval of its own"),
        (digest_is_not_checked, "no approval of its own"),
    ],
)
async def test_the_walk_finds_a_fault_that_is_put_back(walk, monkeypatch, put_back, found):
    put_back(monkeypatch.setattr)
    with pytest.raises(Broken, match=found):
        await walk(Assistant, seed=1, rounds=2)
