"""Leaves out of a route what the agent undid, or did again in a better way. In doubt, the steps stay."""

import re
from difflib import SequenceMatcher
from urllib.parse import unquote_plus

from experiences.summarizing.actions import is_glance, is_wait, only_looks, replaces_text, sort_of, value_of
from experiences.summarizing.answers import is_question
from experiences.summarizing.episodes import Attempt
from experiences.summarizing.moves import (
    LIST_BOX,
    clicked,
    is_asked_for,
    is_switch,
    regrets,
    takes_in,
    words_of,
)
from experiences.summarizing.tools import ToolUse, tool_use

_REACH = 8
_UNDO = re.compile(r"undo\b.*|撤[销消].*|press (?:ctrl|cmd)\+z")
_REDO = re.compile(r"redo\b.*|重做.*|press (?:ctrl|cmd)\+(?:y|shift\+z)")
_ASKS_TO_UNDO = re.compile(
    r"\b(?:undo|redo|revert|restore|(?:take|bring) back|ctrl\+z)|撤[销消回]|恢复|还原", re.I
)
_REVERTS = re.compile(r"(?:cd \S+ && )?git (?:checkout(?: HEAD)? --|restore) (?:\./)?(\S+)")
# Undo passes over these, and takes back something earlier.
_NO_EDIT = re.compile(
    r"save|copy|ok|close|保存|复制|确定|关闭|press (?:ctrl\+[acs]|esc|tab|.*(?:home|end|up|down|left|right))"
)
_TOGGLE = re.compile(r"bold|italic|underline|strikethrough|mute|加粗|倾斜|斜体|下划线|静音|press ctrl\+[biu]")
_SEARCHES = re.compile(r"search\b.*|go|find|搜索|查询|查找")
_SAME_TWICE = re.compile(
    rf"{_SEARCHES.pattern}|save|apply(?: filters?)?|refresh|保存|应用|刷新|press ctrl\+[as]"
)
_CLEARS = re.compile(r"close|clear\b.*|关闭|清[除空]|press (?:ctrl\+a|esc|delete|backspace)")
_SEARCH_FIELD = re.compile(r"search|query|filter|keyword|搜索|查询|关键", re.IGNORECASE)
_COVER = re.compile(r"\b(?:label|overlay|span)\b")
_ON_TOP = re.compile(
    r"\b(?:(?:its|associated|checkbox|radio)(?:'s)? label|label (?:for|element)"
    r"|click(?:ing)? the label|overlay|intercept)"
)
# Typing into these adds to what is there.
_DOCUMENT = re.compile(r"content|document|editor|body|terminal|内容|文档|编辑|正文", re.IGNORECASE)


def without_undone(route: list[Attempt], request: str) -> list[Attempt]:
    """Without edits that Undo took back, switches that were pressed twice, and plain repeats."""
    kept: list[Attempt] = []
    for attempt in route:
        if taken_back := _taken_back(kept, attempt, request):
            del kept[-taken_back:]
        elif not (kept and _is_repeat(kept[-1], attempt)):
            kept.append(attempt)
    return kept or route


def _is_repeat(previous: Attempt, attempt: Attempt) -> bool:
    if previous.words == attempt.words:
        return bool(_SAME_TWICE.fullmatch(_name(attempt)))
    # After a time-out, an agent clicks whatever lies over the control. The control's own name says more.
    control = attempt.action.control
    is_nameless = previous.action.control.startswith(control) or bool(_COVER.search(control))
    was_blocked = previous.went_through and not previous.changed_page and bool(clicked(previous))
    is_on_top = sort_of(attempt.action) == "click" and bool(_ON_TOP.search(attempt.step.thought))
    return was_blocked and is_nameless and is_on_top


def without_reverted_files(route: list[Attempt], request: str) -> list[Attempt]:
    """Without a command that put a file back as it was, and the edits that it undid."""
    if _ASKS_TO_UNDO.search(request):
        return route
    uses = [tool_use(attempt.action) or ToolUse("") for attempt in route]
    files = [use.subject.removeprefix("./") if use.phrase == "edit_file" else "" for use in uses]
    dropped: set[int] = set()
    for index, use in enumerate(uses):
        found = _REVERTS.fullmatch(use.subject) if use.phrase == "run" else None
        if found and (edits := [place for place in range(index) if files[place].endswith(found[1])]):
            dropped.add(index)
            # Where a script made the edit again, only the first edit says which file is to change.
            is_edited_again = any(file.endswith(found[1]) for file in files[index:])
            if is_edited_again or all(later.phrase != "script" for later in uses[index:]):
                dropped.update(edits)
    return [attempt for index, attempt in enumerate(route) if index not in dropped]


