"""A Bot API server that refuses what Telegram refuses, and lets a test play the person."""

import html
import itertools
import json
import re
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.support.http import DISCONNECT, HANG, LoopbackServer, Reply, Upload

__all__ = ["DISCONNECT", "HANG", "TOKEN", "FakeTelegram", "error"]

TOKEN = "700100200:loopback-token-0123456789abcdefghijk"
BOT = {"id": 700100200, "is_bot": True, "first_name": "Amaya", "username": "amaya_loopback_bot"}
MAX_DOWNLOAD_BYTES = 20 * 1024 * 1024

_TAGS = re.compile("b|strong|i|em|u|ins|s|strike|del|a|code|pre|blockquote|span|tg-(spoiler|emoji|time)")
_MARKUP = re.compile(r"""<(/?)([\w-]*)((?:"[^"]*"|'[^']*'|[^<>"'])*)(>?)""")
_ENTITY = re.compile(r"&(lt|gt|amp|quot|#\d+|#x[0-9a-fA-F]+);")


def error(status, description="Error", *, retry_after=None):
    """An answer for `FakeTelegram.fault` to give."""
    parameters = {"parameters": {"retry_after": retry_after}} if retry_after else {}
    return Reply(status, {"ok": False, "error_code": status, "description": description, **parameters})


class BadRequest(Exception):
    pass


class Call(NamedTuple):
    method: str
    params: dict


@dataclass
class BotMessage:
    """What the bot sent, as it stands after any edits. `text` is what the person sees; `html` is what was sent."""

    id: int
    chat_id: int
    text: str
    html: str
    keyboard: list
    file: Upload | None = None
    params: dict = field(default_factory=dict, repr=False)
    at: float = field(default_factory=lambda: time.time())
    deleted: bool = False

    @property
    def buttons(self):
        """Each label with its callback data or URL."""
        return {key["text"]: key.get("callback_data") or key.get("url") for row in self.keyboard for key in row}

    def as_json(self):
        content = {"text": self.text}
        if self.file:
            content = {"caption": self.text, "document": {"file_id": f"sent{self.id}", "file_unique_id": f"s{self.id}"}}
        markup = {"reply_markup": {"inline_keyboard": self.keyboard}} if self.keyboard else {}
        return {**_envelope(self.id, self.chat_id), "date": int(self.at), "from": BOT, **content, **markup}


