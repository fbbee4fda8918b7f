"""The wheel, unpacked far from the checkout, does the main job."""

import subprocess
import sys
import urllib.request

from tests.support.runbot import ROOT, until


def test_the_installed_command_runs_from_any_folder(amaya, tmp_path):
    site, home = tmp_path / "site", tmp_path / "home"
    home.mkdir()
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    [wheel] = tmp_path.glob("*.whl")
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", "--target", site, wheel]
    subprocess.run(install, check=True)
    assert "Requires-Dist: django-q2" in next(site.glob("amaya-*/METADATA")).read_text()

    amaya.program, amaya.folder = [str(site / "bin" / "amaya")], home
    amaya.env |= {"PYTHONPATH": str(site), "AMAYA_DATA_DIR": "", "AMAYA_ENV_FILE": ""}
    amaya.start()
    amaya.telegram.say(1001, "你好")
    amaya.telegram.say(1001, "/remind 1秒后 喝水")
    until(lambda: any("✅ 收到" in message.buttons for message in amaya.telegram.messages))
    assert until(lambda: amaya.model.requests)[0]["messages"][0]["content"].startswith("You are Amaya")
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for path in ("/admin/login/", "/static/unfold/css/styles.css"):
        assert browser.open(f"http://{amaya.env['ADMIN_BIND']}{path}").status == 200
    assert (home / "data" / "control.sqlite3").exists()
