import os
import subprocess
import sys
from importlib import import_module

import pytest

from amaya_site.old_names import TABLE, Finder, Moves
from tests.support.runbot import ROOT

FILES = {
    "__init__.py": "",
    "kept.py": "here = 1\ndef __getattr__(name):\n    if name == 'own': return 2\n    raise AttributeError(name)",
    "new.py": "class Thing: ...\nsize = 3",
    "other.py": "colour = 'red'",
    "parts/__init__.py": "",
    "parts/wheel.py": "class Wheel: ...",
    "emptied/__pycache__/stale.pyc": "",
}
MOVES = """
shop.old -> shop.new  # A comment.
shop.old: colour -> shop.other
shop.pieces -> shop.parts
shop.pieces.stray -> shop.other
shop.gone.deep.old -> shop.new
shop.split: Thing
    length=size -> shop.new
shop.split: colour -> shop.other
shop.emptied: colour -> shop.other
shop.kept: colour -> shop.other
shop.kept.inner -> shop.new
"""


@pytest.fixture
def shop(tmp_path, monkeypatch):
    for name, source in FILES.items():
        file = tmp_path / "shop" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "meta_path", [Finder(Moves(MOVES)), *sys.meta_path])
    yield
    for name in [name for name in sys.modules if name.partition(".")[0] == "shop"]:
        del sys.modules[name]


@pytest.mark.usefixtures("shop")
@pytest.mark.parametrize(
    ("statement", "module", "name"),
    [
        ("import shop.old; found = shop.old", "shop.new", ""),
        ("from shop import old as found", "shop.new", ""),
        ("from shop.old import Thing as found", "shop.new", "Thing"),
        ("from shop.old import colour as found", "shop.other", "colour"),
        ("import shop.pieces.wheel as found", "shop.parts.wheel", ""),
        ("from shop.pieces import wheel as found", "shop.parts.wheel", ""),
        ("from shop.pieces import stray as found", "shop.other", ""),
        ("from shop.gone.deep import old as found", "shop.new", ""),
        ("from shop.split import length as found", "shop.new", "size"),
        ("from shop.split import *; found = Thing", "shop.new", "Thing"),
        ("from shop import split; found = split.colour", "shop.other", "colour"),
        ("from shop.emptied import colour as found", "shop.other", "colour"),
        ("from shop.kept import here, own, colour as found", "shop.other", "colour"),
        ("import shop.kept.inner as found", "shop.new", ""),
    ],
)
def test_an_old_name_gives_the_new_object_itself(statement, module, name):
    exec(statement, scope := {})
    new = import_module(module)
    assert scope["found"] is (getattr(new, name) if name else new)
    assert new.__name__ == new.__spec__.name == module


@pytest.mark.usefixtures("shop")
@pytest.mark.parametrize("module", ["shop", "shop.kept", "shop.old", "shop.split", "shop.pieces", "shop.gone"])
def test_a_name_that_never_was_is_still_an_error(module):
    for statement in (f"from {module} import never", f"import {module}.never"):
        with pytest.raises(ImportError, match="never"):
            exec(statement, {})


def test_a_malformed_line_is_named():
    with pytest.raises(ValueError, match=r"shop\.old shop\.new"):
        Moves("shop.old shop.new")


def test_every_entry_of_the_real_table_resolves():
    moves = Moves(TABLE.read_text("utf-8"))
    for old, new in moves.modules.items():
        assert import_module(old) is import_module(new), old
        assert not (ROOT / f"{old.replace('.', '/')}.py").exists(), f"The table hides {old}"
    for old, names in moves.names.items():
        for name, (new, new_name) in names.items():
            assert getattr(import_module(old), name) is getattr(import_module(new), new_name), f"{old}.{name}"


def test_the_hook_is_there_before_django_and_the_project_asks_for_no_old_name(tmp_path):
    program = """
import pkgutil, sys
import tasks_app
assert type(sys.meta_path[0]).__module__ == "amaya_site.old_names" and "django" not in sys.modules
import django
django.setup()
for app in ("amaya_site", "tasks_app", "schedule_app", "agent_app"):
    for module in pkgutil.walk_packages(sys.modules[app].__path__, f"{app}."):
        __import__(module.name)
print([name for name in sys.modules if name.startswith("amaya_compat")])
"""
    env = os.environ | {"DJANGO_SETTINGS_MODULE": "tests.settings", "AMAYA_DATA_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, env=env, capture_output=True, text=True)
    assert done.stdout.strip() == "[]", done.stderr
