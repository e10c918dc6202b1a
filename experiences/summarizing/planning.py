"""A plan for a new request, made from the experiences that were retrieved for it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from experiences.lesson import Lesson
from experiences.summarizing.client import Message, ModelClient
from experiences.summarizing.errors import ModelError, ReplyError
from experiences.summarizing.phrases import say
from experiences.summarizing.prompt import UNTRUSTED, as_data, fenced, language_rule
from experiences.summarizing.reply import by_plain_key, json_object, text_list, unnumbered
from experiences.summarizing.templates import PROMPTS, read_yaml
from experiences.summarizing.text import language_of, shorten

BUILT_IN = "built-in"


@dataclass(frozen=True)
class PlanStep:
    text: str
    # The experiences that it rests on. None means the model added it.
    sources: list[int]


@dataclass(frozen=True)
class Plan:
    steps: list[PlanStep]
    tips: list[str]
    generated_by: str
    note: str = ""


def make_plan(request: str, sources: Mapping[int, Lesson], client: ModelClient | None) -> Plan:
    """`sources` maps experience ids to lessons, the best first."""
    procedures = {
        id_: lesson for id_, lesson in sources.items() if lesson.kind == "procedure" and lesson.plan
    }
    # Added by us, so that a model cannot leave a warning out.
    warnings = [
        say(language_of(request), "warning", tip)
        for lesson in sources.values()
        if lesson.kind == "pitfall"
        for tip in lesson.tip_texts
    ]
    if not procedures:
        tips = [tip for lesson in sources.values() if lesson.kind == "procedure" for tip in lesson.tip_texts]
        return Plan([], _distinct(tips + warnings), BUILT_IN)
    best_id, best = next(iter(procedures.items()))
    steps = [PlanStep(text, [best_id]) for text in best.plan]
    built_in = Plan(steps, _distinct(best.tip_texts + warnings), BUILT_IN)
    if client is None:
        return built_in
    try:
        answer = client.ask(
            lambda _visual, budget: _messages(request, procedures, warnings, budget),
            lambda text: _parse(text, procedures),
        )
    except ModelError as error:
        return replace(built_in, note=f"The model gave no plan, so this is the closest experience's. {error}")
    steps, tips = answer.value
    return Plan(steps, _distinct(tips + warnings), answer.model)


def _distinct(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(texts))


def _messages(
    request: str, procedures: Mapping[int, Lesson], warnings: list[str], budget: int
) -> list[Message]:
    lines: list[str] = []
    for id_, lesson in procedures.items():
        line = as_data({"Id": id_, "Request": lesson.request, "Tips": lesson.tip_texts, "Plan": lesson.plan})
        if lines and sum(map(len, lines)) + len(line) > budget:
            break
        lines.append(shorten(line, budget))
    if warnings:
        lines.append(shorten(as_data({"Warnings": warnings}), budget // 4))
    system = read_yaml(PROMPTS / "plan.yaml")["system"]
    user = f"{fenced(lines)}\n\nThe new request: {as_data(request)}\n\n{language_rule(request)}"
    return [{"role": "system", "content": f"{system}\n\n{UNTRUSTED}"}, {"role": "user", "content": user}]


def _parse(text: str, procedures: Mapping[int, Lesson]) -> tuple[list[PlanStep], list[str]]:
    fields, _ = json_object(text)
    items = fields.get("steps")
    if not isinstance(items, list) or not items:
        raise ReplyError("Steps must be a list with at least one step")
    return [_step(item, procedures) for item in items], text_list(fields, "Tips")


def _step(item: Any, procedures: Mapping[int, Lesson]) -> PlanStep:
    fields = by_plain_key(item) if isinstance(item, dict) else {"text": item}
    text, cited = fields.get("text"), fields.get("sources")
    if not isinstance(text, str) or not unnumbered(text).strip(".…"):
        raise ReplyError("each step needs a Text")
    named = {str(id_).strip("# ") for id_ in (cited if isinstance(cited, list) else [cited])}
    return PlanStep(unnumbered(text), [id_ for id_ in procedures if str(id_) in named])
