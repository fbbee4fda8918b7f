from django.apps import AppConfig


class ConsoleConfig(AppConfig):
    name = "amaya_site.console"


class UnfoldConfig(AppConfig):
    """Installs django-unfold's templates and static files. Its own configs import the whole library."""

    name = "unfold"
