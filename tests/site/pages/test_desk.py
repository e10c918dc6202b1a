import csv
import io
from datetime import timedelta

import pytest
from django.utils import timezone

from experiences.models import Episode, Experience, ModelCall, Revision
from experiences.services.desk import changes, queue, review
from experiences.services.desk.changes import Authorship
from experiences.services.errors import Refused
from tests.fake_model import GOOD_REPLY, FakeModel
from tests.site.helpers import Agent, approved, command, draft, form_data, lesson, summarise_all, taught

RISKY = ["Then delete the backup folder."]
PRICES = {"openai/small": {"input": 1, "output": 5}}


@pytest.fixture
def model(configure):
    with FakeModel() as fake:
        configure(EXPERIENCE_MODEL="small", OPENAI_BASE_URL=fake.base_url)
        yield fake


def send(agent, count, **fields):
    for number in range(count):
        steps = [{"action": "click", "control": "OK"}]
        agent.post("sessions", request="Do it", app=f"app{number}", steps=steps, **fields)


def test_a_claim_keeps_others_away_until_it_runs_out(reviewer, admin):
    first, second = draft("One"), draft("Two")
    assert (queue.claim_next(reviewer), queue.claim_next(admin)) == (first, second)
    assert queue.claim_next(admin, second) is None
    Experience.objects.update(claimed_until=timezone.now() - timedelta(seconds=1))
    assert queue.claim_next(admin, second) == first


def test_bulk_approval_is_bound_to_the_revisions_shown_and_leaves_flagged_ones(desk, admin):
    clean, edited, flagged = draft("Clean"), draft("Edited"), draft("Flagged", tips=RISKY)
    shown = [f"{item.pk}:{item.version}" for item in (clean, edited, flagged)]
    review.edit(edited, lesson("Changed"), by=admin, seen=edited.version)
    page = desk.post("/review/decide/", {"item": shown, "action": "approve"}, follow=True).text
    assert list(Experience.objects.approved()) == [clean]
    assert "Approved 1. Left 1 that had changed" in page


def test_flagged_text_can_need_two_reviewers_and_an_edit_starts_again(reviewer, admin, configure):
    configure(EXPERIENCE_SECOND_REVIEWER=True)
    assert approved(reviewer).state == "approved"
    item = approved(reviewer, tips=RISKY)
    assert (item.state, queue.claim_next(reviewer)) == ("pending", None)
    with pytest.raises(Refused, match="second reviewer"):
        review.approve(item, by=reviewer, seen=item.version)
    item = review.approve(item, by=admin, seen=item.version, edited=lesson(tips=[*RISKY, "And more."]))
    assert item.state == "pending"
    assert review.approve(item, by=reviewer, seen=item.version).state == "approved"


def test_undo_goes_back_to_the_text_served_before(reviewer, admin):
    item = approved(reviewer)
    first = reviewer.decisions.get()
    review.approve(item, by=reviewer, seen=item.version, edited=lesson(tips=["New"]))
    for decision, by in ((first, reviewer), (reviewer.decisions.latest("pk"), admin)):
        with pytest.raises(Refused):
            review.undo(decision, by=by)
    item = review.undo(reviewer.decisions.latest("pk"), by=reviewer)
    assert (item.state, item.live.number, item.head.number) == ("approved", 1, 2)
    assert item in Experience.objects.in_queue()


def test_history_shows_words_changed_and_restoring_needs_approval(desk, reviewer):
    item = approved(reviewer, tips=["先保存文件"])
    item = review.approve(item, by=reviewer, seen=item.version, edited=lesson(tips=["先关闭文件"]))
    assert "先<del>保存</del><ins>关闭</ins>文件" in desk.get(item.get_absolute_url()).text
    desk.post(f"/experiences/{item.pk}/restore/", {"number": 1, "version": item.version})
    item.refresh_from_db()
    assert (item.live.number, item.head.number, item.head.lesson.tip_texts) == (2, 3, ["先保存文件"])


def test_one_written_by_hand_is_a_draft(desk, reviewer):
    desk.post("/experiences/new/", form_data(draft(), request="By hand"))
    item = Experience.objects.in_queue().get(head__request="By hand")
    assert item.current.author == reviewer


