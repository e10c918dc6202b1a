"""Leaves out of a route where the agent went somewhere and came back. In doubt, the steps stay."""

import re
from collections.abc import Iterator

from experiences.summarizing.actions import only_looks, sort_of
from experiences.summarizing.answers import is_question
from experiences.summarizing.episodes import STEPPER, Attempt
from experiences.summarizing.moves import clicked, is_asked_for, is_switch, only_goes, regrets, takes_in
from experiences.summarizing.paging import is_pager

_LONGEST_DETOUR = 8
# Each way back, as a control's name or a step's words, and as a request would ask for it.
_WAYS_BACK = {
    "back": (
        r"(?:go |navigate )?back(?: to .*)?|press alt\+left|返回|后退",
        r"\b(?:back|return)\b|返回|后退|回到",
    ),
    "cancel": ("cancel|取消", r"\b(?:cancel|discard|without saving)\b|取消|不保存"),
    "close": ("close|dismiss|×|press esc|关闭", r"\b(?:close|dismiss|exit|esc|escape)\b|关闭|关掉|退出"),
}
_OPENS_SOMETHING = re.compile(
    r"(?:\.\.\.|…)$|\b(?:settings|options|preferences|properties|help|about|menu|details|setup|advanced"
    r"|preview)\b|^(?:file|edit|view|insert|format|tools|share|print|文件|编辑|视图|插入|格式|工具|打印)$"
    r"|设置|选项|属性|帮助|关于|菜单|详情|预览"
)
# Such a question is answered by visiting one item after another.
_OF_SEVERAL = re.compile(
    r"\b(?:total|sum|average|how m(?:any|uch)|all|each|every|both|compare|most|least|\w{3,}est|reasons|list"
    r"|which)\b|总|一共|平均|所有|每个|比较|最|哪",
    re.IGNORECASE,
)


def without_detours(route: list[Attempt], request: str) -> list[Attempt]:
    last_acting = max((index for index, each in enumerate(route) if not only_looks(each.action)), default=0)
    kept: list[Attempt] = []
    for index, attempt in enumerate(route):
        # A way back that ends the run is part of the task, or the place where it went wrong.
        following = route[index + 1 : index + 1 + _LONGEST_DETOUR]
        start = _start_of_detour(kept, attempt, following, request) if index < last_acting else None
        if start is None:
            kept.append(attempt)
        else:
            del kept[start:]
            del kept[len(kept) - _begun_again(kept, following[:3]) :]
    return kept


