"""English word lists for search: words to ignore, and related words that a stemmer misses."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _groups(text: str) -> list[list[str]]:
    return [group.split() for group in text.split(",")]


STOP = _set("""
    a about above after again against all also am among an and another any anyone anything are as
    at be because been before being below between both but by can cannot could did do does doing
    done down during each either else ever few for from further had has have having he her here
    hers herself him himself his how i if in into is it its itself just many may me might mine more
    most much must my myself no nor not of off on once only onto or other our ours out over own same
    shall she should since so some someone something such than that the their theirs them
    themselves then there these they this those through to too toward towards under until up upon
    us very was we were what when where whether which while who whom whose why will with within
    would you your yours yourself
""")

# These words frame a question, and its answer seldom repeats them.
VAGUE = _set("""
    according ago ask call come currently describe discuss get give go happen kind know last
    lately like likely long make mention mentioned name need often one recall recent recently
    remember remind say sort take talk talked tell thing things think time times type types use
    want way
""")

SMALL_TALK = _set("""
    afternoon ah alright amazing appreciate appreciated awesome brilliant bye cheers cool day
    evening exactly excellent fine good goodbye goodnight great haha hello help helpful hey hi hmm
    indeed k later lol lot lovely mind morning nah never nevermind nice night nope now oh ok okay
    oops perfect please problem really right see sense soon sorry sounds sure thank thanks thx
    today ty welcome well wonderful works worries wow yeah yep yes yup
    bien bonjour beaucoup ciao danke gracias grazie hallo hola ja merci muchas obrigado oui si vale
    谢谢 多谢 你好 好的 好 嗯 是的 再见 晚安 收到 はい ありがとう ありがとうございます こんにちは
    おはよう おやすみ 了解 감사합니다 네
""")

# Irregular forms that are just as often another word (left, rose, bit, lit, ground) are left out.
IRREGULAR = {
    form: base
    for base, *forms in _groups("""
        become became, begin began begun, bite bitten, blow blew blown, break broke broken,
        bring brought, build built, burn burnt, buy bought, catch caught, choose chose chosen,
        come came, deal dealt, die died dying, dig dug, draw drew drawn, dream dreamt,
        drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt,
        fight fought, find found, fly flew flown flies, forget forgot forgotten,
        forgive forgave forgiven, freeze froze frozen, get got gotten, give gave given,
        go went gone goes going, grow grew grown, hang hung, hear heard, hide hid hidden, hold held,
        keep kept, know knew known, lead led, learn learnt, lend lent, lose lost, make made,
        mean meant, meet met, overcome overcame, pay paid, ride rode ridden, ring rang rung,
        run ran, say said, see saw seen, seek sought, sell sold, send sent, shake shook shaken,
        shoot shot, show shown, sing sang sung, sink sank sunk, sit sat, sleep slept,
        speak spoke spoken, spend spent, stand stood, steal stole stolen, stick stuck, sting stung,
        swim swam swum, take took taken, teach taught, tear tore torn, tell told, think thought,
        throw threw thrown, understand understood, wake woke woken, wear wore worn, win won,
        write wrote written, child children, foot feet, knife knives, man men, mouse mice,
        person people, shelf shelves, tooth teeth, wife wives, woman women, color colour colours,
        favorite favourite favourites fave fav, neighbor neighbour neighbours, theater theatre,
        center centre, gray grey, jewelry jewellery, license licence, tire tyre tyres
    """)
    for form in forms
}

SYNONYMS = {
    word: tuple(other for other in group if other != word)
    for group in _groups("""
        mother mom mum mommy mama, father dad daddy papa, grandmother grandma granny nan,
        grandfather grandpa grandad, child kid son daughter, sibling brother sister,
        spouse partner husband wife, friend buddy pal, colleague coworker, boss manager,
        dog puppy pup, cat kitten kitty, photo picture pic photograph, movie film, book novel,
        song tune track, concert gig, television tv, bicycle bike cycling, car vehicle,
        apartment flat, home house, shop store, trip travel vacation holiday, job work career,
        business company firm, college university uni, class course lesson workshop,
        competition contest tournament, doctor physician gp, medicine medication meds pill,
        ill sick illness, injury injure hurt, exercise workout gym, food meal dish recipe,
        buy purchase, start begin, finish complete, fix repair, gift present, cost price,
        phone mobile, mail email, marry wedding marriage, birthday bday, afraid scared fear,
        relax unwind destress, advice tip advise, recommend suggest, hobby pastime
    """)
    for word in group
}
