"""Names for the blanks that a drafter finds, and words for where an open one's value comes from."""

import re
from collections.abc import Collection

from experiences.blanks.doubts import kind_of
from experiences.blanks.requests import Request, Span
from experiences.blanks.steps import Use
from experiences.language.marks import Language
from experiences.lesson import LONGEST_BLANK_NAME

_NAMES = {
    "email": ("email", "邮箱"),
    "number": ("number", "数字"),
    "address": ("address", "地址"),
    "file": ("file", "文件"),
    "name": ("name", "名称"),
    "text": ("text", "内容"),
    "item": ("item", "选项"),
    "items": ("items", "各项"),
    "recipient": ("recipient", "收件人"),
    "quarter": ("quarter", "季度"),
    "date": ("date", "日期"),
    "cell": ("cell", "单元格"),
    "range": ("range", "区域"),
}
_SOURCES = {
    "screen": ("what the screen shows at this point of the task.", "任务进行到这里时屏幕上显示的值。"),
    "request": (
        "the value that this request calls for. Work it out from the request.",
        "本次请求所需的值，请根据请求得出。",
    ),
    "written": ("a text that you write for this request.", "为本次请求撰写的内容。"),
    "secret": ("the one that you were given. It is not kept here.", "你获得的那一个，这里不保存。"),
    "varies": ("the value for this task. It was different in each run.", "本次任务的值，每次运行都不相同。"),
}
_FORM = (" It has the form {}.", "格式为 {}。")
# These say what kind of control it is, and not what it holds.
_EMPTY_WORDS = re.compile(
    r"\b(?:this field is required|please|enter|type|your|the|a|an|edit|input|field|box|bar|textbox|keys)\b"
    r"|请输入|输入框?|[框栏]",
)
_CELL = re.compile(r"\$?[A-Z]{1,2}\$?\d{1,5}")
_DATE = re.compile(r"\d{1,4}(?:[-/.]\d{1,4}){2}")
_LONGEST = 24


def name_for(value: str, use: Use, request: Request, span: Span | None, language: Language) -> str:
    """What the request calls it, or else the field that it went into, or else its kind."""
    if re.fullmatch("Q[1-4]", value):
        return plain_name("quarter", language)
    is_id = re.fullmatch(r"(?:\w+_)?id", use.field)
    if not is_id and (_CELL.fullmatch(value) or all(map(_CELL.fullmatch, value.partition(":")[::2]))):
        return plain_name("range" if ":" in value else "cell", language)
    is_whole = value.casefold() == use.text.casefold()
    field = _tidied(use.field) if is_whole else ""
    label = _label(request, span) if span else ""
    kind = kind_of(value)
    if kind == "address" and "/" not in value and "\\" not in value:
        kind = "file"
    if secret := re.fullmatch(r"<(\w[\w-]{0,20}?)(?:0n\d+)?>", value):
        return field or label or secret[1]
    if kind in ("code", "text") or use.how == "chosen":
        kind = "text" if use.how == "typed" else "item"
    if _DATE.fullmatch(value):
        kind = "date"
    if field in ("to", "cc") and kind == "name" and "email" in request.concepts:
        return plain_name("recipient", language)
    # "Search" says where a value goes, and nothing of what it is.
    is_vague = bool(re.search(r"search|filter|搜索|筛选", field))
    return label or plain_name(kind, language) if is_vague else field or label or plain_name(kind, language)


def plain_name(kind: str, language: Language) -> str:
    return _NAMES[kind][language == "zh"]


def unused_name(name: str, taken: Collection[str]) -> str:
    name = name if name not in taken else name[: LONGEST_BLANK_NAME - 4].strip(" -")
    names = (name if number == 1 else f"{name} {number}" for number in range(1, len(taken) + 2))
    return next(each for each in names if each not in taken)


def source(why: str, example: str, language: Language) -> str:
    """The form of a date helps the agent, and gives nothing of the value away."""
    is_date = why == "request" and _DATE.fullmatch(example)
    form = _FORM[language == "zh"].format(re.sub(r"\d", "#", example)) if is_date else ""
    return _SOURCES[why][language == "zh"] + form


def _tidied(field: str) -> str:
    words = _EMPTY_WORDS.sub(" ", re.split(r"[(（;；,，]", field.casefold())[0])
    name = " ".join(re.findall(r"[^\W_]+", words))
    is_telling = len(name) > 1 and not re.search(r"\d", name)
    return name if is_telling and len(name) <= _LONGEST and name.count(" ") < 3 else ""


def _label(request: Request, span: Span) -> str:
    """The thing that is named right beside the value, as in `the sheet "Budget"` or `the "OK" button`."""
    before = request.terms_in(max(span.start - _LONGEST, 0), span.start - (span.mark == "quoted"))[-1:]
    after = request.terms_in(span.end, span.end + 3)[: bool(span.mark)]
    for term in (*after, *before):
        gap = request.text[min(term.end, span.end) : max(term.start, span.start)]
        if term.role == "thing" and not re.search(r"[\w,;.，]", gap):
            return _tidied(term.text)
    return ""
