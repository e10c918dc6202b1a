"""Every way by which a text enters the library."""

import json
import re

import pytest
from django.core.management import CommandError
from django.urls import reverse

from experiences.models import Experience, Revision, Suggestion
from experiences.services.desk import review, transfer, wordings
from tests.site.helpers import approved, command, draft, form_data, import_folder, summarise_all

pytestmark = pytest.mark.usefixtures("embedder")

SECRET = "plum-77"
PLAN = [f"Type '{SECRET}' into 'Password'", "Click 'Sign in'"]
MASKED_PLAN = ["Type '<password>' into 'Password'", "Click 'Sign in'"]


def fresh(item):
    return Experience.objects.get(pk=item.pk)


def stored():
    return str([*Revision.objects.values_list("content"), *Suggestion.objects.values_list("text")])


@pytest.mark.parametrize("attributes", [{"placeholder": "••••••••"}, {"aria-label": "Leyniorð"}, {}])
def test_a_browsers_password_field_is_known_by_its_type(tmp_path, attributes):
    element = {"node_name": "INPUT", "attributes": {"type": "password"} | attributes}
    steps = [({"input": {"index": 2, "text": SECRET}}, element), ({"done": {"text": "Done"}}, None)]
    history = [
        {
            "model_output": {"action": [action]},
            "result": [{"is_done": "done" in action, "success": True}],
            "state": {"url": "https://shop.example/", "interacted_element": [target]},
            "state_message": "<user_request>Sign in to the shop</user_request>",
        }
        for action, target in steps
    ]
    (path := tmp_path / "history.json").write_text(json.dumps({"history": history}))
    import_folder(path, save=True)
    summarise_all()
    assert "<password>" in stored()
    assert SECRET not in stored()


def test_should_have_found_this_masks_and_says_so(desk, reviewer):
    item = approved(reviewer)
    typed = {"experience": item.pk, "wording": f"Lock the header, password {SECRET}"}
    assert "seemed to hold a password" in desk.post("/try/should-find/", typed, follow=True).text
    item = wordings.accept(Suggestion.objects.get(), by=reviewer)
    assert item.live.lesson.wordings == ["Lock the header, password <password>"]
    assert SECRET not in stored()


def test_a_suggestion_that_was_stored_unmasked_is_not_served(reviewer):
    item = approved(reviewer)
    item = wordings.accept(item.suggestions.create(text="Mail josé@example.com"), by=reviewer)
    assert (item.live.lesson.wordings, item.current.lesson.wordings) == ([], ["Mail <email>"])


def test_an_import_is_masked_and_known_again(tmp_path, reviewer):
    approved(reviewer, "Sign in", plan=PLAN)
    (path := tmp_path / "library.jsonl").write_text("".join(transfer.export_experiences("jsonl")))
    assert str(transfer.import_experiences([(path, None)])) == "0 imported, 1 unchanged, 0 failed"

    path.write_text(path.read_text().replace(SECRET, "other-88"))
    report = transfer.import_experiences([(path, None)], approve_as=reviewer)
    assert report.imported[0]["masked"] == "a password"
    assert Experience.objects.get(pk=report.imported[0]["id"]).live.lesson.plan == MASKED_PLAN
    assert "other-88" not in stored()
    assert len(transfer.import_experiences([(path, None)]).unchanged) == 1
    path.write_text("".join(transfer.export_experiences("jsonl")))
    assert len(transfer.import_experiences([(path, None)]).unchanged) == 2


@pytest.mark.parametrize("is_saved_first", [False, True])
def test_the_editor_warns_before_approving_and_changes_nothing(desk, is_saved_first):
    item = draft()
    if is_saved_first:
        desk.post(item.get_absolute_url(), form_data(item, action="save", plan=PLAN))
    data = form_data(fresh(item), action="approve", plan=PLAN)
    page = desk.post(item.get_absolute_url(), data)
    assert "seems to hold a secret" in page.text
    assert "looks like a password" in page.text
    assert fresh(item).live is None
    receipt = re.search(r'name="warned" value="([^"]+)"', page.text)[1]
    desk.post(item.get_absolute_url(), data | {"warned": receipt})
    assert fresh(item).live.lesson.plan == PLAN


def test_approving_many_leaves_a_secret_out(desk, reviewer, configure):
    configure(EXPERIENCE_MASK_PATTERNS={"staff": r"E\d{6}"})
    held = [draft("Sign in", plan=PLAN), draft("Look up E123456")]
    clean = draft()
    shown = [f"{item.pk}:{item.version}" for item in [*held, clean]]
    page = desk.post(reverse("decide-many"), {"action": "approve", "item": shown}, follow=True)
    assert "Approved 1. Left 2 with a warning" in page.text
    result = command("approve", "--all", "--flagged", "--as", reviewer.username, "--json")
    assert (result["approved"], {row["id"] for row in result["left"]}) == ([], {item.pk for item in held})
    assert SECRET not in str(result)
    with pytest.raises(CommandError, match="a password"):
        command("approve", held[0].pk, "--as", reviewer.username)
    command("approve", held[0].pk, "--with-secrets", "--as", reviewer.username)
    assert fresh(held[0]).live.lesson.plan == PLAN


def test_a_scan_proposes_and_only_a_person_changes_what_is_served(admin, reviewer, as_user):
    leaky, kept = approved(reviewer, "Sign in", plan=PLAN), approved(reviewer, "Mail desk@example.com")
    clean = approved(reviewer)
    clean.suggestions.create(text=f"password: {SECRET}")

    def scan(*options):
        result = command("scan_secrets", "--as", admin.username, "--json", *options)
        return [[row["id"] for row in result[name]] for name in ("proposed", "waiting", "kept")]

    before = stored()
    assert scan("--dry-run") == [[leaky.pk, kept.pk], [], []]
    assert stored() == before
    assert "proposed for 2" in as_user(admin).post("/library/scan-secrets/", follow=True).text
    leaky, kept = fresh(leaky), fresh(kept)
    assert (leaky.live.lesson.plan, leaky.current.lesson.plan) == (PLAN, MASKED_PLAN)
    assert (fresh(clean).version, Suggestion.objects.get().text) == (clean.version, "password: <password>")

    review.reject(kept, by=reviewer, seen=kept.version, reason="A shared mailbox")
    assert scan() == [[], [leaky.pk], [kept.pk]]
    assert review.approve(leaky, by=reviewer, seen=leaky.version).live.lesson.plan == MASKED_PLAN
    assert scan() == [[], [], [kept.pk]]
    with pytest.raises(CommandError):
        command("scan_secrets", "--as", reviewer.username)
