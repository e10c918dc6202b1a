import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from experiences.lib.yamltext import load_yaml
from tests.bombs import BOMBS

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="module")
def refusals(tmp_path_factory, missing):
    if sys.platform != "linux":
        missing("The memory cap needs Linux.")
    result = subprocess.run(
        [sys.executable, "-m", "tests.bombs", tmp_path_factory.mktemp("bombs")],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": "client"},
        capture_output=True,
        timeout=300,
    )
    assert result.returncode == 0, result.stderr
    return {name: said for name, _, said in map(json.loads, result.stdout.splitlines())}


@pytest.mark.parametrize("name", BOMBS)
def test_it_is_refused_under_a_memory_cap_and_told_the_limit(name, refusals):
    assert BOMBS[name][2] in refusals[name]


def test_ordinary_aliases_work():
    text = "base: &base {API_MODEL: m, STOP: &stop [a]}\nAPP_AGENT: {<<: *base, TOP_P: 1}\nstop: *stop"
    assert load_yaml(text)["APP_AGENT"] == {"API_MODEL": "m", "STOP": ["a"], "TOP_P": 1}


@pytest.mark.parametrize("text", ["&a [*a]", "[" * 101 + "]" * 101, "!!python/name:os.getcwd"])
def test_yaml_that_holds_itself_or_nests_too_deeply_or_names_code_is_refused(text):
    with pytest.raises(yaml.YAMLError):
        load_yaml(text)


def test_yaml_may_nest_up_to_the_limit():
    assert json.dumps(load_yaml("[" * 100 + "]" * 100)) == "[" * 100 + "]" * 100


def test_all_yaml_is_loaded_through_the_guard():
    copies = [ROOT / "experiences/lib/yamltext.py", ROOT / "client/experience_client/yamltext.py"]
    assert copies[0].read_bytes() == copies[1].read_bytes()
    for folder in ("experiences", "experience_site", "client/experience_client"):
        for path in set((ROOT / folder).rglob("*.py")) - set(copies):
            source = path.read_text(encoding="utf-8")
            assert "safe_load" not in source and "yaml.load" not in source, path
