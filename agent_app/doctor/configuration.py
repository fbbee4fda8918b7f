"""Settings that are each well formed, yet will not do what their owner meant. Malformed ones stop start-up."""

import os
import re
from collections.abc import Iterator
from difflib import get_close_matches

from django.conf import settings
from django.utils.translation import gettext as _

from agent_app.doctor.findings import Finding
from agent_app.llm.factory import providers

_OUR_PREFIXES = ("TELEGRAM_", "LLM_", "OPENAI_", "GEMINI_", "BACKUP_", "EMBEDDING_", "TRANSCRIBE_")
# Other programs' names for our settings, where spelling alone would suggest the wrong one.
_FOREIGN_NAMES = {"OPENAI_API_BASE": "OPENAI_BASE_URL", "EMAIL_HOST": "EMAIL_URL", "SMTP_HOST": "EMAIL_URL"}
_RETIRED_MODELS = re.compile(
    r"o3|o4-mini|gpt-5(-mini|-nano)?|gpt-4(o|\.1)(-mini)?(-transcribe)?|whisper-1|deepseek-(chat|reasoner)"
)


def check_settings() -> Iterator[Finding]:
    problems = [*_misspelt_names(), *_unused_keys(), *_retired_models(), *_exposed_secrets()]
    yield from (Finding("warn", _("Settings"), detail, fix) for detail, fix in problems)
    if not problems:
        detail = _("Well formed. New users start in %(zone)s.") % {"zone": settings.DEFAULT_USER_TIME_ZONE}
        yield Finding("ok", _("Settings"), detail)


def _misspelt_names() -> Iterator[tuple[str, str]]:
    known = [name for name in dir(settings) if name.startswith(_OUR_PREFIXES)]
    for name in sorted(filter(os.environ.get, os.environ)):
        meant = _FOREIGN_NAMES.get(name)
        if not meant and name.startswith(_OUR_PREFIXES) and name not in known:
            meant = next(iter(get_close_matches(name, known, cutoff=0.75)), None)
        if meant and not os.environ.get(meant):
            names = {"name": name, "meant": meant}
            yield _("%(name)s is set, but Amaya does not read it.") % names, _("Did you mean %(meant)s?") % names


def _unused_keys() -> Iterator[tuple[str, str]]:
    keys = {"openai": settings.OPENAI_API_KEY, "gemini": settings.GEMINI_API_KEY}
    if keys.get(settings.LLM_PROVIDER) == "":
        for provider in filter(keys.get, keys):
            names = {"key": f"{provider.upper()}_API_KEY", "provider": provider}
            yield _("%(key)s is set, but is not in use.") % names, _("Set LLM_PROVIDER=%(provider)s.") % names
    if os.environ.get("BACKUP_MODEL") and not settings.BACKUP_API_KEY:
        yield (
            _("The backup has no key, so it is never tried."),
            _("Set BACKUP_API_KEY. For a local server, any will do."),
        )


def _retired_models() -> Iterator[tuple[str, str]]:
    services = [provider.service for provider in providers()]
    models = {model for s in services for model in (s.fast_model, s.smart_model, s.transcribe_model)}
    for model in sorted(filter(_RETIRED_MODELS.fullmatch, models)):
        detail = _("%(model)s is shut down, or soon will be.") % {"model": model}
        yield detail, _("Choose a current model; .env.example lists some.")


def _exposed_secrets() -> Iterator[tuple[str, str]]:
    file = settings.HOME_DIR / (os.environ.get("AMAYA_ENV_FILE") or ".env")
    if file.is_file() and file.stat().st_mode & 0o044:
        yield _("Other accounts on this machine can read %(file)s.") % {"file": file}, f"chmod 600 {file}"
