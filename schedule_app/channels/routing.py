"""Which chat reaches the current user."""

from django.conf import settings

from amaya_site.accounts.scope import current_user
from schedule_app.channels.base import ChannelError, Chat
from schedule_app.models import Channel


def home_channel() -> Channel:
    return Channel.TELEGRAM if settings.TELEGRAM_BOT_TOKEN and current_user().telegram_user_id else Channel.TERMINAL


def telegram_chat() -> Chat:
    chat_id = current_user().telegram_user_id
    if not (chat_id and settings.TELEGRAM_BOT_TOKEN):
        raise ChannelError("Telegram is not set up", permanent=True)
    from schedule_app.channels.telegram import TelegramChat  # Commands that send nothing skip loading the SDK.

    return TelegramChat(chat_id)
