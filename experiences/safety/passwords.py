"""Passwords have no shape of their own, so in a text they are known by the words beside them."""

import re
from dataclasses import replace

from experiences.safety.fields import names_a_secret as names_a_secret
from experiences.safety.rules import COVERED, rule
from experiences.safety.words import CHINESE, CODES, FOREIGN, NO_VALUES, SENTENCE_ENDS


def _spaced(words: str) -> str:
    return "(?u:" + words.replace(" ", r"\ ") + ")"


_FOREIGN = _spaced(FOREIGN)
# A "pin" in small letters is more often on a map, so it counts only as a code does.
_ENGLISH = r"(?:pass(?:\ ?word|wd|code|\ ?phrase)|(?<![a-z])(?:pwd|(?-i:PIN)(?:\ code|\ number)?|cvv|cvc))"
_WORD = rf"(?:{_ENGLISH}(?![a-z])码?|{CHINESE}|{_FOREIGN})"
_CODE_WORD = (
    rf"(?:{_spaced(CODES)}"
    r"|(?<![a-z])(?:pin(?:\ code|\ number)?|t?otp(?:\ code)?|cv[vc]2?)(?![a-z])码?)"
)
# Most texts hold none of these, and are then spared the rules below.
_CUE = re.compile(
    rf"pass|pw|pin|cv[vc]|otp|code|secret|token|key|cred|log ?in|sign in|{CODES}|{CHINESE}|{FOREIGN}"
    "|[•●*]{3}|mdp|psw|2fa|mfa|parol|clave|sandi|парол|κωδικός|密钥|秘钥|令牌"
)

_OPEN, _CLOSE = "[\"'“‘「『【《«„`]", "[\"'”’」』】》»“`]"
_QUOTED = (
    rf"\\?(?:«\ |{_OPEN})(?P<value>[^\s\"'“”‘’「」【】`,:)][^\n\"“”「」『』【】《》»`]{{0,127}}?)"
    rf"(?:\\n)?\\?(?:\ »|{_CLOSE})(?![A-Za-z0-9])(?!\ (?:button|field|box|tab|link)\b|按钮)"
)
_BARE = (
    r"""(?P<value>(?!["'`])(?:(?![,;]\ |&\w{1,40}=|;[\w\ ]{1,20}=|\\n)[!\#-~\u00c0-\u052f\u1e00-\u1eff])"""
    r"""{1,128}(?<![.,;:?)'\\]))"""
)
_OF = rf"(?:\ (?:for|of|on|to)(?:\ [\w.@<>'{COVERED}-]{{1,40}}){{1,4}}?)?"
_IS = (
    rf"(?:{_OF}\ (?:is|was|(?:will|should|must)\ be)(?:\ now|\ still)?(?::\ ?|\ )|['’]s\ (?=\S{{0,64}}\d)"
    rf"|{_CLOSE}?\ ?(?:[就都还]?是|[为為]|(?:[设設][置定]?|[修更]?改|重置)[为為成])[:：]?\ ?)"
)
_IS_ABROAD = r"(?:\ (?u:ist|lautet|est|es|é|è|e|är|er|on|je|to|là|adalah|это|[-–—]|->|=>)\ |[はが는은]\ ?)"
_COLON = (
    rf"(?:\\?{_CLOSE}|\*\*|\ ?\([^()\n]{{1,30}}\))?[\ \u00a0]?"
    r"(?:[:：]|=>?|＝)(?:\*\*\ )?[\ \t\u00a0\u3000]{0,16}"
)
_BREAK = r"(?:(?:\r?\n|\\r\\n|\\[nt])[\ \t]{0,16}){1,2}"
_ENTER = (
    r"\b(?:typ(?:e|es|ed|ing)|enter(?:s|ed|ing)?|input|past(?:e|ed)|put|fill(?:\ in)?|write|us(?:e|ing)"
    r"|key\ in)"
)
_INTO = (
    r"\ (?:in|into|as|for)\ (?:(?:the|my|your|a|our|its)\ )?"
    r"(?:[a-z-]{1,12}(?<!\ and)(?<!\ or)(?<!\ with)\ )??"
    rf"{_OPEN}?(?:{_WORD}|{_spaced(CODES)})(?!\ (?:hint|manager|policy|length|reset|search|protect)|-)"
)
_BOX = r"(?:\ (?:text\ ?)?(?:field|box|input|prompt))"
_THEN_TYPE = (
    rf"{_WORD}[:：]?{_CLOSE}?(?:(?:输入框|文本框|框|栏|字段|处)?[中里内]?(?:输入|填入|填写|键入|填)[:：]?\ ?"
    rf"|{_BOX}(?:\ with|\ to|:|(?:,|,?\ and|,?\ then)?\ (?:type|enter))\ )"
)
_CHANGE = rf"\b(?:set|reset|change|update)\ (?:[\w']{{1,20}}\ ){{0,3}}?{_ENGLISH}{_OF}"
_FROM = rf"(?:{_CHANGE}\ from\ |(?:{CHINESE})[从由]\ ?){_OPEN}?"
_TO = rf"{_CLOSE}?(?:\ to\ |\ ?(?:[修更]?改|换)[为成]\ ?)"
# What a program assigns to a variable called password: a call, a look-up or an attribute.
_CODE = re.compile(r"""(self|this)\.\w|[A-Za-z_][\w.]*[(\[]($|["'\\])""")
_STAND_IN = re.compile(r"\$?\{.*\}?|%\w+%|<.*>|\[\D*\]?|\$[A-Z_]+|\$\(.*|\$env:\w+|\$\d")
_SIZE = re.compile(r"\d{1,3}(?:[-~–]\d{1,3}|\+)?")
_UNIT = re.compile(r" ?(?:[位个個字至到次天分秒文桁자]|(?:char|digit|letter|to \d|Zeichen|caract|символ))")
_STATEMENT = re.compile(r"(?:^|\n|\\n)\s*(?:if|elif|while|for|def|class|with) [^\n]*\Z")


