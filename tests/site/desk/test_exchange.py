import html
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from experiences import exchange
from experiences.lesson import FirstStep, Lesson, Tip
from experiences.models import Experience
from experiences.readers.records import Limits
from experiences.services.desk import review, transfer
from tests.site.helpers import approved, command, draft, lesson

FULL = Lesson(
    request="冻结首行",
    wordings=["Freeze the top row"],
    kind="pitfall",
    applications=["EXCEL.EXE"],
    first_step=FirstStep(function="type", control_label="13", args={"Text": " B7\r\n", "at": [1.5, None]}),
    plan=["点击“视图”", 'Type "a\\b"\nthen\u2028Enter'],
    tips=[Tip(text="先滚动到顶部", step=2)],
)
LESSONS = [FULL, lesson()]


def jsonl(lessons):
    return "".join(exchange.to_jsonl(exchange.Entry(7, 2, item) for item in lessons))


def imported(tmp_path, data):
    path = tmp_path / "any name.txt"
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    report = transfer.import_experiences([(path, None)])
    return [item.current.lesson for item in Experience.objects.order_by("pk")], report.failed


@pytest.mark.parametrize("format", exchange.FORMATS)
def test_only_approved_text_is_exported(format, reviewer, viewer, as_user, client, tmp_path, monkeypatch):
    monkeypatch.setattr(transfer, "EXPORT_BATCH", 2)
    first, *_ = [approved(reviewer, f"已批准 {number}") for number in range(5)]
    review.edit(first, lesson("unapproved edit"), by=reviewer, seen=first.version)
    review.suspend(approved(reviewer, "unapproved now"), by=reviewer, reason="Wrong")
    draft("unapproved draft")

    text = command("export_experiences", "-", "--format", format)
    assert [text.count(f"已批准 {number}") for number in range(5)] == [1] * 5
    assert "unapproved" not in text
    file = tmp_path / f"库{exchange.FORMATS[format].suffix}"
    command("export_experiences", file)
    url, browser = f"/library/export/{format}/", as_user(viewer)
    assert url in browser.get("/library/export/").text
    assert b"".join(browser.get(url).streaming_content) == file.read_bytes() == text.encode()
    assert client.get(url).status_code == 302


def test_a_wrong_target_is_refused(desk, tmp_path):
    with pytest.raises(CommandError, match="missing"):
        command("export_experiences", tmp_path / "missing" / "a.jsonl")
    assert desk.get("/library/export/pdf/").status_code == 404


def test_lines_arrive_whole_as_drafts_and_only_once(desk, tmp_path):
    assert len(jsonl(LESSONS).splitlines()) == 2
    desk.post("/library/import/", {"file": SimpleUploadedFile("a.yaml", jsonl(LESSONS).encode())})
    arrived = Experience.objects.order_by("pk")
    assert [(item.state, item.current.lesson) for item in arrived] == [("pending", one) for one in LESSONS]
    (tmp_path / "again").write_text(jsonl(LESSONS), "utf-8")
    assert len(command("import_experiences", tmp_path / "again", "--json")["unchanged"]) == 2


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("gb18030"),
        lambda text: f"```json\n# Ours\n// Checked\n{text}```",
        lambda text: text.replace("\n", "  \r\n\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", ""),
        lambda text: text.replace("}\n", ",},\n"),
        lambda text: text.replace('"plan"', '"Plan "').replace("pitfall", "PITFALL").replace('"13"', "13"),
        lambda text: text.replace('""', "null"),
        lambda text: json.dumps([json.loads(line) for line in text.splitlines()], indent=2),
        lambda text: "\n".join(json.dumps(json.loads(line), indent="\t") for line in text.splitlines()),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(saved, tmp_path):
    assert imported(tmp_path, saved(jsonl(LESSONS))) == (LESSONS, [])


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"request": "Cut", "plan": [', "Not a whole JSON object"),
        ('{"request": oops, "first_step": {"args": {"request": "Inner"}}}', "Not a whole JSON object"),
        ("{", "Not a whole JSON object"),
        ("42", "Not a whole JSON object"),
        ('{"request": " "}', "request is missing or empty"),
        ('{"request": "a", "tip": "b"}', "tip is not a field"),
        ('{"request": "a", "kind": "trick"}', "'procedure' or 'pitfall'"),
        ('{"request": "a", "plan": ["b", {}]}', "plan.2"),
        ('{"request": "a", "format": "experience-base/2"}', "experience-base/2"),
        ('{"a":' * 200 + "1" + "}" * 200, "nested too deeply"),
    ],
    ids=range(10),
)
def test_a_bad_line_is_named_and_the_rest_arrive(bad, cause, tmp_path):
    lessons, failed = imported(tmp_path, f"{bad}\n{jsonl([FULL])}\n{bad}\n{jsonl([lesson()])}")
    assert lessons == LESSONS
    assert [failure.path.rpartition(": ")[2] for failure in failed] == ["line 1", "line 4"]
    assert cause in failed[0].reason


