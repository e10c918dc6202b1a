import pytest
from django.http import QueryDict
from django.utils.html import escape
from django.utils.http import urlencode

from experiences.lesson import Blank, FirstStep
from experiences.models import Event, Experience, Retrieval, Revision
from experiences.services.desk import review
from experiences.views import blank_rows
from experiences.views.lesson_form import LessonForm
from tests.site.helpers import approved, draft, form_data, lesson, summarise_all, with_blanks

MARKED = '<mark class="blank">{old text}</mark>'
ASKED = 'Replace every "cat" with "dog"'
NO_BLANK_FIELDS = dict.fromkeys([blank_rows.MARKER, *blank_rows.FIELDS], ())


def press(client, item, action, **changes):
    return client.post(item.get_absolute_url(), form_data(item, action=action, **changes))


def ask_editor(client, what, item, **changes):
    url = f"/editor/{what}/?experience={item.pk}"
    return client.post(url, form_data(item, **changes), headers={"HX-Request": "true"})


def stored(item):
    return Experience.objects.get(pk=item.pk)


def test_every_part_of_a_blank_goes_through_the_form_unchanged():
    blanks = [
        Blank(name="收件人", example="甲、乙\n和丙", is_list=True),
        Blank(name="total", source="the cell\nunder {Sum}", letters="upper"),
        Blank(name="password", example="<password>"),
    ]
    shown = lesson(blanks=blanks)
    form = LessonForm(shown, QueryDict(urlencode(LessonForm(shown).typed_fields).replace("%0A", "%0D%0A")))
    assert form.is_valid()
    assert form.lesson == shown


def test_a_post_without_blank_fields_keeps_the_blanks_and_an_empty_section_drops_them(desk):
    item = draft(**with_blanks())
    press(desk, item, "save", tip=["Mind the case."], **NO_BLANK_FIELDS)
    assert stored(item).current.lesson == lesson(**with_blanks(tips=["Mind the case."]))
    press(desk, stored(item), "save", **NO_BLANK_FIELDS | {"blanks_shown": "yes"})
    assert stored(item).current.lesson.blanks == []


def test_names_that_the_browser_has_not_applied_are_changed_everywhere_at_once(desk):
    item = draft(**with_blanks())
    press(desk, item, "save", blank_name=["new text", "old text"])
    text = stored(item).current.lesson
    assert text.request == 'Replace every "{new text}" with "{old text}"'
    assert text.first_step.args == {"text": "{new text}"}
    assert (text.blanks[0].name, text.blanks[0].example) == ("new text", "Room 2")


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"blank_name": ["a{b}", "new text"]}, "“a{b}” cannot be a blank&#x27;s name"),
        ({"blank_name": ["", "new text"]}, "A blank has no name"),
        ({"blank_name": ["new text", "new text"]}, "Two blanks are called “new text”"),
        ({"blank_letters": ["title", ""]}, "must be upper, lower or left empty"),
    ],
)
@pytest.mark.parametrize("action", ["save", "approve"])
def test_a_bad_blank_is_refused_and_nothing_typed_is_lost(desk, action, changes, said):
    item = draft(**with_blanks())
    page = press(desk, item, action, tip=["我的提示"], blank_source=["the title bar", ""], **changes)
    assert page.status_code == 422
    for text in (said, "我的提示", "the title bar", 'name="blank_in_text" value="old text"'):
        assert text in page.text
    assert stored(item).version == item.version


def test_a_conflict_keeps_my_blanks_and_shows_theirs(desk, admin):
    item = draft(**with_blanks())
    theirs = [Blank(name="old text", example="Hall"), item.current.lesson.blanks[1]]
    review.edit(item, item.current.lesson.changed(blanks=theirs), by=admin, seen=item.version)
    page = press(desk, item, "save", blank_example=["Room 2", "Attic"])
    assert page.status_code == 409
    assert [row.example for row in page.context["form"].blanks] == ["Hall", "Attic"]
    assert "<ins>Hall</ins>" in dict(page.context["their_changes"])["Blanks"]
    assert "<ins>Hall</ins>" in desk.get(item.get_absolute_url()).text


def test_a_conflict_shows_the_new_text_to_one_who_typed_nothing(desk, admin):
    item = draft()
    review.edit(item, lesson(**with_blanks()), by=admin, seen=item.version)
    page = press(desk, item, "approve")
    assert page.status_code == 409
    assert page.context["form"].text == lesson(**with_blanks())


