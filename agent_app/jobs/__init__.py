"""The conversation's background jobs, a module for each topic."""

from amaya_site.discovery import import_submodules

import_submodules(__name__)