def without_retyping(route: list[Attempt], request: str) -> list[Attempt]:
    """Of several tries at one field or one search, keeps the one that the agent went on with."""
    dropped: set[int] = set()
    for index, attempt in enumerate(route):
        if field := _field(attempt):
            later = route[index + 1 : index + 1 + _REACH]
            place = next((place for place, other in enumerate(later) if _field(other) == field), None)
            if place is not None:
                dropped.update(_given_up(route, index, index + 1 + place, request))
    return [attempt for index, attempt in enumerate(route) if index not in dropped]


def without_idle_pointing(route: list[Attempt]) -> list[Attempt]:
    """Without hovering that led to no click, and focus or a click that the next step did not need."""
    kept: list[Attempt] = []
    for attempt in reversed(route):
        if not (kept and _is_needless_before(attempt, kept[-1])):
            kept.append(attempt)
    return kept[::-1]


def _is_needless_before(attempt: Attempt, following: Attempt) -> bool:
    sort, next_sort, control = sort_of(attempt.action), sort_of(following.action), following.action.control
    if sort == "hover":
        is_again = following.words == attempt.words
        return (
            is_again or next_sort == "select" or (next_sort == "type" and bool(_SEARCH_FIELD.search(control)))
        )
    if sort == "focus":
        return next_sort != "press" and (bool(control) or next_sort != "type")
    # Choosing an option opens its list by itself.
    own = attempt.action.control
    is_the_list = (own == control and bool(own)) or (bool(LIST_BOX.search(own)) and not attempt.changed_page)
    return sort == "click" and next_sort == "select" and is_the_list


def _name(attempt: Attempt) -> str:
    return clicked(attempt) or attempt.words.casefold()


def _taken_back(kept: list[Attempt], attempt: Attempt, request: str) -> int:
    """How many of the last steps `attempt` cancels."""
    if not kept:
        return 0
    name, previous = _name(attempt), kept[-1]
    if (_UNDO.fullmatch(name) or _REDO.fullmatch(name)) and not _ASKS_TO_UNDO.search(request):
        return _undone(kept) if _UNDO.fullmatch(name) else int(bool(_UNDO.fullmatch(_name(previous))))
    is_same = (previous.words, previous.action.control_label) == (attempt.words, attempt.action.control_label)
    is_toggle = _TOGGLE.fullmatch(name) or (
        is_switch(attempt) and "radio" not in attempt.action.control_type.lower()
    )
    was_a_slip = (
        bool(clicked(attempt)) and regrets(attempt) and not regrets(previous) and not previous.changed_page
    )
    # Two clicks on what the request names may be one that missed and one that worked.
    return int(is_same and bool(is_toggle or was_a_slip) and not is_asked_for(attempt, request))


def _undone(kept: list[Attempt]) -> int:
    count = 1 + (_name(kept[-1]) in ("edit", "编辑"))  # Undo may be reached through the Edit menu.
    if count > len(kept):
        return 0
    edit = kept[-count]
    if _name(edit) == "press enter":
        return count + 1 if len(kept) > count and sort_of(kept[-count - 1].action) == "type" else 0
    is_edit = sort_of(edit.action) in ("click", "type", "press", "select") and ", then " not in edit.words
    return count if is_edit and not any(form.fullmatch(_name(edit)) for form in (_NO_EDIT, _UNDO)) else 0


def _field(attempt: Attempt) -> str:
    """What the attempt enters a text into, or "" if that is not known."""
    if use := tool_use(attempt.action):
        address, has_query, _ = use.subject.partition("?")
        is_search = use.phrase in ("search_for", "search_web")
        return use.phrase if is_search else address if use.phrase == "open" and has_query else ""
    sort, control = sort_of(attempt.action), attempt.action.control.strip()
    return f"{sort} {control}" if sort in ("type", "select") and control else ""


