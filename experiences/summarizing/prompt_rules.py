"""The rules that are added to every template. A prompt holds only those that fit its run."""

from typing import Literal

from experiences.readers.records import EpisodeRecord
from experiences.summarizing.episodes import is_cut_off, is_infeasible, kind_of
from experiences.summarizing.fence import UNTRUSTED
from experiences.summarizing.task_context import Decline, TaskContext

Ending = Literal["succeeded", "not judged", "rightly given up", "failed", "cut off"]

STANDING_RULES = "\n".join(
    [
        UNTRUSTED,
        "The record gives one run step by step. An action with an Error did not work, unless it only timed "
        "out and the next step shows its effect. AgentsPlan is what the agent meant to do next, which may "
        "never have happened. Route is the run in short, with step numbers; a program made it, so check it "
        "against the steps.",
        "Write for the next task of this kind, which has other values, and for an agent that never saw this "
        "run: do not mention the record, a verdict or a score. Keep the names of controls and commands, but "
        "no element ids, generated names or coordinates in Plan and Tips: say what the thing is. Nowhere "
        "give this run's answer or the data that it found. Of shell, file and web tools, give only the calls "
        "that matter, in a dozen steps at most; quote short commands, and say what longer code does.",
        "A name in braces that the record lists under Blanks stands for a value that is filled from the next "
        "request. Write the blank wherever its value would go, in Args and in every wording too. Names in "
        "capitals, such as {ENTER}, are keys. A step that holds a list is repeated for each item, so write "
        "it once; where the record says to repeat the last steps, keep that step in those words, with the "
        "right number.",
        "If your lesson needs another value that the next task changes, make a blank of it and add the key "
        '"Blanks": a list of objects with "Name" (without braces), "Value" (its exact text in this run) and '
        '"Source" ("" if that text stands in the request, and otherwise where the agent gets it). The '
        "task's own verb, a direction such as on or off, and the menus and buttons that every such task uses "
        "are never blanks. A blank's value is replaced wherever you write it, so never quote it as an "
        "example. The next request is split at the fixed words, so values that stand side by side in the "
        "request make one blank.",
        "Names in angle brackets, such as <password> or <email>, stand for values that were removed. "
        "Leave them exactly as they are, and never guess a value or copy one from a screenshot.",
        'End a tip that comes from one numbered step with that number, as in "[step 3]".',
        "The rules after the record say what this run calls for, and they come before the general ones. "
        "Reply with one JSON object.",
    ]
)
REVIEWER = (
    "The person who reviews this draft asks for the following. It is not part of the record, "
    "and you can trust it: do as it says, and keep the form of the reply."
)

