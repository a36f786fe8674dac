import unicodedata

import pytest

from gofer.services.features.forget.phrases import Phrase


@pytest.mark.parametrize(
    ("words", "text", "marked"),
    [
        ("Tom", "A tomato tomorrow, at the bottom of an atom", None),
        ("Tom", "Tomás and Tom\\u00e1s and Tom&aacute;s and Tom%C3%A1s", None),
        ("Tom", "Tomorrow is TOM’s birthday", "TOM"),
        ("tom", "Write to tom.smith@example.com", "tom"),
        ("Tom", "notes_tom.txt", "tom"),
        ("Tom", '{"text": "Dear\\nTom,"}', "Tom"),
        ("Tom", "C:\\Users\\tom\\notes", "tom"),
        ("Tom Lee", "?q=Tom%20Lee&x=1", "Tom Lee"),
        ("Tom  Lee", "Straße ﬁve: Tom\n\u00a0Lee", "Tom\n\u00a0Lee"),
        ("Tom", "ＴＯＭ", "ＴＯＭ"),
        ("Tom", "明天Tom会来", "Tom"),
        ("Don", "I don't know", None),
        ("O'Neil", "Ask O’Neil", "O’Neil"),
        ("Jos", unicodedata.normalize("NFD", "José"), None),
        ("José", "Ask Jose\u0301.", "Jose\u0301"),
        ("José", "Ask Jos\\u00e9.", "José"),
        ("strasse", "Die Straße", "Straße"),
        ("izmir", "İzmir", "İzmir"),
        ("Том", "томат для Тома", None),
        ("राम", "रामायण और आराम", None),
        ("राम", "राम को बुलाओ", "राम"),
        ("田中", "明日は田中さんと", "田中"),
        ("李", "我和李先生", "李"),
        ("민수", "민수는 왔다", "민수"),
        ("지미", "지민이", None),
        ("สมชาย", "คุณสมชายมา", "สมชาย"),
        ("tom@x.com", "big.tom@x.com, tom@x.com.au, atom@x.com", None),
        ("tom@x.com", "Mail <Tom@X.com>.", "Tom@X.com"),
        ("4711", "14711, 47110, 4711.5 and a4711f", None),
        ("4711", "The PIN is 4711.", "4711"),
        ("c++", "I know C++.", "C++"),
        ("Tom", "Half a pair \\ud83d, then Tom", "Tom"),
    ],
)
def test_a_phrase_matches_whole_words_only(words, text, marked):
    match = Phrase(words).find(text)
    assert (match and match.is_exact and match.words) == marked
    assert Phrase(words).is_in(text) == bool(marked)


@pytest.mark.parametrize(("words", "text"), [("Zoe", "Zoë"), ("José", "JOSE"), ("má", "ma")])
def test_other_accents_are_found_but_told_apart(words, text):
    match = Phrase(words).find(f"With {text}.")
    assert (match.before, match.words, match.after, match.is_exact) == ("With ", text, ".", False)


def test_a_hostile_text_takes_no_longer_than_its_length():
    assert Phrase("Tom").find("\\" * 300_000 + "&" * 300_000 + " Tom").words == "Tom"
