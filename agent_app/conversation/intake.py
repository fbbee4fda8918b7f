"""Before a turn begins: fetches files, transcribes speech, follows the user's language and answers locations."""

import logging
import re
from dataclasses import replace
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from telegram import Bot

from agent_app.actions.attachments import file_media, file_path, file_save
from agent_app.actions.receipts import close_button
from agent_app.conversation.cancellation import require, stoppably
from agent_app.conversation.incoming import Incoming, Upload
from agent_app.llm import gateway
from agent_app.llm.base import LLMError, TokenLimitError
from agent_app.models import InboxEntry
from agent_app.toolkit.action import Action
from agent_app.weather.client import WeatherUnavailable
from agent_app.weather.places import zone_at
from amaya_site.accounts.models import Language
from amaya_site.accounts.scope import current_user, user_transaction
from amaya_site.accounts.services import settings_update
from amaya_site.errors import AmayaError, InvalidInput
from amaya_site.text import has_chinese, sentences, shorten, storable
from schedule_app import outbox
from schedule_app.channels import telegram
from schedule_app.channels.base import Button, ChannelError, Outgoing
from schedule_app.channels.markup import italic

logger = logging.getLogger(__name__)

MAX_FILE_MEGABYTES = 20  # Telegram lets a bot fetch no more.
MAX_RECORDING_MINUTES = 15
_DOWNLOAD_ATTEMPTS = 2
_SHOWN_TRANSCRIPT_CHARS = 3500
_ENGLISH_SENTENCE = re.compile(r"[A-Za-z']+[ ,]+[A-Za-z']+[ ,]+[A-Za-z']+")


def take_in(entry: InboxEntry) -> bool:
    """Returns whether the entry goes on to a turn. If not, it has been answered. Raises `Stopped`."""
    incoming = Incoming.from_json(entry.content)
    try:
        if incoming.is_unsupported:
            return _handle_unsupported(entry, incoming)
        if point := incoming.location:
            _answer(entry, stoppably(lambda: location_offer(*point), _unstopped(entry)))
            return False
        if incoming.upload and not incoming.upload.saved_as:
            return _take_upload(entry, incoming, incoming.upload)
    except AmayaError as error:
        _answer(entry, Outgoing.plain(error))
        return False
    return True


def _handle_unsupported(entry: InboxEntry, incoming: Incoming) -> bool:
    notice = _("I cannot read that kind of message. I understand text, voice, photos, documents and locations.")
    if not (incoming.text or incoming.passed_on):
        raise InvalidInput(notice)
    notice = _("I cannot open that kind of attachment, so I will go by its caption.")
    _save_progress(entry, replace(incoming, is_unsupported=False), Outgoing.plain(notice))
    return True


def _take_upload(entry: InboxEntry, incoming: Incoming, upload: Upload) -> bool:
    from agent_app.transfer.chat import offer_import

    content = stoppably(lambda: _download(upload), _unstopped(entry))
    upload = replace(upload, saved_as=_save(content, upload.name))
    require(_unstopped(entry))
    action = Action(timezone.now(), sheet=entry.external_id)
    if upload.kind == "document" and offer_import(action, path=file_path(upload.saved_as), name=upload.name):
        entry.store(handled_at_utc=timezone.now())
        return False
    shown = None
    if upload.kind in ("voice", "audio") and (heard := stoppably(lambda: _transcribe(upload), _unstopped(entry))):
        shown = Outgoing(f"🎙 {italic(shorten(heard, _SHOWN_TRANSCRIPT_CHARS))}")
        if upload.kind == "voice" and not incoming.source:
            incoming = replace(incoming, text=f"{incoming.text}\n{heard}".strip())
            language_follow(heard, now=timezone.now())
        else:  # Nothing says that the user is the one speaking.
            upload = replace(upload, transcript=heard)
    _save_progress(entry, replace(incoming, upload=upload), shown)
    return True


