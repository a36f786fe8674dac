"""Each parser that reads strangers' text, with the pieces from which its inputs are made.

The fuzz tests join the pieces at random, and `benchmarks/parsers.py` repeats them.
"""

from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice

from gofer.services.base.errors import GoferError
from gofer.services.base.text import html
from gofer.services.features.mail import query, signatures
from gofer.services.features.mail.mailbox import Contact, StoredMessage
from gofer.services.features.mail.mime import (
    automatic,
    composer,
    draft_content,
    headers,
    letters,
    mail_text,
    message,
    quotes,
    raw_headers,
)
from gofer.services.features.triggers.recurrence.schedule import Schedule

NOW = datetime(2027, 1, 1, tzinfo=UTC)
ME = Contact("", "me@example.com")
SEARCH = "from:ana OR to:a@x.example OR subject:a OR word OR has:attachment OR larger:1m"
HEADERS = ("From", "To", "Subject", "Date", "References", "Content-Type", "Content-Disposition")


def _bytes(text):
    return text.encode("utf-8", "replace").replace("ÿ".encode(), b"\xff")


def read_mail(text):
    """Does all that the server and the worker do with a mail that arrives."""
    mime = message.parse(_bytes(text))
    stored = StoredMessage("1", "1", [], NOW, mime)
    query.matches(SEARCH, stored, ME.address, NOW)
    headers.listed(mime, "From", "To"), headers.date(mime, UTC), raw_headers.thread_of(mime)
    automatic.is_automatic_reply(mime), automatic.failed_recipients(mime)
    raw_headers.ranked_contacts([mime], [mime], ME.address, None)
    draft_content.of(mime)
    with suppress(GoferError):
        composer.compose(letters.reply(mime, ME, "", to_all=True, own=()), "marker", NOW)
    with suppress(GoferError):
        mail_text.read(mime)


def read_headers(text):
    read_mail("".join(f"{name}: {text}\n" for name in HEADERS) + "\nText")


def read_address(text):
    with suppress(GoferError):
        composer.contact(text)


def read_query(text):
    stored = StoredMessage("1", "1", [], NOW, message.parse(b"From: ana@x.example\n\nword"))
    with suppress(GoferError):
        query.matches(query.in_zone(query.tidy(text), UTC), stored, ME.address, NOW)


def read_quotes(text):
    quotes.may_quote(text, ""), quotes.own_words(text), signatures.signed(text, "a\nword")
    return quotes.fold(text, [quotes.Earlier("Ana <a@x>", held) for held in ("word", "a word")])


def read_sheet(text):
    html.to_text(f"<style>{text}</style><p class=a style='{text}'>word")


def read_rule(text):
    with suppress(GoferError):
        schedule = Schedule.parse("2027-01-01T09:00", text, "Europe/Oslo")
        schedule.describe(), list(islice(schedule.after(None), 3))


def _pieces(text):
    return text.split("¦")


PARSERS = {
    "headers": (
        read_headers,
        _pieces(
            '"¦\\"¦\\¦(¦)¦<¦>¦,¦;¦:¦ ¦\n ¦@¦a¦a@x.example¦.¦=¦=?¦?='
            "¦=?utf-8?q?a?=¦=?idna?b?w6?=¦é¦ÿ¦\0"
            "¦\u0301¦\x1b$B¦Re: ¦text/plain¦multipart/mixed¦; name*0*=¦; name*=a'b'%¦; charset="
            "¦punycode¦utf-16¦rot13¦; boundary=¦1 Jan 2027 ¦99:99 ¦+9999¦<a@x>"
        ),
    ),
    "mail": (
        read_mail,
        _pieces(
            "\n¦\r¦ ¦a¦a: b\n¦From: mailer-daemon@x\n¦To: a@x\n¦--b\n¦--b--\n¦=¦QQ==¦> ¦ÿ¦a@x.¦<"
            "¦Content-Type: multipart/mixed; boundary=b\n¦Content-Type: multipart/digest\n"
            "¦Content-Type: message/rfc822\n¦Content-Type: message/delivery-status\n"
            "¦Action: failed\n¦Content-Type: text/html\n¦Content-Type: text/plain; format=flowed\n"
            "¦Content-Type: application/ms-tnef\n¦Content-Type: application/pkcs7-mime\n"
            "¦Content-Transfer-Encoding: base64\n¦Content-Transfer-Encoding: uuencode\n"
            "¦Content-Transfer-Encoding: quoted-printable\n¦Content-Length: 9\n¦begin 644 a\n"
        ),
    ),
    "addresses": (read_address, _pieces('"¦<¦>¦ ¦@¦a¦.¦-¦ß¦。¦\u200d¦xn--¦\n¦\u0301')),
    "queries": (
        read_query,
        _pieces('(¦)¦{¦}¦-¦"¦ ¦OR ¦from:¦after:¦larger:¦older_than:¦9¦9y¦/¦a¦<¦>¦@¦.¦ß¦inf¦\u0301'),
    ),
    "quotes": (
        read_quotes,
        _pieces(
            "\n¦ ¦>¦> word\n¦word¦a\n¦From: a\n¦Sent: 1\n¦Ana wrote:\n¦-- \n¦-¦_¦*¦:¦@¦2027 9:00 "
            "¦-----Original Message-----\n¦<mailto:¦[cid:"
        ),
    ),
    "HTML": (
        html.to_text,
        _pieces(
            "word¦ ¦\n¦bold red ¦<p>a</p>¦<br>¦<s>a</s>¦<sup>1</sup>¦<pre>¦<ol start=-1>¦</ol>"
            "¦<li>a¦<table>¦</table>¦<tr>¦<td>a¦<td colspan=50 rowspan=9>¦<caption>"
            "¦<blockquote>¦</blockquote>¦<a href=http://x>¦</a>¦<a href=tel:>¦<img>"
            "¦<q>¦<select>¦<option selected>¦<b>¦&#1;¦&#3;¦<"
        ),
    ),
    "CSS": (
        read_sheet,
        _pieces(
            "{¦}¦;¦:¦,¦ ¦/*¦*/¦*¦.a¦p¦>¦(¦[¦\\¦@media¦:not(¦color:¦rgb(999,1,1)¦font:¦1¦.¦left:-"
            "¦height:0¦p{color:red}¦a"
        ),
    ),
    "rules": (
        read_rule,
        _pieces(
            "FREQ=DAILY¦FREQ=YEARLY¦FREQ=SECONDLY¦;¦,¦ ¦\n¦\n ¦:¦=¦1¦-1¦99999999¦;COUNT=¦;INTERVAL="
            "¦;BYDAY=¦MO¦;BYSETPOS=¦;BYMONTHDAY=31¦;BYMONTH=2¦;BYWEEKNO=53¦;UNTIL=¦99991231¦00010101"
            "¦T235959Z¦\nEXDATE:¦\nRDATE:¦DTSTART¦;TZID=¦/"
        ),
    ),
}
