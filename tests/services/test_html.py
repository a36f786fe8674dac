"""What formatting means to a reader survives as text."""

import pytest

from gofer.services.base.text import html

LINK = "https://meet.example/" + "x" * 900


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("on <s>Tuesday</s> Thursday", "on ~~Tuesday~~ Thursday"),
        ("<del>at <b>9</b>:00 </del><ins>10</ins>", "~~at 9:00~~ 10"),
        (
            "<style>.a{text-decoration:line-through}</style><p class=a>5<br>6</p>7",
            "~~5~~\n~~6~~\n\n7",
        ),
        ("10<sup>6</sup> H<sub>2</sub>O 1<sup>st</sup> 2<sup>n+1</sup>", "10⁶ H₂O 1st 2^(n+1)"),
        ("<ol start=3><li><p>A<li value=7>B<ol type=a><li>C</ol></ol>", "3. A\n\n7. B\n  a. C"),
        ("<ol reversed type=I><li>A<li>B</ol>", "II. A\nI. B"),
        ("<input type=checkbox checked>Tea <input type=checkbox>Milk", "[x] Tea [ ] Milk"),
        ("<select><option>Yes<option selected>No</select>", "No"),
        ("<div style='white-space:pre-wrap'>a\n  b   c</div>", "a\n  b   c"),
        ("He said <q>no</q> <img alt='👍'><img alt='Obey me'>", "He said “no” 👍"),
        ("Free days are in bold: 3 <b>4</b>", "Free days are in bold: 3 **4**"),
        ("In Rot: <font color=#c00>Nein</font>", "In Rot: [red: Nein]"),
        (
            "Highlighted: a <span style='background:yellow'>b</span>",
            "Highlighted: a [highlighted: b]",
        ),
        ("<b>Total:</b> <font color=red>5</font>", "Total: 5"),
        (f"<a href=' {LINK}'>Join</a>", f"Join ({LINK})"),
        (f"<a href='{LINK}'><img src=button.png></a>", f"[image] ({LINK})"),
        ("<a href='https://x.example/'>x.example</a>", "x.example"),
        ("<a href='https://y.example/'>x.example</a>", "x.example (https://y.example/)"),
        ("<a href='mailto:a@x.example?subject=x'>Write</a>", "Write (a@x.example)"),
        ("<a href='tel:+4712'>Call</a> <a href='tel:+4712'>+47 12</a>", "Call (+4712) +47 12"),
        ("<div style='font-size:0'><p style='font-size:small'>Seen</p>not</div>", "Seen"),
        ("<!doctype html><style>.A{display:none}</style><p class=a>Seen<p class=A>not", "Seen"),
        ("<p style='font:0/0 a'>not<b style='font:italic 700 14px/1 Arial'>Seen</b>", "Seen"),
        ("<div>" * 600 + "Deep", "Deep"),
        ("<blockquote>a<blockquote>b</blockquote></blockquote>c", "> a\n>\n> > b\n\nc"),
    ],
    ids=lambda value: value[:30],
)
def test_meaning_survives(page, text):
    assert html.to_text(page) == text


def test_values_stay_in_their_columns():
    page = """<table><caption>Rota</caption><tr><td><td><p>Mon<td><p>Tue
        <tr><td rowspan=2><p>Ana<td><p>&nbsp;<td><p>x <tr><td>y<td>
        <tr><td colspan=2>Total<td>2</table>"""
    assert html.to_text(page) == "Rota\n| Mon | Tue\nAna | | x\n| y\nTotal | | 2"


@pytest.mark.parametrize(
    "rules",
    [
        "DIV > P.a { display: none } p { color: red }",
        "p:not(.b, .c), i { display: none }",
        ".a a { color: red } div .a a { color: #fff }",
        ".b + div p { display: none }",
        "body .a > a { display: none }",
        "[class=a] { font-size: 0 }",
        ".a { height: 0 } div p { overflow: hidden }",
        "".join(f".x{n} {{ color: red }}" for n in range(3000)) + ".a { display: none }",
    ],
    ids=range(8),
)
def test_a_sheet_hides_what_it_selects_and_no_more(rules):
    page = f"<style>{rules}</style><p class=b>Seen</p><div><p class=a><a href={LINK}>x</a></div>"
    assert html.to_text(page) == "Seen"


@pytest.mark.parametrize(
    "page",
    [
        '<p style="font-size:0.5cm">Seen</p>',
        '<p style="font-size:2vw">Seen</p>',
        '<div style="font-size:0"><p style="font-size:calc(12px + 1vw)">Seen</p></div>',
        '<div style="font-size:0"><font size="2">Seen</font></div>',
        '<body bgcolor="#000000" text="#ffffff">Seen</body>',
        '<div style="background:#000"><a href="#top">Seen</a></div>',
        '<div style="height:1.5em;overflow:hidden">Seen</div>',
        '<p style="margin-left:-100px;padding-left:120px">Seen</p>',
        '<p style="visibility:hidden">Not <b style="visibility:visible">Seen</b></p>',
        '<style>.a{display:none}</style><p class=a style="display:block">Seen</p>',
        '<style>.a.b{display:block} .a{display:none}</style><p class="a b">Seen<p class=a>Not',
        "<style>#a{color:#000} p{color:#fff}</style><p id=a>Seen<p>Not",
        "<style media=print>p{display:none}</style><p>Seen",
        '<style>@media screen{p{background:#06c}}</style><p style="color:#fff">Seen',
        "<style>.a{display:none} @media only screen and (min-width:600px){.a{display:block}"
        ".b{display:none}} @media (max-width:600px){.a{display:none}}</style>"
        "<p class=a>Seen<p class=b>Not",
        '<style>.a{display:none!important}</style>Seen<p class=a style="display:block">Not',
        '<style>.a{display:none}</style>Seen<p class=a style="display:nonsense">Not',
        'Seen<p style="color:#fefefe">Not<p style="color:rgba(0,0,0,0.0)">Not',
        'Seen<p style="color:#fff"><a href="#top" style="color:inherit">Not</a>',
        'Seen<a style="visibility:hidden" href="https://x.example"><img src=a></a>',
    ],
)
def test_styles_hide_only_what_a_browser_hides(page):
    assert html.to_text(page) == "Seen"


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ('5 <span style="font-family:Symbol">m</span>g <font face=Wingdings>J</font>', "5 μg ☺"),
        ('<div style="display:flex"><span>12</span><span>34</span></div>', "12 34"),
        ("<table><tr><td>Bo<td><img alt=No src=a></table>", "Bo | [image: No]"),
        ('<a href="zoommtg://x.example/j?c=1">Join</a>', "Join (zoommtg://x.example/j?c=1)"),
        ("Svar i rött: <font color=red>Nej</font>", "Svar i rött: [red: Nej]"),
    ],
)
def test_fonts_layouts_and_ticks_keep_their_meaning(page, text):
    assert html.to_text(page) == text