def is_value(text: str) -> bool:
    return bool(re.search(r"\w", text)) and not _STAND_IN.fullmatch(text)


def is_not_prose(text: str) -> bool:
    """After "the password is" comes either a password or a word such as "required"."""
    word = text.lower().rstrip("!")
    prose = word in NO_VALUES or re.fullmatch(r"\d+-(digit|character)s?", word)
    return len(text) > 2 and is_value(text) and not prose and not _CODE.match(text)


def _is_not_a_word(text: str) -> bool:
    plain = re.fullmatch(r"(?:[^\W\d]|['/-])+!?|\d+-[a-z]+|\d+-\d\d?|\(.*|.*\.[a-z]{3,4}", text)
    return len(text) > 3 and is_value(text) and not plain


def _has_digits(text: str) -> bool:
    return len(re.findall(r"\d", text)) > 2 and is_value(text)


def _after(match: re.Match[str]) -> str:
    return match.string[match.end("value") : match.end("value") + 20]


def _is_no_size(match: re.Match[str]) -> bool:
    """密码为8-16位 says how long a password is."""
    return not (_SIZE.fullmatch(match["value"]) and _UNIT.match(_after(match)))


def _is_a_folder(match: re.Match[str]) -> bool:
    return match[0].lower().startswith("pwd") and match["value"].startswith("/")


def _ends_the_thought(match: re.Match[str]) -> bool:
    """A word such as "butterfly" or "evening" is a password unless the sentence goes on from it."""
    goes_on = re.match(r" (?!and\b|then\b|but\b|so\b|please\b)[a-z]", _after(match))
    could_be_grammar = re.fullmatch(r"[A-Za-z][a-z-]+(ed|ing|ly|able)", match["value"])
    return _is_no_size(match) and not _is_a_folder(match) and not (goes_on and could_be_grammar)


def _is_no_verb(match: re.Match[str]) -> bool:
    """After "is", a participle ends a sentence well: "the password was rotated"."""
    is_grammar = match["value"] in SENTENCE_ENDS or re.fullmatch(r"[a-z-]{3,}(?<!e)ed", match["value"])
    return _ends_the_thought(match) and not is_grammar


def _ends_the_clause(match: re.Match[str]) -> bool:
    """With no colon or "is" before it, a plain word is a password only if nothing of its clause follows."""
    ends = re.match(r"""$|[.,;\r\n"']| (?:and|then)\b""", _after(match))
    return bool(ends) and _is_no_verb(match)


