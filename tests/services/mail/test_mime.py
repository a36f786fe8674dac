import email
import email.policy
from datetime import UTC, datetime

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gofer.services.base.errors import GoferError
from gofer.services.base.text import html
from gofer.services.features.mail.mailbox import Contact
from gofer.services.features.mail.mime import composer, headers, parts
from gofer.services.features.mail.mime.message import parse

ME = Contact("", "me@example.com")
NOW = datetime(2027, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("Grüße, 5 €", "cp1252", "iso-8859-1"),
        ("Grüße", "utf-8", "us-ascii"),
        ("Grüße", "utf-8", "no-such-charset"),
        ("歯医者の予約", "iso-2022-jp", "ISO-2022-JP"),
        ("护照 喆", "gb18030", "gb2312"),
        ("안녕하세요", "cp949", "ks_c_5601-1987"),
        ("Привет", "koi8-r", "koi8-r"),
    ],
)
def test_any_charset_is_read(text, encoding, label):
    raw = f"Content-Type: text/plain; charset={label}\r\n\r\n".encode() + text.encode(encoding)
    assert parts.body(parse(raw)) == text


def test_malformed_headers_are_read():
    raw = "Subject: Grüße =?utf-8?q?a?= =?x?b?Yg==?=\n"
    raw += "From: =?utf-8?q?Silva=2C_Ana?= <a@x.example>\nTo: <\n\n"
    mime = parse(raw.encode())
    assert headers.text(mime, "Subject") == "Grüße ab"
    assert headers.listed(mime, "From", "To") == ['"Silva, Ana" <a@x.example>']


@pytest.mark.parametrize(
    "hidden",
    [
        '<div style="DISPLAY : none !important">x</div>',
        "<p hidden>x</p><!-- x --><script>x</script>",
        '<span style="font-size:0px">x</span><span style="font-size:1px"><b>x</b></span>',
        '<span style="opacity:0.0">x</span><span style="visibility:hidden">x</span>',
        '<span style="color:#FFF">x</span><font color="white">x</font>',
        '<div style="background:#123"><i style="color:rgb(17,34,51)">x</i></div>',
        '<i style="color:hsl(0, 0%, 100%)">x</i><i style="color:rgb(100% 100% 100%)">x</i>',
        '<i style="color:rgb(0 0 0 / 0)">x</i><i style="color:hsla(9deg,50%,50%,0)">x</i>',
        '<div style="max-height:0;overflow:hidden">x</div>',
        '<div style="position:absolute;left:-9999px">x</div>',
        "<style>/* a */ .a, #b { display: none }</style><p class=a>x</p><p id=b>x</p>",
    ],
)
def test_hidden_text_is_dropped(hidden):
    assert html.to_text(f"<p>Seen</p>{hidden}") == "Seen"


def test_what_a_reader_sees_is_kept():
    page = """<style>@media (max-width: 9px) { td { display: none } }</style>
        <table bgcolor=black style="font-size:0"><tr style="font-size:14px;color:#fff">
        <td>Total</td><td>5&nbsp;&euro;</td></tr></table>
        <ul><li>One<li><a href="https://x.example/pay">Pay</a></ul>a<br>b<blockquote>old</blockquote>"""
    assert (
        html.to_text(page) == "Total | 5 €\n\n- One\n- Pay (https://x.example/pay)\n\na\nb\n\n> old"
    )


@given(st.text())
@example("Hi\r\nBcc: eve@example.com")
@example("=?utf-8?q?a=0D=0ABcc:_eve@example.com?=")
@example('x" <eve@example.com>, "y')
def test_no_text_can_add_a_header_or_a_recipient(text):
    file = parts.File(text, text, b"data", 4)
    to = [Contact(headers.one_line(text), "ana@example.com")]
    raw = composer.compose(composer.Letter(ME, to, text, text, files=[file]), "marker", NOW)
    mime = email.message_from_bytes(raw, policy=email.policy.default)
    assert not [part for part in mime.walk() if "Bcc" in part]
    assert [address.addr_spec for address in mime["To"].addresses] == ["ana@example.com"]
    assert headers.text(mime, "Subject") == headers.one_line(text)


@pytest.mark.parametrize(
    "text", ["ana", "a@x.example, b@x.example", "a@x.example\nBcc: b@x.example", "<>", "a b@x"]
)
def test_a_bad_address_is_refused(text):
    with pytest.raises(GoferError, match="nothing was drafted or sent"):
        composer.contact(text)


def test_an_oversized_attachment_is_refused():
    file = parts.File("big", "application/zip", bytes(19_000_000), 0)
    with pytest.raises(GoferError, match="25 MB"):
        composer.compose(composer.Letter(ME, [ME], "", "", files=[file]), "marker", NOW)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Silva, Ana <a@x>, b@x,", ['"Silva, Ana" <a@x>', "b@x"]),
        ("Ana [Acme] <a@x>; b@x (Bo)", ['"Ana [Acme]" <a@x>', "b@x"]),
        ('Team: a@x, "b c"@x; undisclosed-recipients:;', ["a@x", '"b c"@x']),
        ('"a@x, \\"A\\"" <b@x> c@x', ["\"a@x, 'A'\" <b@x>", "c@x"]),
    ],
)
def test_address_lists_are_read_as_people_write_them(written, read):
    assert headers.listed(parse(f"To: {written}\n\n".encode()), "To") == read


def test_inherited_colours_and_empty_cells_hide_nothing():
    page = "<table style='color:inherit;background:inherit'><tr><td>Rent<td><td>900</table>"
    assert html.to_text(page) == "Rent | | 900"