def test_a_blank_shows_the_values_of_its_runs(desk, agent, embedder):
    for city in ("Oslo", "北京"):
        steps = [{"action": "type", "control": "City", "arguments": {"text": city}}]
        agent.post(
            "sessions", request=f'Show the weather in "{city}"', app="maps", outcome="success", steps=steps
        )
        summarise_all()
    page = desk.get(Experience.objects.in_queue().get().get_absolute_url())
    assert "In its runs: <q>Oslo</q>, <q>北京</q>" in page.text


def test_write_one_takes_blanks(desk):
    typed = QueryDict(urlencode(LessonForm(lesson(**with_blanks())).typed_fields))
    desk.post("/experiences/new/", dict(typed.lists()))
    assert Experience.objects.get().current.lesson == lesson(**with_blanks())


def test_lists_and_titles_mark_blanks_and_no_other_braces(desk):
    item = draft(**with_blanks(tips=["Press {ENTER} after <b>{old text}</b>"]))
    for url in ("/review/", "/library/?state=all", "/review/activity/", item.get_absolute_url()):
        assert MARKED in desk.get(url).text, url
    assert f"Press {{ENTER}} after &lt;b&gt;{MARKED}&lt;/b&gt;" in desk.get("/review/").text


def test_turning_a_list_back_gives_a_step_for_each_item_and_saves_nothing(desk):
    blanks = [Blank(name="boxes", example="a and b", is_list=True, letters="upper"), Blank(name="tab")]
    item = draft("Tick {boxes} on {tab}", plan=["Click '{tab}'", "Click '{boxes}'"], blanks=blanks)
    fields = QueryDict(urlencode(ask_editor(desk, "turn-back", item, turn_back=0).json()["fields"]))
    assert fields["request"] == "Tick a and b on {tab}"
    assert fields.getlist("plan") == ["Click '{tab}'", "Click 'A'", "Click 'B'"]
    assert fields.getlist("blank_name") == ["tab"]
    assert "has no example" in ask_editor(desk, "turn-back", item, turn_back=1).json()["detail"]
    assert ask_editor(desk, "turn-back", item, turn_back=2).status_code == 422
    assert stored(item).version == item.version


def test_an_approval_whose_edits_bring_a_problem_needs_a_second_press(desk):
    item = draft(**with_blanks())
    plan = [*item.current.lesson.plan, "Type '{file name}' into 'Name'"]
    page = press(desk, item, "approve", plan=plan)
    assert page.status_code == 422
    assert "{file name}" in page.context["checks"].new_problems[0]
    assert page.context["form"].plan == plan
    warned = page.context["warned"]
    assert press(desk, item, "approve", plan=plan, warned=warned, applications="").status_code == 422
    assert stored(item).state == "pending"
    press(desk, item, "approve", plan=plan, warned=warned)
    assert stored(item).live.lesson.plan == plan


def test_a_problem_that_the_page_showed_does_not_stop_an_approval(desk):
    item = draft(**with_blanks(app=""))
    assert "application" in desk.get(item.get_absolute_url()).context["checks"].problems[0]
    press(desk, item, "approve", tip=["Mind the case."])
    assert stored(item).state == "approved"


def test_the_queue_points_out_a_draft_with_a_blank_that_nothing_fills(desk):
    draft(**with_blanks())
    draft(**with_blanks(request="Replace the words"))
    assert desk.get("/review/").text.count("Check its blanks") == 1


def test_a_blank_that_was_edited_out_is_dropped_with_a_note_and_stops_no_approval(desk):
    item = draft(**with_blanks())
    edits = {"request": 'Find every "{old text}"', "plan": item.current.lesson.plan[::2]}
    assert (
        "{new text} is not used anywhere, so saving drops it."
        in ask_editor(desk, "check", item, **edits).text
    )
    press(desk, item, "approve", **edits)
    assert [blank.name for blank in stored(item).live.lesson.blanks] == ["old text"]


def test_a_check_tells_of_the_typed_text(desk):
    item = draft(**with_blanks())
    assert "notice" not in ask_editor(desk, "check", item).text
    assert "{new text}" in ask_editor(desk, "check", item, request='Replace "{old text}"').text
    assert "This is not JSON" in ask_editor(desk, "check", item, args="{").text
    outdated = "Agents will not get this example"
    assert outdated in ask_editor(desk, "check", item, plan=item.current.lesson.plan[1:]).text
    assert outdated not in desk.get(draft(first_step=FirstStep()).get_absolute_url()).text


