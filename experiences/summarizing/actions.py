"""What kind of thing an action does, and which texts it uses."""

import re

from experiences.blanks import How
from experiences.readers.records import Action
from experiences.summarizing.action_words import TEXT_ARGUMENTS, argument, form_of, is_on
from experiences.summarizing.action_words import describe_action as describe_action
from experiences.summarizing.action_words import is_idle as is_idle
from experiences.summarizing.action_words import name_of as name_of
from experiences.summarizing.action_words import own_arguments as own_arguments
from experiences.summarizing.keys import typed_by
from experiences.summarizing.tools import tool_use

# An id is a place on the screen only if it is that of a control. An order's id is a value.
_IS_POSITION = re.compile(
    r"(?:\w+_)?(?:x|y|index|bid|ref|(?:element|control|node|widget|tab|window|frame|start|end)_id)"
)
# Actions' whole names, in lower case and without separators.
_READS = re.compile("summary|texts|gettext|readtext|table2markdown|getrangevalues|(?:get)?dropdownoptions")
_LOOKS = re.compile(
    "annotation|wait|sleep|noop|scroll(?:up|down|totext)?|wheelmouseinput|findtext|snapshot|currentdatetime"
    "|readpage|scrollto"
)
_GLANCES = re.compile("(?:take|sandbox|computer)?screenshot|cursorposition|todowrite")
_ASIDES = re.compile("takenote|notetoself|think|calculate|todo(?:write|read)|updateplan")
_MESSAGES = re.compile("sendmsgtouser|respond")
_ANSWERS = re.compile(
    "done|finish(?:ed)?|(?:final|submit)?answer|submitresult|terminate|attemptcompletion|(?:mark)?taskcomplete"
    "|finalresult[a-z0-9]*|finishfromrepl"
)
_HOW_TOOLS_USE: dict[str, How] = {
    "search_for": "typed",
    "search_web": "typed",
    "open": "addressed",
    "fetch": "addressed",
}


def is_glance(action: Action) -> bool:
    """Whether the action only looks, as a screenshot does. Such actions are left out of plans."""
    if name_of(action) in ("move", "mousemove"):
        return "x" in action.arguments and not action.control
    return bool(_GLANCES.fullmatch(name_of(action)))


def only_looks(action: Action) -> bool:
    """Whether the action changes nothing: it reads, scrolls, waits, takes a note or answers.

    Names are compared whole, since `summary` only looks and `send_summary` acts.
    """
    kinds = (is_idle, is_glance, is_read, is_aside, is_answer)
    return bool(_LOOKS.fullmatch(name_of(action))) or any(is_kind(action) for is_kind in kinds)


def is_read(action: Action) -> bool:
    use = tool_use(action)
    return use.only_looks if use else bool(_READS.fullmatch(name_of(action)))


def is_report(action: Action) -> bool:
    """Whether the agent said what the screen shows. Its arguments are that run's result."""
    return name_of(action) == "summary"


def is_aside(action: Action) -> bool:
    """Whether the agent only wrote to itself, as in a note or a sum."""
    return bool(_ASIDES.fullmatch(name_of(action))) and not action.control


def is_answer(action: Action) -> bool:
    """Whether the agent handed in its answer or said that it had finished."""
    is_last_word = bool(_ANSWERS.fullmatch(name_of(action))) and not action.control
    return is_last_word or is_message(action) or is_refusal(action)


def is_message(action: Action) -> bool:
    """Whether the agent spoke to the user, which may be its answer or a word on the way."""
    return bool(_MESSAGES.fullmatch(name_of(action))) and not action.control


def is_refusal(action: Action) -> bool:
    """Whether the agent said that the task cannot be done."""
    return name_of(action) in ("reportinfeasible", "infeasible")


def sort_of(action: Action) -> str:
    """One of "tool", "click", "type", "press", "select", "hover", "focus" and "other", or else ""."""
    name = name_of(action)
    if tool_use(action):
        return "tool"
    if re.fullmatch("select(?:option|dropdown(?:option)?)?|choose", name):
        return "select"
    return name if name in ("hover", "focus") else form_of(action)


def value_of(action: Action) -> str:
    """What was typed or chosen."""
    if sort_of(action) not in ("type", "select"):
        return ""
    value = argument(action, *TEXT_ARGUMENTS, "option", "options", "label")
    return "" if value is None else str(value)


def replaces_text(action: Action) -> bool:
    return name_of(action) in ("fill", "settext") or is_on(argument(action, "clear_current_text", "clear"))


def is_wait(action: Action) -> bool:
    return name_of(action) == "wait"


def is_blind_click(action: Action) -> bool:
    return form_of(action) == "click" and not action.control.strip()


def texts_used(action: Action) -> list[tuple[str, How]]:
    """The arguments that may hold a value, and what is done with each. "" stands for the control."""
    name, form = name_of(action), form_of(action)
    texts = [key for key, value in own_arguments(action).items() if type(value) in (str, int, float)]
    if use := tool_use(action):
        how = _HOW_TOOLS_USE.get(use.phrase, "passed")
        return [
            (key, how if str(action.arguments[key]).strip() == use.subject else "passed") for key in texts
        ]
    if form == "type":
        return [(key, "typed") for key in TEXT_ARGUMENTS if key in texts][:1]
    if form == "press":
        return [
            (key, "passed") for key in ("keys", "text") if key in texts and typed_by(action.arguments[key])
        ]
    if form == "other":
        return []
    control: list[tuple[str, How]] = [("", "clicked")] if action.control.strip() else []
    if form == "click" or is_idle(action) or is_glance(action):
        return control
    options = [key for key in texts if key in ("option", "options", "value", "text", "label")]
    if options and re.match("select|choose|pick", name):
        return [(key, "chosen") for key in options]
    values = [key for key in texts if not _IS_POSITION.fullmatch(key) and not (control and key == "id")]
    return control + [(key, "passed") for key in values]
