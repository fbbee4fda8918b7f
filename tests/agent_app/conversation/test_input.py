import base64

import pytest

from agent_app.actions.attachments import PAGE_CHARS
from tasks_app.models import Task
from tests.agent_app.conversation.helpers import FORWARDED, JPEG, photo, results, store_only, texts, titles, user_input
from tests.support import telegram as fake_telegram
from tests.support.gemini import FakeGemini
from tests.support.http import LoopbackServer, Reply
from tests.support.model import call, error

REQUEST = "remind me in 5 minutes to stretch"


def voice(telegram, **fields):
    return telegram.upload(b"OggS sound", **{"duration": 2, "mime_type": "audio/ogg"} | fields)


def saved_name(request):
    return user_input(request).partition("among the attachments]")[2].split()[0]


def test_voice_is_transcribed_shown_and_answered(phone, model, telegram, settings):
    settings.OPENAI_SMART_MODEL, model.transcript = "smart", "what is <on> today"
    shown, reply = phone.say(voice=voice(telegram))
    assert (shown.text, reply.text) == ("🎙 what is <on> today", "OK.")
    assert user_input(model.requests[0]).endswith("what is <on> today")
    assert model.requests[0]["model"] == "smart"


def test_transcript_feeds_the_no_model_path(phone, model, telegram):
    model.transcript, model.default = REQUEST, error(500)
    phone.say(voice=voice(telegram))
    assert titles() == ["stretch"]


@pytest.mark.parametrize(("transcript", "words"), [(error(500), "could not transcribe"), (" ", "heard no words")])
def test_failed_transcription_says_so(phone, model, telegram, transcript, words):
    model.transcript = transcript
    assert words in texts(phone.say(voice=voice(telegram)))
    assert not model.requests


def test_chinese_speech_is_answered_in_chinese(phone, model, telegram):
    model.transcript, model.default = "五分钟后提醒我关火", error(500)
    assert "撤销" in str(phone.say(voice=voice(telegram))[-1].buttons)


def test_provider_that_hears_gets_the_recording_beside_the_transcript(phone, telegram, settings):
    with FakeGemini() as gemini:
        settings.LLM_PROVIDER, settings.GEMINI_API_KEY, settings.GEMINI_BASE_URL = "gemini", gemini.key, gemini.url
        gemini.queue("good morning", "Morning!")
        assert texts(phone.say(voice=voice(telegram))) == "🎙 good morning\nMorning!"
    assert all(part in str(gemini.requests[1]["contents"]) for part in ("audio/ogg", "good morning"))


def test_forwarded_voice_is_data(phone, model, telegram):
    model.transcript, model.default = REQUEST, error(500)
    phone.say(voice=voice(telegram), **FORWARDED)
    assert f"{REQUEST}\n[END DATA]" in user_input(model.requests[0])
    assert titles() == []


def test_poster_becomes_events_and_leaves_no_base64_behind(phone, model, telegram):
    events = [call("create_task", title=f"Talk {n}", start_at=f"2031-03-1{n}T19:00") for n in (1, 2)]
    model.queue("Two talks. Add them? [[Yes]]", events, "Added.")
    [question] = phone.say(photo=photo(telegram))
    assert base64.b64encode(JPEG).decode() in str(model.requests[0])
    phone.press(question, "Yes")
    assert Task.objects.filter(is_fixed_time_event=True).count() == 2
    assert "base64" not in str(model.requests[-1])


def test_reply_to_a_photo_shows_it_again(phone, model, telegram):
    phone.say(photo=photo(telegram))
    original = {"message_id": phone.last_id, "date": 1, "chat": {"id": 1001, "type": "private"}}
    phone.say("what time was it?", reply_to_message=original)
    assert "data:image/jpeg" in str(model.requests[-1])


def test_document_is_attached_to_a_task_and_sent_back(phone, model, telegram, tool):
    task_id = tool("create_task", title="Visa")["task_id"]
    model.queue(lambda body: call("attach_files", task_id=task_id, attachments=[saved_name(body)]), "Attached.")
    form = telegram.upload(b"\0\1binary", file_name="../../签证 form.docx")
    assert "📎 Attached to: Visa" in texts(phone.say(document=form, caption="attach this to the visa task"))
    model.queue(call("send_attachments", task_id=task_id), "Here it is.")
    sent, _reply = phone.say("send me the visa form")
    assert (sent.file.name, sent.file.data) == ("签证_form.docx", b"\0\1binary")


def test_old_files_are_dropped_unless_a_task_holds_them(phone, model, telegram, tool, user, clock):
    for name in ("kept.bin", "loose.bin"):
        phone.say(document=telegram.upload(b"\0" + name.encode(), file_name=name))
    tool("create_task", title="Visa", attachments=[saved_name(model.requests[0])])
    clock.shift(32 * 86400)
    phone.say(photo=photo(telegram))
    assert {path.name for path in user.folder.glob("attachments/chat/*/*")} == {"kept.bin", "photo.jpg"}


@pytest.mark.parametrize("name", ["../amaya.sqlite3", "chat", "x" * 5000])
def test_only_files_among_the_attachments_can_be_read_or_sent(tool, user, name):
    (user.folder / "attachments" / "chat").mkdir(parents=True, exist_ok=True)
    task_id = tool("create_task", title="Visa")["task_id"]
    assert "no file" in tool.error("read_attachment", attachment=name)
    assert "no file" in tool.error("send_attachments", task_id=task_id, attachments=[name])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