def _is_a_code(match: re.Match[str]) -> bool:
    """In "Pin 2024 budget to the taskbar", the word is a verb."""
    before = match.string[max(match.start() - 8, 0) : match.start()]
    opens_a_clause = re.search(r"(?i)(?:^|[.:] |\n|\b(?:please|then) )\Z", before)
    if opens_a_clause and re.fullmatch(r"[Pp]in \S+", match[0]) and re.match(r" [a-z]", _after(match)):
        return False
    return len(match["value"]) > 3 or match[0].lower().startswith("cv")


def _is_the_answer(match: re.Match[str]) -> bool:
    """The line under "Password:" may also be the next label, a message or a line of code."""
    after, value = _after(match), match["value"]
    if after.startswith(":") or _STATEMENT.search(match.string[max(match.start() - 80, 0) : match.start()]):
        return False
    is_alone = re.match(r"""[ \t]*(?:$|[\r\n"']|\\[rn])""", after)
    return _is_no_size(match) and not _is_a_folder(match) and bool(is_alone or _is_not_a_word(value))


def _goes_into_a_secret(match: re.Match[str]) -> bool:
    return names_a_secret(match["field"])


_FIELD = rf"{_OPEN}(?P<field>[^\n\"“”「」【】]{{1,120}}?){_CLOSE}(?![A-Za-z])"
_VARIABLE = (
    r"(?:(?<=[a-z0-9][_.-])(?<!first.)(?<!second.)(?<!test.)(?<!tests.)pass|(?<![a-z])(?:pw|pswd?)"
    r"|(?-i:(?<=[a-z])Pass|(?<=DB)PASS|SSHPASS|(?<![A-Za-z])(?:SECRET|TOKEN|(?:SECRET|API|ACCESS)_?KEY))"
    r"|(?:client|app|jwt)_?secret|(?<=[\"'])pass(?=[\"'])|(?<![a-z_.-])pass(?==)|password[_-]?(?:\d|confirm\w{0,5}))"
)
_PHRASES = [
    rule("password", rf"(?i){_WORD}(?:{_IS}|{_IS_ABROAD}|{_OF}{_COLON}(?:{_BREAK})?){_QUOTED}", is_value),
    rule(
        "password",
        rf"(?i)(?:{_WORD}(?:{_IS}|{_COLON})|{CHINESE})[（(\[](?P<value>[!-'*-Z^-~]{{4,64}})[）)\]]",
        _is_not_a_word,
    ),
    rule("password", rf"(?i){_WORD}{_COLON}{_BARE}", is_not_prose, _ends_the_thought),
    rule("password", rf"(?i)(?:{_ENGLISH}(?![a-z])码?|{CHINESE}){_IS}{_BARE}", is_not_prose, _is_no_verb),
    rule("password", rf"(?i){_WORD}{_OF}(?:{_COLON}(?:{_BREAK})?|\t){_BARE}", is_not_prose, _is_the_answer),
    rule(
        "password",
        rf"(?i)(?:pass(?:word|code|phrase)(?:{_OF}\ to|\ as)?\ |密[码碼]\ ?(?![【《])|{_FOREIGN}\ ){_QUOTED}",
        is_value,
    ),
    rule(
        "password",
        rf"""(?i)(?:pass(?:word|code|phrase)(?:{_OF}\ to|\ as|\ [-–—]|\ ->)?\ |\bpwd\ (?![&|/])
        |(?:{CHINESE}|(?-i:\bPIN)码?)\ ?[【《]?|{_FOREIGN}(?:{_IS_ABROAD}|\ )){_BARE}""",
        _is_not_a_word,
        _is_no_size,
    ),
    rule(
        "password",
        rf"""(?i){_CODE_WORD}(?:{_IS}|{_IS_ABROAD}|{_COLON}(?:{_BREAK})?|\ ?){_OPEN}?
        (?P<value>\d{{3}}[\ -]\d{{3}}|[A-Z0-9][A-Z0-9-]{{1,30}}[A-Z0-9])(?!\w|[.,]\d)""",
        _has_digits,
        _is_a_code,
    ),
    rule(
        "password",
        rf"""(?i)(?<![\w.-])(?P<value>\d{{4,8}})(?:\ is\ (?:your|my|the)\ (?:\w{{1,20}}\ )?
        |\ ?[是为（(]\ ?[您你]?的?
        [\u4e00-\u9fff]{{0,4}}?)(?:{_CODE_WORD}|{_WORD})""",
    ),
    rule(
        "password",
        rf"(?i){_ENTER}\ {_QUOTED}\ (?:in|into|as)\ (?:the\ )?{_FIELD}",
        is_value,
        _goes_into_a_secret,
    ),
    rule("password", rf"(?i)在{_FIELD}.{{0,4}}?(?:输入|填入|填写){_QUOTED}", is_value, _goes_into_a_secret),
    rule("password", rf"(?i){_ENTER}\ {_QUOTED}{_INTO}", is_value),
    rule("password", rf"(?i){_ENTER}\ {_BARE}{_INTO}", is_not_prose),
    rule("password", rf"(?i){_THEN_TYPE}{_QUOTED}", is_value),
    rule("password", rf"(?i){_THEN_TYPE}{_BARE}", is_not_prose, _ends_the_thought),
    rule(
        "password",
        rf"(?i)(?:输入|用|把|将|以)\ ?{_OPEN}?{_BARE}{_CLOSE}?\ ?"
        rf"(?:作为|当作|设为|[输填]入到?|到)新?(?:{CHINESE})",
        is_not_prose,
    ),
    rule("password", rf"(?i){_FROM}[!-~{COVERED}]{{1,128}}?{_TO}{_OPEN}?{_BARE}", _is_not_a_word),
    rule("password", rf"(?i){_FROM}(?P<value>[!-~]{{1,128}}?){_TO}", _is_not_a_word),
    rule(
        "password",
        rf"""(?i)(?: {_CHANGE}\ to | \bwith\ (?:the\ )?password
        | \b(?:user(?:\ ?name)?|in\ as)\ [\w.@'{COVERED}-]{{1,64}}(?:,|,?\ and)\ password )\ {_BARE}""",
        is_not_prose,
        _ends_the_clause,
    ),
    # Chinese puts spaces around a product's name too, but that has a capital.
    rule("password", rf"(?:{CHINESE})\ (?P<value>[a-z]{{6,64}})(?![!-+/-~]|\.\w|\ [a-z])", is_not_prose),
    rule(
        "password",
        rf"""(?:{CHINESE})(?:{_IS}|{_COLON})
        (?P<value>[\u4e00-\u9fff]{{1,8}}[A-Za-z]{{0,32}}\d{{3,32}}+[A-Za-z!@\#]{{0,32}}+)(?![位个字年天次秒])""",
    ),
    rule(
        "password",
        rf"[和与及、](?:{CHINESE})分别[是为][:：]?[^\n和与、，]{{1,64}}[和与、，]\ ?{_OPEN}?{_BARE}",
        is_not_prose,
    ),
    rule("password", rf"(?i)\|\ ?{_WORD}\ {{0,40}}\|\ {{0,40}}(?P<value>[!-{{}}~]{{4,128}})", _is_not_a_word),
    rule("password", rf"(?i){_VARIABLE}(?:\\?[\"'])?\ ?[:=]\ ?{_QUOTED}", is_not_prose),
    rule(
        "password",
        rf"(?i){_VARIABLE}(?:=|\ =\ |:\ ){_BARE}",
        lambda text: is_not_prose(text) and not re.fullmatch(r"\d{1,3}|\d+\.\d+|\d+%", text),
        _ends_the_thought,
    ),
    rule(
        "password",
        rf"""(?i)\b(?:wi-?fi|wireless|wpa\d?|network\ security|product|licen[sc]e|recovery)\ key
        (?:{_IS}|{_COLON}){_OPEN}?{_BARE}""",
        _is_not_a_word,
    ),
    rule("password", r"(?i)<\w{0,20}(?:password|passwd|pwd)>(?P<value>[^<>\n]{1,128})</", is_value),
    rule(
        "password",
        rf"""(?i)\b(?:credentials|(?:log\ ?|sign\ )in\ (?:with|as|using)):?\ [\w.@{COVERED}-]{{1,64}}
        (?:\ ?/\ ?|:(?!//)){_BARE}""",
        lambda text: _is_not_a_word(text) and "/" not in text,
    ),
]
PHRASES = [replace(each, cue=_CUE) for each in _PHRASES]
