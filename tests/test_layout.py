import ast
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

ROOT = Path(__file__).parent.parent
APPS = ("amaya_site", "tasks_app", "schedule_app", "agent_app")


def test_no_files_import_each_other():
    graph = grimp.build_graph(*APPS, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 400  # It raises on a cycle, and names it.


def test_each_package_says_what_lives_there():
    packages = (path for app in APPS for path in (ROOT / app).rglob("__init__.py"))
    ours = (path for path in packages if not {"migrations", "management", "templatetags"} & set(path.parts))
    assert [str(path) for path in ours if not ast.get_docstring(ast.parse(path.read_text()))] == []
