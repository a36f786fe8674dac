"""A policy means what it reads as, or is refused."""

import pytest

from gofer.services.base.storage import Tx, tables
from gofer.services.core.toolbox import conditions
from tests import apis
from tests.apis import attempt
from tests.people import join

PAY = "bank.createPayment"


@pytest.fixture
async def bank(assistant):
    async with apis.bank(more=True) as api:
        await assistant.post("/sources", kind="openapi", name="bank", location=api.document)
        yield api


def pay(assistant, amount):
    return attempt(assistant, f"await tools.{PAY}({{ body: {{ to: ['a'], amount: {amount} }} }})")


async def answer(assistant, path=PAY, **arguments):
    return (await assistant.post("/policies/explain", path=path, arguments=arguments))["action"]


async def notes(assistant):
    return [" ".join(rule["notes"]) for rule in (await assistant.get("/policies"))["policies"]]


async def test_a_rule_that_could_not_hold_is_refused_with_the_cause(assistant, bank):
    cases = [
        (PAY, {"": "< 20"}, "needs an argument"),
        (PAY, {"body.amount": ""}, "needs a value"),
        (PAY, {"body.amount": "> $100"}, "no currency sign"),
        (PAY, {"body.amount": "> 1,000"}, "or separator"),
        (PAY, {"body.amount": "≥ 100"}, "not a comparison"),
        (PAY, {"body.amount": "over 100"}, "not a comparison"),
        (PAY, {"body.amount": "100+"}, "is a number"),
        (PAY, {"amount": "> 100"}, "Did you mean “body.amount”?"),
        ("bank.*", {"body.ammount": "> 100"}, "Did you mean “body.amount”?"),
        ("*", {"body.nothing": "x"}, "has an argument"),
        (PAY, {"body": "*eve*"}, "a group of others"),
        (PAY, {"body.to": "eve@x.example, bob@x.example"}, "a policy for each"),
        (PAY, {"body.to": "^eve"}, "nothing but *"),
        (PAY, {"body.to": "@x.example"}, "write *@x.example"),
        ("bank.refund", {"mode": "quick"}, "fast, slow"),
        ("bank.*", {"mode": "fast", "body.amount": "> 1"}, "all of those arguments"),
        ("bank.pay", {}, "No tool is called"),
        ("bnak.*", {}, "Did you mean “bank”?"),
        ("mail.sned", {}, "Did you mean “mail.send”?"),
    ]
    for tool, wanted, cause in cases:
        rule = {"action": "block", "tool": tool, "conditions": wanted}
        refused = await assistant.http.post("/policies", json=rule)
        assert (refused.status_code, cause in refused.json()["error"]) == (400, True), refused.text
    assert await notes(assistant) == []


async def test_stray_spaces_and_a_bare_name_mean_what_they_read_as(assistant, bank):
    await assistant.post("/policies", action="allow", tool=PAY)
    large = {" body.amount ": "> 100 "}
    await assistant.post("/policies", action="block", tool=PAY, conditions=large)
    assert "blocked" in (await pay(assistant, 9000)).error
    assert (await pay(assistant, 5)).success
    await assistant.post("/policies", action="block", tool="bank")
    assert "blocked" in (await pay(assistant, 5)).error
    assert bank.paid == [5]


async def test_a_rule_whose_conditions_match_outranks_always_allow(assistant, bank):
    await pay(assistant, 5)
    [card] = await assistant.cards()
    assert card["allows"] == "Always allow “Pay someone” at Bank, with any values"
    await assistant.decides(card, always=True)
    await assistant.post(
        "/policies", action="ask", tool="bank.*", conditions={"body.amount": "> 100"}
    )
    assert (await pay(assistant, 6)).success
    assert (await pay(assistant, 9000)).suspended
    [card] = await assistant.cards()
    assert (card["always"], bank.paid) == (None, [5, 6])
    assert card["why"] == "A policy of yours asks first when amount is over 100."
    assert await notes(assistant) == [
        "The policy “ask bank.* where body.amount is > 100” overrides it, where both apply.",
        "",
    ]