class FakeTelegram(LoopbackServer):
    """`fault(method, params)` may return `error(...)`, HANG, or DISCONNECT (the call takes effect, unanswered)."""

    token = TOKEN
    username = BOT["username"]

    def __init__(self, *, latency=0, rate_limit=None):
        super().__init__()
        self.latency = latency
        self.rate_limit = rate_limit  # Messages a second; Telegram allows about 30.
        self.fault = lambda method, params: None
        self.calls = []
        self.messages = []
        self.answers = {}  # The text shown for each answered press, by the id that `press` returned.
        self.deleted_ids = set()  # The person's messages as well as the bot's.
        self.commands = {}  # By language code.
        self.files = {}
        self.updates = []  # Not yet confirmed.
        self.webhook_url = ""
        self._message_ids, self._update_ids = itertools.count(1), itertools.count(5000)
        self._chat_of, self._sent, self._presses = {}, {}, set()
        self._recent_sends = deque()
        self._lock = threading.Condition()

    def say(self, user_id, text=None, *, language="en", reply_to=None, edit_of=None, **extra):
        """Sends the bot a message and returns its id. `extra` adds or replaces fields of Telegram's Message."""
        message = {**_envelope(edit_of or next(self._message_ids), user_id), "from": _person(user_id, language)}
        if text is not None:
            message["text"] = text
        if command := re.match(r"/\w+(@\w+)?", text or "", re.ASCII):
            message["entities"] = [{"type": "bot_command", "offset": 0, "length": command.end()}]
        if reply_to:
            message["reply_to_message"] = reply_to.as_json()
        if edit_of:
            message["edit_date"] = message["date"]
        message |= extra
        self._chat_of[message["message_id"]] = message["chat"]["id"]
        self.push({"edited_message" if edit_of else "message": message})
        return message["message_id"]

    def press(self, message, label=None, *, data=None, user_id=None):
        """Taps the button with this label, or else the only one that contains it. Returns the press's id."""
        if data is None:
            labels = [label] if label in message.buttons else [text for text in message.buttons if label in text]
            assert len(labels) == 1, f"no single {label!r} among {list(message.buttons)}"
            data = message.buttons[labels[0]]
        press_id, person = f"press{next(self._message_ids)}", _person(user_id or message.chat_id, "en")
        self._presses.add(press_id)
        query = {"id": press_id, "from": person, "chat_instance": "1", "message": message.as_json(), "data": data}
        self.push({"callback_query": query})
        return press_id

    def upload(self, data, **fields):
        """Stores a file, and returns the object to pass to `say` as `voice=`, `document=` or in `photo=[…]`."""
        file_id = f"file{next(self._message_ids)}"
        self.files[file_id] = data
        return {"file_id": file_id, "file_unique_id": f"u{file_id}", "file_size": len(data), **fields}

    def push(self, update):
        with self._lock:
            self.updates.append({"update_id": next(self._update_ids), **update})
            self._lock.notify_all()

    def calls_to(self, method):
        return [call.params for call in self.calls if call.method == method]

    def stop(self):
        super().stop()
        with self._lock:
            self._lock.notify_all()

    def respond(self, request):
        route = re.fullmatch(r"(/file)?/bot([^/]+)/(.+)", request.path)
        if not route:
            return error(404, "Not Found")
        if route[2] != self.token:
            return error(401, "Unauthorized")
        method, params = ("download", {"file_path": route[3]}) if route[1] else (route[3], request.params)
        self.calls.append(Call(method, params))
        self.stopping.wait(self.latency)
        fault = self.fault(method, params)
        if fault and fault is not DISCONNECT:
            return fault
        with self._lock:
            reply = self._perform(method, params)
        return fault or reply

    def _perform(self, method, params):
        if method == "download":
            data = self.files.get(params["file_path"].removeprefix("files/"))
            return error(404, "Not Found") if data is None else Reply(200, data)
        if method == "getUpdates" and self.webhook_url:
            return error(409, "Conflict: can't use getUpdates method while webhook is active")
        if method in ("sendMessage", "sendPhoto", "sendDocument") and self._too_fast():
            return error(429, "Too Many Requests: retry after 1", retry_after=1)
        if method not in self._METHODS:
            return error(404, "Not Found")
        try:
            return Reply(200, {"ok": True, "result": self._METHODS[method](self, params)})
        except BadRequest as refusal:
            return error(400, f"Bad Request: {refusal}")

    def _too_fast(self):
        now = time.monotonic()
        while self._recent_sends and now - self._recent_sends[0] >= 1:
            self._recent_sends.popleft()
        if self.rate_limit and len(self._recent_sends) >= self.rate_limit:
            return True
        self._recent_sends.append(now)
        return False

    def _get_updates(self, params):
        self.updates = [update for update in self.updates if update["update_id"] >= int(params.get("offset", 0))]
        self._lock.wait_for(lambda: self.updates or self.stopping.is_set(), float(params.get("timeout", 0)))
        return self.updates[: int(params.get("limit", 100))]

    def _send_text(self, params):
        return self._store(params, *_content(params, "text"), file=None)

    def _send_file(self, params):
        file = params.get("photo") or params.get("document")
        if isinstance(file, str) and file in self.files:
            file = Upload(file, self.files[file])
        if not isinstance(file, Upload) or not file.data:
            raise BadRequest("file must be non-empty")
        return self._store(params, *_content(params, "caption"), file=file)

    def _store(self, params, text, source, file):
        keyboard = _keyboard(params)
        message = BotMessage(next(self._message_ids), int(params["chat_id"]), text, source, keyboard, file, params)
        self._chat_of[message.id], self._sent[message.id] = message.chat_id, message
        self.messages.append(message)
        return message.as_json()

    def _edit(self, params, part=None):
        message = self._sent.get(self._existing_id(params, "edit"))
        if not message:
            raise BadRequest("message can't be edited")
        if part and (part == "caption") != bool(message.file):
            raise BadRequest(f"there is no {part} in the message to edit")
        edited = (*(_content(params, part) if part else (message.text, message.html)), _keyboard(params))
        if edited == (message.text, message.html, message.keyboard):
            raise BadRequest("message is not modified")
        message.text, message.html, message.keyboard = edited
        return message.as_json()

    def _delete(self, params):
        message_id = self._existing_id(params, "delete")
        self.deleted_ids.add(message_id)
        if message_id in self._sent:
            self._sent[message_id].deleted = True
        return True

    def _existing_id(self, params, verb):
        message_id = int(params["message_id"])
        if self._chat_of.get(message_id) != int(params["chat_id"]) or message_id in self.deleted_ids:
            raise BadRequest(f"message to {verb} not found")
        return message_id

    def _answer_press(self, params):
        press_id, text = params["callback_query_id"], params.get("text", "")
        if press_id not in self._presses or press_id in self.answers:
            raise BadRequest("query is too old and response timeout expired or query ID is invalid")
        if len(text) > 200:
            raise BadRequest("MESSAGE_TOO_LONG")
        self.answers[press_id] = text
        return True

    def _get_file(self, params):
        file_id = params["file_id"]
        if file_id not in self.files:
            raise BadRequest("invalid file_id")
        if (size := len(self.files[file_id])) > MAX_DOWNLOAD_BYTES:
            raise BadRequest("file is too big")
        return {"file_id": file_id, "file_unique_id": f"u{file_id}", "file_size": size, "file_path": f"files/{file_id}"}

    def _set_commands(self, params):
        commands = _structured(params["commands"])
        for entry in commands:
            if not re.fullmatch(r"[a-z0-9_]{1,32}", entry["command"]) or not 0 < len(entry["description"]) <= 256:
                raise BadRequest("BOT_COMMAND_INVALID")
        self.commands[params.get("language_code", "")] = commands
        return True

    def _delete_webhook(self, params):
        self.webhook_url = ""
        if _structured(params.get("drop_pending_updates", False)):
            self.updates = []
        return True

    _METHODS = {
        "getMe": lambda self, params: BOT,
        "getUpdates": _get_updates,
        "sendMessage": _send_text,
        "sendPhoto": _send_file,
        "sendDocument": _send_file,
        "sendChatAction": lambda self, params: True,
        "editMessageText": lambda self, params: self._edit(params, "text"),
        "editMessageCaption": lambda self, params: self._edit(params, "caption"),
        "editMessageReplyMarkup": _edit,
        "deleteMessage": _delete,
        "answerCallbackQuery": _answer_press,
        "getFile": _get_file,
        "setMyCommands": _set_commands,
        "deleteWebhook": _delete_webhook,
        "getWebhookInfo": lambda self, params: {
            "url": self.webhook_url,
            "has_custom_certificate": False,
            "pending_update_count": len(self.updates),
        },
    }


