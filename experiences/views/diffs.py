"""What changed between two texts of an experience, word by word."""

import difflib
import json
import re

from django.utils.html import format_html, format_html_join

from experiences.lesson import BLANK_NAME, Blank, Lesson

# Chinese and Japanese have no spaces, so each of their characters counts as a word. So does a whole blank.
WORD = re.compile(rf"\{{{BLANK_NAME}\}}|[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+|\s+|.")


def word_diff(old: str, new: str) -> str:
    before, after = WORD.findall(old), WORD.findall(new)
    pieces = []
    for change, i, j, k, m in difflib.SequenceMatcher(
        None, before, after, autojunk=len(before) > 2000
    ).get_opcodes():
        removed, added = "".join(before[i:j]), "".join(after[k:m])
        if change == "equal":
            pieces.append(added)
            continue
        if removed:
            pieces.append(format_html("<del>{}</del>", removed))
        if added:
            pieces.append(format_html("<ins>{}</ins>", added))
    return format_html_join("", "{}", ([piece] for piece in pieces))


def changes(old: Lesson, new: Lesson, *, brief: bool = False) -> list[tuple[str, str]]:
    """The name and the marked-up text of each part that differs. `brief` keeps to the main parts."""
    before, after = _parts(old), _parts(new)
    names = ("Request", "Plan", "Tips") if brief else after
    return [(name, word_diff(before[name], after[name])) for name in names if after[name] != before[name]]


def _parts(lesson: Lesson) -> dict[str, str]:
    example = lesson.example | {
        "Args": json.dumps(lesson.first_step.args, ensure_ascii=False, sort_keys=True)
    }
    return {
        "Request": lesson.request,
        "Kind": lesson.kind,
        "Applications": ", ".join(lesson.applications),
        "Other wordings": "\n".join(lesson.wordings),
        "Tips": "\n".join(lesson.tip_texts),
        **example,
        "Plan": "\n".join(lesson.plan),
        "Blanks": "\n".join(map(_in_words, lesson.blanks)),
    }


def _in_words(blank: Blank) -> str:
    facts = [
        f"example “{blank.example}”" if blank.example else "no example",
        "a list" if blank.is_list else "",
        f"typed in {blank.letters} case" if blank.letters else "",
        f"comes from “{blank.source}”" if blank.source else "",
    ]
    return f"{blank.in_braces}: {', '.join(filter(None, facts))}"