async def test_a_rule_with_no_effect_says_so_when_it_is_added(assistant, bank):
    await assistant.post("/policies", action="block", tool="bank.*")
    added = await assistant.post("/policies", action="allow", tool=PAY)
    assert added["notes"] == ["The policy “block bank.*” overrides it, so this one has no effect."]
    added = await assistant.post("/policies", action="allow", tool="mail.send")
    assert "still ask each time" in added["notes"][0]
    added = await assistant.post("/policies", action="block", tool="github.*")
    assert "covers no tool yet" in added["notes"][0]


async def test_an_ask_on_an_argument_that_no_tool_has_says_so_and_asks(assistant, bank):
    await assistant.post("/policies", action="allow", tool=PAY)
    rule = {"action": "ask", "tool": "bank.*", "conditions": {"amont": "> 100"}}
    assert (await assistant.http.post("/policies", json=rule)).status_code == 400
    added = await assistant.post("/policies", **rule | {"conditions": {"price": "> 100"}})
    assert "Calls in doubt ask first" in added["notes"][0]
    assert (await pay(assistant, 9000)).suspended


async def test_values_cannot_slip_past_a_condition(assistant, bank):
    ours = {"body.to": "*@example.com"}
    await assistant.post("/policies", action="allow", tool=PAY, conditions=ours)
    for name, pattern in {"body.to": "eve@example.com", "body.amount": "> 100"}.items():
        await assistant.post("/policies", action="block", tool=PAY, conditions={name: pattern})
    cases = [
        ({"to": ["Ana <ana@example.com>"]}, "allow"),
        ({"to": ["x@example.org, ana@example.com"]}, "ask"),
        ({"to": ["Eve <eve@example.com>"]}, "block"),
        ({"to": ["ana@example.com"], "amount": 1, "Amount": 9000}, "block"),
        ({"to": ["ana@example.com"], "amount": "9,000"}, "block"),
        ('{"amount": 9000}', "block"),
    ]
    assert [(body, await answer(assistant, body=body)) for body, _ in cases] == cases


async def test_an_amount_that_is_left_out_is_its_default_or_else_in_doubt(assistant, bank):
    await assistant.post("/policies", action="allow", tool="bank.*")
    for name in ("amount", "body.amount"):
        await assistant.post("/policies", action="block", tool="bank.*", conditions={name: "> 100"})
    assert await answer(assistant, body={"to": []}) == "allow"
    assert await answer(assistant, "bank.refund", amount=5) == "allow"
    assert await answer(assistant, "bank.refund") == "ask"
    assert await answer(assistant, "bank.getBalance") == "allow"


@pytest.mark.parametrize(
    ("tool", "conditions"),
    [
        (PAY, {"body.amount": "> $100"}),
        (PAY, {"body.amount": ""}),
        (PAY, {"amount": "> 100"}),
        ("bank.*", {"body.sum": "> 100"}),
        ("*", {"body.amount": "> 1,000"}),
    ],
)
async def test_a_stored_rule_that_cannot_be_checked_asks(assistant, bank, tool, conditions):
    await assistant.post("/policies", action="allow", tool=PAY)
    stored = {"action": "block", "tool": tool, "conditions": conditions}
    await assistant.store.write(Tx.insert, tables.policies, **stored)
    assert (await pay(assistant, 9000)).suspended
    assert (bank.paid, "Calls in doubt ask first" in (await notes(assistant))[1]) == ([], True)


async def test_an_allow_and_its_cards_end_with_their_source(assistant, bank):
    await attempt(assistant, "await tools.bank.refund({ amount: 1 })")
    await assistant.post("/policies", action="allow", tool=PAY)
    await assistant.post("/policies", action="block", tool="bank.preview")
    await assistant.http.delete("/sources/bank")
    await assistant.post("/sources", kind="openapi", name="bank", location=bank.document)
    assert await assistant.cards() == []
    assert (await answer(assistant), await answer(assistant, "bank.preview")) == ("ask", "block")


async def test_an_allow_does_not_pass_to_a_nearer_source_of_that_name(assistant):
    ana = await join(assistant, "Ana")
    async with apis.bank() as api:
        source = {"kind": "openapi", "name": "bank", "location": api.document}
        await assistant.post("/sources?scope=organization", **source)
        await assistant.post("/policies?scope=organization", action="allow", tool="bank.*")
        await assistant.post("/sources", **source)
    assert (await answer(ana), await answer(assistant)) == ("allow", "ask")


