"""A first start on an office network, over plain HTTP, while the embedding model is still on its way."""

import json
import re
import shlex
import socket
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.servers import MANAGE, free_address, own_environment, running
from tests.site.browser.links import use_link
from tests.site.helpers import PASSWORD


@pytest.fixture
def slow_mirror():
    """Takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(120)
        yield listener


@pytest.mark.skipif(sys.platform == "win32", reason="runs the printed lines as a Unix shell would")
def test_colleagues_use_it_by_the_machines_name(chromium, slow_mirror, tmp_path):
    port = free_address().port
    environment = own_environment(
        EXPERIENCE_HOME=str(tmp_path / "home"),
        HF_HOME=str(tmp_path / "no models yet"),
        HF_ENDPOINT=f"http://127.0.0.1:{slow_mirror.getsockname()[1]}",
        HF_HUB_OFFLINE="0",
    )
    log, name = tmp_path / "log", socket.gethostname().lower()
    command = [*MANAGE, "serve", "--demo", "--bind", f"0.0.0.0:{port}"]
    with running(command, environment, log) as (_, wait_for), chromium.new_context() as browser:
        link = wait_for(lambda: re.search(rf"http://{name}:{port}(/login/\S+)\n", log.read_text("utf-8")))[1]
        printed = log.read_text("utf-8")
        assert "there is no TLS" in printed

        def run(line):
            here = ["--silent", "--noproxy", "*", "--connect-to", "::127.0.0.1:"]
            return json.loads(subprocess.check_output([*shlex.split(line), *here]))

        upload, ask = re.findall("curl .+", printed)
        assert run(upload)["imported"][0]["request"] == "Turn on dark mode"
        assert "slide numbers" in run(ask)["experiences"][0]["request"]
        for number in re.findall(r"Also at http://(.+?):", printed):
            assert run(ask.replace(f"//{name}:", f"//{number}:"))["experiences"]
        assert "EXPERIENCE_ALLOWED_HOSTS" in run(ask.replace(f"//{name}:", "//other.example:"))["detail"]

        page, site = browser.new_page(), f"http://{name}.local:{port}"
        use_link(page, site + link)
        assert not page.evaluate("isSecureContext")
        expect(page.get_by_text("Search matches by words alone")).to_be_visible()
        page.goto(f"{site}/settings/password/")
        for field in page.locator("[type=password]").all():
            field.fill(PASSWORD)
        page.keyboard.press("Enter")
        page.get_by_text("Your password is set").wait_for()
        page.get_by_role("button", name="Log out").click()
        page.locator("[name=username]").fill("demo")
        page.locator("[name=password]").fill(PASSWORD)
        page.keyboard.press("Enter")

        page.get_by_role("link", name="Agents", exact=True).click()
        page.get_by_label("Name of a machine or agent").fill("pc-7")
        page.get_by_role("button", name="Create key").click()
        page.get_by_role("button", name="Copy").first.click()
        expect(page.get_by_text("Copied.")).to_be_visible()
        page.get_by_label("Name of a machine or agent").press("ControlOrMeta+v")
        assert re.search(f"eb_|{site}", page.get_by_label("Name of a machine or agent").input_value())

        with slow_mirror.accept()[0] as asked:
            assert b"granite-embedding" in asked.recv(1000)
