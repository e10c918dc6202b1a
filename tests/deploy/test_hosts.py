"""PostgreSQL and S3, as several hosts use them."""

import json
import secrets

import pytest

from tests.deploy.visitors import SAMPLE, SAMPLE_IMAGES, Visitor
from tests.site.helpers import PASSWORD
from tests.test_serve import unix_only

pytestmark = unix_only


@pytest.mark.usefixtures("embedder")
def test_two_hosts_act_as_one(postgresql, bucket, processes, host):
    shared = postgresql | bucket | {"EXPERIENCE_SECRET": secrets.token_urlsafe(48)}
    hosts = one, other = host("one", **shared), host("other", **shared)
    for each in hosts:
        each.serve()  # Both find the database empty.
    for each in hosts:
        each.wait_for(each.address.answers)
    one.run("add_user", "ada", "--role", "admin", "--password-stdin", input=PASSWORD)
    key = other.run("add_key", "machine")
    agents = [processes.enter_context(Visitor(each.address.url, key)) for each in hosts]
    desks = [processes.enter_context(Visitor(each.address.url)) for each in hosts]
    assert desks[0].log_in("ada").status_code == 302
    desks[1].cookies = desks[0].cookies  # A load balancer would send this browser to either.

    [session] = agents[0].upload(SAMPLE)["imported"]
    assert len(agents[1].upload(SAMPLE)["unchanged"]) == 1
    for number in range(12):
        steps = [{"action": "click", "control": f"Button {number}"}]
        sent = {"request": "Open the map", "app": f"program-{number}", "steps": steps, "save": True}
        agents[number % 2].post("/api/v1/sessions", json=sent).raise_for_status()
    with psycopg_connection(postgresql) as database:
        summarised = "SELECT attempts FROM experiences_episode WHERE state = 'summarised'"
        one.wait_for(lambda: database.execute(summarised).rowcount == 13)
        assert database.execute(summarised).fetchall() == [(1,)] * 13
        drafts = database.execute("SELECT request, experience_id FROM experiences_revision").fetchall()
    assert len(drafts) == 13
    [(request, pk)] = [draft for draft in drafts if draft[0] != "Open the map"]
    page = f"/experiences/{pk}/"

    def served():
        return [agent.retrieve(request) for agent in agents]

    assert served() == [[], []]
    for deciding, recalling in (desks, desks[::-1]):
        assert deciding.submit(page, action="approve").status_code == 302
        assert served() == [[pk], [pk]]
        assert recalling.submit(page, action="suspend", suspend_reason="Harmful").status_code == 302
        assert served() == [[], []]
    assert all(desk.screenshot(session["id"]) in SAMPLE_IMAGES for desk in desks)
    for each in hosts:
        assert not (each.home / "files").exists() and not (each.home / "experience.sqlite3").exists()
        assert "ERROR" not in each.log.read_text(encoding="utf-8")


def psycopg_connection(postgresql):
    import psycopg

    return psycopg.connect(postgresql["DATABASE_URL"], autocommit=True)


@pytest.mark.usefixtures("embedder")
def test_backup_and_restore_move_sqlite_to_postgresql_and_s3(postgresql, bucket, processes, host, tmp_path):
    old, new = host("old"), host("new", **postgresql, **bucket)
    lesson = {"request": "打印两份文档", "plan": ["Click 'Print'"]}
    (tmp_path / "lessons.jsonl").write_text(json.dumps(lesson), encoding="utf-8")
    old.run("add_user", "ada", "--role", "admin", "--password-stdin", input=PASSWORD)
    key = old.run("add_key", "machine")
    old.run("import_sessions", SAMPLE)
    old.run("import_experiences", tmp_path / "lessons.jsonl", "--approve-as", "ada")
    old.run("backup", tmp_path / "move.backup")

    new.run("restore", tmp_path / "move.backup")
    new.serve()

    new.wait_for(new.address.answers)
    with Visitor(new.address.url, key) as agent, Visitor(new.address.url) as desk:
        assert agent.retrieve(lesson["request"]) == [1]
        assert desk.log_in("ada").status_code == 302
        assert desk.screenshot(1) in SAMPLE_IMAGES
        assert len(agent.upload(SAMPLE)["imported"]) == 0
        assert [s["id"] for s in agent.upload(SAMPLE.with_name("export-pdf"))["imported"]] == [2]
    assert not (new.home / "files").exists() and not (new.home / "experience.sqlite3").exists()
