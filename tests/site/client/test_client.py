import io
import zipfile
from threading import Event

import pytest
from experience_client import Client, ClientError, ServerError, Unreachable, connection, packing, transport
from experience_client.cli import main
from openai.types.chat import ChatCompletionMessage

from experiences.models import Run, Session
from tests import ufo_logs
from tests.site.helpers import approved, import_folder


def test_retrieve_plan_and_outcome(api, serving, reviewer):
    item = approved(reviewer)

    found = api.retrieve("Freeze the top row", app="excel", run_id="运行")
    assert [(experience.id, experience.tips) for experience in found] == [
        (item.pk, ["Scroll to the top first."])
    ]
    nothing = api.retrieve("Freeze the top row", app="winword")
    assert not nothing and nothing.reason and nothing.retrieval_id != found.retrieval_id
    assert api.plan("Freeze the top row").steps[0].sources == [item.pk]
    api.report_outcome("运行", "failure", steps=3, source="checker")
    assert (Run.objects.get().outcome, Run.objects.get().outcome_source) == ("failure", "checker")


def test_upload_takes_a_dict_a_folder_or_a_file(api, tmp_path):
    plain = {"request": "打印", "steps": [{"action": "click"}]}
    assert api.upload(plain, run_id="r", save=False).imported[0].request == "打印"
    assert (Session.objects.get().run.name, Session.objects.get().save_answer) == ("r", False)

    folder = ufo_logs.write_run(tmp_path / "logs" / "任务")
    assert len(api.upload(folder, save=False).imported) == 1
    assert Session.objects.get(name="任务").save_answer is False
    assert len(api.upload(folder.parent).unchanged) == 1

    (tmp_path / "笔记.txt").write_text("no session", "utf-8")
    with pytest.raises(ServerError, match=r"笔记\.txt"):
        api.upload("笔记.txt")
    with pytest.raises(ClientError, match="cannot be read"):
        api.upload("missing")


@pytest.mark.parametrize("generation", "ABC")
def test_a_zip_leaves_out_only_what_the_server_does_not_read(generation, api, agent, tmp_path):
    folder = ufo_logs.write_run(tmp_path / "task", generation)
    (folder / "action_step2.png").rename(folder / "action_step2_annotated.png")
    for name in ("action_step1_concat.png", "action_step1_annotated.png", "desktop_final.png", "output.md"):
        (folder / name).write_bytes(ufo_logs.png(name))
    packed = io.BytesIO()
    packing.pack_tree(folder, packed)

    archive = zipfile.ZipFile(packed)
    names = {name.removeprefix("task/") for name in archive.namelist() if "_final" not in name}
    assert names == {
        "response.log",
        "request.log",
        "evaluation.log",
        "action_step1.png",
        "action_step2_annotated.png",
    }
    assert "task/desktop_final.png" not in archive.namelist()
    assert b"base64" not in archive.read("task/request.log")
    assert api.upload(folder).imported[0].warnings == []
    assert len(import_folder(folder, key=agent.key).unchanged) == 1


def test_images_are_removed_wherever_a_chunk_ends():
    text = b'{"a": "data:image/png;base64,' + b"QUJD+/" * 20 + b'==", "b": ["data:image/jpeg;base64,QQ"]}\r\n'
    for size in range(1, len(text) + 1):
        chunks = [text[start : start + size] for start in range(0, len(text), size)]
        assert (
            b"".join(packing.without_images(chunks))
            == b'{"a": "[image removed]", "b": ["[image removed]"]}\r\n'
        )


def test_a_redirect_is_not_followed(fake_server):
    elsewhere, reached = fake_server(lambda handler: handler.reply(200))
    url, _ = fake_server(lambda handler: handler.reply(302, headers=[("Location", elsewhere)]))
    with pytest.raises(ServerError, match=f"redirects to {elsewhere}"):
        Client(url, "key").status()
    assert reached == []


