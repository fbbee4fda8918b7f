"""The one way in which Amaya finds what registers itself: tools, commands, jobs, undo steps, receivers and pages."""

import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path

from django.apps import apps

_PACKAGES = ("amaya_site", "tasks_app", "schedule_app", "agent_app")


@cache
def discover(name: str) -> None:
    """Imports the module `name` of each of Amaya's apps that has one. Of a package, it imports every module."""
    for app in apps.get_app_configs():
        path = Path(app.path, *name.split("."))
        if app.name.startswith(_PACKAGES) and (path.with_suffix(".py").exists() or (path / "__init__.py").exists()):
            import_module(f"{app.name}.{name}")
            for module in pkgutil.iter_modules([str(path)]):
                import_module(f"{app.name}.{name}.{module.name}")
