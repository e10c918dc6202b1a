import re
import subprocess
import sys


def test_the_wheel_that_the_agents_page_names_installs_and_runs(as_user, admin, client, tmp_path):
    page = as_user(admin).post("/agents/", {"name": "pc-7"}).text
    url = re.search(r'pip install "(\S+\.whl)"', page)[1]
    wheel = tmp_path / url.rpartition("/")[2]
    wheel.write_bytes(client.get(url).content)
    target = tmp_path / "installed"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", target, wheel]
    subprocess.run(install, check=True, capture_output=True)
    run = [sys.executable, "-m", "experience_client", "--help"]
    assert b"connect" in subprocess.run(run, cwd=target, check=True, capture_output=True).stdout
    assert list(target.glob("*/experience-client*"))