def test_the_deadline_covers_an_answer_that_trickles_in(fake_server):
    over = Event()

    def trickle(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while not over.wait(0.01):
            handler.wfile.write(b" ")

    with pytest.raises(Unreachable, match="within"):
        Client(fake_server(trickle)[0], "key", timeout=0.2).retrieve("Print")
    over.set()


@pytest.mark.parametrize("body", [b"<html>Log in</html>", b"[]", b'{"experiences": 1}'])
def test_another_kind_of_server_is_named_as_such(body, fake_server):
    url, _ = fake_server(lambda handler: handler.reply(200, body))
    with pytest.raises(Unreachable, match="not as an Experience Base"):
        Client(url, "key").retrieve("Print")


def test_a_proxy_is_used_only_beyond_the_local_network(api, fake_server, monkeypatch):
    proxy, seen = fake_server(lambda handler: handler.reply(502))
    monkeypatch.setenv("http_proxy", proxy)
    assert (api.status().key, seen) == ("machine-1", [])

    for address, expected in {
        "192.168.1.20": None,
        "100.64.0.7": None,
        "fd00::1": None,
        "8.8.8.8": proxy,
    }.items():
        monkeypatch.setattr(
            "socket.getaddrinfo", lambda *args, address=address: [(0, 0, 0, "", (address, 0))]
        )
        assert transport.proxy_for("http://library.example") == expected


def test_a_failing_proxy_is_named(fake_server, closed_url, monkeypatch):
    proxy, _ = fake_server(lambda handler: handler.reply(502))
    monkeypatch.setattr(transport, "proxy_for", lambda url: proxy.replace("//", "//me:secret@"))
    with pytest.raises(ServerError, match=r"through the proxy 127\.0\.0\.1"):
        Client(closed_url, "key").status()


def test_connect_remembers_only_what_works(live_server, agent, monkeypatch, capsys):
    assert main(["connect", live_server.url, "wrong"]) == 1
    assert "key is missing, wrong or revoked" in capsys.readouterr().err
    assert not connection.path().exists()

    assert main(["connect", live_server.url.removeprefix("http://") + "/", f'"{agent.secret}" ']) == 0
    assert Client().status().key == "machine-1"

    monkeypatch.setenv("EXPERIENCE_URL", "http://other.example")
    with pytest.raises(ClientError, match=r"no key for http://other\.example"):
        Client()
    monkeypatch.setenv("EXPERIENCE_KEY", "other")
    assert (Client().url, Client().key) == ("http://other.example", "other")


@pytest.mark.parametrize(("url", "key"), [("", "k"), ("ftp://a", "k"), ("http://a:b", "k"), ("a", "钥匙")])
def test_bad_settings_are_refused(url, key):
    with pytest.raises(ClientError):
        Client(url, key)


@pytest.mark.parametrize("beside_ufo", [False, True])
def test_a_zip_keeps_the_files_of_other_formats(beside_ufo, tmp_path):
    folder = tmp_path / "chrome" / "task"
    ufo_logs.write_run(folder) if beside_ufo else folder.mkdir(parents=True)
    (folder / "shots").mkdir()
    kept = {"a.JSON", "traj.jsonl", "result.txt", "traj.html", "plan_1.txt", "step_1.png", "shots/1.jpg"}
    for name in {*kept, "recording.mp4"}:
        (folder / name).write_bytes(name.encode())
    packed = io.BytesIO()
    packing.pack_tree(folder, packed)

    archive = zipfile.ZipFile(packed)
    assert {archive.read(f"chrome/task/{name}").decode() for name in kept} == kept
    assert "chrome/task/recording.mp4" not in archive.namelist()
    assert len(set(archive.namelist())) == len(archive.namelist())


def test_a_request_is_supplied_where_none_is_stored(api, tmp_path):
    folder = tmp_path / "chrome" / "task"
    folder.mkdir(parents=True)
    (folder / "traj.jsonl").write_text('{"step_num": 1, "action": "pyautogui.click(5, 9)"}\n', "utf-8")
    (folder / "result.txt").write_text("1.0", "utf-8")
    session = api.upload(folder / "traj.jsonl", request="清除缓存").imported[0]
    assert (session.request, session.applications, session.outcome) == ("清除缓存", ["chrome"], "success")

    steps = {"steps": [{"action": "click"}]}
    assert api.upload(steps, request="Print").imported[0].request == "Print"
    assert api.upload(steps | {"request": "Its own"}, request="Print").imported[0].request == "Its own"


def test_messages_may_be_the_sdks_own_objects(api):
    call = {"id": "1", "type": "function", "function": {"name": "print_page", "arguments": "{}"}}
    reply = ChatCompletionMessage(role="assistant", tool_calls=[call])
    messages = [{"role": "user", "content": "打印"}, reply]
    assert api.upload(messages).imported[0].episodes == [{"request": "打印", "steps": 1}]
    with pytest.raises(ClientError, match="cannot be sent as JSON"):
        api.upload([{"role": "user", "content": b"bytes"}])
