import pytest

from experiences.lesson import Lesson
from experiences.likeness import Route
from experiences.models import Experience
from experiences.readers.records import Action, EpisodeRecord, StepRecord
from experiences.services.desk import changes, same_task
from experiences.services.desk.changes import Authorship
from tests.site.helpers import summarise_all

pytestmark = pytest.mark.usefixtures("embedder")

REQUEST = "Copy the totals of March to the summary"


def written(reviewer, request, *applications):
    lesson = Lesson(request=request, applications=list(applications), plan=["Click 'Paste'"])
    return changes.create(lesson, Authorship.of_person(reviewer))


def run(request, *applications):
    steps = [StepRecord([Action("click", control="Paste")], name) for name in applications]
    return EpisodeRecord(request, steps=steps, outcome="success")


def look_alikes(record):
    return same_task.look_alikes(record, Route.of(record))


@pytest.mark.parametrize("find", [look_alikes, same_task.asking_the_same])
def test_only_the_same_set_of_applications_is_the_same_task(reviewer, find):
    one, both = written(reviewer, REQUEST, "excel"), written(reviewer, REQUEST, "excel", "word")
    assert find(run(REQUEST, "EXCEL.EXE")) == [one]
    assert find(run(REQUEST, "word", "excel")) == [both]
    assert find(run(REQUEST, "word")) == []


def test_the_closest_wording_comes_first(reviewer):
    loose = written(reviewer, "Copy the monthly totals of March to the summary", "excel")
    close = written(reviewer, "Copy the totals of April to the summary", "excel")
    assert look_alikes(run(REQUEST, "excel")) == [close, loose]


def test_an_edit_moves_an_experience_in_the_index(reviewer):
    item = written(reviewer, REQUEST, "excel")
    assert look_alikes(run(REQUEST, "excel")) == [item]
    moved = item.current.lesson.changed(applications=["word"])
    changes.propose(item, moved, Authorship.of_person(reviewer), seen=item.version)
    assert (look_alikes(run(REQUEST, "excel")), look_alikes(run(REQUEST, "word"))) == ([], [item])


def typed(agent, request, **values):
    steps = [
        {"action": "type", "control": name, "arguments": {"text": text}} for name, text in values.items()
    ]
    agent.post("sessions", request=request, steps=steps, outcome="success", app="shop", save=True)
    summarise_all()


@pytest.mark.parametrize("order", [1, -1])
def test_a_run_that_would_get_no_plan_from_a_draft_keeps_its_own(agent, order):
    runs = [
        ("Get the total weight of the last 3 delayed parcels", {"Count": "3", "State": "delayed"}),
        ("Get the sender name of the oldest lost parcel", {"Column": "sender name", "Filter": "oldest lost"}),
    ]
    for request, values in runs[::order]:
        typed(agent, request, **values)
    assert Experience.objects.in_queue().count() == 2


def test_a_run_that_typed_elsewhere_is_folded_if_the_draft_fits_its_request(agent):
    typed(agent, "Get the weight of the parcel for Ann", Search="Ann")
    typed(agent, "Get the weight of the parcel for Bob", Receiver="Bob")
    assert Experience.objects.in_queue().count() == 1