def _envelope(message_id, chat_id):
    return {"message_id": message_id, "date": int(time.time()), "chat": {"id": chat_id, "type": "private"}}


def _person(user_id, language):
    return {"id": user_id, "is_bot": False, "first_name": f"Person {user_id}", "language_code": language}


def _structured(value):
    """In a form, nested values arrive as JSON text."""
    return json.loads(value) if isinstance(value, str) else value


def _content(params, part):
    source = params.get(part, "")
    text = (visible_text(source) if params.get("parse_mode", "").upper() == "HTML" else source).strip()
    if part == "text" and not text:
        raise BadRequest("message text is empty")
    if len(text) > (4096 if part == "text" else 1024) or len(source.encode()) > 32768:
        raise BadRequest("message is too long" if part == "text" else "message caption is too long")
    return text, source


def visible_text(source):
    """What Telegram shows for this HTML. Raises `BadRequest` where Telegram would."""
    open_tags = []
    for closing, name, attributes, end in _MARKUP.findall(source):
        if not end or not _TAGS.fullmatch(name.lower()):
            raise BadRequest(f'can\'t parse entities: Unsupported start tag "{name}"')
        if closing:
            if not open_tags or open_tags.pop() != name:
                raise BadRequest(f'can\'t parse entities: Unmatched end tag "{name}"')
        elif name == "span" and "tg-spoiler" not in attributes:
            raise BadRequest('can\'t parse entities: Tag "span" must have class "tg-spoiler"')
        else:
            open_tags.append(name)
    if open_tags:
        raise BadRequest(f"can't parse entities: Can't find end tag corresponding to start tag \"{open_tags[-1]}\"")
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), _MARKUP.sub("", source))


def _keyboard(params):
    rows = _structured(params.get("reply_markup") or {}).get("inline_keyboard", [])
    keys = [key for row in rows for key in row]
    if len(keys) > 100:
        raise BadRequest("reply markup is too long")
    for key in keys:
        if not key.get("text") or not (key.get("url") or 1 <= len(key.get("callback_data", "").encode()) <= 64):
            raise BadRequest("BUTTON_DATA_INVALID")
    return rows
