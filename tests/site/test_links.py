"""What uses up a one-time link, and what ends links and browser sessions."""

from datetime import timedelta

import pytest
from django.contrib.auth.management.commands import changepassword
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from experiences.management.processes import Address
from experiences.management.welcome import welcome
from experiences.models import LoginLink, User
from experiences.services import accounts, demo
from tests.site.helpers import PASSWORD

PEOPLE = "/settings/people/"
NEW_PASSWORD = dict.fromkeys(["new_password1", "new_password2"], "a new secret")


def is_logged_in(browser):
    return browser.get("/settings/password/").status_code == 200


def works(link):
    browser = Client()
    return (browser.get(link).status_code, browser.post(link).status_code) == (200, 302)


def set_active(person, active, admin):
    accounts.change_user(User.objects.get(pk=person.pk), role=person.role, active=active, by=admin)


def test_only_a_press_on_its_page_uses_a_link_up(viewer):
    link, preview = accounts.make_link(viewer), Client(enforce_csrf_checks=True)
    assert preview.head(link).status_code == 200
    page = preview.get(link)
    assert "Log in as viewer" in page.text
    assert preview.post(link).status_code == 403
    assert not is_logged_in(preview)

    assert preview.post(link, {"csrfmiddlewaretoken": page.context["csrf_token"]}).status_code == 302
    assert is_logged_in(preview)
    assert Client().post(link).status_code == 410


def test_a_new_link_ends_that_persons_older_ones_alone(viewer, reviewer):
    links = [accounts.make_link(person) for person in (viewer, reviewer, viewer)]
    assert [works(link) for link in links] == [False, True, True]


def test_a_new_link_for_the_first_admin_ends_the_older_one(client):
    links = [accounts.make_link(None) for _ in range(2)]
    assert [client.get(link).status_code for link in links] == [410, 200]


def test_a_new_password_ends_a_link(as_user, viewer):
    link = accounts.make_link(viewer)
    as_user(viewer).post("/settings/password/", NEW_PASSWORD | {"old_password": PASSWORD})
    assert not works(link)


def test_so_does_djangos_own_command(viewer, monkeypatch):
    link = accounts.make_link(viewer)
    monkeypatch.setattr(changepassword.getpass, "getpass", lambda prompt: "a new secret")
    call_command("changepassword", "viewer")
    assert not works(link)


def test_the_demos_first_link_outlives_the_password_that_is_made_with_it(settings, monkeypatch):
    settings.DEMO = True
    user = accounts.add_user("demo", "admin")
    monkeypatch.setattr(demo, "load", lambda: user)
    assert works(welcome(Address("127.0.0.1", 8000)).split()[-1])


def test_reactivation_revives_no_link_and_no_browser_session(as_user, viewer, admin):
    link, browser = accounts.make_link(viewer), as_user(viewer)
    set_active(viewer, False, admin)
    set_active(viewer, True, admin)
    assert not works(link)
    assert not is_logged_in(browser)
    browser.post("/login/", {"username": "viewer", "password": PASSWORD})
    assert is_logged_in(browser)


def test_nor_those_of_somebody_whom_an_earlier_release_deactivated(as_user, viewer, admin):
    link, browser = accounts.make_link(viewer), as_user(viewer)
    User.objects.filter(pk=viewer.pk).update(is_active=False)
    set_active(viewer, True, admin)
    assert not works(link)
    assert not is_logged_in(browser)


def test_a_change_of_role_ends_nothing(as_user, viewer, admin):
    link, browser = accounts.make_link(viewer), as_user(viewer)
    accounts.change_user(viewer, role="reviewer", active=True, by=admin)
    assert is_logged_in(browser)
    assert works(link)


@pytest.fixture
def invitation(as_user, admin):
    """The link, and the press of Withdraw on the page that showed it."""
    browser = as_user(admin)
    page = browser.post(PEOPLE, {"name": "newcomer", "role": "reviewer"})
    row = LoginLink.objects.get()
    assert f'name="withdraw" value="{row.pk}"' in page.text

    def withdraw():
        return browser.post(
            f"{PEOPLE}{row.user_id}/link/", {"withdraw": row.pk}, follow=True, headers={"Referer": PEOPLE}
        ).text

    return page.context["link"], withdraw


def test_an_admin_withdraws_an_invitation(invitation):
    link, withdraw = invitation
    page = withdraw()
    assert "is withdrawn" in page and "Withdraw link" not in page
    assert not works(link)


def test_withdrawing_too_late_says_so(invitation):
    link, withdraw = invitation
    assert works(link)
    assert "has been used" in withdraw()


def test_a_stale_page_does_not_withdraw_a_newer_link(invitation):
    newer = accounts.make_link(accounts.user_named("newcomer"))
    assert "Nothing was done" in invitation[1]()
    assert works(newer)


def test_an_expired_link_is_not_offered_for_withdrawal(invitation, as_user, admin):
    LoginLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert "Withdraw link" not in as_user(admin).get(PEOPLE).text
