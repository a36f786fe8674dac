"""No input crashes a parser of ours. `benchmarks/parsers.py` checks how their time grows."""

import random

import pytest

from gofer.services.features.mail.mime import headers, message, quotes
from tests.services.mail.hostile import PARSERS, read_quotes


def inputs(name, count):
    choose, pieces = random.Random(name), PARSERS[name][1]
    return ["".join(choose.choices(pieces, k=choose.randint(1, 16))) for _ in range(count)]


@pytest.mark.parametrize("name", PARSERS)
def test_any_input_is_read_or_refused(name):
    """Each reader in `PARSERS` swallows the refusals that it may give, and nothing else."""
    crashes = {}
    for text in inputs(name, 100 if name in ("headers", "mail") else 500):
        try:
            PARSERS[name][0](text)
        except Exception as error:
            crashes[text] = error
    assert crashes == {}


def test_folding_never_loses_a_word_that_no_earlier_mail_holds():
    choose, folds = random.Random(0), 0
    for text in inputs("quotes", 1500):
        lines = f"Hi\n{text}\n> word".split("\n")
        folds += quotes.FOLDED in read_quotes("\n".join(lines))
        lines[choose.randrange(len(lines))] += " fourteen"
        assert "fourteen" in read_quotes("\n".join(lines)), lines
    assert folds > 100


def test_an_unclosed_quote_in_a_header_is_read():
    sender = '"' + '\\"' * 15_000 + " <ana@example.com>"
    [person] = headers.people(message.parse(f"From: {sender}\n\n".encode()), "From")
    assert person.address == "ana@example.com"
