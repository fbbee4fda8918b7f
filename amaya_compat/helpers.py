"""Small helpers that were merged into others."""

import pkgutil
from datetime import date, datetime, time
from importlib import import_module
from typing import Any

from django.db.models.options import Options

from amaya_site.times import instant


def local_instant(day: date, clock: time = time()) -> datetime:
    return instant(datetime.combine(day, clock))


def import_submodules(package: str) -> None:
    for module in pkgutil.iter_modules(import_module(package).__path__):
        import_module(f"{package}.{module.name}")


def deletion_note(opts: Options) -> object:
    from amaya_site.console.site import site

    return site.get_model_admin(opts.model).deletion_note


def title_among_marks(text: str) -> str:
    from agent_app.conversation.offline import adding, change_phrases

    return adding._without_time(adding.without_marks(change_phrases.plain(text))[0])


def period_asked_about(text: str, now: datetime) -> Any:
    return _period_in(text, now, is_about_misses=False)


def period_of_misses(text: str, now: datetime) -> Any:
    return _period_in(text, now, is_about_misses=True)


def _period_in(text: str, now: datetime, *, is_about_misses: bool) -> Any:
    from agent_app.conversation.offline.history import read_question

    question = read_question(text, now)
    return question[0] if question and question[1] == is_about_misses else None