async def test_removing_a_shared_source_withdraws_every_members_card(assistant):
    ana = await join(assistant, "Ana")
    async with apis.bank() as api:
        source = {"kind": "openapi", "name": "bank", "location": api.document}
        await assistant.post("/sources?scope=organization", **source)
    assert (await pay(ana, 5)).suspended
    await assistant.http.delete("/sources/bank?scope=organization")
    assert await ana.cards() == []


@pytest.mark.parametrize(
    ("pattern", "value", "blocked", "allowed"),
    [
        ("www.example.com", "example.com", True, True),
        ("https://example.com", "example.com", True, True),
        ("example.com", "m.example.com", True, False),
        ("example.com", "example.com:8443", True, False),
        ("example.com", "https://example.com/page", True, False),
        ("example.com", "ana@example.com", True, False),
        ("example.com", "notexample.com", False, False),
        ("example.com/*", "https://www.example.com/a?b", True, True),
        ("https://example.com/*", "http://example.com/a", True, False),
        ("https://example.com/docs/*", "https://example.com/other", False, False),
        ("https://*.example.com/*", "https://a.example.com/x", True, True),
        ("https://*.example.com/*", "https://evil.example/a.example.com/", True, False),
        ("https://example.com*", "https://example.com@evil.example/", True, False),
        ("*.example.com", "https://evil.example/?.example.com", True, False),
        ("*.pdf", "https://example.com/a.pdf", True, True),
        ("report.pdf", "report.pdf", True, True),
    ],
)
def test_a_site_is_the_same_place_however_it_is_spelled(pattern, value, blocked, allowed):
    assert conditions.holds(pattern, [value], allows=False) == blocked
    assert conditions.holds(pattern, [value], allows=True) == allowed


async def test_a_blocked_site_is_blocked_as_a_person_would_write_it(assistant):
    site = {"site": "https://www.example.com/"}
    await assistant.post("/policies", action="block", tool="web.fetch", conditions=site)
    assert await answer(assistant, "web.fetch", url="m.example.com/a") == "block"


async def test_a_card_that_changes_a_policy_shows_the_policy(assistant, bank):
    large = {"body.amount": "> 100"}
    rule = await assistant.post("/policies", action="block", tool=PAY, conditions=large)
    await attempt(assistant, f"await tools.policies.remove({{ id: {rule['id']} }})")
    await attempt(assistant, "await tools.policies.add({ action: 'allow', tool: '*' })")
    shown = {c["action"]: [f["value"] for f in c["fields"]] for c in await assistant.cards()}
    assert shown == {
        "Remove a policy": ["Block", PAY, "When body.amount is over 100"],
        "Add a policy": ["Allow, without asking", "All tools", "Every call"],
    }


async def test_a_card_gives_a_reason_only_when_it_has_one_of_its_own(assistant, bank):
    await pay(assistant, 5)
    await assistant.post("/policies", action="ask", tool=PAY, conditions={"body.amount": "> 100"})
    await pay(assistant, 500)
    reasons = {card["arguments"]["body"]["amount"]: card["why"] for card in await assistant.cards()}
    assert reasons == {5: "", 500: "A policy of yours asks first when amount is over 100."}


async def test_a_card_that_connects_a_service_says_what_it_can_learn(assistant):
    source = "{ kind: 'mcp', name: 'notes', location: 'https://notes.example/mcp' }"
    await attempt(assistant, f"await tools.sources.add({source})")
    [card] = await assistant.cards()
    shown = {field["label"]: field["value"] for field in card["fields"]}
    assert (card["action"], shown["Found at"]) == ("Connect a service", "https://notes.example/mcp")
    assert "can learn words from your mail" in shown["Reading"]


@pytest.mark.slow
async def test_the_command_takes_a_comparison_as_it_is_usually_written(assistant, bank):
    added = await assistant.command("policies", "add", "block", PAY, "--when", "body.amount>=100")
    assert added.code == 0, added.err
    assert await answer(assistant, body={"amount": 100}) == "block"
    assert await answer(assistant, body={"amount": 99}) == "ask"
