"""Whatever is paused or waiting says why and until when, wherever it shows, and offers the way out."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from experiences.models import Episode, Event, Experience, Library, ModelCall, Session
from experiences.search import EmbeddingError
from experiences.services import budget, configuration, worker
from experiences.services.desk import drafting, review
from experiences.services.retrieval import ufo_store
from tests.fake_model import GOOD_REPLY, FakeModel, Scripted
from tests.site.helpers import approved, command, lesson, summarise_all, taught

PRICE = {"input": 1, "output": 5}
SLOW_DOWN = Scripted("slow down", status=429, headers={"Retry-After": "3600"})
WRONG_KEY = Scripted("Wrong key", status=401)


@pytest.fixture
def model(configure):
    with FakeModel() as fake:
        configure(EXPERIENCE_MODEL="small", OPENAI_BASE_URL=fake.base_url)
        yield fake


def send(agent, count, outcome="success"):
    for _ in range(count):
        app = f"app{Session.objects.count()}"
        steps = [{"action": "click", "control": "OK"}]
        agent.post("sessions", request="Do it", app=app, steps=steps, outcome=outcome)


def form_of(page, button):
    """The address and the hidden fields of the form that holds the button with this id."""
    [form] = [each for each in re.findall(r"<form.*?</form>", page.text, re.S) if f'id="{button}"' in each]
    fields = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form)
    return re.search(r'action="([^"]+)"', form)[1], dict(fields)


def press(browser, page, button, **more):
    address, fields = form_of(page, button)
    answer = browser.post(address, fields | more, follow=True)
    return " ".join(map(str, answer.context["messages"]))


@pytest.fixture
def pages(agent, desk, model, reviewer):
    """The three pages that show one waiting redraft."""
    session, item = taught(agent), Experience.objects.get()
    drafting.redraft(item, "Shorter", by=reviewer)
    return lambda: [
        desk.get(url) for url in ("/review/", session.get_absolute_url(), item.get_absolute_url())
    ]


def test_only_work_that_moves_has_a_spinner(pages):
    assert all('class="spinner"' in page.text for page in pages())


def test_a_cap_shows_on_every_page(pages, configure, as_user, admin):
    configure(EXPERIENCE_DAILY_TOKEN_CAP=1000)
    for page in [*pages(), as_user(admin).get("/settings/model/"), as_user(admin).get("/sessions/import/")]:
        assert 'class="spinner"' not in page.text
        assert "cap of 1,000 tokens is used up. Drafting resumes at midnight UTC" in page.text
        assert "EXPERIENCE_DAILY_TOKEN_CAP is set by environment" in page.text
    assert "cap of 1,000 tokens" in command("status")


def test_a_cap_from_the_settings_page_leads_an_admin_there(pages, as_user, admin):
    configuration.change({"EXPERIENCE_DAILY_TOKEN_CAP": 1000}, by=admin)
    assert "An admin can" in pages()[0].text
    assert 'href="/settings/#id_EXPERIENCE_DAILY_TOKEN_CAP"' in as_user(admin).get("/review/").text


def test_a_stopped_worker_shows_on_every_page(pages):
    Library.objects.update(worker_seen_at=timezone.now() - timedelta(minutes=5))
    for page in pages():
        assert 'class="spinner"' not in page.text
        assert "No worker is running" in page.text


@pytest.mark.parametrize("place", range(3))
def test_retry_after_shows_its_end_and_can_be_cut_short(pages, model, desk, place):
    model.replies = [SLOW_DOWN, GOOD_REPLY]
    summarise_all()
    page = pages()[place]
    assert 'class="spinner"' not in page.text
    assert f"{Episode.objects.get().run_after:%H:%M} UTC" in page.text
    assert "slow down" in page.text
    assert press(desk, page, "try-now") == "Trying 1 episode again."
    summarise_all()
    assert Episode.objects.get().state == "summarised"


def test_an_episode_that_was_never_tried_says_why_it_is_held(agent, model, desk):
    send(agent, 2)
    model.replies = [SLOW_DOWN]
    summarise_all()
    page = desk.get(Episode.objects.get(attempts=0).get_absolute_url())
    assert "slow down" in page.text and "asked for a pause" in page.text


def test_try_now_leaves_alone_what_a_worker_holds(agent, model, desk):
    send(agent, 1)
    held = drafting.claim()
    desk.post("/review/retry/", {"which": "delayed"})
    assert Episode.objects.get().lease == held.lease


@pytest.mark.parametrize("reply", [SLOW_DOWN, WRONG_KEY])
@pytest.mark.parametrize("change", [{"EXPERIENCE_MODEL": "other"}, {"OPENAI_API_KEY": "new"}])
def test_another_model_or_key_inherits_no_wait(agent, model, configure, reply, change):
    send(agent, 2)
    model.replies = [reply]
    summarise_all()
    model.replies = [GOOD_REPLY]
    summarise_all()
    assert not Experience.objects.exists()
    configure(**change)
    summarise_all()
    assert Experience.objects.count() == 2


def test_a_refusal_that_arrives_after_the_change_holds_nothing(agent, model, configure):
    send(agent, 2)
    model.replies = [lambda request: configure(EXPERIENCE_MODEL="other") or SLOW_DOWN, GOOD_REPLY]
    summarise_all()
    assert Experience.objects.count() == 2


def test_the_probes_long_rest_ends_with_its_model(agent, model, configure):
    send(agent, 1)
    model.replies = [WRONG_KEY, SLOW_DOWN, GOOD_REPLY]
    summarise_all()
    Episode.objects.update(run_after=timezone.now())
    job = worker.jobs()["retry failed"]
    job()
    job()
    assert (job.pause, len(model.requests)) == (3600, 2)
    configure(EXPERIENCE_MODEL="other")
    job()
    assert Episode.objects.awaiting_summary().exists()


def test_a_failure_says_whether_the_worker_tries_again(agent, model, desk):
    send(agent, 1)
    model.replies = [WRONG_KEY]
    summarise_all()
    urls = ["/review/", Episode.objects.get().get_absolute_url()]
    assert all(f"{Episode.objects.get().run_after:%H:%M} UTC" in desk.get(url).text for url in urls)
    Episode.objects.update(attempts=drafting.MOST_IN_ALL)
    assert all("will not try again by itself" in desk.get(url).text for url in urls)


def test_a_redraft_that_was_called_off_is_not_called_ready(pages, desk, reviewer):
    poll = re.search(r'id="redrafting"[^>]* hx-get="([^"]+)"', pages()[2].text)[1]
    headers = {"HX-Request": "true", "HX-Trigger": "redrafting"}
    Episode.objects.call_off_redrafts()
    assert "ended without a new revision" in desk.get(poll, headers=headers).text
    item = Experience.objects.get()
    review.edit(item, lesson("Edited"), by=reviewer, seen=item.version)
    assert "Revision 2 is ready" in desk.get(poll, headers=headers).text


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({}, "price is unknown"),
        ({"EXPERIENCE_MODEL": "other"}, ""),
        ({"PRICES": {"small": PRICE}}, ""),
        ({"PRICES": {"small": PRICE}, "EXPERIENCE_DAILY_COST_CAP": 2}, "cap of $2.00 is used up"),
        ({"PRICES": {"small": PRICE}, "EXPERIENCE_DAILY_COST_CAP": 0.004}, "cap of $0.004 is used up"),
    ],
)
def test_an_unpriced_call_pauses_only_while_its_model_is_in_use_and_unpriced(model, configure, change, says):
    configure(EXPERIENCE_DAILY_COST_CAP=5)
    ModelCall.objects.create(model="small", input_tokens=1000, output_tokens=200)
    configure(**change)
    said = budget.cap_reached(configuration.current())
    assert says in said and bool(says) == bool(said)


def test_a_reply_without_a_token_count_is_taken_to_cost_what_the_others_did(model, configure):
    configure(EXPERIENCE_DAILY_COST_CAP=5, PRICES={"small": PRICE})
    ModelCall.objects.create(model="small")
    assert "does not report its tokens" in budget.cap_reached(configuration.current())
    ModelCall.objects.create(model="small", input_tokens=1000, output_tokens=200, cost=2)
    assert budget.cap_reached(configuration.current()) == ""
    ModelCall.objects.create(model="small")
    assert "used up" in budget.cap_reached(configuration.current())


def test_a_backlog_can_be_sent_from_a_sessions_page(agent, model, desk, configure):
    configure(EXPERIENCE_BACKLOG_LIMIT=2)
    send(agent, 3)
    page = desk.get(Session.objects.first().get_absolute_url())
    assert 'class="spinner"' not in page.text and "3 episodes for small" in page.text
    assert press(desk, page, "release") == "3 episodes are queued for the model."


def test_a_backlog_that_cannot_be_priced_still_has_its_button(agent, model, desk, configure):
    configure(EXPERIENCE_BACKLOG_LIMIT=2, EXPERIENCE_PROMPT="missing.yaml")
    send(agent, 3)
    assert press(desk, desk.get("/review/"), "release") == "3 episodes are queued for the model."


@pytest.fixture(params=["release", "redraft-all", "retry-all", "save-all"])
def offer(request, agent, configure):
    """A button of the queue for three episodes, and the state that the episodes are offered in."""
    send(agent, 3, "failure" if request.param == "save-all" else "success")
    if request.param == "redraft-all":
        summarise_all()
    if request.param == "retry-all":
        Episode.objects.update(state="failed")
    request.getfixturevalue("model")
    configure(EXPERIENCE_BACKLOG_LIMIT=1)
    return request.param, Episode.objects.first().state


def test_a_stale_button_says_how_many_it_reached(offer, desk):
    page = desk.get("/review/")
    Episode.objects.filter(pk=Episode.objects.first().pk).update(state="skipped")
    said = press(desk, page, offer[0], save="yes")
    assert re.search(r"\b2 (episodes|drafts|sessions)", said)
    assert "Your page showed 3; the other 1 had been dealt with since." in said


def test_a_stale_button_that_reaches_nothing_says_so_and_logs_nothing(offer, desk):
    page, events = desk.get("/review/"), Event.objects.count()
    Episode.objects.update(state="skipped")
    assert press(desk, page, offer[0], save="yes").startswith("Nothing was done")
    assert Event.objects.count() == events


def test_a_stale_button_never_reaches_more_than_it_showed(offer, desk):
    older = Episode.objects.filter(pk=Episode.objects.first().pk)
    older.update(state="skipped")
    page = desk.get("/review/")
    older.update(state=offer[1])
    assert "showed 2, and there are now 3" in press(desk, page, offer[0], save="yes")
    assert set(Episode.objects.values_list("state", "released")) == {(offer[1], False)}


def test_saving_during_a_pause_says_so(agent, model, desk, configure):
    configure(EXPERIENCE_DAILY_TOKEN_CAP=1000)
    taught(agent)
    send(agent, 1, "failure")
    answer = desk.post(f"/sessions/{Session.objects.latest('pk').pk}/save/", {"save": "yes"}, follow=True)
    assert "used up" in str(next(iter(answer.context["messages"])))


def test_preparing_the_store_says_what_stops_it_and_ends(desk, reviewer, ufo_embedder, monkeypatch):
    def cannot_load(*args):
        raise EmbeddingError("The embedding model could not be loaded: no network.")

    approved(reviewer)
    page = desk.get("/library/export/ufo/?version=2")
    assert (page.status_code, "No worker is running" in page.text) == (202, True)
    again = page["Refresh"].partition("url=")[2]
    worker.jobs()["heartbeat"]()
    assert "0 of 1" in desk.get(again).text
    with monkeypatch.context() as broken, pytest.raises(EmbeddingError):
        broken.setattr(ufo_store.vectors, "for_texts", cannot_load)
        worker.jobs()["embed store"]()
    page = desk.get(again)
    assert "no network" in page.text and 'class="spinner"' not in page.text
    worker.jobs()["embed store"]()
    page = desk.get(again)
    assert "The store is ready" in page.text and Library.get().ufo_store_problem == ""
    assert desk.get(page["Refresh"].partition("url=")[2]).filename == "ufo-2-store.zip"
