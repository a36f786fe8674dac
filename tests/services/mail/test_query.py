from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gofer.services.base.errors import GoferError
from gofer.services.features.mail.imap.criteria import keyword_keys, translate
from gofer.services.features.mail.imap.folders import INBOX
from gofer.services.features.mail.mailbox import StoredMessage
from gofer.services.features.mail.mime.message import parse as parse_mail
from gofer.services.features.mail.query import check, in_zone, matches, parse, with_aliases
from tests.mail import mail

ME = "me@example.com"
NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)
RAW = b"""From: =?utf-8?q?Zo=C3=AB?= Adams <zoe@example.com>
To: me@example.com
Cc: "ana@example.com" <diana@example.com>
Subject: Re: Boiler visit
Content-Type: text/html

<p>At 10:30 &amp; not <b>later</b>,
please: https://example.com/a-b</p>
"""


def stored(*labels):
    return StoredMessage(
        "1", "1", list(labels), datetime(2026, 3, 8, 23, 30, tzinfo=UTC), parse_mail(RAW)
    )


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", True),
        ("ZOË boiler", True),
        ('"10:30 & not later"', True),
        ("10:30 https://example.com/a-b", True),
        ("Re: boiler", True),
        ("subject:“boiler visit”", True),
        ("from: zoe to:me", True),
        ("from:me", False),
        ("from:@example.com", True),
        ("to:diana@example.com", True),
        ("cc:ana@example.com", False),
        ("from:(bo OR zoe) subject:(visit boiler)", True),
        ("subject:{gas water}", False),
        ("gas water OR boiler", False),
        ("gas OR water OR boiler AND visit", True),
        ("-(boiler gas) -is:read", True),
        ("label:tax-2026 in:inbox", True),
        ("in:archive", False),
        ("after:2026/03/08 before:03/09/2026", True),
        ("after:2026-03-09", False),
        ("newer_than:2d older_than:1d", True),
        ("after:1773012600 before:1773012601", True),
        ("larger:100 smaller:1.5KB", True),
        ("has:attachment", False),
    ],
)
def test_matching(query, expected):
    assert matches(query, stored("INBOX", "UNREAD", "Tax 2026"), ME, NOW) == expected


@pytest.mark.parametrize(
    ("query", "found", "missed"),
    [
        (
            "from:ana",
            ["Ana Silva <s@x.example>", "ana.silva@x.example", "ana92@x.example"],
            ["Diana <d@x.example>", "Banana <b@x.example>", "anaïs@x.example"],
        ),
        (
            "from:shop.example",
            ["a@shop.example", "a@mail.shop.example"],
            ["a@my-shop.example", "a@shop.example.net"],
        ),
        ("from:ana.silva", ["ana.silva@x.example"], ["diana.silva@x.example"]),
        ("from:a@weiß.example", ["a@xn--wei-7ka.example"], ["a@weiss.example"]),
        ("from:a@x.example", ["A@X.example"], ['"a@x.example" <b@y.example>']),
        ("rent", ["Rent, Inc <a@x.example>", "家賃rent <a@x.example>"], ["Parent <a@x.example>"]),
        ("12", ["No12 <a@x.example>"], ["No 123 <a@x.example>"]),
        ("from:田中", ["田中太郎 <a@x.example>"], ["山田 <a@x.example>"]),
    ],
)
def test_only_whole_words_match(query, found, missed):
    def is_match(sender):
        message = StoredMessage("1", "1", [], NOW, parse_mail(f"From: {sender}\n\n".encode()))
        return matches(query, message, ME, NOW)

    assert list(filter(is_match, found + missed)) == found


