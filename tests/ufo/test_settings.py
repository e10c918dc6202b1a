import pytest

from experiences.ufo_config import read_ufo_config


def write(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / f"{name}.yaml").write_text(text, encoding="utf-8-sig")


@pytest.mark.parametrize("named", ["", "ufo", "ufo/config"])
def test_versions_1_and_2(tmp_path, named):
    write(
        tmp_path / "ufo/config",
        config="APP_AGENT: {API_MODEL: m, API_KEY: sk-1}\nRAG_EXPERIENCE: no\nSAVE_EXPERIENCE: ask",
        config_dev="rag_experience: yes\nEXPERIENCE_SAVED_PATH: db\\own\nAPPAGENT_EXAMPLE_PROMPT: '{mode}/e'",
        config_prices="PRICES: {openai/m: {input: 1, output: 2}}",
    )
    assert read_ufo_config(tmp_path / named) == {
        "APP_AGENT": {"API_MODEL": "m", "API_KEY": "sk-1"},
        "RAG_EXPERIENCE": True,
        "EXPERIENCE_SAVED_PATH": str(tmp_path / "db/own"),
        "EXPERIENCE_EXAMPLE_PROMPT": str(tmp_path / "{mode}/e"),
        "PRICES": {"openai/m": {"input": 1, "output": 2}},
    }


@pytest.mark.parametrize("named", ["", "config", "config/ufo"])
def test_version_3(tmp_path, monkeypatch, named):
    monkeypatch.setenv("TEAM_KEY", "sk-2")
    write(tmp_path / "ufo/config", config="RAG_EXPERIENCE_RETRIEVED_TOPK: 2\nAPI_PROMPT: old")
    write(
        tmp_path / "config/ufo",
        agents="APP_AGENT: {API_MODEL: m, API_KEY: '${TEAM_KEY}'}\nAPI_PROMPT: new",
        agents_dev="APP_AGENT: {API_MODEL: trial}",
        zz_team="APP_AGENT: {API_MODEL: team}",
    )
    assert read_ufo_config(tmp_path / named) == {
        "APP_AGENT": {"API_MODEL": "team", "API_KEY": "sk-2"},
        "RAG_EXPERIENCE_RETRIEVED_TOPK": 2,
        "API_PROMPT": str(tmp_path / "new"),
    }
    monkeypatch.setenv("UFO_ENV", "dev")
    assert read_ufo_config(tmp_path / named)["APP_AGENT"]["API_MODEL"] == "trial"


@pytest.mark.parametrize("key", ["sk-", "YOUR_KEY", "sk-YOUR_KEY_HERE"])
def test_placeholders_are_not_settings(tmp_path, key):
    block = f"API_MODEL: m, API_KEY: {key}"
    write(tmp_path, config=f"APP_AGENT: {{{block}}}\nBACKUP_AGENT: {{{block}, API_TYPE: ollama}}")
    assert read_ufo_config(tmp_path) == {"BACKUP_AGENT": {"API_MODEL": "m", "API_TYPE": "ollama"}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A: 1\nAPI_KEY: sk-secret: 2", r"config.yaml, line 2: mapping values are not allowed here\.$"),
        ("APP_AGENT: gpt-4o", "config.yaml: APP_AGENT must be a block"),
        ("APP_AGENT: {API_KEY: '${NOT_SET_ANYWHERE}'}", "NOT_SET_ANYWHERE}, which is not set"),
        ('API_PROMPT: "prompts\\new.yaml"', "API_PROMPT holds a backslash"),
        (None, "holds none of UFO's settings files"),
    ],
)
def test_faults_are_named(tmp_path, text, cause):
    write(tmp_path, **({"config": text} if text else {}))
    with pytest.raises(ValueError, match=cause):
        read_ufo_config(tmp_path)


def test_a_model_that_only_ufo_can_call_is_passed_over(tmp_path, caplog):
    write(tmp_path, config="APP_AGENT: {API_TYPE: Azure_AD, API_MODEL: m}\nRAG_EXPERIENCE: yes")
    assert read_ufo_config(tmp_path) == {"RAG_EXPERIENCE": True}
    assert "azure_ad" in caplog.text
