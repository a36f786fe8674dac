"""A quote is folded only where an earlier mail holds it."""

import pytest

from gofer.services.base.text import html
from gofer.services.features.mail.mime import quotes
from gofer.services.features.mail.mime.quotes import FOLDED, Earlier

OLD = "How many are coming?\n\n- Is Friday good?\n\nSee https://x.example/plan"
EARLIER = [Earlier("Party, Mo Reyes <me@example.com>, Ana <ana@example.com>", OLD)]
QUOTED = "> How many are\n> coming?\n>\n> * Is Friday good?\n> See <https://x.example/plan>"
OUTLOOK = "From: Mo Reyes <me@example.com>\nSent: Tuesday, June 1, 2027 9:00 AM\nTo: Ana\n"
OUTLOOK += "Subject: RE: Party\n\n"


@pytest.mark.parametrize(
    "history",
    [
        f"On Tue, 1 Jun 2027 at 09:00, Mo Reyes <\nme@example.com> wrote:\n{QUOTED}",
        f"> On 1 Jun 2027, at 09:00, Mo Reyes <me@example.com> wrote:\n>\n{QUOTED}",
        f"Am 01.06.27 um 09:00 schrieb Mo Reyes:\n\n{QUOTED}",
        f"Le mar. 1 juin 2027 à 09:00, Mo Reyes <me@example.com> a écrit :\n{QUOTED}",
        f"вт, 1 июн. 2027 г. в 09:00, Mo Reyes <me@example.com>:\n{QUOTED}",
        f"2027年6月1日(火) 9:00 Mo Reyes <me@example.com>:\n{QUOTED}",
        f"Mo Reyes wrote:\n{QUOTED}",
        QUOTED,
        f"-----Original Message-----\nFrom: Mo\n\n{OLD}",
        f"________________________________\n{OUTLOOK}{OLD}",
        f"Von: Mo <me@example.com<mailto:me@example.com>>\nGesendet: Di, 1. Juni 2027\n\n{OLD}",
    ],
)
def test_what_an_earlier_mail_holds_is_folded(history):
    text = f"New\n\n{history}"
    assert quotes.may_quote(text, "Re: x") and not quotes.may_quote(text, "Fwd: x")
    assert quotes.fold(text, EARLIER) == f"New\n\n{FOLDED}"
    assert quotes.fold(text, [Earlier(EARLIER[0].headers, "Other words")]) == text


@pytest.mark.parametrize(
    "text",
    [
        "A payment came.\n\nFrom: Acme Ltd\nDate: 1 June 2027\nAmount: 75 EUR",
        f"My answers are below.\n\n{OUTLOOK}" + OLD.replace("?", "? [Ana] Fourteen.", 1),
        f"Below.\n\n{OUTLOOK}" + OLD.replace("?", "?\n14", 1),
        f"Below.\n\n{OUTLOOK}" + OLD.replace("?", "? 👍", 1),
        f"Below.\n\n{OUTLOOK}" + OLD.replace("Friday", "~~Friday~~"),
        f"Below.\n\n{OUTLOOK}" + OLD.replace("plan", "other"),
        f"Below.\n\n{OUTLOOK}{OLD}\n\nFourteen.",
        "Below.\n> How many are coming? Fourteen.",
        "Hi\n> How many are coming?\nFourteen.\n> Is Friday good?\nYes.",
        "This is wrong:\n\n> Is Friday good?",
        f"I kept the one that matters.\n\n{OUTLOOK}How many are coming?",
        f"Starred.\n\n{OUTLOOK}" + OLD.replace("good?", "good? *"),
        f"In brackets.\n\n{OUTLOOK}" + OLD.replace("Friday", "(Friday)"),
        "Run this:\n> make clean",
        QUOTED,
    ],
)
def test_the_senders_words_are_never_folded(text):
    assert quotes.fold(text, EARLIER) == text


@pytest.mark.parametrize(
    "words",
    [
        "No. Here are the 3 points:",
        "As Mo wrote on 1 June 2027, the price is wrong:",
        "Tuesday at 10:30\nMo wrote:",
        "Friday 4 June 2027 at 10:30\nMo wrote:",
        f"Yes\n\n{OUTLOOK.strip()}\nGuests: 14",
    ],
)
def test_words_that_look_like_an_introduction_stay(words):
    folded = quotes.fold(f"Hi\n\n{words}\n{QUOTED}", EARLIER)
    assert folded.startswith(f"Hi\n\n{words.removesuffix('Mo wrote:')}".strip())
    assert folded.endswith(FOLDED)


def test_each_quoted_mail_is_judged_by_itself_and_a_signature_stays():
    typed = f"{OUTLOOK}Who drives? [Ana] I do."
    assert quotes.fold(f"Below.\n\n{typed}\n\n{OUTLOOK}{OLD}", EARLIER) == (
        f"Below.\n\n{typed}\n\n{FOLDED}"
    )
    assert quotes.fold(f"Yes\n\n{QUOTED}\n\n-- \nAna", EARLIER) == f"Yes\n\n{FOLDED}\n\n-- \nAna"


def test_a_chain_of_quotes_is_folded_though_signatures_and_bold_were_dropped():
    wrote = "On Tue, 1 Jun 2027 at 09:00, Mo Reyes <me@example.com> wrote:"
    second = f"Ten or so.\n\n{wrote}\n{QUOTED}\n\n-- \nAna"
    earlier = [Earlier("", f"{OLD}\n-- \nMo"), Earlier(EARLIER[0].headers, second)]
    nested = QUOTED.replace("\n", "\n>")
    third = f"Good.\n\n{wrote}\n> *Ten* or so.\n>\n> {wrote}\n>{nested}"
    assert quotes.fold(third, earlier) == f"Good.\n\n{FOLDED}"


def test_a_quote_in_html_is_folded():
    page = """<div>Fourteen.</div><div>On Tue, Jun 1, 2027 at 9:00&#8239;AM Mo Reyes &lt;<a
        href="mailto:me@example.com">me@example.com</a>&gt; wrote:<br></div><blockquote>
        How many are coming?<ul><li>Is Friday good?</ul>
        See <a href="https://x.example/plan">https://x.example/plan</a></blockquote>"""
    assert quotes.fold(html.to_text(page), EARLIER) == f"Fourteen.\n\n{FOLDED}"


@pytest.mark.parametrize(
    "below", [f"Mo wrote:\n{QUOTED}", OUTLOOK + OLD, "---------- Forwarded message ---------\nOld"]
)
def test_own_words_end_where_those_of_others_may_begin(below):
    assert quotes.own_words(f"Yes\nAna\n\n{below}") == "Yes\nAna"


def test_an_answer_under_a_name_in_the_block_of_headers_is_kept():
    block = f"{OUTLOOK.rstrip()}\nMo: Friday\n\n"
    assert "Mo: Friday" in quotes.fold(f"Below.\n\n{block}{OLD}", EARLIER)
