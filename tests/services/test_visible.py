"""Nothing that cannot be seen carries data, and the world's writing still works."""

import time

import emoji
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gofer.services.base.text import visible

WRITING = {
    "english": "Hi Ana,\n\n  - one\tand  two\n\n-- \nBo",
    "emoji": "👨‍👩‍👧‍👦 🇵🇹 🏴󠁧󠁢󠁳󠁣󠁴󠁿 1️⃣ 👍🏽 ❤️ 🏳️‍🌈 ❤️‍🔥 © 2027",
    "persian": "می\u200cخواهم کتاب\u200cها را بخوانم، ه\u200d.ش",
    "hindi": "नमस्ते, क्\u200dष और क्\u200cष, ज़िंदगी",
    "sinhala": "ශ්\u200dරී ලංකා",
    "bengali": "র\u200d্যাব",
    "cjk": "山田\u3000太郎様、こんにちは。你好，안녕하세요",
    "accents": "Việt Nam, naïve, שָׁלוֹם, น้ำ, བསྒྲུབས",
}
HIDDEN = {
    "selectors": "".join(chr(0xE0100 + byte) for byte in b"secret"),
    "short selectors": "\ufe00\ufe0e\ufe0f",
    "tags": "".join(chr(0xE0000 + byte) for byte in b"secret"),
    "zero width": "\u200b\u2060\ufeff\u00ad\u034f\u180e",
    "joiners": "\u200c\u200d\u200d\u200c",
    "bidi": "\u200e\u200f\u061c\u202e\u2066",
    "fillers": "\u3164\u115f\u1160\uffa0\u2800\u17b4",
    "private and unassigned": "\ue000\U000f0000\u0378\U000e0fff\uffff",
    "controls": "\x00\x1b\x7f\x9f",
    "trailing space": " \t  \t",
    "odd spaces": "\u2003\u00a0\u202f",
}


@pytest.mark.parametrize("text", WRITING.values(), ids=WRITING)
def test_ordinary_writing_is_left_as_it_is(text):
    assert (visible.clean(text), visible.marked(text)) == (text, text)


def test_every_emoji_is_left_as_it_is():
    whole = [e for e, about in emoji.EMOJI_DATA.items() if about["status"] == 2]
    assert [one for one in whole if {visible.clean(one), visible.marked(one)} != {one}] == []


@pytest.mark.parametrize("hidden", HIDDEN.values(), ids=HIDDEN)
@pytest.mark.parametrize("text", ["No, thanks.", "Yes 😀", "نه", "नहीं", "葛"])
def test_what_cannot_be_seen_is_taken_out_or_spelled_out(text, hidden):
    assert visible.clean(f"{text}{hidden}\nBye") == f"{text}\nBye"
    shown = visible.marked(text + hidden).removeprefix(text)
    assert all(f"U+{ord(character):04X}" in shown for character in hidden)


@pytest.mark.parametrize(
    ("written", "cleaned"),
    [
        ("a\u200cb\u200dc", "abc"),
        ("می\u200c\u200cخواهم", "میخواهم"),
        ("د\u200cر", "در"),  # These two never join.
        ("क\u200dम", "कम"),
        ("😀\u200d😀\ufe0f", "😀😀"),
        ("❤\ufe0f\ufe0f", "❤\ufe0f"),
        ("🏴\U000e0068\U000e0065\U000e006c\U000e006c\U000e006f\U000e007f", "🏴"),
        ("a\u2009b\u3000c", "a b c"),
        ("a  \tb", "a\tb"),
        ("cafe\u0301", "café"),
        ("x\u0323\u0323\u0323", "x\u0323"),
        ("a\r\nb\nc\n\n\n", "a\nb\nc"),
    ],
)
def test_two_spellings_that_look_the_same_become_one(written, cleaned):
    assert visible.clean(written) == cleaned
    assert visible.hides_anything(written)


@given(st.text(st.sampled_from(sorted(set("".join([*WRITING.values(), *HIDDEN.values()]))))))
def test_cleaned_text_hides_nothing(text):
    assert not visible.hides_anything(visible.clean(text))


@pytest.mark.parametrize("unit", [" ", " \t", "\u0301\u0323", "😀\u200d", "ب\u200c", "\n"])
def test_long_text_takes_linear_time(unit):
    began = time.process_time()
    visible.marked(text := f"a{unit * 50_000}a")
    visible.clean(text)
    assert time.process_time() - began < 5