@pytest.mark.parametrize(
    ("word", "found", "missed"),
    [
        ("invoice", ["Invoices", "Invoiced", "eInvoice"], ["Voice"]),
        ("order", ["Orders", "Ordered"], ["Border", "Recorder"]),
        ("rent", ["Rents"], ["Current", "Parents"]),
        ("tax", ["Taxes"], ["Taxi", "Syntax"]),
        ("delivery", ["Deliveries"], ["Deliver"]),
        ("Rechnung", ["Gasrechnung", "Rechnungsnummer"], ["Rechner"]),
        ("Miete", ["Kaltmiete", "Mieterhöhung"], ["Mitte"]),
        ("請求書", ["ご請求書の送付"], ["請求"]),
        ("فاتورة", ["الفاتورة"], ["فاتن"]),
        ("4711", ["#0004711", "A-4711/2"], ["47110", "14711"]),
    ],
)
def test_a_word_is_found_in_its_other_forms(word, found, missed):
    for query in (word, f"subject:{word}"):
        mails = {s: parse_mail(f"Subject: {s}\n\n".encode()) for s in found + missed}
        hits = [
            s
            for s, m in mails.items()
            if matches(query, StoredMessage("", "", [], NOW, m), ME, NOW)
        ]
        assert hits == found


async def test_a_search_finds_a_plural(assistant, mailbox):
    await mailbox.deliver(mail("Your deliveries", "Two invoices"))
    assert (await assistant.tool("mail.search", query="subject:delivery invoice"))["messages"]


async def test_a_search_finds_an_international_domain_as_it_is_written(assistant, mailbox):
    await mailbox.deliver(mail(From="info@xn--wei-7ka.example"))
    for query in ("from:info@weiß.example", "from:weiß.example"):
        assert (await assistant.tool("mail.search", query=query))["messages"]


def test_aliases_widen_only_me_and_never_make_a_query_too_long():
    wide = with_aliases('-to:me "from:me x" from:meg', ["a@x.example"])
    assert wide == '-(to:me OR to:a@x.example) "from:me x" from:meg'
    check(with_aliases("to:me OR from:me", [f"a{n}@x.example" for n in range(200)]))


def test_a_date_begins_in_the_zone_of_now():
    assert matches("after:2026/03/09", stored(), ME, NOW.astimezone(ZoneInfo("Asia/Tokyo")))


def test_spam_matches_only_when_asked_for():
    queries = ["boiler", "-in:trash", "in:trash OR boiler", "in:spam", "in:anywhere"]
    assert [matches(q, stored("SPAM"), ME, NOW) for q in queries] == [False] * 3 + [True] * 2


@pytest.mark.parametrize(
    "query", ["category:social", "is:important", "has:drive", "after:soon", "larger:2x", "AROUND"]
)
def test_the_rest_is_refused_by_name(query):
    with pytest.raises(GoferError, match=f"{query} is not supported.*These work") as caught:
        check(f"boiler {query}")
    assert caught.value.code == "unsupported_query"


PIECES = [*'(){}-" \r\n\\é9/', "OR ", "from:", "label:", "after:", "larger:", "older_than:", "9y"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join))
def test_any_text_is_understood_or_refused_and_cannot_break_a_command(text):
    with suppress(GoferError):
        matches(text, stored("INBOX"), ME, NOW)
        for word in translate(parse(text, ME, NOW), INBOX, partial(keyword_keys, ())) or []:
            assert word in (b"(ALL", b"ALL)") or not set(word) & set(b'\r\n\0 (){}"\\')


def test_only_the_dates_of_a_query_become_instants():
    given = '"after:2026/03/08" -(Before:"03/08/2026") after:2026/13/45 subject:2026-03-08'
    assert in_zone(given, ZoneInfo("Pacific/Auckland")) == given.replace(
        '"03/08/2026"', "1772881200"
    )


async def test_a_searchs_day_is_the_persons_day(assistant, mailbox):
    await assistant.post("/meta/timezone", timezone="Pacific/Auckland")
    for subject, hour in {"Saturday night": 10, "Sunday morning": 12}.items():
        await mailbox.deliver(mail(subject), received=datetime(2026, 3, 7, hour, tzinfo=UTC))
    found = await assistant.tool("mail.search", query="after:2026/03/08 before:2026-03-09")
    assert [one["subject"] for one in found["messages"]] == ["Sunday morning"]