def test_lines_written_by_hand_need_little(tmp_path):
    assert imported(tmp_path, '{"request": "Print", "plan": ["Ctrl+P"], "tips": "Check the paper"}') == (
        [Lesson(request="Print", plan=["Ctrl+P"], tips=[Tip(text="Check the paper")])],
        [],
    )


def test_a_ufo_store_saved_as_json_is_still_read_as_one(tmp_path):
    record = {"request": "Print", "example": {"plan": ["Press Ctrl+P"]}, "Tips": "Check the paper"}
    lessons, failed = imported(tmp_path, json.dumps({"example0": record}, indent=2))
    assert ([item.tip_texts for item in lessons], failed) == ([["Check the paper"]], [])


def test_the_upload_limit_applies(tmp_path):
    (tmp_path / "a").write_text(jsonl(LESSONS), "utf-8")
    [failure] = exchange.read_jsonl(tmp_path / "a", Limits(upload_bytes=10), name="big.jsonl")
    assert (failure.path, "limit" in failure.reason) == ("big.jsonl", True)


MARKS = [*"\\`*_[]()<>#|~&!-+=.:1 \t\na中", "<b>", "&amp;", "[a](b)", "![a](b)", "```", "---", "1. ", "2) "]


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(st.sampled_from(MARKS), min_size=1, max_size=8).map("".join).map(str.strip).filter(bool))
def test_users_text_stays_text_in_markdown(text):
    def rendered(words):
        item = Lesson(request=words, plan=[words], tips=[Tip(text=words)], wordings=[words])
        markdown = "".join(exchange.to_markdown([exchange.Entry(1, 1, item)]))
        return MarkdownIt().enable(["table", "strikethrough"]).render(markdown)

    shown = html.escape(text, quote=False).replace("\n", "<br>")
    assert rendered(text) == rendered("WORDS").replace("WORDS", shown)


def test_markdown_shows_no_pitfall_as_a_plan():
    markdown = "".join(exchange.to_markdown([exchange.Entry(1, 1, FULL)]))
    assert "### What was tried, and went wrong\n\n- 点击“视图”" in markdown
    assert "### Plan" not in markdown


@pytest.mark.parametrize("plan", ["plan", "Plan"])
def test_written_lines_are_not_taken_for_ufos_because_of_their_words(tmp_path, plan):
    line = {"request": "Avoid fill", "kind": "pitfall", plan: ["Type a name, for example: [Q3]"]}
    lessons, failed = imported(tmp_path, json.dumps(line))
    assert ([(item.kind, item.plan) for item in lessons], failed) == ([("pitfall", line[plan])], [])


@pytest.mark.parametrize("change", [{"wordings": ["Lock it"]}, {"request": "Lock it"}, {"plan": ["Other"]}])
def test_vouching_does_not_bring_back_recalled_advice_in_other_words(tmp_path, reviewer, change):
    review.suspend(approved(reviewer), by=reviewer, reason="Loses work")
    (tmp_path / "again").write_text(jsonl([lesson().changed(**change), FULL]), encoding="utf-8")
    report = transfer.import_experiences([(tmp_path / "again", None)], approve_as=reviewer)
    assert [item["state"] for item in report.imported] == ["pending", "approved"]