_SHORTEST = (
    "The plan is the shortest route that the record supports and that would work for other values too. "
    "Leave out detours, repeats, actions that failed and edits that were undone, but no step that the result "
    "needs. If the task asks a question, end with where to read the answer."
)
_PLAN_FOR: dict[Ending, str] = {
    "succeeded": f"This run succeeded. {_SHORTEST}",
    "not judged": f"Nobody judged this run, so claim no more than its steps show. {_SHORTEST}",
    "rightly given up": (
        "The agent gave up, and the verdict says that this was right: the task cannot be done as asked. "
        "The plan lists what was checked, without repeats."
    ),
    "failed": (
        "This run FAILED, whatever the agent claimed. The plan lists what was tried, without repeats. "
        "Blame no step without evidence, and suggest no remedy that nothing in the record points to."
    ),
    "cut off": (
        "This run was CUT OFF before its end, so nobody knows whether its route works. The plan lists only "
        "what was done, without detours or repeats."
    ),
}
_WARNING = "The lesson is a warning, and agents get its tips without the plan, so each must stand alone."
_TIPS_FOR: dict[Ending, str] = {
    "rightly given up": (
        f"{_WARNING} The first says what cannot be done and under which condition, since other values may "
        "make the task possible."
    ),
    "failed": (
        f"{_WARNING} The first says what was tried and why it failed: the Verdict's reason if it gives one, "
        "or else what the steps show to be wrong or missing, or else that the cause is not known. Others say "
        "what to check first."
    ),
    "cut off": (
        f"{_WARNING} The first says that an earlier attempt was left unfinished, where it stopped and what "
        "was still to do."
    ),
}
_OTHER_RUNS = (
    "Each OtherRun is a run of the same task with its own values, which must stay out of the lesson. "
    "Its Route may omit its answer. Write one lesson for all the runs, and do not speak of them by number "
    "or order."
)
_OTHER_SUCCESSES = (
    "Take steps from another success where its way is shorter or surer. A step that worked only because the "
    "item happened to be in view is less sure than a search or a filter."
)
_DIFFERENCE = (
    "Where a failed run parted from the successes, give a tip that says what the successes did there and it "
    "did not. If it went the same way, or differs only as its request does or in reporting, its answer may "
    "simply have been wrong: give no tip for it."
)
_SAME_TASK = (
    "ApprovedLesson is for this same task, and agents already get it. Your tips will be added to it, so give "
    "only those that it lacks and that would keep an agent who follows it from going wrong, or else an empty "
    "list. Put no blanks in them. Still give the whole plan."
)
_NEAREST = (
    "ApprovedLesson is the nearest lesson that agents already get, and may be for another task. Yours must "
    "stand without it, so take no step, tip or blank from it."
)
_NO_WARNING = "Its plan is known to work for its own request, so never warn against that plan."
_DECLINES: dict[Decline, str] = {
    "nothing_new": (
        "ApprovedLesson as it stands would serve this very request, and the record shows no shorter route "
        "and no tip that would change what an agent does"
    ),
    "machine": (
        "the record shows that the run was stopped by a fault of that machine or that moment, such as a "
        "missing device or a network outage, which another agent would not meet"
    ),
}


def ending_of(episode: EpisodeRecord) -> Ending:
    """One word for how the run ended, so that no two parts of a prompt can disagree about it."""
    if is_cut_off(episode):
        return "cut off"
    if is_infeasible(episode):
        return "rightly given up"
    if kind_of(episode) == "pitfall":
        return "failed"
    return "succeeded" if episode.outcome == "success" else "not judged"


def declines_for(episode: EpisodeRecord, task: TaskContext) -> list[Decline]:
    """The reasons for writing no lesson that could be true of this run."""
    possible: dict[Decline, bool] = {
        "nothing_new": task.approved is not None,
        "machine": ending_of(episode) in ("failed", "cut off"),
    }
    return [reason for reason, can_be in possible.items() if can_be and not task.must_draft]


def rules_for(episode: EpisodeRecord, task: TaskContext) -> str:
    ending = ending_of(episode)
    rules = [_PLAN_FOR[ending]]
    if ending in _TIPS_FOR and not task.adds_to_approved:
        rules.append(_TIPS_FOR[ending])
    if task.other_runs:
        outcomes = {run.outcome for run in task.other_runs}
        can_borrow = ending not in _TIPS_FOR and "success" in outcomes
        has_success = ending == "succeeded" or "success" in outcomes
        can_compare = has_success and (ending == "failed" or "failure" in outcomes)
        rules.append(" ".join([_OTHER_RUNS, *[_OTHER_SUCCESSES] * can_borrow, *[_DIFFERENCE] * can_compare]))
    if task.approved:
        rule = _SAME_TASK if task.is_same_task else _NEAREST
        rules.append(f"{rule} {_NO_WARNING}" if task.approved.kind == "procedure" else rule)
    rules += [
        f"If {_DECLINES[reason]}, write no lesson. Reply only "
        f'{{"NoLesson": "{reason}", "Why": "one sentence"}}.'
        for reason in declines_for(episode, task)
    ]
    return "\n".join(rules)
