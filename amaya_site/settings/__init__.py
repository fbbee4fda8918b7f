"""Django settings, by topic. docs/settings.md describes the ones that an owner can change."""

from amaya_site.settings.core import *  # noqa: F403
from amaya_site.settings.services import *  # noqa: F403
from amaya_site.settings.web import *  # noqa: F403
