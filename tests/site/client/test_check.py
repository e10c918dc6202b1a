import pytest
from experience_client import ClientError, installation
from experience_client.cli import main

from tests.site.helpers import approved


def test_check_names_each_thing_to_change(api, make_ufo, configure, capsys):
    configure(RAG_EXPERIENCE=False)
    ufo = make_ufo(3)
    ufo.write("config/ufo/zz_mine.yaml", "RAG_EXPERIENCE: False")

    assert main(["check", str(ufo.folder)]) == 1

    server, library, agent = [line for line in capsys.readouterr().out.splitlines() if line.startswith("FIX")]
    assert "Turn RAG_EXPERIENCE on" in server
    assert "Nothing is approved" in library
    assert "Set RAG_EXPERIENCE: True in config/ufo/zz_mine.yaml" in agent


def test_check_passes_when_experiences_will_arrive(serving, reviewer, make_ufo, capsys, monkeypatch):
    monkeypatch.setattr("experience_client.check.DEADLINE_SECONDS", 1000)
    approved(reviewer)
    assert main(["check", str(make_ufo(2).folder)]) == 0
    assert "This machine will get experiences" in capsys.readouterr().out


def test_check_says_how_to_connect(capsys):
    assert main(["check"]) == 1
    assert "experience-client connect URL KEY" in capsys.readouterr().out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_settings_are_read_as_windows_saves_them(encoding, make_ufo):
    ufo = make_ufo(2, SAVE_EXPERIENCE="always")
    (ufo.folder / "ufo/config/config_dev.yaml").write_bytes(
        "SAVE_EXPERIENCE: ask  # 先问我\r\n".encode(encoding)
    )
    assert installation.inspect(ufo.folder).save_experience == "ask"


def test_version_3_reads_a_stages_file_only_in_that_stage(make_ufo, monkeypatch):
    ufo = make_ufo(3, SAVE_EXPERIENCE="always")
    ufo.write("config/ufo/rag_dev.yaml", "SAVE_EXPERIENCE: ask")
    assert installation.inspect(ufo.folder).save_experience == "always"
    monkeypatch.setenv("UFO_ENV", "dev")
    assert installation.inspect(ufo.folder).save_experience == "ask"


def test_broken_settings_are_named_without_quoting_them(make_ufo):
    ufo = make_ufo(1)
    ufo.write("ufo/config/config.yaml", "A: 1\nAPI_KEY: secret: x")
    with pytest.raises(ClientError, match=r"config\.yaml is not valid YAML at line 2\.$"):
        installation.inspect(ufo.folder)
