"""The wheel, unpacked far from the checkout, does the main job."""

import json
import os
import re
import sqlite3
import subprocess
import sys
import urllib.request
from contextlib import closing

import anyio
from mcp import Client, StdioServerParameters

from tests.support import caldav
from tests.support.runbot import ROOT, until


def recipe(language, holding):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / "integrations.md").read_text(), re.DOTALL)
    return next(block for block in blocks if holding in block)


def follow_the_curl_recipe(amaya):
    env = os.environ | amaya.env | {"no_proxy": "*", "AMAYA_URL": f"http://{amaya.env['ADMIN_BIND']}"}
    token = subprocess.check_output([*amaya.program, "api_token", "--name", "laptop"], env=env, cwd=amaya.folder)
    env["AMAYA_TOKEN"] = token.decode().strip()
    first, retry = (subprocess.check_output(recipe("sh", "curl"), shell=True, env=env) for _ in range(2))
    assert (json.loads(first)["ok"], retry) == (True, first)
    until(lambda: any("laundry" in sent.text and "laptop" in sent.text for sent in amaya.telegram.messages))


async def follow_the_mcp_recipe(amaya):
    given = json.loads(recipe("json", "mcpServers").replace("/opt/amaya", str(amaya.folder)))["mcpServers"]["amaya"]
    (amaya.folder / ".env").touch()
    env = os.environ | amaya.env | given["env"]
    server = StdioServerParameters(command=amaya.program[0], args=given["args"], env=env, cwd=amaya.folder.parent)
    async with Client(server) as client:
        result = await client.call_tool("add_schedule_item", {"title": "Stretch", "in_minutes": 30})
    assert result.structured_content.keys() == {"ok", "result"}  # With runbot running, there is no warning.
    until(lambda: any("Stretch" in sent.text for sent in amaya.telegram.messages))


def sync_a_calendar(amaya, folder):
    """The command only adds it. The slow queue does the syncing."""
    folder.mkdir()
    with caldav.radicale(folder) as server:
        remote = server.new_calendar("Life")
        remote.put("a", "SUMMARY:Buy stamps")
        add = ["sync", "--add", remote.url, "--username", caldav.USERNAME, "--two-way"]
        env = os.environ | amaya.env | {"no_proxy": "*"}
        subprocess.run([*amaya.program, *add], input=caldav.PASSWORD.encode(), env=env, cwd=amaya.folder, check=True)
        until(lambda: _has_task(amaya, "Buy stamps"))
        amaya.telegram.say(1001, "/done Buy stamps")
        until(lambda: "STATUS:COMPLETED" in remote.get("a"))
    written = [amaya.output, *(amaya.folder / "data" / "logs").iterdir()]
    assert not any(caldav.PASSWORD.encode() in file.read_bytes() for file in written)


def _has_task(amaya, title):
    [file] = (amaya.folder / "data").glob("*/amaya.sqlite3")
    with closing(sqlite3.connect(file)) as database:
        return database.execute("SELECT 1 FROM tasks_app_task WHERE title = ?", [title]).fetchone()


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
    follow_the_curl_recipe(amaya)
    anyio.run(follow_the_mcp_recipe, amaya)
    sync_a_calendar(amaya, tmp_path / "radicale")