def _download(upload: Upload) -> bytes:
    async def fetch(bot: Bot) -> bytearray:
        return await (await bot.get_file(upload.file_id)).download_as_bytearray()

    too_big = _("That file is too large: Telegram lets me fetch at most %(size)d MB.") % {"size": MAX_FILE_MEGABYTES}
    if upload.size > MAX_FILE_MEGABYTES * 1024**2:
        raise InvalidInput(too_big)
    if upload.seconds > MAX_RECORDING_MINUTES * 60:
        too_long = _("That recording is too long: I listen to at most %(minutes)d minutes.")
        raise InvalidInput(too_long % {"minutes": MAX_RECORDING_MINUTES})
    for _attempt in range(_DOWNLOAD_ATTEMPTS):
        try:
            return bytes(telegram.call(fetch))
        except ChannelError as error:
            logger.warning("Cannot fetch a %s: %s", upload.kind, error)
            if "too big" in str(error):
                raise InvalidInput(too_big) from None
    raise AmayaError(_("I could not fetch that file from Telegram, so I did nothing with it. Please send it again."))


def _save(content: bytes, name: str) -> str:
    if not content:
        raise InvalidInput(_("That file is empty."))
    try:
        return file_save(content, name=name, now=timezone.now())
    except OSError as error:
        raise AmayaError(_("I could not store that file (%(cause)s).") % {"cause": error.strerror}) from None


def _transcribe(upload: Upload) -> str:
    """Empty when a turn can do without: the model hears for itself, or the file may only be meant for a task."""
    is_needed = upload.kind == "voice"
    try:
        heard = storable(gateway.transcribe(file_media(upload.saved_as))).strip()
    except LLMError as error:
        if is_needed and isinstance(error, TokenLimitError):
            raise AmayaError(
                _("Today's allowance for the language model is used up, so I cannot listen to that. Please type it.")
            ) from None
        if gateway.hears_audio() or not is_needed:
            return ""
        raise AmayaError(_("I could not transcribe that recording, so I did nothing. Please type it.")) from None
    if is_needed and not heard:
        raise InvalidInput(_("I heard no words in that recording. Please try again, or type it."))
    return heard


def _save_progress(entry: InboxEntry, incoming: Incoming, shown: Outgoing | None) -> None:
    _store(entry, shown, content=incoming.to_json())  # After a crash, nothing is fetched or shown twice.
    if shown:
        outbox.send_posted()


def _answer(entry: InboxEntry, answer: Outgoing) -> None:
    _store(entry, answer, handled_at_utc=timezone.now())


@user_transaction
def _store(entry: InboxEntry, shown: Outgoing | None, **changes: object) -> None:
    require(_unstopped(entry))
    entry.store(**changes)
    if shown:
        outbox.post(shown)


def _unstopped(entry: InboxEntry) -> QuerySet[InboxEntry]:
    return InboxEntry.objects.filter(pk=entry.pk, handled_at_utc=None)


def location_offer(latitude: float, longitude: float) -> Outgoing:
    """Nothing changes without a tap, since the user may only be passing through."""
    point = f"{latitude:.2f}:{longitude:.2f}"  # About a kilometre, which does not give away an address.
    buttons = [Button(_("Set as my city"), f"place:{point}:")]
    try:
        zone = zone_at(latitude, longitude)
    except WeatherUnavailable:
        about_zone = _("I could not look up its time zone; /settings can change that.")
    else:
        about_zone = _("Its time zone is %(zone)s.") % {"zone": zone}
        if zone != current_user().timezone:
            buttons.insert(0, Button(_("Set city and time zone"), f"place:{point}:{zone}"))
    question = _("📍 Shall I use this place as your city, for the weather?")
    return Outgoing.plain(sentences(question, about_zone), [[button] for button in [*buttons, close_button()]])


def language_follow(text: str, *, now: datetime) -> None:
    user = current_user()
    if has_chinese(text):
        language = Language.CHINESE
    elif _ENGLISH_SENTENCE.search(text):
        language = Language.ENGLISH
    else:
        return
    if language != user.language and not user.language_is_fixed:
        settings_update(changes={"language": language}, now=now)
