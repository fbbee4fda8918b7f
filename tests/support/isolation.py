"""Keeps the tests away from the developer's own settings and from the network."""

import os
import socket

NOWHERE = "http://127.0.0.1:9"
_URLS = ["TELEGRAM_API_URL", "OPENAI_BASE_URL", "GEMINI_BASE_URL", "BACKUP_BASE_URL", "PUSHOVER_API_URL"]
_UNSET = [
    *["TELEGRAM_BOT_TOKEN", "TELEGRAM_ALLOWED_USER_IDS", "TELEGRAM_PROXY", "EMAIL_URL", "EMAIL_FROM", "PUBLIC_URL"],
    *["LLM_PROVIDER", "OPENAI_API_KEY", "GEMINI_API_KEY", "BACKUP_API_KEY", "EMBEDDING_MODEL", "EMBEDDING_BASE_URL"],
    *["SEARXNG_URL", "HEARTBEAT_URL", "REDIS_URL", "LANG", "NTFY_URL", "NTFY_TOKEN", "PUSHOVER_TOKEN"],
    *["TRANSCRIBE_BASE_URL", "TRANSCRIBE_API_KEY", "TRANSCRIBE_MODEL"],
]
ISOLATED_ENVIRONMENT = {
    **dict.fromkeys([*_URLS, "WEATHER_API_URL", "GEOCODING_API_URL"], NOWHERE),
    **dict.fromkeys(_UNSET, ""),
    "AMAYA_ENV_FILE": os.devnull,
    "TIME_ZONE": "Asia/Shanghai",
    "RAPID_MESSAGE_BUFFER_SECONDS": "0",
    "PLAIN_REQUESTS_FIRST": "false",  # So that a scripted model hears every request.
    "NO_PROXY": "127.0.0.1,localhost",
    "no_proxy": "127.0.0.1,localhost",
}


def refuse_outside_hosts(monkeypatch):
    resolve = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        name = host.decode() if isinstance(host, bytes) else host
        assert name in (None, "127.0.0.1", "localhost", "::1"), f"a test tried to reach {name}"
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
