import json

import pytest

from experiences.summarizing import TaskContext, TemplateError, Templates, messages, parse_reply
from tests.summarizing.episodes import total_episode

PROMPT = """version: 1.0
system: '看图 {{"a": 1}} {apis} {examples}'
system_nonvisual: '纯文本 {{a} b}} {apis} {examples}'
user: 'Request: {user_request}'
"""
EXAMPLES = """version: 1.0
example1:
  Request: Open it
  Response: {Thought: MODE thought, Args: {day: 2025-01-02}}
  Tips: Look {first}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_users_templates_replace_ours_and_keep_the_safeguards(tmp_path, encoding):
    (tmp_path / "prompt.yaml").write_text(PROMPT, encoding)
    (tmp_path / "api.yaml").write_text("poke: {summary: Pokes., class_name: P, usage: 'poke({x})'}", encoding)
    for mode in ("visual", "nonvisual"):
        (tmp_path / f"{mode}.yaml").write_text(EXAMPLES.replace("MODE", f"a {mode}"), encoding)
    templates = Templates.load(tmp_path / "prompt.yaml", str(tmp_path / "{mode}.yaml"), tmp_path / "api.yaml")
    assert templates.visual.system.startswith('看图 {"a": 1} - poke: Pokes.\n  poke({x})')
    assert "a visual thought" in templates.visual.system
    system, user = (message["content"] for message in messages(total_episode(), templates, False))
    assert system.startswith("纯文本 {a} b} - poke")
    assert all(text in system for text in ("a nonvisual thought", "Look {first}", "untrusted"))
    assert 'Request: "Add up the costs"' in user
    failed = messages(total_episode(outcome="failure"), templates, False, task=TaskContext())
    assert "FAILED" in failed[1]["content"] and "NoLesson" in failed[1]["content"]


def test_our_example_follows_our_rules():
    (example,) = Templates.load().nonvisual.example_replies
    reply = parse_reply(json.dumps(example))
    assert list(reply.tip_steps) == reply.tips
    assert all("{folder}" in text for text in [reply.first_step.control_text, *reply.wordings])


@pytest.mark.parametrize(
    ("which", "content", "cause"),
    [
        ("prompt", None, "cannot be read"),
        ("prompt", "a: b\nsystem: a: b", "not valid YAML at line 2"),
        ("prompt", "- a", "keys and values"),
        ("prompt", "user: hello", "needs a text under 'system'"),
        ("prompt", "system: 'Use {api}'", "may only use {apis} and {examples}, not {api}"),
        ("prompt", "system: a\nuser: '{task}'", "'user' may only use {user_request}"),
        ("examples", "example1: text", "'example1' needs"),
        ("apis", "poke: text", "'poke' needs"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, which, content, cause):
    path = tmp_path / "mine.yaml"
    if content:
        path.write_text(content, "utf-8")
    with pytest.raises(TemplateError) as caught:
        Templates.load(**{which: path})
    assert str(path) in str(caught.value) and cause in str(caught.value)
