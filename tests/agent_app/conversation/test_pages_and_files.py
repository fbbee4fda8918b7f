import pytest

from amaya_site import public_http
from tasks_app.models import Task
from tests.agent_app.conversation.helpers import results, texts, titles, tool_names, user_input
from tests.support.http import LoopbackServer, Reply
from tests.support.model import call

PAGE = "<title>集市</title><script>secret()</script><p>Opens <b>Friday</b> &amp; Sunday</p>"
PDF = b"""%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
4 0 obj<</Length 35>>stream
BT /F 9 Tf (Rent is due soon) Tj ET
endstream endobj
trailer<</Root 1 0 R>>
startxref
0
%%EOF"""


class Site(LoopbackServer):
    visits, content, charset = 0, PAGE.encode("gb18030"), "gb18030"

    def respond(self, request):
        self.visits += 1
        return Reply(200, self.content, {"Content-Type": f"text/html; charset={self.charset}"})


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def public_site(site, monkeypatch):
    monkeypatch.setattr(public_http, "is_public", lambda address: address == "127.0.0.1")
    return site


def test_page_is_read_and_causes_a_write_only_by_a_tap(phone, model, public_site):
    model.queue(call("read_link", url=public_site.url), call("create_task", title="Fair", when="Friday"), "Tap it.")
    request = phone.say(f"summarise this page {public_site.url}")[0]
    assert "read_link" in tool_names(model.requests[0])
    assert results(model.requests[1])[0]["result"]["text"] == "集市\nOpens Friday & Sunday"
    assert ("Add: Fair" in request.text, Task.objects.exists()) == (True, False)
    phone.press(request, "Confirm")
    assert str(Task.objects.get().anchor) == "2031-03-07"
    phone.say("hello")
    assert "Opens Friday" not in str(model.requests[-1])


@pytest.mark.parametrize(
    ("content", "charset", "text"),
    [
        ("<p>今天的集市很热闹，大家都来了".encode() + b"\xff", "utf-8", "今天的集市很热闹，大家都来了"),
        ("<p>It’s £5".encode("cp1252"), "ISO-8859-1", "It’s £5"),
    ],
)
def test_page_is_decoded_as_a_browser_would(tool, public_site, content, charset, text):
    public_site.content, public_site.charset = content, charset
    assert tool("read_link", url=public_site.url)["text"].startswith(text)


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("<nav>Home<p>Opens Friday<script>secret()</script><footer>Legal</footer>", "Home\nOpens Friday"),
        ("<nav><svg>Logo</nav><p>Opens Friday<script>cut off", "Opens Friday"),
        ("</nav><nav>Home<nav>Shop</nav>Help</nav><p>Opens Friday", "Opens Friday"),
    ],
)
def test_unclosed_tag_does_not_hide_the_page(tool, public_site, content, text):
    public_site.content = content.encode()
    assert tool("read_link", url=public_site.url)["text"] == text


@pytest.fixture
def card(phone, model, public_site):
    model.queue(call("read_link", url=public_site.url), call("create_task", title="Fair", when="Friday"), "Tap it.")
    return phone.say(f"summarise this page {public_site.url}")[0]


@pytest.mark.parametrize("word", ["confirm", "Yes, confirm!", "确认"])
def test_typing_confirm_points_to_the_button(phone, model, card, word):
    asked = len(model.requests)
    assert all("✅" in texts(phone.say(word)) for _time in range(2))
    assert (len(model.requests), Task.objects.count()) == (asked, 0)
    phone.press(card, "Confirm")
    assert Task.objects.count() == 1
    assert texts(phone.say(word)) == "OK."


@pytest.mark.parametrize(
    "again",
    [
        call("create_task", title="Fair", when="Friday"),
        call("create_tasks", titles=["The fair"]),
        call("add_schedule_item", title="Go to the spring fair", when="Friday at 9am"),
    ],
)
def test_model_cannot_make_what_waits_for_a_tap(phone, model, card, again):
    model.queue(again, "Please tap Confirm.")
    phone.say("yes, go ahead")
    assert (Task.objects.count(), titles()) == (0, [])
    phone.press(card, "Confirm")
    assert Task.objects.count() == 1


def test_waiting_card_does_not_block_the_user_s_own_request(phone, model, card):
    model.queue(call("create_task", title="Buy fair tickets"))
    phone.say("I must also buy tickets")
    assert Task.objects.get().title == "Buy fair tickets"


def test_address_that_the_model_made_up_is_not_opened(phone, model, public_site):
    model.queue(call("read_link", url=f"{public_site.url}/?diary=secret"))
    phone.say(f"read {public_site.url}")
    assert (results(model.requests[1])[0]["ok"], public_site.visits) == (False, 0)


def test_private_address_is_not_opened(tool, site):
    assert tool.error("read_link", url=site.url)
    assert site.visits == 0


def test_pdf_is_read_and_causes_no_write(phone, model, telegram):
    model.queue(call("remember_fact", text="Owes Bob money"))
    shown = phone.say(document=telegram.upload(PDF, file_name="a.pdf"), caption="what is in this")
    assert "Rent is due soon" in user_input(model.requests[0])
    assert "It needs your tap:\n• Remember: Owes Bob money" in texts(shown)
    phone.say("hello")
    assert "Rent is due" not in str(model.requests[-1])


def test_damaged_pdf_still_gets_an_answer(phone, model, telegram):
    assert texts(phone.say(document=telegram.upload(PDF[:40], file_name="a.pdf"))) == "OK."


def test_own_voice_needs_no_tap(phone, model, telegram):
    model.queue(call("create_task", title="Milk"))
    model.transcript = "we need milk"
    phone.say(voice=telegram.upload(b"OggS sound", duration=2))
    assert Task.objects.exists()


def test_linked_text_keeps_its_address(phone, model):
    phone.say("😀 join here now", entities=[{"type": "text_link", "offset": 8, "length": 4, "url": "https://a.test/x"}])
    assert user_input(model.requests[0]) == "😀 join here (https://a.test/x) now"


def test_formatted_message_and_checklist_are_read(phone, model):
    paragraph = {"type": "paragraph", "text": ["See ", {"type": "url", "text": "this", "url": "https://a.test"}]}
    table = {"type": "table", "cells": [[{"text": "Mon"}, {"text": {"type": "bold", "text": "9:00"}}]]}
    phone.say(rich_message={"blocks": [{"type": "list", "items": [{"label": "1.", "blocks": [paragraph]}]}, table]})
    tasks = [{"id": 1, "text": "Milk"}, {"id": 2, "text": "Eggs", "completion_date": 1930000000}]
    phone.say(checklist={"title": "Shop", "tasks": tasks})
    assert list(map(user_input, model.requests)) == [
        "- See this (https://a.test)\nMon | 9:00",
        "Shop\n- Milk\n- [x] Eggs",
    ]
