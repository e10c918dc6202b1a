"""What a step is likely to do, as far as its name tells. The rules that shorten a route share these."""

import re
from dataclasses import replace

from experiences.readers.targets import named_field
from experiences.summarizing.actions import is_aside, is_read, only_looks, sort_of, value_of
from experiences.summarizing.episodes import Attempt
from experiences.summarizing.text import HAN

_COMMITS = re.compile(
    r"\b(?:save|submit|add|apply|ok|yes|confirm|agree|accept|allow|send|post|publish|create|update|delete"
    r"|remove|clear|reset|copy|cut|paste|replace|find|search|go|buy|pay|place|book|(?:un)?subscribe|follow"
    r"|like|star|\w*vote|mark|archive|approve|reject|install|download|upload|enable|disable|turn|set|sign"
    r"|log ?(?:in|out)|start|stop|run|finish|done|move|merge|assign|invite|join|on|off)\b"
    r"|保存|提交|添加|加入|应用|确[定认]|同意|发[送布]|新建|删除|清[除空]|复制|剪切|粘贴|替换|查找|搜索|购买|支付|关注|点赞"
    r"|收藏|安装|下载|上传|[启禁]用|开启|登录|完成",
    re.IGNORECASE,
)
_SENDS = re.compile(
    r"(?:submit|send|post|publish|create|pay|buy|book|place|invite)(?: \S+){0,2}"
    r"|(?:提交|发送|发布|发表|支付|下单|创建).{0,4}"
)
_SAVES = re.compile(r"(?:save|apply|update|commit)(?: (?!as\b|filters?\b)\S+){0,2}|保存|应用")
_AGREES = re.compile(r"ok|yes|finish|confirm(?: \S+)?|确[定认]|完成")
_SEARCHES = re.compile(r"search|apply filters?|搜索|查询|筛选")
_SWITCHES = ("checkbox", "radiobutton", "radio", "togglebutton", "switch")
_REGRET = re.compile(
    r"\b(?:wrong|by mistake|mistakenly|accidentally|by accident|not the right|not what)\b|\AFailed\b"
    r"|点错|选错|进错|输错|误[点触操]|不小心",
    re.IGNORECASE,
)
_ON_EACH_ROW = re.compile(
    r"(?:view|edit|open|delete|remove|select|reorder|use|details)"
    r"(?: (?!(?:all|more|cart|basket|rows?|columns?)\b)\w+)?|add to [\w ]{3,12}|(?:up|down)vote"
    r"|查看|编辑|删除|详情|加入购物车"
)
LIST_BOX = re.compile(r"combo ?box|drop-?down|下拉", re.IGNORECASE)
_WORD = re.compile(rf"<blank-\d+>|(?=([{HAN}]{{2}}))|[^\W_{HAN}]+")
_SMALL_WORDS = frozenset("a an the of to in on at for and or my me it is by with from near this".split())


def words_of(text: str) -> set[str]:
    """Chinese has no spaces, so each pair of characters counts as a word."""
    return {found[1] or found[0] for found in _WORD.finditer(text[:2_000].casefold())} - _SMALL_WORDS


def stems_of(text: str) -> set[str]:
    """Rough, but enough to tell that "dependency" and "dependencies" are one word."""
    return {word[:5] if word.isalpha() else word for word in words_of(text)}


def clicked(attempt: Attempt) -> str:
    """The name of the control in lower case, if the attempt is a click."""
    return attempt.action.control.strip().casefold() if sort_of(attempt.action) == "click" else ""


def with_field_named(attempt: Attempt) -> Attempt:
    """The agent's thought may name a field that the page leaves unnamed."""
    action, sort = attempt.action, sort_of(attempt.action)
    if action.control or sort not in ("type", "select") or len(attempt.step.actions) > 1:
        return attempt
    name = named_field(attempt.step.thought)
    # While it chooses from a list, an agent also speaks of the text field that it will fill next.
    is_other_field = sort == "select" and not LIST_BOX.search(name)
    return attempt if is_other_field else replace(attempt, action=replace(action, control=name))


def may_be_on_each_row(attempt: Attempt) -> bool:
    name = clicked(attempt)
    if not _ON_EACH_ROW.fullmatch(name) or attempt.action.control_type.casefold() in ("tab", "tabitem"):
        return False
    # A window has only one View tab and one Edit menu.
    return not re.search(
        rf"\b{re.escape(name)}\W? (?:tab|menu)\b", attempt.step.thought[-400:], re.IGNORECASE
    )


def is_switch(attempt: Attempt) -> bool:
    return attempt.action.control_type.casefold() in _SWITCHES


def sends(attempt: Attempt) -> bool:
    """Whether it clicks a button that makes one more of something each time."""
    return bool(_SENDS.fullmatch(clicked(attempt)))


def saves(attempt: Attempt) -> bool:
    return bool(_SAVES.fullmatch(clicked(attempt)))


def confirms(attempt: Attempt) -> bool:
    return sends(attempt) or saves(attempt) or bool(_AGREES.fullmatch(clicked(attempt)))


def searches(attempt: Attempt) -> bool:
    return bool(_SEARCHES.fullmatch(clicked(attempt)))


def only_goes(attempt: Attempt) -> bool:
    """Whether it seems only to lead somewhere, and to change nothing that would outlast a way back."""
    sort = sort_of(attempt.action)
    if sort == "click":
        return not _COMMITS.search(attempt.action.control) and not is_switch(attempt)
    return sort in ("hover", "focus") or (only_looks(attempt.action) and not takes_in(attempt))


def takes_in(attempt: Attempt) -> bool:
    """Whether the agent read or noted something, so that being there had a use."""
    return is_read(attempt.action) or is_aside(attempt.action)


def is_asked_for(attempt: Attempt, request: str) -> bool:
    """Whether the request has a word of what was typed, chosen or clicked."""
    return bool(stems_of(request) & stems_of(value_of(attempt.action) or attempt.action.control))


def opens_own_page(attempt: Attempt) -> bool:
    """Whether it clicked an item's title, which then heads the page."""
    own = stems_of(clicked(attempt))
    return attempt.changed_page and 2 * len(own & stems_of(attempt.page_after)) > len(own)


def regrets(attempt: Attempt) -> bool:
    """Whether the agent said, as it took this step, that the one before was a mistake."""
    return any(_REGRET.search(text) for text in (attempt.step.observation, attempt.step.thought[-400:]))
