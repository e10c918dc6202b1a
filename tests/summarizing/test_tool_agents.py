import pytest

from experiences.readers.records import Action, EpisodeRecord, StepRecord
from experiences.summarizing.actions import describe_action
from experiences.summarizing.builtin import draft_builtin
from experiences.summarizing.episodes import actions_of


def shell(command, error="", thought=""):
    return StepRecord([Action("bash", {"command": command}, error=error)], thought=thought)


def draft(*steps):
    return draft_builtin(EpisodeRecord("Build the site", steps=list(steps)))


@pytest.mark.parametrize(
    ("function", "arguments", "text"),
    [
        ("mcp__box__box_run", {"command": "make", "timeout": 9}, "Run `make`"),
        ("bash", {"command": "cat > a.py << 'EOF'\nprint(1)\nEOF"}, "Write a.py"),
        ("execute_code", {"code": "import os\nos.sync()"}, "Run a script"),
        ("str_replace_editor", {"command": "view", "path": "a.py"}, "Read a.py"),
        ("go_to_url", {"url": "https://example.com"}, "Open https://example.com"),
        ("scroll", {"scroll_y": 300}, "Scroll down"),
        ("scroll", {"amount": -3}, "Scroll down"),
        ("scroll", {"scroll_direction": "up", "amount": -3}, "Scroll up"),
        ("press", {"keys": "tab", "presses": 3}, "Press Tab (3 times)"),
        ("press", {"keys": ["tab", "enter"]}, "Press Tab, then press Enter"),
        ("send_note", {"to": "team", "body": "line\n" * 50}, "Send note (to: 'team', body: …)"),
    ],
)
def test_tool_calls_in_words(function, arguments, text):
    assert describe_action(Action(function, arguments)) == text


def test_a_long_run_keeps_what_changed_things():
    looks = [shell(f"cat page{number}.md") for number in range(30)]
    lesson = draft(*looks, shell("cat a > b"), shell("make"), *looks, shell("make"))
    assert lesson.plan == ["Run `cat page0.md`", "Run `cat page1.md`", "Run `cat a > b`", "Run `make`"]


def test_a_long_run_on_a_screen_keeps_every_step():
    steps = [StepRecord([Action("click", control=name)]) for name in ["Next", "Agree"] * 10]
    assert len(draft(StepRecord([Action("screenshot")]), *steps).plan) == 20


def test_each_cause_of_a_failed_command_is_one_tip():
    lesson = draft(
        shell("make", "Exit code 2: /opt/site is read-only"),
        shell("make", "Exit code 2: /var/site is read-only", "It needs another folder."),
        shell("make", "Exit code 2: no rule"),
        shell("make all"),
    )
    assert [tip.step for tip in lesson.tips] == [1, 3]
    assert lesson.tips[0].text == (
        "This step failed: Run `make` (Exit code 2: /opt/site is read-only). "
        "The agent noted: It needs another folder."
    )


def test_a_click_at_a_point_is_named_by_the_thought():
    named, vague = (
        StepRecord([Action("left_click", {"x": 1, "y": 2})], thought=thought)
        for thought in ('I will click "Publish" to finish.', "The dialog is in the way. Dismiss it.")
    )
    assert draft(named, vague).plan == ["Click 'Publish'", "Click the point (1, 2) (Dismiss it)"]
    assert [action.control for action in actions_of(named)] == ["Publish"]
