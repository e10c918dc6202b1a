"""Buckets, settings files and Pythons, as their own documents describe them."""

import ctypes
import os
import socket
import sys
import sysconfig
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.core.files.base import ContentFile

import bootstrap
from experiences.config import combine, from_environment
from tests.deploy.test_settings import storage_for


class VirtualHostedStore(BaseHTTPRequestHandler):
    """Like Alibaba OSS, it wants the bucket in the host name and takes no chunked upload."""

    protocol_version = "HTTP/1.1"

    def answer(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        objects, status, body = self.server.objects, 200, b""
        if not self.headers["Host"].startswith("shots.") or self.headers["Host"].startswith("shots.shots."):
            status, body = 403, b"<Error><Code>SecondLevelDomainForbidden</Code></Error>"
        elif "aws-chunked" in self.headers.get("Content-Encoding", ""):
            status, body = 400, b"<Error><Code>InvalidArgument</Code></Error>"
        elif self.command == "PUT":
            objects[self.path] = sent
        else:
            status, body = (200, objects[self.path]) if self.path in objects else (404, b"")
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_GET = do_HEAD = do_PUT = answer

    def log_message(self, *arguments):
        pass


@pytest.fixture
def store(monkeypatch):
    """Makes a storage for any host name. No name is looked up: each leads to the stand-in on loopback."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("AWS_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
    with ThreadingHTTPServer(("127.0.0.1", 0), VirtualHostedStore) as server:
        server.objects = {}
        found = [(socket.AF_INET, socket.SOCK_STREAM, 0, "", server.server_address)]
        monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: found)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def storage(host, addressing):
            values = {"BUCKET": "shots/team", "URL": f"http://{host}", "ADDRESSING": addressing}
            values |= {"REGION": "somewhere", "ACCESS_KEY": "made-up", "SECRET_KEY": "made-up"}
            return storage_for({f"EXPERIENCE_S3_{name}": value for name, value in values.items()})

        yield storage, server.objects
        server.shutdown()


@pytest.mark.parametrize(
    ("host", "addressing"),
    [
        ("oss-made-up.aliyuncs.com", "auto"),
        ("cos.made-up.myqcloud.com", "auto"),
        ("obs.made-up.myhuaweicloud.com", "auto"),
        ("store.example", "Virtual"),
    ],
)
def test_a_store_that_wants_the_bucket_in_its_host_name_gets_it_there(store, host, addressing):
    storage, objects = store[0](host, addressing), store[1]
    storage.save("a.png", ContentFile(b"image"))
    assert objects == {"/team/a.png": b"image"}
    with storage.open("a.png") as file:
        assert file.read() == b"image"


@pytest.mark.parametrize("host", ["shots.oss-made-up.aliyuncs.com", "shots.cos.made-up.myqcloud.com"])
def test_files_stored_under_a_buckets_own_address_by_the_first_release_still_open(store, host):
    store[0](host, "path").save("a.png", ContentFile(b"image"))
    with store[0](host, "auto").open("a.png") as file:
        assert file.read() == b"image"


@pytest.mark.parametrize(("host", "addressing"), [("store.example", "auto"), ("oss-x.aliyuncs.com", "path")])
def test_any_other_store_gets_it_in_the_path(store, host, addressing):
    with pytest.raises(OSError, match="SecondLevelDomainForbidden"):
        store[0](host, addressing).save("a.png", ContentFile(b"image"))


def test_a_comment_that_systemd_leaves_in_a_value_is_dropped():
    secret = "s" * 50 + " # and more"
    environment = {
        "EXPERIENCE_TRUSTED_PROXIES": "127.0.0.1    # the proxy's address",
        "EXPERIENCE_S3_BUCKET": "experience\t#ours",
        "EXPERIENCE_S3_REGION": "# none yet",
        "OPENAI_API_KEY": "#made#up",
        "EXPERIENCE_SAVED_PATH": "/srv/store #2",
        "EXPERIENCE_SECRET": secret,
    }
    config = combine([from_environment(environment)])
    assert [str(network) for network in config.EXPERIENCE_TRUSTED_PROXIES] == ["127.0.0.1/32"]
    assert (config.EXPERIENCE_S3_BUCKET, config.EXPERIENCE_S3_REGION) == ("experience", "")
    kept = (config.OPENAI_API_KEY, config.EXPERIENCE_SAVED_PATH, config.EXPERIENCE_SECRET)
    assert kept == ("#made#up", "/srv/store #2", secret)


@pytest.mark.parametrize(
    ("module", "name", "value", "words"),
    [
        (sys, "version_info", (3, 15, 0), "from 3.11 to 3.14"),
        (sys, "maxsize", 2**31 - 1, "this is a 32-bit"),
        (sysconfig, "get_config_var", lambda name: 1, "this is a free-threaded"),
    ],
)
def test_a_python_that_cannot_install_is_told_before_anything_is_made(
    monkeypatch, module, name, value, words
):
    monkeypatch.setattr(bootstrap, "prepare", lambda extras: pytest.fail("It began to install."))
    with pytest.raises(SystemExit, match=words), monkeypatch.context() as other_python:
        other_python.setattr(module, name, value)
        bootstrap.main(["serve"])


def test_the_newest_python_that_can_install_passes(monkeypatch):
    with monkeypatch.context() as other_python:
        other_python.setattr(sys, "version_info", (3, 14, 9))
        unfit = bootstrap.unfit_python()
    assert unfit == ""


@pytest.mark.parametrize("is_installed", [True, False])
def test_windows_is_told_of_a_missing_visual_cpp_runtime(monkeypatch, capsys, is_installed):
    def load(name):
        if not is_installed:
            raise OSError(f"Could not find module {name}")

    monkeypatch.setattr(ctypes, "CDLL", load)
    bootstrap.check_visual_cpp()
    assert ("vc_redist.x64.exe" in capsys.readouterr().err) != is_installed
