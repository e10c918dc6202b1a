"""The example reply that an agent gets with a lesson. It must agree with the approved plan."""

import re
from collections.abc import Iterator

from experiences.blanks import as_example, with_values
from experiences.lesson import Blank, FirstStep, Lesson, Tip
from experiences.readers.records import Action
from experiences.summarizing import Language, describe_action, language_of
from experiences.summarizing.actions import is_idle
from experiences.summarizing.phrases import say, sentences

_LANGUAGES: tuple[Language, ...] = ("en", "zh")
# A model imitates the example, so a pitfall's is a valid reply that does nothing.
_WARNING_ONLY = {
    "en": FirstStep(
        observation="This is a warning about an attempt that failed, not an example to follow.",
        thought="I should heed the tips and choose my own action from the current screen.",
        status="CONTINUE",
    ),
    "zh": FirstStep(
        observation="这是对一次失败尝试的警告，不是可以照做的示例。",
        thought="我应当留意提示，并根据当前屏幕自行选择操作。",
        status="CONTINUE",
    ),
}
_PHRASES = {
    "no_screen": {
        "en": "This example shows reviewed advice, not a recorded screen.",
        "zh": "此示例给出的是经过审核的建议，不是录制的屏幕。",
    },
    "whole_plan": {
        "en": "The plan lists every step, and none is done yet. This example leaves the action out; "
        "in my own reply I should act on the first step that is still to do, with a control on the screen.",
        "zh": "计划列出了全部步骤，目前一步都还没做。此示例省略了操作；"
        "我在自己的回复中应当使用屏幕上的控件，执行第一个尚未完成的步骤。",
    },
    "label": {
        "en": "In my own reply I should give the label that this control has on the screen.",
        "zh": "我在自己的回复中应当填写该控件在当前屏幕上的编号。",
    },
    "source": {
        "en": "Do not copy {value}: the value is different each time. Where to find it: {source}",
        "zh": "不要照抄{value}：这个值每次都不同。它的来源：{source}",
    },
    "from_request": {
        "en": "In place of {value}, use the value that the request gives.",
        "zh": "请把{value}换成请求中给出的值。",
    },
}
# An apostrophe inside a word, as in Don't Save, does not end a name.
_QUOTED = re.compile(r"'((?:[^']|(?<=\w)'(?=\w))+)'|“([^“”]+)”")
_ONLY_NAMES_A_CONTROL = (
    r"(?:(?:click(?: on)?|select|open|choose|go to|switch to) (?:the )?|点击|单击|选择|打开|切换到)"
    r"['\"“]?{}['\"”]?(?: tab| button| menu|选项卡|按钮|菜单)?[.。]?"
)


def to_follow(lesson: Lesson) -> Lesson:
    """The lesson as agents get it: the example's action and its Plan are the approved steps and no others.

    A lesson with blanks becomes one worked example. A pitfall loses its steps, which went wrong.
    """
    lesson = worked_example(lesson)
    if lesson.kind == "pitfall":
        return lesson.changed(plan=[], first_step=_WARNING_ONLY[language_of(lesson.request)])
    step = _own_example(lesson) or _from_the_plan(lesson)
    return lesson if step == lesson.first_step else lesson.changed(first_step=step)


def for_version_1(served: Lesson) -> Lesson:
    """Early UFOs do not escape typed text, so they take more characters for key codes."""
    step = served.first_step
    if step.function == "set_edit_text" and re.search("[+^%()]", str(step.args.get("text", ""))):
        return served.changed(first_step=_no_action(language_of(served.request)))
    return served


def example_is_current(lesson: Lesson) -> bool:
    """False when agents will not get the lesson's own example."""
    values = {blank.name: blank.example or "value" for blank in lesson.blanks if not blank.source}
    return lesson.kind == "procedure" and _own_example(with_values(lesson, values)) is not None


def worked_example(lesson: Lesson) -> Lesson:
    """Fill the blanks with their examples, for a store. A value that the request lacks gets a tip."""
    if not lesson.blanks:
        return lesson
    plain = as_example(lesson)
    language = language_of(plain.request)
    tips = [_tip_on(blank, language) for blank in lesson.blanks if blank.source or not blank.example]
    return plain.changed(tips=[*plain.tips, *tips])


def _tip_on(blank: Blank, language: Language) -> Tip:
    phrase = _PHRASES["source" if blank.source else "from_request"][language]
    value = say(language, "name", blank.example or blank.in_braces)
    return Tip(text=sentences(language, phrase.format(value=value, source=blank.source)))


