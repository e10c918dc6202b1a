import pytest

from experiences.models import Episode, Session
from tests.site.helpers import import_folder
from tests.ufo_logs import write_run


@pytest.mark.parametrize(
    ("policy", "verdict", "answer", "summarised"),
    [
        ("auto", "yes", None, True),
        ("auto", "no", None, False),
        ("auto", None, None, False),
        ("always", "no", None, True),
        ("ask", "yes", None, False),
        ("always_not", "yes", None, False),
        ("always_not", "no", True, True),
        ("always", "yes", False, False),
    ],
)
def test_an_answer_beats_the_policy(tmp_path, configure, policy, verdict, answer, summarised):
    configure(SAVE_EXPERIENCE=policy)
    import_folder(write_run(tmp_path / "task", verdict=verdict), save=answer)
    assert Episode.objects.awaiting_summary().exists() == summarised


def test_the_review_page_counts_explains_and_saves_only_those_it_counted(tmp_path, desk):
    for name in ("one", "two"):
        import_folder(write_run(tmp_path / name, request=name, verdict="no"))
    page = desk.get("/review/")
    assert "2 sessions wait" in page.text
    assert "SAVE_EXPERIENCE is auto" in page.text
    import_folder(write_run(tmp_path / "late", request="late", verdict="no"))
    desk.post("/review/save-waiting/", {"save": "yes", "newest": page.context["unanswered"]["newest"]})
    assert Episode.objects.awaiting_summary().count() == 2
    assert Session.objects.awaiting_answer().get().request == "late"


def test_dont_save_survives_the_agent_sending_it_again(tmp_path, desk, agent):
    folder = write_run(tmp_path / "task", verdict="no")
    pk = agent.upload(folder).json()["imported"][0]["id"]
    desk.post(f"/sessions/{pk}/save/", {"save": "no"})
    agent.upload(folder, save="true")
    assert (Episode.objects.get().state, Session.objects.awaiting_answer().count()) == ("unsaved", 0)
    desk.post(f"/sessions/{pk}/save/", {"save": "yes"})
    assert Episode.objects.get().state == "waiting"


def test_an_agent_can_change_its_own_answer(tmp_path, agent):
    folder = write_run(tmp_path / "task")
    agent.upload(folder, save="false")
    assert agent.upload(folder, save="true").json()["updated"]
    assert Episode.objects.get().state == "waiting"