def test_the_activity_log_filters_and_its_csv_holds_no_formula(desk, reviewer):
    item = approved(reviewer, "=HYPERLINK(1)")
    desk.post(f"/experiences/{item.pk}/comment/", {"text": '@同意, "yes"\nreally'})
    text = desk.get("/review/activity.csv", {"actor": "reviewer", "since": "2020-01-01"}).getvalue()
    rows = list(csv.DictReader(io.StringIO(text.decode("utf-8-sig"))))
    assert [row["what"] for row in rows] == ["commented", "approved"]
    assert (rows[0]["request"], rows[0]["detail"]) == ("'=HYPERLINK(1)", '\'@同意, "yes"\nreally')


def test_secrets_reach_neither_the_model_nor_the_draft(agent, model, configure):
    configure(EXPERIENCE_MASK_PATTERNS={"staff": r"S-\d{5}"})
    model.replies = [GOOD_REPLY | {"Tips": ["Write to read.off@example.com"]}]
    steps = [{"action": "type", "control": "Password", "arguments": {"text": "hunter2!x"}}]
    agent.post("sessions", request="Log S-12345 in as li@example.com", steps=steps, outcome="success")
    summarise_all()
    everything = model.requests[0].text + str(Experience.objects.get().current.content)
    assert [s for s in ("hunter2!x", "S-12345", "li@example.com", "read.off@") if s in everything] == []


def test_a_redraft_follows_the_instruction_and_arrives_as_a_revision(agent, desk, model):
    taught(agent)
    item = Experience.objects.get()
    model.replies = [GOOD_REPLY | {"Tips": ["Shorter."]}]
    desk.post(f"/experiences/{item.pk}/redraft/", {"instruction": "Keep it brief"})
    assert "writing it again" in desk.get(item.get_absolute_url()).text
    summarise_all()
    item.refresh_from_db()
    assert "Keep it brief" in model.requests[-1].text
    assert (item.current.number, item.current.lesson.tip_texts) == (2, ["Shorter."])


def test_a_backlog_waits_until_a_person_has_seen_its_cost(agent, desk, model, configure):
    configure(EXPERIENCE_BACKLOG_LIMIT=2, PRICES=PRICES)
    send(agent, 3, outcome="success")
    assert "3 episodes for small" in command("worker", "--drain")
    held = desk.get("/review/").context["held"]
    assert (model.requests, held.episodes, held.cost > 0) == ([], 3, True)
    desk.post("/review/release/", {"newest": held.newest})
    summarise_all()
    assert len(model.requests) == 3


def test_saving_in_bulk_shows_an_unknown_price_as_unknown(agent, desk, model):
    send(agent, 2)
    assert "at an unknown price" in desk.get("/review/").text


@pytest.mark.parametrize(
    ("settings_", "says"),
    [
        ({"EXPERIENCE_DAILY_TOKEN_CAP": 1000}, "1,000 tokens"),
        ({"EXPERIENCE_DAILY_COST_CAP": 1.5, "PRICES": PRICES}, "$1.50"),
        ({"EXPERIENCE_DAILY_COST_CAP": 1.5}, "price is unknown"),
    ],
)
def test_a_daily_cap_pauses_drafting_until_the_next_day(agent, desk, model, configure, settings_, says):
    configure(**settings_)
    send(agent, 2, outcome="success")
    summarise_all()
    assert (len(model.requests), Episode.objects.awaiting_summary().count()) == (1, 1)
    assert says in desk.get("/review/").text
    ModelCall.objects.update(created_at=timezone.now() - timedelta(days=1))
    summarise_all()
    assert len(model.requests) == 2


def test_the_activity_log_tells_a_person_from_a_key_or_model_of_that_name(desk, reviewer):
    taught(Agent(reviewer.username), save=False)
    changes.create(lesson(), Authorship(Revision.Origin.MODEL, model=reviewer.username))
    assert {event.actor for event in desk.get("/review/activity/").context["page"]} >= {
        "key reviewer",
        "model reviewer",
    }
    assert not desk.get("/review/activity/", {"actor": "reviewer"}).context["page"]