def without_loops(route: list[Attempt]) -> list[Attempt]:
    """Keeps one round of steps that went round in a circle. Only for a question or a failed run."""
    kept: list[Attempt] = []
    for attempt in route:
        kept.append(attempt)
        for size in range(1, min(len(kept) // 2, 4) + 1):
            first, second = kept[-2 * size : -size], kept[-size:]
            if _is_same_round(first, second):
                del kept[-size:]
                break
    return kept


def without_vain_search(route: list[Attempt], request: str) -> list[Attempt]:
    """A question that was answered on a page that the run had opened before needed nothing in between."""
    if not (route and is_question(request) and route[-1].changed_page and only_goes(route[-1])):
        return route
    last = route[-1]
    visits = (
        i for i, each in enumerate(route) if (each.words, each.page_after) == (last.words, last.page_after)
    )
    first = next(visits)
    only_searched = all(
        (only_goes(each) and each.changed_page) or "search" in each.action.control.casefold()
        for each in route[first + 1 : -1]
    )
    # "Which" asks of several things, but alone it does not show that each was visited.
    is_gathered = _OF_SEVERAL.search(re.sub(r"\A\s*which\b", "", request, flags=re.IGNORECASE))
    is_a_link = bool(clicked(last)) and not STEPPER.search(clicked(last))
    is_menu_link = is_a_link and last.page != route[first].page and not _way_back(last)
    return route[: first + 1] if only_searched and is_menu_link and not is_gathered else route


def _is_same_round(first: list[Attempt], second: list[Attempt]) -> bool:
    if any(
        (one.words, one.page_after) != (two.words, two.page_after)
        for one, two in zip(first, second, strict=True)
    ):
        return False
    if any(map(_way_back, first)):
        return len(first) > 1
    # A second click on a heading turns the order round, so each click must have led to another page.
    return all(
        sort_of(each.action) == "hover"
        or (each.changed_page and clicked(each) and not STEPPER.search(clicked(each)))
        for each in first
    )


def _way_back(attempt: Attempt) -> str:
    name = clicked(attempt) or attempt.words.casefold()
    return next((way for way, (names, _) in _WAYS_BACK.items() if re.fullmatch(names, name)), "")


def _start_of_detour(
    kept: list[Attempt], last: Attempt, following: list[Attempt], request: str
) -> int | None:
    """Where the steps begin that `last` takes back, if it takes any back."""
    way = _way_back(last)
    if not kept or (way and re.search(_WAYS_BACK[way][1], request, re.IGNORECASE)):
        return None
    if way and regrets(last) and sort_of(kept[-1].action) == "click" and _left_for(kept[-1], last):
        return len(kept) - 1
    if is_question(request) and _OF_SEVERAL.search(request) and not regrets(last):
        return None
    starts = _by_pages(kept, last, way) if _is_back_at_a_page(kept, last) else _by_names(kept, last, way)
    return next((start for start in starts if _had_no_use(kept[start:], following, way, request)), None)


def _left_for(previous: Attempt, last: Attempt) -> bool:
    """Whether `previous` is what led to the screen that `last` leaves."""
    if last.page_after and previous.page == last.page_after:
        return True
    return only_goes(previous) and not previous.page


def _is_back_at_a_page(kept: list[Attempt], last: Attempt) -> bool:
    return last.changed_page and any(each.page == last.page_after for each in kept[-_LONGEST_DETOUR:])


def _by_pages(kept: list[Attempt], last: Attempt, way: str) -> Iterator[int]:
    start = max(index for index, each in enumerate(kept) if each.page == last.page_after)
    # Deleting a mail also ends in the inbox, so a plain click must be known to lead there.
    name = clicked(last)
    leads_there = (
        bool(name)
        and only_goes(last)
        and (
            name
            in (
                "home",
                "首页",
                *(clicked(each) for each in kept[:start] if each.page_after == last.page_after),
            )
            or name in last.page_after.casefold()
        )
    )
    # A click that stayed on its page may have changed a setting there.
    only_passed = all(each.changed_page or is_pager(each) or not clicked(each) for each in kept[start:])
    if way == "cancel" or ((way or leads_there) and only_passed):
        yield start


def _by_names(kept: list[Attempt], last: Attempt, way: str) -> Iterator[int]:
    """For a log that does not tell which page the agent came back to."""
    recent = range(len(kept) - 1, max(len(kept) - _LONGEST_DETOUR, 0) - 1, -1)
    clicks = [index for index in recent if sort_of(kept[index].action) == "click"]
    if not way or not clicks:
        return
    opener = kept[clicks[0]]
    if way == "cancel":
        yield from [index for index in clicks[:3] if _OPENS_SOMETHING.search(clicked(kept[index]))][:1]
        yield clicks[0]
    elif way == "back" and (opener.changed_page or not opener.page):
        # With two clicks behind it, Back may leave a page on which the second one changed a setting.
        is_in_settings = any(_OPENS_SOMETHING.search(clicked(kept[index])) for index in clicks[1:2])
        if not (is_in_settings and clicked(last)):
            yield clicks[0]
    elif way == "close" and _OPENS_SOMETHING.search(clicked(opener)):
        yield clicks[0]


def _had_no_use(stretch: list[Attempt], following: list[Attempt], way: str, request: str) -> bool:
    def is_harmless(attempt: Attempt) -> bool:
        is_entry = sort_of(attempt.action) in ("type", "select") or is_switch(attempt)
        if way == "cancel" and is_entry:
            return not attempt.words.endswith("Enter")
        is_needed = is_asked_for(attempt, request) and all(each.words != attempt.words for each in following)
        return only_goes(attempt) and not _way_back(attempt) and not is_needed

    return all(is_harmless(each) and not takes_in(each) for each in stretch)


def _begun_again(kept: list[Attempt], following: list[Attempt]) -> int:
    """How many of the last steps, such as opening a menu, the agent had to take again after its detour."""
    for size in range(min(len(kept), len(following)), 0, -1):
        pairs = zip(kept[-size:], following, strict=False)
        if all(_only_opens(one) and one.words == other.words for one, other in pairs):
            return size
    return 0


def _only_opens(attempt: Attempt) -> bool:
    return bool(clicked(attempt)) and only_goes(attempt) and not STEPPER.search(clicked(attempt))
