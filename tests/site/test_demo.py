from django.db.models import F

from experiences.models import AgentKey, Alarm, Decision, Event, Experience, Exposure, Session, Step
from experiences.services import demo
from experiences.services.desk import review
from experiences.services.feedback import trial_results
from tests.site.helpers import summarise_all


def test_the_printed_question_is_answered_and_the_tours_only_after_approval(embedder, agent):
    user = demo.load()
    assert "slide numbers" in agent.retrieve(demo.ANSWERED_QUESTION)[0]["request"]
    assert agent.retrieve(demo.TOUR_QUESTION) == []
    lesson, _ = demo.tour_lesson()
    review.approve(lesson, by=user, seen=lesson.version)
    assert sorted(agent.retrieve(demo.TOUR_QUESTION)[0]["values"].values()) == ["Monday", "Thursday"]


def test_the_demo_loads_once_with_something_at_every_stage(embedder):
    demo.load()
    sessions, waiting = Session.objects.count(), Experience.objects.in_queue().count()
    demo.load()
    assert (Session.objects.count(), Experience.objects.in_queue().count()) == (sessions, waiting)
    assert sessions >= 12
    assert waiting >= 4
    assert Experience.objects.approved().count() >= 5
    assert Session.objects.awaiting_answer().exists()
    sights = demo.sights()
    assert trial_results.result_of(sights["trial"].trial).answer == "better"
    followed = sights["not_followed"].exposures.order_by("pk").values_list("was_followed", flat=True)
    assert list(followed) == [True] * 2 + [False] * 4
    assert "Click 'Document Parts'" in sights["not_followed"].head.lesson.plan
    assert set(sights["for_a_group"].exposures.values_list("run__key__groups__name", flat=True)) == {
        "Finance"
    }
    assert Experience.objects.filter(head__kind="pitfall").exists()
    assert not Step.objects.filter(screenshot=None).exclude(episode__session__format="plain").exists()
    summarise_all()
    assert "Freeze" in str(Experience.objects.in_queue().get(session_count=2))
    assert "Close the workbook" in str(Alarm.objects.open().get().experience)
    assert sum(path.stat().st_size for path in demo.SESSIONS.rglob("*")) < 4_000_000
    assert_its_dates_agree()


def assert_its_dates_agree():
    times = list(Event.objects.order_by("pk").values_list("created_at", flat=True))
    assert times == sorted(times)
    logged = Event.objects.filter(verb__in=["approved", "rejected"]).values_list("revision", "created_at")
    assert set(logged) == set(Decision.objects.values_list("revision", "created_at"))
    assert not Decision.objects.filter(created_at__lt=F("revision__created_at")).exists()
    assert not Exposure.objects.filter(created_at__lt=F("revision__decisions__created_at")).exists()


def test_printing_the_terminals_key_again_is_no_contact():
    assert demo.terminal_key() == demo.terminal_key()
    assert AgentKey.objects.get().last_seen_at is None
