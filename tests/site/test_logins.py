import re

import pytest
from django.test import Client

from experiences.management.processes import Address
from experiences.management.welcome import welcome
from experiences.models import User
from experiences.services import accounts, demo
from experiences.services.errors import Refused
from tests.site.helpers import PASSWORD


def log_in(name, password=PASSWORD):
    return Client().post("/login/", {"username": name, "password": password}, follow=True)


@pytest.mark.parametrize(("name", "typed"), [("Ada", "aDA"), ("Änne", "änne"), ("иван", "Иван")])
def test_a_name_is_case_blind_everywhere(name, typed):
    user = accounts.add_user(name, "viewer", PASSWORD)
    assert log_in(typed).context["user"] == accounts.user_named(typed) == user
    with pytest.raises(Refused, match="already"):
        accounts.add_user(typed, "viewer")


def test_stored_names_that_differ_in_case_each_keep_their_login():
    users = [User.objects.create_user(name, password=PASSWORD) for name in ("Änne", "änne")]
    assert [log_in(user.username).context["user"] for user in users] == users


@pytest.mark.parametrize("name", ["viewer", "nobody"])
def test_a_change_of_case_buys_no_more_guesses(viewer, name):
    for place in range(5):
        log_in(name[:place] + name[place:].capitalize(), "guess")
    assert log_in(name).status_code == log_in(name.upper()).status_code == 429


@pytest.mark.parametrize("is_demo", [False, True])
def test_a_link_asks_somebody_who_forgot_for_a_new_password(client, viewer, settings, is_demo):
    settings.DEMO = is_demo
    page = client.post(accounts.make_link(viewer), follow=True)
    assert "Choose a new password" in page.text
    client.post(page.request["PATH_INFO"], dict.fromkeys(["new_password1", "new_password2"], "a new secret"))
    assert log_in("viewer", "a new secret").context["user"] == viewer


def test_the_demos_user_logs_in_again_with_the_printed_password(settings, monkeypatch, client):
    settings.DEMO = True
    user = accounts.add_user("demo", "admin")
    monkeypatch.setattr(demo, "load", lambda: user)

    def printed():
        return re.search(r"and the password (.+)", welcome(Address("127.0.0.1", 8000)))[1]

    password = printed()
    assert printed() == password
    assert log_in("demo", password).context["user"] == user
    assert "This is the demo" in client.get("/login/").text
    user.set_password(PASSWORD)
    assert (printed(), user.check_password(PASSWORD)) == ("that you chose", True)
