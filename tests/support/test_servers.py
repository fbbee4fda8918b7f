"""The stand-ins are only worth having while they refuse what the real services refuse."""

import asyncio
import smtplib

import pytest
from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup
from telegram.error import BadRequest, InvalidToken, NetworkError, RetryAfter

from tests.support.mail import FakeMail
from tests.support.telegram import DISCONNECT, FakeTelegram


@pytest.fixture
def server():
    with FakeTelegram() as fake:
        yield fake


def as_bot(server, action, token=None):
    async def run():
        urls = {"base_url": f"{server.url}/bot", "base_file_url": f"{server.url}/file/bot"}
        async with Bot(token or server.token, **urls) as bot:
            return await action(bot)

    return asyncio.run(run())


def keyboard(data):
    return InlineKeyboardMarkup([[InlineKeyboardButton("Got it", callback_data=data)]])


def test_a_whole_exchange_works_through_the_real_library(server):
    async def exchange(bot):
        server.say(7, voice=server.upload(b"sound", duration=1))
        [heard] = await bot.get_updates()
        sound = await (await heard.message.voice.get_file()).download_as_bytearray()
        await bot.send_document(7, bytes(sound), filename="echo.ogg")
        sent = await bot.send_message(7, "<b>1 &lt; 2</b>", parse_mode="HTML", reply_markup=keyboard("ack"))
        server.press(server.messages[-1], "Got it")
        [pressed] = await bot.get_updates(offset=heard.update_id + 1)
        await pressed.callback_query.answer(pressed.callback_query.data)
        await sent.edit_reply_markup()
        await sent.delete()

    as_bot(server, exchange)

    echo, text = server.messages
    assert echo.file == ("echo.ogg", b"sound")
    assert (text.text, text.buttons, text.deleted) == ("1 < 2", {}, True)
    assert list(server.answers.values()) == ["ack"]


@pytest.mark.parametrize(
    ("text", "data"),
    [("1 < 2", "x"), ("a<br>", "x"), ("<b><i>a</b></i>", "x"), ("a" * 4097, "x"), ("a", "好" * 22)],
    ids=["bare bracket", "unknown tag", "bad nesting", "too long", "callback data"],
)
def test_telegram_refuses_a_malformed_message(server, text, data):
    with pytest.raises(BadRequest):
        as_bot(server, lambda bot: bot.send_message(7, text, parse_mode="HTML", reply_markup=keyboard(data)))


def test_telegram_refuses_a_wrong_token(server):
    with pytest.raises(InvalidToken):
        as_bot(server, Bot.get_me, token="1:wrong")


def test_telegram_limits_the_rate(server, monkeypatch):
    monkeypatch.setenv("PTB_TIMEDELTA", "1")
    server.rate_limit = 1
    with pytest.raises(RetryAfter):
        as_bot(server, lambda bot: asyncio.gather(*(bot.send_message(7, "hi") for _ in range(5))))


def test_a_send_can_arrive_although_its_answer_is_lost(server):
    server.fault = lambda method, params: DISCONNECT if method == "sendMessage" else None
    with pytest.raises(NetworkError):
        as_bot(server, lambda bot: bot.send_message(7, "hi"))
    assert [message.text for message in server.messages] == ["hi"]


def test_mail_is_kept_until_the_server_refuses():
    with FakeMail() as mail, smtplib.SMTP("127.0.0.1", mail.port, local_hostname="localhost") as smtp:
        smtp.sendmail("a@example.com", "b@example.com", "Subject: One\n\n.")
        mail.refuse = True
        with pytest.raises(smtplib.SMTPSenderRefused):
            smtp.sendmail("a@example.com", "b@example.com", "Subject: Two\n\n.")
    assert [message["Subject"] for message in mail.inbox] == ["One"]