def _text(attempt: Attempt) -> str:
    if use := tool_use(attempt.action):
        return unquote_plus(use.subject.rpartition("?")[2]) if use.phrase == "open" else use.subject
    return value_of(attempt.action).removesuffix("{ENTER}").strip()


def _submits(attempt: Attempt) -> bool:
    is_entered = sort_of(attempt.action) in ("type", "press") and attempt.words.endswith("Enter")
    return is_entered or bool(_SEARCHES.fullmatch(clicked(attempt))) or sort_of(attempt.action) == "tool"


def _given_up(route: list[Attempt], first: int, second: int, request: str) -> list[int]:
    """The places of the steps that can go, given two entries into one field."""
    old, new, between = route[first], route[second], route[first + 1 : second]
    own = [_goes_with_entry(each, old) for each in between]
    others = [each for each, is_own in zip(between, own, strict=True) if not is_own]
    if any(
        takes_in(each) or sort_of(each.action) not in ("type", "select", "hover", "focus") for each in others
    ):
        return []
    is_other_choice = sort_of(old.action) == "select" and not is_asked_for(old, request)
    was_sent = any(map(_submits, [old, *between]))
    # A text that ends a sentence or a word may be the first part of a longer one.
    was_unused = (
        not (between or was_sent or is_asked_for(old, request)) and value_of(old.action)[-1:].isalnum()
    )
    if not (is_other_choice or was_unused or _is_second_try(_text(old), _text(new), request)):
        return []
    if was_sent:
        if not _is_search(old, between, request):
            return []
        if not any(map(_submits, route[second : second + _REACH])):
            return [second] if second + 1 == len(route) and is_question(request) else []
    elif not _overwrites(old, new, between):
        return []
    # What follows an entry into another field belongs to that entry.
    return [first, *range(first + 1, first + 1 + [*own, False].index(False))]


def _goes_with_entry(attempt: Attempt, entry: Attempt) -> bool:
    """Whether the step only sends the entry off, waits for it, or makes room for the next try."""
    action = attempt.action
    if sort_of(action) in ("type", "select", "tool"):
        return False
    is_on_field = bool(action.control) and action.control == entry.action.control and bool(clicked(attempt))
    is_pause = is_glance(action) or is_wait(action) or (only_looks(action) and not takes_in(attempt))
    return is_on_field or is_pause or _submits(attempt) or bool(_CLEARS.fullmatch(_name(attempt)))


def _is_search(entry: Attempt, between: list[Attempt], request: str) -> bool:
    """Enter in another kind of field adds a row or sends a message, which a second entry does not undo."""
    if sort_of(entry.action) == "tool" or _SEARCH_FIELD.search(entry.action.control):
        return True
    is_on_a_sheet = entry.action.function == "set_edit_text"
    return any(_SEARCHES.fullmatch(clicked(each)) for each in between) or (
        is_question(request) and not is_on_a_sheet
    )


def _overwrites(old: Attempt, new: Attempt, between: list[Attempt]) -> bool:
    if replaces_text(new.action) or any(_name(each) == "press ctrl+a" for each in between):
        return True
    labels = {old.action.control_label, new.action.control_label}
    is_document = _DOCUMENT.search(f"{old.action.control} {old.action.control_type}")
    return len(labels) == 1 and not is_document and not re.match(r"\s|.*\n.", value_of(new.action))


def _is_second_try(old: str, new: str, request: str) -> bool:
    """Whether `new` is `old` put right or put another way, rather than a second value."""
    old, new, request = old.casefold(), new.casefold(), request.casefold()
    if old == new or not old:
        return True
    asked, old_words, new_words = words_of(request), words_of(old), words_of(new)
    if not new or (old_words and old_words <= words_of(request.replace(new, " ", 1)) and new_words <= asked):
        return False
    if (old_words - new_words) & asked and (new_words - old_words) & asked:
        return False
    is_alike = 2 * len(old_words & new_words) >= min(len(old_words), len(new_words)) > 0
    is_mended = "<blank-" not in old and SequenceMatcher(None, old[:200], new[:200]).ratio() > 0.75
    return is_alike or is_mended or (new in request and not old_words & asked and "<blank-" not in old)