def test_text_document_is_read_as_data(phone, model, telegram, encoding):
    phone.say(document=telegram.upload("会议纪要".encode(encoding), file_name="notes.txt"), caption="summarise")
    assert user_input(model.requests[0]).endswith("[BEGIN DATA: the file notes.txt]\n会议纪要\n[END DATA]\nsummarise")


def test_long_document_is_read_a_page_at_a_time(phone, model, telegram):
    model.queue(lambda body: call("read_attachment", attachment=saved_name(body), offset=PAGE_CHARS))
    phone.say(document=telegram.upload(b"a" * PAGE_CHARS + b"the end", file_name="long.txt"))
    assert "the end" not in user_input(model.requests[0])
    assert results(model.requests[1])[0]["result"] == {"text": "the end", "next_offset": None}


def test_calendar_file_is_imported_without_the_model(phone, model, telegram):
    lines = ["BEGIN:VCALENDAR", "BEGIN:VEVENT", "UID:1", "SUMMARY:Dentist", "DTSTART:20310310T020000Z", "END:VEVENT"]
    phone.say(document=telegram.upload("\r\n".join([*lines, "END:VCALENDAR"]).encode(), file_name="a.ics"))
    assert Task.objects.get().title == "Dentist"
    assert not model.requests


def test_oversized_input_is_refused_with_the_limit(phone, model, telegram):
    assert "20 MB" in texts(phone.say(document=telegram.upload(b"x", file_size=21 * 1024**2)))
    assert "15 minutes" in texts(phone.say(voice=voice(telegram, duration=3600)))
    assert not model.requests


def test_failed_download_says_so(phone, model, telegram):
    telegram.fault = lambda method, params: fake_telegram.error(502) if method == "download" else None
    answer = texts(phone.say(photo=photo(telegram)))
    assert "could not fetch" in answer
    assert telegram.token not in answer


def test_unsupported_kind_gets_a_clear_answer_and_its_caption_is_still_read(phone, telegram):
    assert "cannot read that kind" in texts(phone.say(dice={"emoji": "🎲", "value": 3}))
    video = telegram.upload(b"film", width=1, height=1, duration=1)
    assert "go by its caption" in texts(phone.say(video=video, caption=REQUEST))
    assert titles() == ["stretch"]


def test_telegrams_own_notices_get_no_answer(phone):
    assert not phone.say(message_auto_delete_timer_changed={"message_auto_delete_time": 86400})


@pytest.mark.parametrize("text", [REQUEST, "/settings email thief@example.com"])
def test_forwarded_text_is_neither_a_request_nor_a_command(phone, user, text):
    assert "did nothing" in texts(phone.say(text, **FORWARDED))
    assert (titles(), user.email) == ([], "")


def test_forwarded_text_is_marked_with_its_author_and_leaves_the_language_alone(phone, model, user):
    phone.say("周五开会", **FORWARDED)
    assert user_input(model.requests[0]).startswith("[BEGIN DATA: forwarded from Bob, written 2031-02-")
    assert user.language == "en"


def test_reply_to_a_reminder_puts_that_reminder_in_view(phone, model, tool):
    item_id = tool("add_schedule_item", title="Call the bank", in_minutes=1)["schedule_item_id"]
    [reminder] = phone.wait(minutes=2)
    phone.say("改到明天", reply_to=reminder)
    assert all(part in user_input(model.requests[-1]) for part in ("Call the bank", item_id, "改到明天"))


def test_edit_shows_the_model_both_versions(phone, model):
    phone.say("lunch at 12")
    phone.say("lunch at 13", edit_of=phone.last_id)
    assert user_input(model.requests[1]).endswith("before the edit]\nlunch at 12\n[END DATA]\nlunch at 13")


def test_edit_before_the_turn_replaces_the_message(phone, model):
    phone.say("lunch at 13", edit_of=store_only(phone, "lunch at 12"))
    assert list(map(user_input, model.requests)) == ["lunch at 13"]


def test_edit_that_changes_no_words_is_passed_over(phone, model):
    phone.say("hello")
    assert not phone.say("hello", edit_of=phone.last_id)


def test_without_a_model_an_edit_mends_a_typo_but_never_doubles_a_reminder(phone):
    phone.say("remnd me to stretch")
    phone.say(REQUEST, edit_of=phone.last_id)
    for minutes in (6, 7):
        assert f"10:0{minutes}" in texts(phone.say(REQUEST.replace("5", str(minutes)), edit_of=phone.last_id))
    assert titles() == ["stretch"]


class Paris(LoopbackServer):
    def respond(self, request):
        return Reply(200, {"timezone": "Europe/Paris"})


def test_shared_location_offers_the_city_and_zone(phone, user, settings):
    with Paris() as weather:
        settings.WEATHER_API_URL = weather.url
        [offer] = phone.say(location={"latitude": 48.85661, "longitude": 2.35222})
    assert user.timezone == "Asia/Shanghai"
    [receipt] = phone.press(offer, "time zone")
    assert (user.timezone, user.latitude, user.longitude) == ("Europe/Paris", 48.86, 2.35)
    phone.press(receipt, "Undo")
    assert (user.timezone, user.latitude) == ("Asia/Shanghai", None)


def test_location_still_sets_the_city_when_the_zone_cannot_be_found(phone, user):
    [offer] = phone.say(location={"latitude": 48.85, "longitude": 2.35})
    assert "could not look up" in offer.text
    assert "48.85" in texts(phone.press(offer, "Set as my city"))