def test_the_preview_fills_unsaved_text_and_records_nothing(desk, embedder):
    item = draft(**with_blanks())
    before = [model.objects.count() for model in (Revision, Event, Retrieval)]
    value = "<script>{new text}</script>"
    asked, tip = f'Replace every "{value}" with "狗"', ["Look for {new text} afterwards."]
    page = ask_editor(desk, "preview", item, asked=asked, tip=tip)
    assert f'<mark class="value" title="old text">{escape(value)}</mark>' in page.text
    assert "Look for 狗 afterwards." in page.context["prompt"]
    assert "<script>" not in page.text
    assert before == [model.objects.count() for model in (Revision, Event, Retrieval)]


def test_a_viewer_previews_the_shown_text_and_is_told_why_it_is_not_served(as_user, viewer, embedder):
    client, url = as_user(viewer), f"/editor/preview/?experience={draft(**with_blanks()).pk}"
    assert ">dog</mark>" in client.post(url, {"asked": ASKED}).text
    page = client.post(url, {"asked": "Book a flight to Oslo"})
    assert escape(page.context["preview"].reason) in page.text
    assert "Replace all" not in page.text
    assert "the limit is" in client.post(url, {"asked": "x" * 100_000}).text
    assert client.post(url, {"asked": ASKED, "ufo_version": 9}).status_code == 400


def stored_without_blanks(reviewer):
    return approved(reviewer, 'Search for "otters"', plan=["Type 'otters' into 'Search'", "Click 'Go'"])


def test_proposing_blanks_approves_nothing_and_drops_no_edit(desk, reviewer):
    item = stored_without_blanks(reviewer)
    assert "Save or drop your edits" in press(desk, item, "propose", tip=["Mine"]).text
    press(desk, item, "propose")
    assert [blank.example for blank in stored(item).current.lesson.blanks] == ["otters"]
    assert stored(item).live == item.live
    assert press(desk, item, "propose").status_code == 409
    assert press(desk, approved(reviewer), "propose").status_code == 422


def test_proposing_blanks_for_all_says_how_many(desk, reviewer):
    item, _ = stored_without_blanks(reviewer), approved(reviewer)
    assert "Proposed blanks for 1 experience." in desk.post("/library/propose-blanks/", follow=True).text
    assert "nothing was proposed" in desk.post("/library/propose-blanks/", follow=True).text
    assert list(Experience.objects.in_queue()) == [item]
    assert stored(item).live == item.live


@pytest.mark.parametrize("url", ["/try/", "/try/plan/"])
def test_try_a_request_marks_values_and_says_what_is_missing(desk, reviewer, embedder, url):
    approved(reviewer, **with_blanks())
    whole = desk.get(url, {"q": ASKED}).text
    for text in (">cat</mark>", "Notepad.exe", "Complete"):
        assert text in whole
    assert "Room 2" not in whole
    partial = desk.get(url, {"q": f"{ASKED}, then book a flight to Oslo"}).text
    for text in (">dog</mark>", "Not complete", "No step covers:</strong> <q>book a flight to Oslo"):
        assert text in partial
    assert "No step covers" in desk.get(url, {"q": "Book a flight to Oslo"}).text


def test_try_a_request_marks_an_open_blank(desk, reviewer, embedder):
    blanks = [Blank(name="total", source="the last row")]
    approved(reviewer, "Write down the total", plan=["Type '{total}' into 'Page'"], blanks=blanks)
    page = desk.get("/try/", {"q": "Write down the total"}).text
    assert '<mark class="open" title="Left open">{total}</mark>' in page
    assert "the last row" in page


def test_try_a_request_never_shows_a_pitfall_as_steps(desk, reviewer, embedder):
    approved(reviewer, kind="pitfall", plan=["Click 'Split'"], tips=["Splitting does not freeze."])
    page = desk.get("/try/", {"q": "Freeze the top row"}).text
    assert "Splitting does not freeze." in page
    assert "Split&#x27;" not in page


def test_try_a_request_names_an_opposite_as_another_task(desk, reviewer, embedder):
    approved(reviewer, "Turn on Bluetooth")
    page = desk.get("/try/", {"q": "Turn off Bluetooth"})
    assert "Another task" in page.text
    assert escape(page.context["misses"][0].detail) in page.text
