"""Django loads each app's `admin` module. This app's pages, which draw on every app below it, are in console/."""

from amaya_site.discovery import import_submodules

import_submodules("agent_app.console")
