"""The words with which mail programs introduce a quote, in their commonest languages.

A word that is missing here only leaves a quote or its introduction unfolded.
"""

import re

FORWARD = re.compile(r"\s*(fwd?|wg|tr|rv|enc|i|doorst|vb|pd|转发|轉寄|転送|전달)\s*[:：]", re.I)
FROM = (
    "from|von|de|van|da|från|fra|od|lähettäjä|feladó|kimden|от|від|από|מאת|من|发件人|寄件者|差出人"
    "|보낸 사람"
)
BANNER = re.compile(
    r"[-_=]{2,10} ?(original message|original|reply message|ursprüngliche nachricht"
    r"|message d'origine|mensaje original|mensagem original|messaggio originale"
    r"|oorspronkelijk bericht|исходное сообщение|原始邮件|元のメッセージ) ?[-_=]{2,10}",
    re.I,
)
WROTE = re.compile(
    r"\b(wrote|writes|schrieb|écrit|escribió|scritto|schreef|escreveu|skrev|kirjoitti|napisał\w?"
    r"|napsal\w?|pisze|írta|yazdı|написал\w?|пишет|έγραψε|작성)\b|写道|寫道|書きました",
    re.I,
)
_DATE_NAMES = """
    monday tuesday wednesday thursday friday saturday sunday january february march april may june
    july august september october november december
    montag dienstag mittwoch donnerstag freitag samstag sonntag januar februar märz mai juni juli
    oktober dezember
    lundi mardi mercredi jeudi vendredi samedi dimanche janvier février mars avril juin juillet
    août septembre octobre novembre décembre
    lunes martes miércoles jueves viernes sábado domingo enero febrero marzo abril mayo junio julio
    agosto septiembre octubre noviembre diciembre
    lunedì martedì mercoledì giovedì venerdì sabato domenica gennaio febbraio aprile maggio giugno
    luglio settembre ottobre dicembre
    maandag dinsdag woensdag donderdag vrijdag zaterdag zondag januari februari maart mei augustus
    segunda terça quarta quinta sexta janeiro fevereiro março maio junho julho setembro outubro
    novembro dezembro
    måndag tisdag onsdag torsdag fredag lördag söndag mandag tirsdag lørdag søndag maj augusti
    понедельник вторник среда четверг пятница суббота воскресенье января февраля марта апреля мая
    июня июля августа сентября октября ноября декабря
"""
_LINKING_WORDS = """
    on at am pm a p m um uhr le à h el la las de il giorno alle ore ha op om het volgende geschreven
    em às feira den kl w dniu o dne v г в от пн вт ср чт пт сб вс gmt utc cet cest bst est edt pst
    pdt mailto re aw sv behalf of im auftrag von 年 月 日 火 水 木 金 土 在 于 周一 周二 周三 周四
    周五 周六 周日 上午 下午 년 월 일 오전 오후
"""
# A day or a month may be cut short anywhere.
ROUTINE_WORDS = (
    frozenset(_LINKING_WORDS.split())
    | {name[:length] for name in _DATE_NAMES.split() for length in range(3, len(name) + 1)}
    | {"mo", "di", "mi", "do", "fr", "sa", "so", "ma", "wo", "vr", "za", "zo"}
)
