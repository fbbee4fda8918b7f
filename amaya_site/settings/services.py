"""The outside world: Telegram, language models, mail, weather and search."""

import re
from urllib.parse import urlsplit

from amaya_site import environment as env
from amaya_site.settings.core import SECRET_KEY


def _key(name: str, default: str = "") -> str:
    """A key goes into a header, where a stray character would fail every request without saying why."""
    value = env.text(name, default)
    if not (value.isascii() and value.isprintable()):
        raise env.SettingError(name, "holds a character that no key has. Copy it again, without curly quotes.")
    return value


def _base_url(name: str, default: str) -> str:
    """Services' own examples show the whole address of a call, so that is what people paste."""
    return re.sub(r"/(chat/completions|responses|embeddings|audio/transcriptions)$", "", env.url(name, default))


def _protocol(name: str, base_url: str) -> str:
    usual = "responses" if urlsplit(base_url).hostname == "api.openai.com" else "chat"
    return env.choice(name, ("chat", "responses"), usual)


TELEGRAM_BOT_TOKEN = env.text("TELEGRAM_BOT_TOKEN")
if TELEGRAM_BOT_TOKEN and not re.fullmatch(r"\d+:[\w-]+", TELEGRAM_BOT_TOKEN, re.ASCII):
    raise env.SettingError("TELEGRAM_BOT_TOKEN", "must look like 123456:ABC-DEF. Copy it whole from @BotFather.")
TELEGRAM_ALLOWED_USER_IDS = env.ids("TELEGRAM_ALLOWED_USER_IDS")
TELEGRAM_API_URL = env.url("TELEGRAM_API_URL", "https://api.telegram.org")
TELEGRAM_PROXY = env.url("TELEGRAM_PROXY", schemes=("http", "https", "socks5", "socks5h"))

LLM_PROVIDER = env.choice("LLM_PROVIDER", ("openai", "gemini", "manual"), "openai")
LLM_TIMEOUT_SECONDS = env.number("LLM_TIMEOUT_SECONDS", 60, minimum=0.1)

OPENAI_API_KEY = _key("OPENAI_API_KEY")
OPENAI_BASE_URL = _base_url("OPENAI_BASE_URL", "https://api.openai.com/v1")
OPENAI_API = _protocol("OPENAI_API", OPENAI_BASE_URL)
OPENAI_FAST_MODEL = env.text("OPENAI_FAST_MODEL", "gpt-6-luna")
OPENAI_SMART_MODEL = env.text("OPENAI_SMART_MODEL", OPENAI_FAST_MODEL)
OPENAI_REASONING_EFFORT = env.choice(
    "OPENAI_REASONING_EFFORT", ("none", "minimal", "low", "medium", "high", "xhigh", "max"), ""
)
OPENAI_TRANSCRIBE_MODEL = env.text("OPENAI_TRANSCRIBE_MODEL", "gpt-transcribe")

GEMINI_API_KEY = _key("GEMINI_API_KEY")
GEMINI_BASE_URL = env.url("GEMINI_BASE_URL")
GEMINI_FAST_MODEL = env.text("GEMINI_FAST_MODEL", "gemini-3.8-flash")
GEMINI_SMART_MODEL = env.text("GEMINI_SMART_MODEL", GEMINI_FAST_MODEL)

BACKUP_API_KEY = _key("BACKUP_API_KEY")
BACKUP_BASE_URL = _base_url("BACKUP_BASE_URL", "https://api.openai.com/v1")
BACKUP_API = _protocol("BACKUP_API", BACKUP_BASE_URL)
BACKUP_MODEL = env.text("BACKUP_MODEL", OPENAI_FAST_MODEL)

TRANSCRIBE_BASE_URL = _base_url("TRANSCRIBE_BASE_URL", "")
TRANSCRIBE_API_KEY = _key("TRANSCRIBE_API_KEY")
TRANSCRIBE_MODEL = env.text("TRANSCRIBE_MODEL")

EMBEDDING_MODEL = env.text("EMBEDDING_MODEL")
EMBEDDING_BASE_URL = _base_url("EMBEDDING_BASE_URL", OPENAI_BASE_URL)
# One service's key is never offered to another.
EMBEDDING_API_KEY = _key("EMBEDDING_API_KEY", OPENAI_API_KEY if EMBEDDING_BASE_URL == OPENAI_BASE_URL else "")

_mail = env.email_server("EMAIL_URL")
EMAIL_HOST = _mail.get("EMAIL_HOST") or ""
EMAIL_USE_TLS = _mail.get("EMAIL_USE_TLS", False)
EMAIL_USE_SSL = _mail.get("EMAIL_USE_SSL", False)
EMAIL_PORT = _mail.get("EMAIL_PORT") or (465 if EMAIL_USE_SSL else 587 if EMAIL_USE_TLS else 25)
EMAIL_HOST_USER = _mail.get("EMAIL_HOST_USER") or ""
EMAIL_HOST_PASSWORD = _mail.get("EMAIL_HOST_PASSWORD") or ""
EMAIL_TIMEOUT = 15
# QQ and 163 refuse mail whose sender is not the login.
DEFAULT_FROM_EMAIL = env.text("EMAIL_FROM", EMAIL_HOST_USER if "@" in EMAIL_HOST_USER else "amaya@localhost")

NTFY_URL = env.url("NTFY_URL")
NTFY_TOKEN = _key("NTFY_TOKEN")
PUSHOVER_TOKEN = _key("PUSHOVER_TOKEN")
PUSHOVER_API_URL = env.url("PUSHOVER_API_URL", "https://api.pushover.net")

WEATHER_API_URL = env.url("WEATHER_API_URL", "https://api.open-meteo.com")
GEOCODING_API_URL = env.url("GEOCODING_API_URL", "https://geocoding-api.open-meteo.com")
SEARXNG_URL = env.url("SEARXNG_URL")
HEARTBEAT_URL = env.url("HEARTBEAT_URL")

# What amaya_site.logs blanks out of every line.
SECRETS = [
    SECRET_KEY,
    TELEGRAM_BOT_TOKEN.partition(":")[2],
    OPENAI_API_KEY,
    GEMINI_API_KEY,
    BACKUP_API_KEY,
    TRANSCRIBE_API_KEY,
    EMBEDDING_API_KEY,
    EMAIL_HOST_PASSWORD,
    HEARTBEAT_URL,
    NTFY_TOKEN,
    PUSHOVER_TOKEN,
]
