"""Keys in groups, and keys that may only retrieve."""

import pytest
from django.core.management import CommandError
from django.test import Client

from experiences.models import AgentKey, Event, KeyGroup, Run, Session, Trace
from experiences.services import accounts
from tests.site.helpers import command

SESSION = {"request": "Freeze the top row", "steps": [{"action": "click", "control": "View"}]}


def test_add_key_makes_a_group_once_and_status_tells_the_machine():
    command("add_key", "one", "--group", "Finance")
    secret = command(
        "add_key", "two", "--group", " ＦＩＮＡＮＣＥ", "--group", "销售", "--retrieve-only"
    ).strip()

    status = Client().get("/api/v1/status", headers={"Authorization": f"Bearer {secret}"}).json()
    assert (status["groups"], status["retrieve_only"]) == (["Finance", "销售"], True)
    assert Event.objects.latest("pk").detail == "Created a key for two: retrieve-only, in Finance, 销售."


@pytest.mark.parametrize("name", ["", "a,b", "Everyone", "x" * 61, "Fin\u200bance"])
def test_a_bad_group_makes_no_key(name):
    with pytest.raises(CommandError, match="group"):
        command("add_key", "one", "--group", "Good", "--group", name)
    assert not (AgentKey.objects.exists() or KeyGroup.objects.exists())


def test_a_retrieve_only_key_can_report_but_store_no_session(agent, embedder):
    accounts.change_key(agent.key, groups=[], retrieve_only=True, by=None)

    refused = [agent.post("sessions", **SESSION), agent.http.post("/api/v1/sessions", {"request": "A form"})]
    refused += [agent.http.post(path, {}, "application/json") for path in ("/v1/traces", "/api/v1/traces")]
    assert [(r.status_code, b"retrieve-only" in r.content) for r in refused] == [(403, True)] * 4

    assert agent.post("plan", request="Freeze the top row", run_id="a").status_code == 200
    assert agent.post("outcomes", run_id="a", outcome="success", **SESSION).status_code == 422
    extra = {"session": SESSION, "request": "Kept?", "reason": "Kept?"}
    assert agent.post("outcomes", run_id="a", outcome="success", steps=3, **extra).status_code == 200
    assert list(Run.objects.values_list("outcome", "outcome_reason", "steps")) == [("success", "", 3)]
    assert not (Session.objects.exists() or Trace.objects.exists())


def test_an_admin_makes_and_changes_a_key_on_the_page(admin, as_user):
    browser = as_user(admin)
    refused = browser.post("/agents/", {"name": "desk-7", "new_group": "everyone", "retrieve_only": "on"})
    assert refused.status_code == 422 and 'value="desk-7"' in refused.text

    browser.post("/agents/", {"name": "desk-7", "new_group": "Finance，Sales", "retrieve_only": "on"})
    key = AgentKey.objects.get()
    assert key.terms == "retrieve-only, in Finance, Sales"

    for _ in range(2):
        browser.post(f"/agents/{key.pk}/", {"group": "Sales"})
    [event] = Event.objects.filter(detail__startswith="Changed")
    assert event.detail == "Changed the key of desk-7: in Sales. Before: retrieve-only, in Finance, Sales."

    accounts.revoke_key(key, by=admin)
    assert "cannot be changed" in browser.post(f"/agents/{key.pk}/", {}, follow=True).text
