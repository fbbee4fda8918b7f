"""todoman as the app on the other side, with vdirsyncer carrying its files to the server."""

import json
import os
import subprocess
import sys
from datetime import date

import pytest

from tests.agent_app.transfer.sync.helpers import add, change, on_both_servers, settle, sync, task, titles
from tests.support.caldav import PASSWORD, USERNAME

_VDIRSYNCER = """
[general]
status_path = "{folder}/status"
[pair life]
a = "files"
b = "server"
collections = null
[storage files]
type = "filesystem"
path = "{folder}/lists/life"
fileext = ".ics"
[storage server]
type = "caldav"
url = "{url}"
username = "{username}"
password = "{password}"
"""
# All in one process, since starting Python takes longer than the work. Each command's output is one line of JSON.
_RUN = """
import json, sys
from click.testing import CliRunner
from todoman.cli import cli as todo
from vdirsyncer.cli import app as vdirsyncer
for line in sys.stdin:
    name, *arguments = json.loads(line)
    result = CliRunner().invoke({"todo": todo, "vdirsyncer": vdirsyncer}[name], arguments)
    print(json.dumps([result.exit_code, result.stdout, result.output + repr(result.exception)]), flush=True)
"""


@pytest.fixture(scope="module")
def laptop_process():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", _RUN], env=os.environ | {"TZ": "Asia/Shanghai"}, **pipes) as process:
        yield process


@pytest.fixture
def laptop(laptop_process, remote, tmp_path):
    (tmp_path / "lists/life").mkdir(parents=True)
    settings = _VDIRSYNCER.format(folder=tmp_path, url=remote.url, username=USERNAME, password=PASSWORD)
    (tmp_path / "vdirsyncer").write_text(settings)
    own = f'path = "{tmp_path}/lists/*"\ncache_path = "{tmp_path}/cache"\ndate_format = "%Y-%m-%d"\n'
    (tmp_path / "todo.py").write_text(own)

    def run(name, *arguments):
        config = tmp_path / ("todo.py" if name == "todo" else name)
        print(json.dumps([name, "--config", str(config), *map(str, arguments)]), file=laptop_process.stdin, flush=True)
        status, printed, trouble = json.loads(laptop_process.stdout.readline())
        assert status == 0, trouble
        return printed

    run("vdirsyncer", "discover")
    return run


def to_dos(laptop):
    laptop("vdirsyncer", "sync")
    return {one["summary"]: one for one in json.loads(laptop("todo", "--porcelain", "list"))}


@on_both_servers
def test_todoman_and_amaya_share_a_list(laptop):
    add("买邮票", due=date(2031, 3, 10), priority="high")
    add("Bins", due=date(2031, 3, 4), recurrence_rule="FREQ=WEEKLY")
    sync()
    there = to_dos(laptop)
    assert (there.keys(), there["买邮票"]["priority"]) == ({"买邮票", "Bins"}, 1)

    laptop("todo", "done", there["买邮票"]["id"], there["Bins"]["id"])
    laptop("todo", "new", "--list", "life", "--due", "2031-03-20", "--priority", "low", "Call Bo")
    laptop("vdirsyncer", "sync")
    settle()
    assert titles() == ["Bins", "Call Bo", "买邮票"]
    assert (task("买邮票").status, task("Call Bo").priority, task("Call Bo").due) == ("done", "low", date(2031, 3, 20))
    assert task("Bins").is_open
    assert [(row.key, row.status) for row in task("Bins").exceptions.all()] == [("2031-03-04", "done")]

    change("Bins", title="Bins out")
    settle()
    assert to_dos(laptop).keys() == {"Bins out", "Call Bo"}
