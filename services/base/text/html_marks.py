"""Writes down, as plain text, the formatting that changes what words mean."""

import re

Mark = tuple[str, str]  # The text that goes before the words, and the text that goes after them.

STRUCK: Mark = ("~~", "~~")
# These looks are mostly decoration. They carry meaning where the text refers to them, as in
# "my answers are in red", and are marked only there.
_REFERRED_TO = {
    "bold": r"bold|boldface|fett\w*|gras|negrit[ao]s?|grassetto|vet(gedrukt\w*)?|жирн\w+|太字|粗体"
    r"|fetstil|pogrubi\w+|tučn\w+|kalın|加粗|굵\w+",
    "italic": r"italics?|kursiv\w*|italiques?|cursivas?|corsivo|itálico|cursief|курсив\w*|斜体",
    "underlined": r"underlined|unterstrichen\w*|souligné\w*|subrayad\w+|sottolineat\w|onderstreept"
    r"|sublinhad\w+|подч[её]ркнут\w*|下線|下划线",
    "highlighted": r"highlight\w*|marked|markiert\w*|surligné\w*|resaltad\w+|evidenziat\w"
    r"|gemarkeerd\w*|destacad\w+|выделен\w*|ハイライト|高亮",
    "red": r"red|rot(e[mnrs]?)?|rouges?|roj[oa]s?|ross[oaie]|rood|rode|vermelh\w+|красн\w+|赤|红"
    r"|紅|r[öø](d[ae]?|tt|dt)|czerwon\w+|červen\w+|punais\w+|piros\w*|kırmızı\w*|червон\w+"
    r"|κόκκιν\w+|[בה]?אדום|\w*[أا]حمر|빨\w+",
    "green": r"green|grün\w*|verte?s?|verd[ei]s?|groene?|зел[её]н\w+|緑|绿"
    r"|綠|gr[öø]n+[at]?|zie?l[eo]n\w+|vihre\w+|yeşil\w*|초록\w*",
    "blue": r"blue|blau\w*|bleue?s?|azul(es)?|blu|син(им|ий|ие)|青|蓝"
    r"|藍|blå(tt?|a)?|niebiesk\w+|modř\w+|sinis\w+|kék\w*|mavi\w*|μπλε|[בה]?כחול|\w*[أا]زرق|파란\w*",
    "yellow": r"yellow|gelb\w*|jaunes?|amarill\w+|giall\w|geel|gele|amarel\w+|ж[её]лт\w+|黄",
    "orange": r"orange|naranja|arancione|oranje|laranja|оранжев\w+|橙",
    "purple": r"purple|violet\w*|lila|morad[oa]s?|viola|paars|roxo|фиолетов\w+|紫",
}
_PATTERNS = {look: re.compile(words) for look, words in _REFERRED_TO.items()}
_EMPHASIS = {"bold": ("**", "**"), "italic": ("*", "*")}
_SIGNS = "0123456789+-−=()"
_RAISED = str.maketrans(_SIGNS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_SIGNS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
_ORDINAL = re.compile(r"st|nd|rd|th|e|er|re|ère|ème|[oa]|tm|\W*", re.IGNORECASE)
# These fonts draw other signs in place of letters, so that "5 mg" may be seen as "5 μg".
_FACES = {
    "symbol": str.maketrans(
        "abcdefghiklmnopqrstuwxyzDFGLPQSWXY£³¹´¸»®¬·", "αβχδεφγηικλμνοπθρστυωξψζΔΦΓΛΠΘΣΩΞΨ≤≥≠×÷≈→←•"
    ),
    "wingdings": str.maketrans("JKLCDüûþýo¨§àèßç", "☺😐☹👍👎✓✗☑☒☐☐▪→→←←"),
}
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def looks_named_in(text: str) -> frozenset[str]:
    text = text.lower()
    # Chinese and Japanese have no spaces, so their words are looked for on their own.
    words = {word for word in re.findall(r"[^\W\d_]+", text) if len(word) < 20}
    unspaced = "".join(re.findall(r"[\u3040-\u9fff]+", text))
    return frozenset(
        look
        for look, pattern in _PATTERNS.items()
        if any(map(pattern.fullmatch, words)) or pattern.search(unspaced)
    )


def mark_for(look: str) -> Mark:
    return _EMPHASIS.get(look, (f"[{look}: ", "]"))


def in_face(text: str, face: str) -> str:
    return text.translate(_FACES[face]) if face in _FACES else text


def shifted(text: str, direction: str) -> str:
    """Text above or below the line, so that 10² does not become 102."""
    if all(character in _SIGNS for character in text):
        return text.translate(_RAISED if direction == "super" else _LOWERED)
    if direction == "super" and _ORDINAL.fullmatch(text):
        return text
    return ("^" if direction == "super" else "_") + (text if len(text) == 1 else f"({text})")


def item_label(number: int, kind: str) -> str:
    """The label of an item in a list whose `type` is `kind`."""
    label = ""
    if kind in ("a", "A") and 0 < number <= 26:
        label = chr(ord("a") + number - 1)
    elif kind in ("i", "I") and 0 < number < 4000:
        for letters, value in _ROMAN.items():
            label, number = label + letters * (number // value), number % value
    return (label.upper() if kind.isupper() else label) or str(number)
