"""bootstrap.py, with real venv and pip, on a tiny project whose packages lie in a folder."""

import ast
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import bootstrap

PYPROJECT = """
[project]
dependencies = ["greeting"]
optional-dependencies = {test = ["pytest"]}
"""
MANAGE = """
import json, os, sys, time
import greeting
report = {"version": greeting.VERSION, "arguments": sys.argv[1:], "cwd": os.getcwd()}
try:
    print(json.dumps(report), flush=True)
    time.sleep(60 if sys.argv[1] == "wait" else 0)
except KeyboardInterrupt:
    sys.exit(42)
sys.exit(7 if sys.argv[1] == "fail" else 0)
"""


def write_wheel(folder, name, version, source):
    record = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", source)
        wheel.writestr(f"{record}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        wheel.writestr(f"{record}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{record}/RECORD", f"{name}.py,,\n{record}/METADATA,,\n{record}/WHEEL,,\n")


class Project:
    def __init__(self, folder):
        self.elsewhere = folder
        self.root = folder / "经验 base"
        self.root.mkdir()
        shutil.copy(bootstrap.__file__, self.root)
        self.write("pyproject.toml", PYPROJECT)
        self.write("manage.py", MANAGE)
        self.write("constraints.txt", "greeting==1\n")
        for version in (1, 2):
            write_wheel(folder, "greeting", version, f"VERSION = {version}")
        write_wheel(folder, "pytest", 1, "import json, sys; print(json.dumps(sys.argv[1:])); sys.exit(5)")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
        self.environment |= {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PYTHONUTF8": "1"}
        self.environment["PIP_FIND_LINKS"] = folder.as_uri()

    def write(self, name, text):
        (self.root / name).write_text(text, encoding="utf-8")

    def start(self, *arguments):
        return subprocess.Popen(
            [sys.executable, self.root / "bootstrap.py", *arguments],
            cwd=self.elsewhere,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def run(self, *arguments):
        process = self.start(*arguments)
        output, messages = process.communicate()
        return subprocess.CompletedProcess(arguments, process.returncode, output, messages)

    def version(self):
        result = self.run("status")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)["version"]

    def installed(self, pattern):
        return next((self.root / ".venv").rglob(pattern))


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("bootstrap").resolve())


@pytest.fixture
def project(shared_project):
    shared_project.write("constraints.txt", "greeting==1\n")
    assert shared_project.version() == 1
    return shared_project


def test_a_second_start_only_runs_the_command_in_the_users_folder(project):
    result = project.run("fail", "two words", "--json")
    assert (result.returncode, result.stderr) == (7, "")
    assert json.loads(result.stdout) == {
        "version": 1,
        "arguments": ["fail", "two words", "--json"],
        "cwd": str(project.elsewhere),
    }


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl+C to one process")
def test_ctrl_c_reaches_the_command(project):
    with project.start("wait") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 42


def test_test_installs_its_extra_once_and_finds_the_tests(project):
    first = project.run("test", "-x")
    assert first.returncode == 5
    assert json.loads(first.stdout)[2:] == [str(project.root / "tests"), "-x"]
    assert project.run("status").stderr == ""
    named = f"{project.root.name}/manage.py::test_one"
    second = project.run("test", named)
    assert (json.loads(second.stdout)[2:], second.stderr) == ([named], "")


def test_a_failed_install_runs_nothing_and_the_next_start_goes_on(project):
    project.write("constraints.txt", "greeting==3\n")
    result = project.run("status")
    assert (result.returncode, result.stdout) == (1, "")
    assert "The install failed" in result.stderr
    project.write("constraints.txt", "greeting==2\n")
    assert project.version() == 2


def test_a_half_unpacked_package_is_installed_again(project):
    project.installed("bootstrap.json").unlink()
    project.installed("greeting-1.dist-info/INSTALLER").unlink()
    project.installed("greeting.py").unlink()
    assert project.version() == 1


def test_a_removed_package_is_installed_again(project):
    shutil.rmtree(project.installed("greeting-1.dist-info"))
    project.installed("greeting.py").unlink()
    assert project.version() == 1


def test_a_broken_environment_is_made_again(project):
    (project.root / Path(bootstrap.PYTHON).relative_to(bootstrap.ROOT)).unlink()
    assert project.version() == 1


def test_a_moved_environment_is_made_again(project):
    project.root = project.root.rename(project.elsewhere / "moved")
    assert project.version() == 1
    assert str(project.root) in project.installed("pyvenv.cfg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("pip_config", "is_mirror"),
    [
        ("", False),
        ("global.timeout='60'\nglobal.index-url='https://pypi.org/simple/'", False),
        ("global.no-index='false'\n:env:.find-links=''", False),
        ("download.index-url='https://mirror.example/simple'", False),
        ("global.timeout='60'\r\nglobal.index-url='https://mirror.example/simple'\r\n", True),
        ("install.extra-index-url='\\nhttps://mirror.example/simple'", True),
        (":env:.find-links='wheels'", True),
        (":env:.no-index='1'", True),
    ],
)
def test_torchs_own_index_is_asked_only_without_a_mirror(monkeypatch, pip_config, is_mirror):
    installs = []
    monkeypatch.setattr(bootstrap, "quietly", lambda command: pip_config)
    monkeypatch.setattr(bootstrap, "pip_install", lambda *arguments: installs.append(arguments) or True)
    bootstrap.install_cpu_torch()
    assert [call[:2] for call in installs] == (
        [] if is_mirror else [("--index-url", bootstrap.CPU_TORCH_INDEX)]
    )


def test_without_torchs_index_the_install_says_so_and_goes_on(monkeypatch, capsys):
    installs = []

    def pip_install(*arguments):
        installs.append(arguments[-1])
        return bootstrap.CPU_TORCH_INDEX not in arguments

    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(bootstrap, "package_records", list)
    monkeypatch.setattr(bootstrap, "quietly", lambda command: "")
    monkeypatch.setattr(bootstrap, "pip_install", pip_install)
    bootstrap.install(["django"])
    assert installs == ["torch", "django"]
    assert "Taking PyPI's build" in capsys.readouterr().err


def test_on_windows_it_outlasts_ctrl_c_and_returns_the_exit_code():
    script = """
import signal, subprocess, sys, bootstrap
real_call = subprocess.call
subprocess.call = lambda command: signal.raise_signal(signal.SIGINT) or real_call(command)
sys.platform = "win32"
print(bootstrap.hand_over([sys.executable, "-c", "raise SystemExit(9)"]))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=bootstrap.ROOT).strip() == b"9"


def test_an_old_python_is_told_the_fix(monkeypatch):
    ast.parse(Path(bootstrap.__file__).read_text(encoding="ascii"), feature_version=(3, 6))
    monkeypatch.setattr(bootstrap, "OLDEST_PYTHON", (99, 0))
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(sys, "argv", ["bootstrap.py", "serve"])
    with pytest.raises(SystemExit, match=r"py -3\.12 bootstrap\.py serve"):
        bootstrap.check_python()


def test_a_python_without_ensurepip_is_told_the_fix(monkeypatch, tmp_path):
    monkeypatch.setattr(bootstrap, "VENV", tmp_path / ".venv")
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    with pytest.raises(SystemExit, match=f"apt install python{bootstrap.VERSION}-venv"):
        bootstrap.make_venv()


def test_every_requirement_has_a_tested_version_that_any_index_can_hold():
    def name(line):
        return re.match(r"[\w.-]+", line)[0].lower().replace("_", "-")

    lines = bootstrap.CONSTRAINTS.read_text(encoding="ascii").splitlines()
    pins = [line for line in lines if not line.startswith("#")]
    assert [pin for pin in pins if not re.fullmatch(r"[\w.-]+==[\w.]+(; .+)?", pin)] == []
    wanted = ["torch", *bootstrap.read_requirements("test"), *bootstrap.read_requirements("lint")]
    assert set(map(name, wanted)) - set(map(name, pins)) == set()
