from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from experiences.models import Experience, Exposure, Retrieval, Screenshot, Served, Session
from experiences.services.desk import drafting, review
from experiences.services.intake import files, retention
from experiences.services.retrieval import runs
from tests.site.helpers import approved, import_folder
from tests.ufo_logs import write_run


@pytest.fixture
def sent(tmp_path):
    def send(request, save=False, days_ago=31):
        before = list(Screenshot.objects.values_list("pk", flat=True))
        report = import_folder(write_run(tmp_path / request, request=request), save=save)
        Screenshot.objects.exclude(pk__in=before).update(sent_at=timezone.now() - timedelta(days=days_ago))
        return Session.objects.get(pk=report.imported[0]["id"])

    return send


def pictures(session):
    episode = session.episodes.get()
    shown = [*(step.screenshot for step in episode.steps.all()), episode.final_screenshot]
    return len([screenshot.read() for screenshot in shown if screenshot])


def stored(home):
    return sorted(path.parent.parent.name for path in (home / "files").glob("[st]*/*/*"))


def test_old_screenshots_expire_unless_an_experience_rests_on_them(sent, configure, reviewer, monkeypatch):
    monkeypatch.setattr(retention, "SCREENSHOTS_AT_ONCE", 2)
    configure(EXPERIENCE_SCREENSHOT_DAYS=30)
    sessions = {name: sent(name, save=True) for name in ("approved", "pending", "rejected", "suspended")}
    while drafting.summarise_next(fold=False):
        pass
    item = {name: Experience.objects.get(head__episode__session=s) for name, s in sessions.items()}
    for name in ("approved", "suspended"):
        review.approve(item[name], by=reviewer, seen=item[name].version)
    review.suspend(item["suspended"], by=reviewer, reason="Harmful")
    review.reject(item["rejected"], by=reviewer, seen=item["rejected"].version, reason="Wrong")
    sessions |= {
        "unsaved": sent("unsaved"),
        "young": sent("young", days_ago=29),
        "waiting": sent("w", save=True),
    }

    assert sum(retention.sweep()) == 9

    left = {name: pictures(session) for name, session in sessions.items()}
    assert left == dict(approved=3, pending=3, young=3, waiting=3, rejected=0, suspended=0, unsaved=0)  # noqa: C408
    assert Screenshot.objects.count() == 12


def test_the_page_says_that_it_expired_and_its_files_are_gone(sent, configure, desk, home, tmp_path):
    session = sent("old")
    files.thumbnail_of(Screenshot.objects.first())
    assert list(retention.sweep()) == []
    assert stored(home) == ["screenshots"] * 3 + ["thumbnails"]

    configure(EXPERIENCE_SCREENSHOT_DAYS=30)
    job = retention.Sweeper()
    for _ in range(3):
        job()

    assert stored(home) == []
    assert "screenshot expired and was deleted" in desk.get(session.get_absolute_url()).text
    assert [step.screenshot for step in session.episodes.get().to_record().steps] == [None, None]
    bare = import_folder(write_run(tmp_path / "bare", screenshots=False)).imported[0]["id"]
    assert "No screenshot came with this step" in desk.get(f"/sessions/{bare}/").text


def test_age_counts_from_the_last_session_that_brought_it(sent, configure, tmp_path):
    configure(EXPERIENCE_SCREENSHOT_DAYS=30)
    session = sent("same screens")
    assert import_folder(write_run(tmp_path / "again", "C", request="same screens")).imported
    assert list(retention.sweep()) == []
    assert pictures(session) == 3


def test_an_import_loses_nothing_to_a_sweep_in_its_middle(sent, configure, tmp_path, monkeypatch):
    configure(EXPERIENCE_SCREENSHOT_DAYS=30)
    sent("same screens")
    swept = []
    monkeypatch.setattr(runs, "infer_shown", lambda record: swept.extend(retention.sweep()))
    report = import_folder(write_run(tmp_path / "again", "C", request="same screens"))
    assert swept == [3]
    assert pictures(Session.objects.get(pk=report.imported[0]["id"])) == 3


def test_a_deletion_that_failed_is_finished_by_the_next_sweep(sent, configure, home, monkeypatch):
    configure(EXPERIENCE_SCREENSHOT_DAYS=30)
    sent("old")

    def refuse(name):
        raise OSError("The bucket is away")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="away"):
        patch.setattr(default_storage, "delete", refuse)
        list(retention.sweep())
    configure(EXPERIENCE_SCREENSHOT_DAYS=0)
    assert sum(retention.sweep()) == 3
    assert stored(home) == []


def test_old_retrievals_go_and_exposures_stay(agent, reviewer, desk, monkeypatch):
    monkeypatch.setattr(retention, "RETRIEVALS_AT_ONCE", 2)
    item = approved(reviewer)
    for days in (89, 91, 92, 400):
        pk = runs.record(agent.key, f"run-{days}", f"Asked {days} days ago", "", [(item.live, 0.9)]).pk
        Retrieval.objects.filter(pk=pk).update(created_at=timezone.now() - timedelta(days=days))

    assert list(retention.sweep()) == [2, 1]

    assert Served.objects.get().retrieval == Retrieval.objects.get(request="Asked 89 days ago")
    assert Exposure.objects.count() == 4
    assert "All 4 runs" in desk.get(item.get_absolute_url()).text
