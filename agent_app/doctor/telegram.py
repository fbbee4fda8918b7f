"""The bot's token and connection. It never polls, which would take updates from a running Amaya."""

from collections.abc import Iterator
from contextlib import suppress

from django.conf import settings
from django.utils.translation import gettext as _

from agent_app.doctor.findings import Finding
from amaya_site import health
from amaya_site.text import when_text
from schedule_app.channels.base import ChannelError
from schedule_app.channels.telegram import WrongToken, call

_SUBJECT = "Telegram"


def check_telegram() -> Iterator[Finding]:
    if not settings.TELEGRAM_BOT_TOKEN:
        fix = _("Ask @BotFather for a token, and set TELEGRAM_BOT_TOKEN.")
        yield Finding("off", _SUBJECT, _("Not set up, so Amaya talks in the terminal."), fix)
        return
    try:
        me = call(lambda bot: bot.get_me())
    except WrongToken:
        fix = _("Copy TELEGRAM_BOT_TOKEN again from @BotFather.")
        yield Finding("fail", _SUBJECT, _("The token was refused."), fix)
    except ChannelError as error:
        fix = _("Check the network and TELEGRAM_API_URL. Where Telegram is blocked, set TELEGRAM_PROXY.")
        yield Finding("fail", _SUBJECT, str(error), fix)
    else:
        yield Finding("ok", _SUBJECT, _("Connected as @%(name)s.") % {"name": me.username})
        yield from _rivals()


def _rivals() -> Iterator[Finding]:
    fix = _("Stop any other program that uses this token, then restart Amaya.")
    with suppress(ChannelError):  # A relay may pass on only the methods that a bot needs.
        if call(lambda bot: bot.get_webhook_info()).url:
            yield Finding("warn", _SUBJECT, _("A webhook is taking this bot's messages."), fix)
    if (poll := health.latest("polling")) and not poll.ok:
        detail = _("The last poll, at %(when)s, failed: %(why)s") % {"when": when_text(poll.at), "why": poll.detail}
        yield Finding("warn", _SUBJECT, detail, fix)
