import json

from django.utils.http import urlencode

from experiences.models import Experience
from experiences.services.desk import review
from tests.site.helpers import approved, draft, form_data, lesson


def press(client, item, action, **changes):
    body = urlencode(form_data(item, action=action, **changes), doseq=True)
    return client.post(item.get_absolute_url(), body, content_type="application/x-www-form-urlencoded")


def steps(count):
    return [f"Click '按钮 {number}'" for number in range(count)]


def test_a_plan_of_2000_steps_is_shown_as_rows_and_saved(desk):
    item = draft(plan=steps(2000))
    rows = (
        desk.get(item.get_absolute_url()).text.partition('class="editable numbered"')[2].partition("</ol>")[0]
    )
    assert rows.count('<textarea name="plan"') == 2000
    press(desk, item, "save", plan=[*steps(1999), "Save"])
    assert Experience.objects.get().current.lesson.plan == [*steps(1999), "Save"]


def test_a_page_opened_before_an_upgrade_keeps_the_end_of_its_plan(desk):
    item = draft(plan=steps(30))
    assert press(desk, item, "approve", plan=steps(20), plan_rest="[1").status_code == 400
    press(desk, item, "approve", plan=steps(20), plan_rest=json.dumps(steps(30)[20:]))
    assert Experience.objects.get().live == item.current


def test_suspending_saves_the_edit_that_came_with_it(desk, reviewer):
    press(desk, approved(reviewer), "suspend", suspend_reason="Wrong", tip=["Mine"])
    item = Experience.objects.get()
    assert (item.state, item.current.lesson.tip_texts) == ("suspended", ["Mine"])


def test_a_stale_page_still_suspends_but_saves_no_edit(desk, reviewer, admin):
    item = approved(reviewer)
    review.edit(item, lesson(tips=["Theirs"]), by=admin, seen=item.version)
    page = press(desk, item, "suspend", suspend_reason="Wrong", tip=["Mine"])
    assert page.status_code == 409
    assert "Suspended. Agents no longer get it." in page.text and "Mine" in page.text
    item = Experience.objects.get()
    assert (item.state, item.current.lesson.tip_texts) == ("suspended", ["Theirs"])


def test_text_that_cannot_be_saved_does_not_stop_a_suspension(desk, reviewer):
    press(desk, approved(reviewer), "suspend", suspend_reason="Wrong", args="{")
    item = Experience.objects.get()
    assert (item.state, item.current.number) == ("suspended", 1)