def _own_example(lesson: Lesson) -> FirstStep | None:
    """The lesson's stored example, or None if its action is no longer the plan's first step."""
    step = lesson.first_step
    action = Action(step.function, step.args, step.control_text, step.control_label)
    if not lesson.plan or is_idle(action) or _types_key_codes(action):
        return None
    opening = lesson.plan[0]
    if not _says_all_of(opening, action, step.thought):
        if not _is_a_click_reworded(opening, action):
            return None
        language = language_of(lesson.request)
        if (words := say(language, "begin", opening)) not in step.thought:
            step = step.model_copy(update={"thought": sentences(language, step.thought, words)})
    if len(lesson.plan) > 1 and step.status.upper() in ("FINISH", "FAIL"):
        # Steps were added after it. UFO would stop here, and the comment is a closing report.
        step = step.model_copy(update={"status": "CONTINUE", "comment": ""})
    return step


def _says_all_of(opening: str, action: Action, thought: str) -> bool:
    """A drafter puts the purpose of a vague action after it in brackets, and takes it from the thought."""
    for language in _LANGUAGES:
        words = describe_action(action, language)
        purpose = opening.removeprefix(words).strip()[1:-1]
        if opening == words or (
            opening == say(language, "details", words, purpose) and _is_closing_sentence(purpose, thought)
        ):
            return True
    return False


def _is_closing_sentence(text: str, thought: str) -> bool:
    before, found, after = " ".join(thought.split()).rpartition(text or "\n")
    return bool(found) and not after.strip(".。:：") and before.rstrip()[-1:] in ".!?。！？"


def _is_a_click_reworded(opening: str, action: Action) -> bool:
    """Whether the step is a click in other words, such as "Go to the View tab" in UFO's own stores."""
    is_plain_click = describe_action(action) == describe_action(Action("click", {}, action.control))
    wording = _ONLY_NAMES_A_CONTROL.format(re.escape(action.control))
    return bool(action.control and is_plain_click and re.fullmatch(wording, opening, re.IGNORECASE))


def _types_key_codes(action: Action) -> bool:
    """Whether UFO would press keys, or drop characters, where the step shows text.

    A modifier such as `+` in `keys` is caught elsewhere, since that action no longer reads as its step.
    """
    if action.function == "keyboard_input":
        return bool(re.search(r"[Tt]ype '[^']*[ ()]", describe_action(action)))
    text = str(action.arguments.get("text", "")).removesuffix("{ENTER}")
    return action.function == "set_edit_text" and bool(re.search("[{}~]", text))


def _from_the_plan(lesson: Lesson) -> FirstStep:
    """Nothing of the old example is kept, since any of its words may speak of a deleted step."""
    language = language_of(lesson.request)
    observation = _PHRASES["no_screen"][language]
    if not lesson.plan:
        return _WARNING_ONLY[language].model_copy(update={"observation": observation})
    opening = lesson.plan[0]
    for action in _actions_naming(opening):
        if any(describe_action(action, each) == opening for each in _LANGUAGES):
            return FirstStep(
                observation=observation,
                thought=sentences(language, say(language, "begin", opening), _PHRASES["label"][language]),
                control_text=action.control,
                function=action.function,
                args=action.arguments,
                status="CONTINUE",
            )
    return _no_action(language)


def _no_action(language: Language) -> FirstStep:
    observation, thought = _PHRASES["no_screen"][language], _PHRASES["whole_plan"][language]
    return FirstStep(observation=observation, thought=thought, status="CONTINUE")


def _actions_naming(step: str) -> Iterator[Action]:
    """UFO's actions that could be meant by a step with these quoted names."""
    names = [english or chinese for english, chinese in _QUOTED.findall(step)]
    if len(names) == 1:
        for button, double in (("left", False), ("left", True), ("right", False)):
            yield Action("click_input", {"button": button, "double": double}, names[0])
    # A step shows a line break as \n and cuts long text short, so neither gives the text back.
    elif len(names) == 2 and not re.search(r"\\[nt]|…", step):
        for text, control in (names, names[::-1]):
            for ending in ("", "\n"):
                for more in ({}, {"clear_current_text": True}):
                    action = Action("set_edit_text", {"text": text + ending, **more}, control)
                    if not _types_key_codes(action):
                        yield action
