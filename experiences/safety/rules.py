r"""What secrets and personal data look like.

Patterns are ASCII, as Python's usual `\b` sees no boundary between a Chinese character and a letter.
Each repeat is bounded, or can start only where its run starts, which keeps matching linear.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Rule:
    name: str
    # Masks the group called `value`, or else the whole match.
    pattern: re.Pattern[str]
    accepts: Callable[[str], object] = bool


def rule(name: str, pattern: str, accepts: Callable[[str], object] = bool) -> Rule:
    return Rule(name, re.compile(pattern, re.ASCII | re.VERBOSE), accepts)


def _looks_random(text: str) -> bool:
    return any(len(run) >= 8 and not run.isalpha() and not run.isdigit() for run in re.split("[-_.]", text))


def _is_card(text: str) -> bool:
    number = re.sub(r"\D", "", text)
    issued = r"(4\d|5[1-5]|2[2-7]|35|6[0245])\d{14}|62\d{15,17}|3[47]\d{13}|3[068]\d{12}"
    doubled = [int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(number))]
    return bool(re.fullmatch(issued, number)) and sum(n // 10 + n % 10 for n in doubled) % 10 == 0


def _is_chinese_id(text: str) -> bool:
    values = [10 if digit in "xX" else int(digit) for digit in reversed(text)]
    return sum(value * 2**place for place, value in enumerate(values)) % 11 == 1


def _is_person(folder: str) -> bool:
    shared = ("public", "default", "default user", "all users", "shared", "username")
    return folder.casefold() not in shared and folder[0] not in "%${"


_NUMBER_START = r"(?<!\w)(?<!\d[.-])(?<![$¥￥€£\#=])"
_NUMBER_END = r"(?!\w|[.-]\d)"
_NAME = r"""[^\s\\/:*?"<>|,;()\[\]`，。；：、“”‘’（）]"""
# A name with spaces counts only if a deeper folder shows where it ends.
_USER = rf"""(?P<value> {_NAME}{{1,64}} (?: (?:\ {_NAME}{{1,32}}){{0,2}}(?=\\) | (?=/) )
    | [\w.-]{{1,64}}(?=[\u4e00-\u9fff]) | {_NAME}{{1,64}}(?<![.'!]) )"""

KEYS = [
    rule(
        "private-key",
        r"""-----BEGIN[A-Z\ ]{0,20}PRIVATE\ KEY(?:\ BLOCK)?-----
        (?: (?:[^-]|-(?!----))*+ -----END[A-Z\ ]{1,40}----- | (?:(?:\s|\\[rn])*+[A-Za-z0-9+/=]{16,})* )""",
    ),
    rule("token", r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
    rule("api-key", r"(?<![\w-])(?:sk-|[sr]k_(?:live|test)_|xox[abeprs]-|xapp-)[\w-]{16,}", _looks_random),
    rule(
        "api-key",
        r"""(?<![A-Za-z0-9])(?: (?:gh[pousr]|hf|npm|gsk)_[A-Za-z0-9]{30,} | (?:A[KS]IA[A-Z0-9]{16}\b)
        | (?:github_pat_|glpat-|AIza|pypi-AgE|sk-proj-|sk-ant-)[\w-]{20,} | sk-[A-Za-z0-9]{32,}
        | LTAI[A-Za-z0-9]{12,} | AKID[A-Za-z0-9]{28,} )""",
    ),
    rule("password", r"""://[^\s:/?\#"]{0,100}:(?P<value>[^\s/?\#"]{1,200})@(?=[\w\[])"""),
    rule("token", r"(?i)\bbearer\ (?P<value>[\w.~+/-]{12,}=*)", lambda text: re.search(r"\d|.[A-Z]", text)),
    rule("token", r"""(?i)\bauthorization[\\"':=\ ]{1,8}basic\ (?P<value>[A-Za-z0-9+/]{8,}=*)"""),
    rule(
        "api-key",
        r"""(?i)(?: (?:api|access|secret|account|subscription|private)[\ _-]?key | secret | token
        | [?&](?:key|sig|signature) | 密钥 | 秘钥 | 令牌 )
        (?:[\\"'“”‘’:=：是为\ ]|\ is\b){1,8} (?P<value>[\w+/~-][\w.+/~-]{10,500}[\w+/~-]=*)""",
        lambda text: _looks_random(text) and not re.search(r"\.[a-z]{2,4}$", text),
    ),
]
PERSONAL = [
    rule(
        "email",
        r"(?<![\w.%+-])[\w.%+-]++@(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24}(?![A-Za-z0-9])",
        lambda text: not re.search(r"@\dx\.(png|jpe?g|gif|webp|svg)$", text),
    ),
    rule(
        "user",
        rf"(?i)(?:(?:\b[a-z][:$]|%)[\\/]{{1,8}}|(?<![\w\\])\\{{1,8}})(?:users|用户)[\\/]{{1,8}}{_USER}",
        _is_person,
    ),
    rule(
        "user",
        rf"""(?:(?<![\w.-])|(?<=/mnt/[a-z])|(?<=\\n))(?:[A-Za-z]:)?\\?/(?:Users|home)\\?/{_USER}""",
        _is_person,
    ),
    rule(
        "id-number",
        r"(?<![A-Za-z0-9])[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d{4}[\dXx](?![A-Za-z0-9])",
        _is_chinese_id,
    ),
    # Longest first, so that a 16-digit card is still found before its three-digit code.
    rule("card", rf"{_NUMBER_START}62\d\d(?:[\ -]\d{{4}}){{3}}[\ -]\d{{3}}{_NUMBER_END}", _is_card),
    rule(
        "card",
        rf"""(?<!\w)(?<!\d[.-])(?:\d{{14,19}}|[2-6]\d{{3}}
        (?:(?:[\ -]\d{{4}}){{3}}|[\ -]\d{{6}}[\ -]\d{{4,5}})){_NUMBER_END}""",
        _is_card,
    ),
    rule(
        "phone",
        rf"""{_NUMBER_START}(?:
          (?:(?:\+|00)?86[\ -]?)? 1[3-9]\d[\ -]?\d{{4}}[\ -]?\d{{4}}
        | (?:\+?1[\ .-]?)? (?:\([2-9]\d\d\)\ ?\d{{3}}[\ .-]? | [2-9]\d\d(?:-\d{{3}}-|\.\d{{3}}\.)) \d{{4}}
        | 0[1-9]\d{{1,2}}-[2-8]\d{{6,7}}
        ){_NUMBER_END}""",
    ),
    rule(
        "phone",
        rf"(?<![\w)=+])(?:\(\+[1-9]\d{{0,2}}\)|\+[1-9])(?:[\ .-]?\(?\d\)?){{6,13}}\d{_NUMBER_END}",
        lambda text: not re.fullmatch(r"\+\d+\.\d{1,6}|\+\d{1,3}([ .]000)+|\+\d{1,9}", text),
    ),
    # Bare digits are a phone number only where the text says so.
    rule(
        "phone",
        rf"""(?i)(?:\b(?:(?:tele)?phone|mobile|tel|fax|call|dial)(?:\ number)?(?:\ is|\ to)?
        |电话|手机|号码|致电|拨打)
        [\ :：.="'号是为]{{0,4}}(?P<value>\d(?:[\ -]?\d){{6,11}}){_NUMBER_END}""",
        lambda text: not re.match(r"(19|20)\d\d-\d\d-\d\d", text),
    ),
]
# Long numbers that a label shows to be something else.
REFERENCE_BEFORE = re.compile(
    r"(?:\b(?:order|invoice|tracking|ticket|serial|part|sku|isbn|ref|po)(?: (?:number|no|id))?"
    r"|单号|订单|发票号|编号|流水号)(?: is)?[ :：.#'\"“是为-]{0,3}$",
    re.ASCII | re.IGNORECASE,
)
