"""deploy/nginx.conf under a real nginx, with only its name, ports and paths changed."""

import json
import os
import shutil
import ssl
import subprocess
import sys

import pytest

from tests.deploy.conftest import HOW
from tests.deploy.visitors import SAMPLE, SAMPLE_IMAGES, Visitor
from tests.servers import ROOT, free_address, running
from tests.site.helpers import PASSWORD
from tests.test_serve import unix_only
from tests.traces import otlp, shopping

pytestmark = unix_only


@pytest.fixture
def nginx(missing):
    return os.environ.get("EXPERIENCE_TEST_NGINX") or shutil.which("nginx") or missing(f"No nginx. {HOW}")


def write_configuration(folder, changes):
    example = (ROOT / "deploy/nginx.conf").read_text(encoding="utf-8")
    for old, new in changes.items():
        assert old in example
        example = example.replace(old, str(new))
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    main = f"user {folder.owner()} {folder.group()}; daemon off; master_process off; pid {folder}/pid;"
    (folder / "nginx.conf").write_text(
        f"{main} events {{}} http {{ {temporary}\n{example} }}", encoding="utf-8"
    )
    certify = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", folder / "privkey.pem", "-out", folder / "fullchain.pem"]
    subprocess.run(["openssl", *certify.split(), *files], check=True, capture_output=True)
    return folder / "nginx.conf"


def test_the_example_serves_people_and_agents_over_tls(nginx, host, processes, tmp_path):
    plain, secure = free_address(), free_address()
    url = f"https://{secure}"
    no_model = {"EXPERIENCE_EMBEDDING_MODEL": str(tmp_path / "no-model"), "HF_HUB_OFFLINE": "1"}
    server = host("home", EXPERIENCE_URL=url, EXPERIENCE_TRUSTED_PROXIES="127.0.0.1", **no_model)
    changes = {
        "127.0.0.1:8000": server.address,
        "listen 80": f"listen {plain}",
        "listen 443": f"listen {secure}",
        "experience.example": "127.0.0.1",
        "/etc/ssl/experience": tmp_path,
        "/var/log/nginx": tmp_path,
    }
    command = [nginx, "-e", "stderr", "-c", write_configuration(tmp_path, changes)]
    _, wait_for = processes.enter_context(running(command, os.environ, tmp_path / "nginx.log"))
    server.serve()
    assert "no issues" in server.run("check", "--deploy", "--fail-level", "WARNING")
    wait_for(secure.answers)
    server.wait_for(server.address.answers)
    server.run("add_user", "ada", "--role", "admin", "--password-stdin", input=PASSWORD)
    key, trust = (
        server.run("add_key", "machine"),
        ssl.create_default_context(cafile=tmp_path / "fullchain.pem"),
    )

    with Visitor(url, key, verify=trust) as agent:
        [session] = agent.upload(SAMPLE)["imported"]
        # nginx's own limit is 1 MB.
        padded = b'{"request": "Large", "steps": [{"action": "click"}]}' + b" " * 3_000_000
        assert agent.post("/api/v1/sessions", content=padded).json()["imported"]
        for route in ("/v1/traces", "/api/v1/traces"):
            # A body in pieces has no stated length, as from the exporter for Node.js.
            pieces = iter([json.dumps(otlp(shopping())).encode(), b" " * 3_000_000])
            answer = agent.post(route, content=pieces, headers={"Content-Type": "application/json"})
            assert (answer.status_code, answer.json()) == (200, {})
    trusting = {"EXPERIENCE_KEY": key, "SSL_CERT_FILE": str(tmp_path / "fullchain.pem")}
    client = {"EXPERIENCE_CLIENT_HOME": str(tmp_path / "client"), "PYTHONPATH": str(ROOT / "client")}
    push = [sys.executable, "-m", "experience_client", "push", SAMPLE.with_name("export-pdf")]
    subprocess.run(push, env=server.environment | trusting | client, check=True)

    with Visitor(url, verify=trust) as desk:
        answer = desk.log_in("ada")
        assert answer.status_code == 302
        assert "max-age" in answer.headers["Strict-Transport-Security"]
        assert {cookie.secure for cookie in desk.cookies.jar} == {True}
        assert desk.screenshot(session["id"]) in SAMPLE_IMAGES
        assert all(words in desk.get("/sessions/").text for words in ("PDF", "blue kettle"))
        assert desk.get(f"{plain.url}/library/").headers["Location"] == "https://127.0.0.1/library/"
        assert desk.get(f"{server.address.url}/library/").headers["Location"] == f"{url}/library/"
        assert desk.get(f"{server.address.url}/healthz").status_code == 200

    link = server.run("login_link", "ada")
    with Visitor(url, verify=trust) as guesser:
        assert guesser.submit(link).status_code == 302
        for number in range(5):
            guesser.headers["X-Forwarded-For"] = f"192.0.2.{number}"
            answer = guesser.log_in("ada", "wrong")
        assert answer.status_code == 429
    log = (tmp_path / "experience.log").read_text(encoding="utf-8")
    assert "/api/v1/sessions" in log and link.removeprefix(url) not in log
