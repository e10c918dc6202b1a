import io
import re

import pytest
from django.core.management import CommandError

from experiences.models import AgentKey, User
from experiences.services import accounts
from tests.site.helpers import PASSWORD, command


def test_the_first_admin_link_works_once(client):
    link = accounts.make_link(None)
    form = {"username": "管理员", "password1": PASSWORD, "password2": PASSWORD}
    assert client.post(link, form).url == "/"
    assert User.objects.get().is_admin
    assert client.post(link, form | {"username": "second"}).status_code == 410


def test_a_first_admin_link_dies_when_anybody_has_an_account(client):
    link = accounts.make_link(None)
    accounts.add_user("somebody", "viewer")
    assert client.get(link).status_code == 410


def test_a_login_link_works_once(client, viewer):
    link = command("login_link", "viewer").strip()
    assert client.post(link, follow=True).context["user"] == viewer
    assert client.get(link).status_code == 410


def test_an_invited_person_chooses_a_password(as_user, admin, client):
    page = as_user(admin).post("/settings/people/", {"name": "newcomer", "role": "reviewer"})
    assert client.post(page.context["link"]).url == "/settings/password/"
    client.post("/settings/password/", {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert User.objects.get(username="newcomer").check_password(PASSWORD)


def test_guessing_locks_one_name_not_everybody(client, viewer, reviewer):
    for _ in range(5):
        client.post("/login/", {"username": "viewer", "password": "guess"})
    assert client.post("/login/", {"username": "viewer", "password": PASSWORD}).status_code == 429
    assert client.post("/login/", {"username": "reviewer", "password": PASSWORD}).status_code == 302


def test_a_deactivated_person_is_logged_out(as_user, admin, desk, reviewer):
    as_user(admin).post(f"/settings/people/{reviewer.pk}/", {"active": "no"})
    assert desk.get("/").url.startswith("/login/")


def test_the_last_admin_stays(as_user, admin):
    page = as_user(admin).post(f"/settings/people/{admin.pk}/", {"role": "viewer"}, follow=True)
    assert "last admin" in page.text
    assert User.objects.get().is_admin


def test_a_key_is_shown_once_stored_hashed_and_revocable(as_user, admin, client):
    browser = as_user(admin)
    secret = re.search(r"eb_\w{48}", browser.post("/agents/", {"name": "pc-7"}).text)[0]
    assert secret not in browser.get("/agents/").text + str(AgentKey.objects.values())

    def ask():
        headers = {"Authorization": f"Bearer {secret}"}
        return client.post("/api/v1/retrieve", {"request": "x"}, "application/json", headers=headers)

    assert ask().status_code == 200
    browser.post(f"/agents/{AgentKey.objects.get().pk}/revoke/")
    assert ask().status_code == 401


def test_add_key_prints_the_key_alone():
    assert accounts.authenticate_key(command("add_key", "pc-7")).name == "pc-7"


@pytest.mark.parametrize("piped", ["utf-8-sig", "gbk"])
def test_add_user_takes_a_password_as_powershell_pipes_it(monkeypatch, piped):
    typed = f"{PASSWORD}是我的密码"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f"{typed}\r\n".encode(piped)), "gbk"))
    command("add_user", "lead", "--role", "admin", "--password-stdin")
    assert User.objects.get().check_password(typed)
    with pytest.raises(CommandError, match="already"):
        command("add_user", "Lead", "--role", "viewer")
